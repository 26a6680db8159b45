"""What must hold of the tokens, whatever a parser makes of them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from appliance import limits
from appliance.pipeline.guard.lexer import Token, tokenize, too_complex
from appliance.pipeline.guard.pipes import without_pipes
from appliance.pipeline.guard.verdict import Refusal

_QUERY_STARTS = {"SELECT", "WITH", "FROM", "VALUES", "TABLE", "("}
_BEFORE_A_QUERY = {"(", ")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ALL", "DISTINCT"}
_CLOSERS = {"(": ")", "[": "]"}
_END = Token("sign", "")


def single_query(tokens: list[Token]) -> list[Token]:
    """Without its final semicolons."""
    while tokens and tokens[-1].key == ";":
        tokens.pop()
    if not tokens or tokens[0].key not in _QUERY_STARTS:
        raise not_a_query()
    tokens = list(_with_tables_selected(tokens))
    check_tokens(tokens)
    if any(token.key == "|>" for token in tokens):
        tokens = without_pipes(tokens)
        check_tokens(tokens)
    return tokens


def _with_tables_selected(tokens: list[Token]) -> Iterator[Token]:
    """`TABLE t` becomes `SELECT * FROM t`."""
    before = "("
    for token, following in pairwise([*tokens, _END]):
        if token.key == "TABLE" and before in _BEFORE_A_QUERY and _is_table_name(following):
            yield from tokenize(f"{token.gap}SELECT * FROM")
        else:
            yield token
        before = token.key


def _is_table_name(token: Token) -> bool:
    return token.kind in ("word", "name") and token.key != "FROM"


def not_a_query() -> Refusal:
    return Refusal(
        "not_a_query",
        "Only one read-only query is allowed.",
        "Send a single SELECT. To write, use an etl_pipeline step; for metadata, search_catalog.",
    )


def check_tokens(tokens: Sequence[Token]) -> None:
    _check_nesting(tokens)
    before = ""
    for token, following in pairwise([*tokens, _END]):
        if token.key == ";" or (token.key, following.key) == ("INSERT", "OVERWRITE"):
            raise not_a_query()
        if token.key == "USING" and following.kind == "string":
            raise Refusal("script", "TRANSFORM ... USING runs a script.", "Use SQL functions.")
        if token.key == "," and following.key in ("FROM", ")"):
            raise Refusal("syntax", f"A comma stands before {following.key}.", "Remove it.")
        # sqlglot may take this for a column with an alias, where Spark reads a table.
        names_table = _is_table_name(following) or following.key == "("
        if token.key == "TABLE" and before != "." and names_table:
            hint = "Write SELECT ... FROM name. A column called table needs backticks."
            raise Refusal("unsupported", "TABLE is not supported here.", hint)
        before = token.key


def _check_nesting(tokens: Sequence[Token]) -> None:
    awaited: list[str] = []
    for token in tokens:
        if token.key in _CLOSERS:
            awaited.append(_CLOSERS[token.key])
            if len(awaited) > limits.SQL_NESTING:
                raise too_complex(f"nests more than {limits.SQL_NESTING} levels of brackets")
        elif token.key in (")", "]") and not (awaited and awaited.pop() == token.key):
            raise Refusal("syntax", f"A {token.key} closes nothing.", "Balance the brackets.")
    if awaited:
        raise Refusal("syntax", f"A {awaited[-1]} is missing.", "Balance the brackets.")
