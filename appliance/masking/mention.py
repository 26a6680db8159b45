"""A secret's name in a text, and whether what follows it gives it a value."""

import re
from typing import NamedTuple, Self

from appliance.masking.names import is_header
from appliance.masking.scanning import BREAK, GAP, QUOTE, matcher

_OTHER_ELEMENTS = rf"(?:<(?:description|final|source|tag)>[^<]{{0,1000}}+</\w++>{GAP}){{0,3}}+"
_OTHER_FIELDS = (
    rf"(?:{QUOTE}(?!value\b)\w{{1,40}}+{QUOTE}:{GAP}"
    rf"""(?:{QUOTE}[^"'\\\n]{{0,80}}+{QUOTE}|\w{{1,20}}+),{GAP}){{0,3}}+"""
)
_ATTRIBUTES = r"""(?: [\w:-]{1,40}+=\\?"[^"<>\n]{0,80}+"){0,4}+"""
_COLOUR = r"(?:\x1b\[[\d;]{0,12}m)?+"

# The first that fits names the syntax.
_SEPARATORS = {
    # <name>a.password</name><value>, and a row of Spark's environment page
    "property": (
        rf"{GAP}</(?:name|key)>{GAP}{_OTHER_ELEMENTS}<value>{GAP}(?:<!\[CDATA\[)?"
        rf"|</td>{GAP}<td{_ATTRIBUTES}>"
    ),
    # {"name": "password", "value": and "password": {"value":
    "entry": rf"{QUOTE}(?:,|:{GAP}\{{)?{GAP}{_OTHER_FIELDS}{QUOTE}?value{QUOTE}?{GAP}[:=]{GAP}",
    # The same in YAML
    "listed": rf"{BREAK}[ \t]{{0,200}}+value:[ \t]*+",
    # "password": and ["password"] = and "password" ->
    "field": rf"{QUOTE}\]?[ \t]*+(?::{GAP}|(?:=>?|->)[ \t]*+)(?:\[{GAP}(?={QUOTE}))?",
    # Also after a type in source code, and as a URL, a properties file, Gson or HTML escapes it
    "equals": (
        rf"[ \t]++(?:=>?|->|:=)[ \t]*+(?!=)|{_COLOUR}=(?:[ \t]++(?={QUOTE}))?"
        rf"|: ?(?:str|String|Optional\[str\]) ?= ?(?={QUOTE})"
        r"|%3D|%22%3A|\\{1,4}(?:=|u003d)|&#61;"
    ),
    "colon": r"[ \t]*+:(?!:|//)[ \t]*+",
    "comma": rf"{QUOTE}?,{GAP}",
    # <password> and <entry key="password">
    "element": rf"{QUOTE}?{_ATTRIBUTES}>(?:<!\[CDATA\[)?",
    # Spark gives each argument to YARN's application master after an --arg of its own.
    "argument": rf"{QUOTE}?{GAP}--arg(?=\s){GAP}",
    # One argument a line, bare or in a YAML list
    "next_line": rf"{QUOTE}?{BREAK}[ \t]{{0,200}}+(?:- )?",
    "space": rf"(?:{QUOTE}|`)?(?:[ \t]|\\t)++(?:\\\r?\n[ \t]*+)?",
}
_SEPARATOR = matcher("|".join(f"(?P<{syntax}>{text})" for syntax, text in _SEPARATORS.items()))

