"""Splits a log into records: a line together with its stack trace, Java's or Python's."""

import re

LEVELS = rb"TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL"
LEVEL = re.compile(rb"\b(?:%s)\b" % LEVELS)
TRACEBACK = b"Traceback (most recent call last):"
_ENTRY = rb'\[?(?:\d{2,4}[-/]\d\d[-/]\d\d[ T]|\d\d:\d\d:\d\d|(?:%s)\b)|\{[^\S\n]?"' % LEVELS
_NEXT_ENTRY = re.compile(rb"\n(?=%s)" % _ENTRY)
_LAST_ENTRY = re.compile(rb".*\n(?=%s)" % _ENTRY, re.DOTALL)
KIND = re.compile(
    rb"""(?P<entry>%s)
    |(?P<frame>\s+at\ |\s*\.\.\.\ \d+\ |Caused\ by:|Driver\ stacktrace:|JVM\ stacktrace:|:\ )
    |(?P<chain>During\ handling\ of\ the\ above|The\ above\ exception\ was)
    |(?P<uncaught>Exception\ in\ thread\ )
    |(?P<traceback>Traceback\ \(most)
    |(?P<exception>[\w.$]*(?:Exception|Error|Throwable)[\w$]*(?::|\s*$))
    |(?P<detail>\s|$|\+-\ |:-\ |'[A-Z]|==\ |-*\^)"""
    % _ENTRY,
    re.VERBOSE,
)
LINE_START = 200  # Enough of a line to tell its kind and level
MESSAGE_LINES = 200  # The longest exception message that frames can still follow


def level(log: bytes, start: int = 0) -> bytes | None:
    """The level of the record that begins at `start`."""
    found = LEVEL.search(log[start : start + LINE_START].partition(b"\n")[0])
    return found[0] if found else None


def record_starts(log: bytes) -> list[int]:
    """The offset of each record, beginning with 0."""
    splitter = _Splitter()
    offset = 0
    for line in log.removesuffix(b"\n").split(b"\n"):
        splitter.add(line, offset)
        offset += len(line) + 1
    return splitter.starts if splitter.starts[:1] == [0] else [0, *splitter.starts]


def entry_around(log: bytes, position: int, floor: int) -> tuple[int, int]:
    """From the logger's entry at or before `position` to its next one. No record crosses these.

    `floor` is where the text begins, or the start of an earlier entry.
    """
    line_end = log.find(b"\n", position)
    line_end = len(log) if line_end < 0 else line_end
    before = _LAST_ENTRY.match(log, floor, line_end)
    after = _NEXT_ENTRY.search(log, line_end)
    return before.end() if before else floor, after.end() if after else len(log)


class _Splitter:
    def __init__(self) -> None:
        self.starts: list[int] = []
        # Plain lines since the last entry or trace. A frame shows them to have been its message.
        self._loose = MESSAGE_LINES
        self._in_traceback = False
        self._previous_kind = "plain"
        self._previous_line = b""

    def add(self, line: bytes, offset: int) -> None:
        found = KIND.match(line, 0, LINE_START)
        kind = (found and found.lastgroup) or "plain"
        if kind != "detail":
            self._place(kind, offset)
            self._in_traceback = False
            self._previous_kind = kind
        if line:
            self._previous_line = line
            self._in_traceback |= line.rstrip().endswith(TRACEBACK)

    def _place(self, kind: str, offset: int) -> None:
        if kind in ("frame", "chain"):
            if 0 < self._loose < MESSAGE_LINES:
                del self.starts[-self._loose :]
        elif not self._continues(kind):
            self.starts.append(offset)
            if kind == "plain":
                self._loose += 1
                return
        self._loose = 0

    def _continues(self, kind: str) -> bool:
        if kind == "traceback":
            introduced = self._previous_line.rstrip().endswith((b":", b"stack trace below."))
            logged = level(self._previous_line) not in (None, b"INFO", b"DEBUG")
            return introduced or logged
        if kind == "exception":
            return self._in_traceback or self._previous_kind == "entry"
        return kind == "plain" and self._in_traceback
