"""Finds the JSON strings that hold several lines, such as a YAML file, to be read as lines."""

import re
from collections.abc import Iterator

from appliance.masking.scanning import Span

_ENDS_KEY_OR_LINE = re.compile(rb""":|(?:\\{1,3}"|')?\\{1,2}[rn]""")
_REST_OF_STRING = re.compile(rb'(?:[^"\\\n]|\\.)*+')
# Not the quote that opens a value, as in 'user: "bob"\npassword: "x"'
_CLOSING_QUOTE = re.compile(rb'(?<![:=] )(?<![:=])"(?:[\s,)\]}]|$)')
_ESCAPE = re.compile(rb"\\.")
_BREAKS = {rb"\n": b"\r\n", rb"\r": b"\r\r"}


class MultilineStrings:
    """Is asked about one text's names in order, and reads no part of it twice."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._read_until = 0
        self.found: list[Span] = []

    def hold(self, name_start: int, name_end: int) -> bool:
        """Is this name in such a string, and followed by what YAML would put there?"""
        if not _ENDS_KEY_OR_LINE.match(self._text, name_end):
            return False
        if name_start >= self._read_until:
            self._read_around(name_start, name_end)
        return bool(self.found) and name_start < self.found[-1][1]

    def _read_around(self, start: int, end: int) -> None:
        text, floor = self._text, self._read_until
        rest = _REST_OF_STRING.match(text, end)
        end = self._read_until = rest.end() if rest else end
        if not _CLOSING_QUOTE.match(text, end):
            return
        while (start := text.rfind(b'"', floor, start)) > 0 and text[start - 1 : start] == b"\\":
            pass
        string = text[start + 1 : end] if start >= 0 else b""
        if b"\n" not in string and rb"\n" in string:
            self.found.append((start + 1, end))


def with_real_breaks(string: bytes) -> Iterator[bytes]:
    """Each way to read it. Every byte keeps its place, so a span in one is a span in the string."""
    lines = _ESCAPE.sub(lambda escape: _BREAKS.get(escape[0], escape[0]), string)
    yield lines
    if rb"\\n" in lines:  # A backslash in a password, or a line break in JSON that is quoted again
        yield lines.replace(rb"\\n", b"\r\r\n").replace(rb"\\r", b"\r\r\r")
