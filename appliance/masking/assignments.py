"""Finds the value that goes with a secret's name, in each syntax that logs and settings use."""

import re
from collections.abc import Iterator

from appliance.masking.leading import is_label, leading_value
from appliance.masking.members import Members
from appliance.masking.mention import Mention
from appliance.masking.names import WORDS, is_secret_name, is_secret_value, looks_generated
from appliance.masking.scanning import GAP, QUOTE, WIDE_COLON, Pattern, Span, matcher, scanner
from appliance.masking.strings import MultilineStrings, with_real_breaks
from appliance.masking.values import value_pattern

_NAME = scanner(rf"(?i)[\w.-]*(?:{WORDS})[\w.-]*")
_NEXT_IN_LIST = matcher(rf"{QUOTE},{GAP}{QUOTE}")
_PAIR_ENDS = matcher(rf"{QUOTE}{GAP}[)\]]")
_BEFORE_ESCAPED_BREAK = matcher(r"([^\\]{1,64}?)[,;)\]]?\\[nrt]")
# As in `password is x`, `password [x]`, `password= x` and `| password | x |`
_LOOSE_SEPARATOR = matcher(
    rf"(?: is| was)?[:=]{{0,2}}(?:[ \t|\[]|\\t|{WIDE_COLON}){{1,200}}+{QUOTE}?"
)
_WORD = matcher(r"""((?:(?![.,;)}]++(?:[\s"']|$)|</)[^\s"'|\\\]])++)""")


def assigned_secrets(text: bytes) -> Iterator[Span]:
    reader, members, strings = _Reader(text), Members(text), MultilineStrings(text)
    for found in _NAME.finditer(text):
        start, end = found.span()
        if not is_secret_name(text[start:end].decode()):
            continue
        mention = Mention.at(text, start, end)
        if strings.hold(start, end) and mention.syntax == "colon":
            continue  # Where its value ends shows only once the string is read as lines.
        yield from members.secrets(mention, start, end)
        yield from (
            reader.assigned(mention, end)
            or reader.leading(mention, start)
            or reader.beside(mention, end)
        )
    for start, end in strings.found:
        for lines in with_real_breaks(text[start:end]):
            yield from ((start + first, start + last) for first, last in assigned_secrets(lines))


class _Reader:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._read_until: dict[Pattern, int] = {}
        self._last_label = 0

    def assigned(self, mention: Mention, name_end: int) -> list[Span]:
        if not mention.is_assignment():
            return []
        pattern, at = value_pattern(self._text, name_end + len(mention.separator), mention)
        if not (value := self._read(pattern, at)):
            return []
        if mention.syntax == "comma" and not self._closes_pair(mention, value.end()):
            return []
        spans = [value.span(value.lastindex or 0)]
        if mention.syntax == "field" and b"[" in mention.separator:
            while comma := _NEXT_IN_LIST.match(self._text, spans[-1][1]):
                if not (value := self._read(pattern, comma.end())):
                    break
                spans.append(value.span())
        return self._secret(mention, spans)

    def leading(self, mention: Mention, name_start: int) -> list[Span]:
        if not is_label(mention):
            return []
        start, self._last_label = self._last_label, name_start
        if mention.syntax in ("property", "entry", "listed"):  # Its value follows it.
            return []
        return self._secret(mention, leading_value(self._text, start, name_start))

    def beside(self, mention: Mention, name_end: int) -> list[Span]:
        """With no syntax to go by, the next word is a secret if it looks like one."""
        gap = _LOOSE_SEPARATOR.match(self._text, name_end)
        word = gap and self._read(_WORD, gap.end())
        if word and looks_generated(word[0].decode("latin-1")) and not mention.is_in_parser_message:
            return [word.span()]
        return []

    def _secret(self, mention: Mention, spans: list[Span]) -> list[Span]:
        return [span for span in spans if is_secret_value(mention.name, self._first_line(span))]

    def _read(self, pattern: Pattern, at: int) -> re.Match[bytes] | None:
        """A name inside a value that the same pattern has read would only read its end again."""
        if at < self._read_until.get(pattern, 0) or not (value := pattern.match(self._text, at)):
            return None
        self._read_until[pattern] = value.end()
        return value

    def _closes_pair(self, mention: Mention, end: int) -> bool:
        """`("password", "x")` is a setting; `("password", "email", "age")` lists columns."""
        is_unquoted = mention.separator.startswith(b",")
        return mention.name[0] == "-" or is_unquoted or bool(_PAIR_ENDS.match(self._text, end))

    def _first_line(self, span: Span) -> str:
        """In a JSON string a value runs on over an escaped line break, as in `true\\nnext`."""
        value = self._text[span[0] : span[1]]
        if head := _BEFORE_ESCAPED_BREAK.match(value):
            value = head[1]
        return value.decode("latin-1").strip()
