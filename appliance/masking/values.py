"""Where an assigned value starts and ends. The last group of each pattern is the value."""

import re

from appliance.masking.mention import Mention
from appliance.masking.names import is_header
from appliance.masking.scanning import BREAK, QUOTE, Pattern, matcher

_OPENING_QUOTE = matcher(rf"""[bfru$]?(?:\\?"\\?"(?=\\?"[^\s,])|''(?='[^\s,]))?({QUOTE})""")
_QUOTED = {
    b'"': matcher(r'((?:[^"\\\r\n]|\\.|""(?=\w))*+)'),
    b"'": matcher(r"""((?:[^'\\\r\n]|\\.|''(?=\w)|'\\''|'"'"')*+)"""),
    **{
        quote: re.compile(rb"((?:\\{%d}.|(?!%s)[^\r\n])*+)" % (2 * depth + 1, re.escape(quote)))
        for depth in range(1, 8)
        for quote in (b"\\" * depth + b'"', b"\\" * depth + b"'")
    },
}
_QUOTED_IN_HTML = matcher(r"((?:(?!&quot;|&#3[49];)[^\r\n])*+)")
# Punctuation ends a bare value only where what follows shows that it is not part of it.
_BARE = matcher(
    r"((?:\{[^}\s\"']*+(?: [^}\s\"'=]++)*+\}?)?"
    r"(?:(?![,;&](?:amp;)?[\w.-]++=|</|\\{0,7}[\"'](?:[\s,:;\]})>]|$)"
    r"|[,;)\]}]{1,8}+(?:[\s\"']|$))\S)*+)"
)
_SCALAR = matcher(r"""([^\s,{}\[\]"'\\]*+)""")
_LINE = matcher(r"([^\r\n]*+)")
_HEADER = matcher(r"""((?:=\\?"[^"\s,][^"\r\n]*+"|(?!\\?["']|\\[rn]|</)[^\r\n])*+)""")
_BLOCK_MARK = rf"[|>][+\d-]{{0,2}}{BREAK}"
BLOCK = matcher(rf"{_BLOCK_MARK}([ \t]++)([^\r\n]*+(?:{BREAK}\1[^\r\n]*+)*+)")
_INDENTED_WORD = matcher(rf"{BREAK}[ \t]++(\S++)(?<!:)(?={BREAK}|$)")
_MARKUP = matcher(r"((?:(?!</|\]\]>|<value>).)*+(?:\n(?:(?!</|\]\]>|<value>).)*+){0,50}+)")
_ELEMENT = matcher(r"([^<]*+)(?=</|<$)|((?<=CDATA\[)(?:(?!\]\]>).)*+)")


def in_quotes(quote: bytes) -> Pattern:
    """The pattern that reads from after this opening quote up to the closing one."""
    return _QUOTED.get(quote, _QUOTED_IN_HTML)


def value_pattern(text: bytes, at: int, mention: Mention) -> tuple[Pattern, int]:
    """The pattern that reads the value after a separator, and the place to apply it."""
    before, name, syntax, separator, after = mention
    if syntax in ("property", "element"):
        return (_MARKUP if syntax == "property" else _ELEMENT), at
    if quote := _OPENING_QUOTE.match(text, at):
        return in_quotes(quote[1]), quote.end()
    if syntax in ("colon", "listed") and re.match(_BLOCK_MARK.encode(), after):
        return BLOCK, at
    if syntax in ("field", "entry"):
        return _SCALAR, at
    if syntax == "colon" and mention.starts_line and after.startswith((b"\r", b"\n")):
        return _INDENTED_WORD, at
    has_scheme = after.startswith((b"Bearer ", b"Basic "))
    if is_header(name) and (syntax == "colon" or "." not in name or has_scheme):
        return _HEADER, at
    is_line_of_settings = separator[-1:].isspace() and mention.starts_line and name[0] != "-"
    if syntax in ("listed", "next_line") or is_line_of_settings:
        return _LINE, at
    # In --conf "a.password=two words" the quote ends the value, unless it is masked already.
    is_quoted = before[-1:] in _QUOTED and not after.startswith(b"*** ")
    if syntax == "equals" and is_quoted and ("." in name or name.isupper()):
        return _QUOTED[before[-2:] if before[-2:] in _QUOTED else before[-1:]], at
    return _BARE, at
