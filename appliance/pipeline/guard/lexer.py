"""Reads SQL as Spark's lexer does, and writes it again in a form that has only one reading.

The guard parses this regenerated text and Spark runs it. It is made of the author's own tokens:
sqlglot's generator would rewrite casts, formats and functions, and with them the result.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from appliance import limits
from appliance.pipeline.guard.quoting import quote_identifier
from appliance.pipeline.guard.verdict import Refusal

_TOKEN = re.compile(
    r"""(?P<space>[\s\ufeff\u200b]+)
    | (?P<line_comment>--[^\r\n]*)
    | (?P<hint>/\*\+.*?\*/)
    | (?P<block_comment>/\*)
    | (?P<raw>r'[^']*'|r"[^"]*")
    | (?P<string>'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.|"")*+")
    | (?P<name>`(?:[^`]|``)*+`)
    | (?P<number>(?:[0-9]++\.[0-9]*+|\.?[0-9]++)(?:e[+-]?[0-9]++)?(?:bd|[lsydf])?(?!\w))
    | (?P<word>\w+)
    | (?P<sign>\|>|[-+*/%=<>!~&|^.,:;()\[\]])""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_COMMENT_MARK = re.compile(r"/\*\+?|\*/")
_HINT_LIST = re.compile(r"(?:\s*+\w++(?:\s*+\((?:[\w\s,.]|`[\w .-]+`)*+\))?\s*+,?)++\s*", re.ASCII)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U0000([0-9a-fA-F]{4})|([01][0-7]{2})|(.))", re.DOTALL)


class Token(NamedTuple):
    kind: str
    text: str
    gap: str = " "
    """The white space before it."""

    @property
    def key(self) -> str:
        """A keyword in capitals, or a sign; nothing for a name or a literal."""
        return self.text.upper() if self.kind in ("word", "sign") else ""


def tokenize(sql: str) -> list[Token]:
    """Without comments."""
    if len(sql) > limits.SQL_CHARACTERS:
        raise too_complex(f"is longer than {limits.SQL_CHARACTERS:,} characters")
    if "${" in sql:
        raise _variable()
    tokens: list[Token] = []
    gap = ""
    for kind, text in _scan(sql):
        if kind == "space":
            gap = re.sub(r"[^\n ]", " ", text.replace("\r\n", "\n"))
        elif kind == "comment" or (kind == "hint" and not (tokens and tokens[-1].key == "SELECT")):
            gap = gap or " "
        else:
            tokens.append(Token(*_normalized(kind, text), gap))
            gap = ""
    if len(tokens) > limits.SQL_TOKENS:
        raise too_complex(f"has more than {limits.SQL_TOKENS:,} words and signs")
    return tokens


def regenerate(tokens: Sequence[Token]) -> str:
    parts: list[str] = []
    previous = Token("sign", "")
    for token in tokens:
        is_hex = previous.key == "X" and token.kind == "string"
        would_fuse = {"sign", "group"}.isdisjoint((previous.kind, token.kind)) and not is_hex
        parts += (token.gap or " " * would_fuse, token.text)
        previous = token
    return "".join(parts).strip()


def bracketed(tokens: Sequence[Token]) -> str:
    """To Spark, `FROM t WHERE (flag)` calls the table WHERE and its column flag."""
    text = regenerate(tokens)
    return f"(({text}))" if len(tokens) == 1 else f"({text})"


def too_complex(reason: str) -> Refusal:
    return Refusal("too_complex", f"The SQL {reason}.", "Simplify it, or split it into steps.")


def _scan(sql: str) -> Iterator[tuple[str, str]]:
    position = 0
    while position < len(sql):
        match = _TOKEN.match(sql, position)
        if not match:
            raise _unreadable(sql, position)
        kind, position = str(match.lastgroup), match.end()
        if kind == "block_comment":
            position = _comment_end(sql, position)
        elif kind == "line_comment" and match[0].endswith("\\") and position < len(sql):
            raise _ambiguous_comment("a backslash at the end of a -- comment")
        yield "comment" if kind.endswith("comment") else kind, match[0]


def _comment_end(sql: str, position: int) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(sql, position):
        if mark[0] == "/*+":
            raise _ambiguous_comment("/*+ inside a comment")
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    raise Refusal("syntax", "A /* comment is never closed.", "End it with */. Comments nest.")


def _normalized(kind: str, text: str) -> tuple[str, str]:
    if kind == "raw":
        return "string", "'" + text[2:-1].replace("\\", "\\\\").replace("'", "\\'") + "'"
    if kind == "string":
        return kind, _string(text[1:-1], quote=text[0])
    if kind == "word" and (not text.isascii() or text[0].isdigit()):
        return "name", quote_identifier(text)
    if kind == "hint" and not _HINT_LIST.fullmatch(text[3:-2]):
        raise Refusal("syntax", "A hint cannot be read.", "Write it as /*+ BROADCAST(alias) */.")
    return kind, text


def _string(body: str, quote: str) -> str:
    if "${" in _ESCAPE.sub(_unescaped, body):
        raise _variable()
    # A doubled quote is one quote in recent Spark, and nothing in older versions.
    rewritten = {quote * 2: "\\'" if quote == "'" else '"', "'": "\\'"}
    body = re.sub(rf"(?s)\\.|{quote * 2}|'", lambda m: rewritten.get(m[0], m[0]), body)
    return f"'{body}'"


def _unescaped(escape: re.Match[str]) -> str:
    return escape[4] or chr(int(escape[3], 8) if escape[3] else int(escape[1] or escape[2], 16))


def _variable() -> Refusal:
    return Refusal(
        "variable",
        "Spark substitutes variables such as ${name}, even inside strings.",
        "Write the value itself. For the text, write concat('$', '{name}').",
    )


def _ambiguous_comment(what: str) -> Refusal:
    return Refusal("syntax", f"Parsers disagree about {what}.", "Remove the comment.")


def _unreadable(sql: str, position: int) -> Refusal:
    character = sql[position]
    line = sql.count("\n", 0, position) + 1
    if character in "'\"`":
        return Refusal("syntax", f"A {character} in line {line} is never closed.", "Close it.")
    return Refusal(
        "syntax",
        f"Unexpected {character!r} in line {line}.",
        "Use ASCII punctuation, and write values in place of parameters or templates.",
    )
