"""Quotes evidence: masked first, then cut around the words that matter."""

from collections.abc import Iterable, Iterator

from appliance.cutting import shortened
from appliance.diagnosis.failures import patterns, stack_traces
from appliance.diagnosis.failures.events import Event
from appliance.diagnosis.failures.suspects import Suspect
from appliance.masking import Masker

EXCERPT_LINES = 40
EXCERPT_FRAMES = 4
QUOTE_CHARS = 460
LEAD_CHARS = 200
"""Kept before the match, for the task, executor or container that it is about."""


def quote(suspects: Iterable[Suspect], masker: Masker, count: int) -> list[str]:
    """Up to `count` lines that each say something new."""
    quotes: dict[str, str] = {}
    for suspect in suspects:
        for index, pattern in _telling_lines(suspect):
            line = masker.text(suspect.event.scanned.record.lines[index]).strip()
            match = patterns.compiled(pattern).search(line)
            start = match.start() if match else 0
            gist = line[start : start + 40]
            if not any(gist in earlier for earlier in quotes.values()):
                quotes[gist] = f"[{_place(suspect.event, index)}] {_around(line, start)}"
            if len(quotes) == count:
                return list(quotes.values())
    return list(quotes.values())


def excerpt(event: Event, masker: Masker) -> list[str]:
    """A record with only the top frames of each exception in it."""
    lines, frames = [], 0
    for line in masker.text(event.scanned.text).split("\n"):
        frames = frames + 1 if line.lstrip().startswith("at ") else 0
        if frames <= EXCERPT_FRAMES:
            lines.append(shortened(line, QUOTE_CHARS))
    half = EXCERPT_LINES // 2
    return lines if len(lines) <= EXCERPT_LINES else [*lines[:half], "...", *lines[-half:]]


def exception_text(event: Event, masker: Masker) -> str:
    lines = event.scanned.record.lines
    if not (thrown := stack_traces.innermost(lines)):
        return "an error"
    line = masker.text(lines[thrown.line])
    return shortened(line[max(line.rfind(thrown.name, 0, stack_traces.LINE_CHARS), 0) :], 240)


def _telling_lines(suspect: Suspect) -> Iterator[tuple[int, str]]:
    lines, text = suspect.event.scanned.record.lines, suspect.event.scanned.text
    if suspect.wording and (match := patterns.compiled(suspect.wording.line).search(text)):
        index = text.count("\n", 0, match.start())
        yield index, suspect.wording.line
        if lines[index].endswith(":") and index + 1 < len(lines):
            yield index + 1, "^"
    if thrown := stack_traces.innermost(lines):
        yield thrown.line, patterns.literal(thrown.name)


def _place(event: Event, index: int) -> str:
    parts = [event.source.origin]
    if event.source.is_numbered:
        parts.append(f"line {event.scanned.record.numbers[index]}")
    return ", ".join(parts)


def _around(line: str, start: int) -> str:
    begin = max(0, min(start - LEAD_CHARS, len(line) - QUOTE_CHARS))
    return "…" * bool(begin) + shortened(line[begin:], QUOTE_CHARS)
