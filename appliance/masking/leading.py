"""Finds a value that stands before its name, as in `{"value": "x", "name": "DB_PASSWORD"}`."""

from appliance.masking.mention import Mention
from appliance.masking.scanning import QUOTE, Span, matcher, scanner

_SPACE = r"(?:\s|\\[nrt])*"
_IS = rf"{QUOTE}? ?[:=] ?"
_STRING = (
    r'"((?:[^"\\\n]|\\.)*)"'
    r"|'((?:[^'\\\n]|\\.)*)'"
    r'|\\"((?:[^"\\\n]|\\[^"\\]|\\\\\\?.)*)\\"'
    r'|\\{3}"([^"\\\n]*)\\{3}"|(\d+)'
)
_NEXT = rf",?{_SPACE}{QUOTE}?"
_OTHER_FIELD = rf"""{_NEXT}\w+{_IS}(?:{QUOTE}[^"'\\\n]*{QUOTE}|\w+)"""
_OTHER_ELEMENT = rf"<(?:description|final|source|tag)>[^<]*</\w+>{_SPACE}"
_FORMS = (
    rf"\bvalue{_IS}(?:{_STRING})(?:{_OTHER_FIELD}){{0,3}}{_NEXT}(?:name|key){_IS}{QUOTE}",
    rf"<value>(?:<!\[CDATA\[((?:\]?[^\]])*)\]\]>|([^<]*))</value>{_SPACE}(?:{_OTHER_ELEMENT})*"
    rf"<(?:name|key)>{_SPACE}",
    rf"- value: +([^\r\n]*)\r*\n +(?:name|key): +{QUOTE}?",
)
_UP_TO_NAME = scanner(f"(?i)(?:{'|'.join(_FORMS)})$")
_LABEL = matcher(rf"(?:name|key)(?:>|{_IS}){_SPACE}{QUOTE}?$")


def is_label(mention: Mention) -> bool:
    """Is the name itself the value of a field such as `name`?"""
    return _LABEL.search(mention.before[-24:]) is not None


def leading_value(text: bytes, start: int, name_start: int) -> list[Span]:
    if not (found := _UP_TO_NAME.search(text[start:name_start])):
        return []
    first, last = found.span(found.lastindex)
    return [(start + first, start + last)]