_QUOTED = matcher(f"[bru]?{QUOTE}")
# After `=`, this quote ends a JSON string such as "password=" and opens nothing.
_CLOSING_QUOTE = matcher(r'\\*"(?:,\s?\\*"\w|[}\]]++(?:,\s?[\\"{\[]|\\n|"|\s*+$))')
_PARSER_MESSAGE = matcher(
    r"(?:expected|unrecognized|unknown|illegal|invalid|bad|current|last|next|near) $"
)
_FAILED_TO_GET = matcher(
    r"(?:failed to|unable to|not|error) (?:get|read|load|fetch|obtain|renew|find)\w*(?: \w+){0,2} $"
)
_SENTENCE = re.compile(rb"[A-Z]?[a-z]+:? [\w({]")
_COLUMN_TYPE = re.compile(
    rb"(?:(?:tiny|small|big)?int|string|double|float|date|timestamp|boolean)(?:>|,\w+:)"
    rb"|(?:array|map|struct)<|decimal\(\d|[a-z]+ \(nullable = "
)
_CONDITION = matcher(r"\s(?:on|and|where) \(?$")
_COLUMN = matcher(r"[a-z]\w*+\.[a-z_]++(?:[\s);\\\"]|$)")  # As in `ON a.token = b.token`
_LOG_LEVEL = re.compile(rb"(?:INFO|WARN|ERROR|DEBUG) +$")
_CLASS_NAME = re.compile(r"(?:^|\.)[A-Z]+[a-z]\w*$")
_CREDENTIAL_CLASS = re.compile(
    r"(?:password|key|secret)$|^\w{0,7}(?<!invalid)(?<!expired)token$", re.IGNORECASE
)


class Mention(NamedTuple):
    before: bytes
    name: str
    syntax: str
    separator: bytes
    after: bytes

    @classmethod
    def at(cls, text: bytes, start: int, end: int) -> Self:
        found = _SEPARATOR.match(text, end)
        syntax, separator = (found.lastgroup or "", found[0]) if found else ("", b"")
        before = text[start - 80 : start] if start >= 80 else b"\n" + text[:start]
        value = end + len(separator)
        return cls(before, text[start:end].decode(), syntax, separator, text[value : value + 40])

    @property
    def starts_line(self) -> bool:
        return self.before.removesuffix(b"- ").rstrip(b" \t").endswith(b"\n")

    @property
    def is_in_parser_message(self) -> bool:
        return self.name.lower() == "token" and _PARSER_MESSAGE.search(self.before) is not None

    def is_assignment(self) -> bool:
        """Commas, colons, spaces and brackets also follow these words in prose and stack traces."""
        before, name, syntax, separator, after = self
        is_option = name[0] == "-" and not name.startswith("-D") and not after.startswith(b"--")
        is_quoted = _QUOTED.match(after) is not None
        match syntax:
            case "equals":
                is_column = name.count(".") == 1 and _COLUMN.match(after)
                is_join = is_column and _CONDITION.search(before)
                return not _CLOSING_QUOTE.match(after) and not is_join
            case "colon":
                return not _CLOSING_QUOTE.match(after) and not self._is_prose()
            case "element":
                return before.endswith((b"<", b":", b'key="', b'key=\\"'))
            case "comma" if separator.startswith(b","):
                return is_option or ("." in name and before.endswith(b"("))
            case "comma":
                opens_pair = before.rstrip(b"\\\"'").rstrip().endswith((b"(", b"["))
                return is_quoted and (is_option or opens_pair)
            case "argument":
                return is_option
            case "next_line":
                return is_option and self._replace(before=before.rstrip(b"\"'")).starts_line
            case "space":
                is_setting = name.startswith(("spark.", "fs.")) and self.starts_line
                is_sql_option = is_quoted and name.lower().endswith(("password", "secret", "key"))
                return is_option or is_setting or is_sql_option
        return bool(syntax)

    def _is_prose(self) -> bool:
        before, name, _, _, after = self
        if _COLUMN_TYPE.match(after):
            return True
        if is_header(name):
            return False
        if before.endswith((b"/", b"$")):  # A host and port, a file and line, or an inner class
            return True
        is_sentence = _SENTENCE.match(after) is not None
        if _CLASS_NAME.search(name[-80:]) and not _CREDENTIAL_CLASS.search(name[-80:]):
            return is_sentence or _LOG_LEVEL.search(before) is not None
        if name.lower() not in ("token", "credential", "credentials"):
            may_be_password = "pass" in name.lower() and after[:1].islower()
            return is_sentence and not may_be_password and bool(_FAILED_TO_GET.search(before))
        if _PARSER_MESSAGE.search(before):
            return not re.match(rb"[\w.+/=-]{16}", after)
        return is_sentence and not self.starts_line
