"""Rewrites pipe syntax (`FROM t |> WHERE ...`) as nested queries, which Spark 3 can run too.

sqlglot's own rewriting merges stages, so that a WHERE after a LIMIT would come before it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from appliance import limits
from appliance.pipeline.guard.lexer import Token, bracketed, regenerate, tokenize, too_complex
from appliance.pipeline.guard.verdict import Refusal

_JOINS = {"JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL"}
_SET_OPERATIONS = {"UNION", "INTERSECT", "EXCEPT", "MINUS"}
_CLAUSES = {"SELECT", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", *_SET_OPERATIONS}


@dataclass
class _Stage:
    """Rows from a source, whose table aliases stay visible until a stage selects from it."""

    source: str
    filters: list[str] = field(default_factory=list)
    order: str = ""
    whole: str = ""
    """The query that the source consists of, while nothing has been added."""

    def select(self, columns: str = "*", grouping: str = "") -> str:
        if self.whole and columns == "*" and not self.filters and not self.order:
            return self.whole
        where = " AND ".join(self.filters)
        clauses = (f"SELECT {columns} FROM {self.source}", where and f"WHERE {where}", grouping)
        return " ".join(filter(None, (*clauses, self.order)))


def without_pipes(tokens: list[Token]) -> list[Token]:
    """The brackets must be balanced."""
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.key == ")":
            opening, *inner = levels.pop()
            levels[-1].append(Token("group", f"({_query(inner)})", opening.gap))
        elif token.key == "(":
            levels.append([token])
        else:
            levels[-1].append(token)
    return tokenize(_query(levels[0]))


def _split(tokens: list[Token], key: str) -> Iterator[list[Token]]:
    start = 0
    for position, token in enumerate(tokens):
        if token.key == key:
            yield tokens[start:position]
            start = position + 1
    yield tokens[start:]


def _over(query: str) -> _Stage:
    return _Stage(f"({query})", whole=query)


def _query(tokens: list[Token]) -> str:
    head, *operators = _split(tokens, "|>")
    if not operators:
        return regenerate(head)
    if len(operators) > limits.SQL_NESTING:
        raise too_complex(f"has more than {limits.SQL_NESTING} pipe operators in a row")
    keys = [token.key for token in head]
    start = next((n for n, key in enumerate(keys) if key in ("FROM", "SELECT")), 0)
    start = start if keys[:1] == ["WITH"] else 0
    is_source = keys[start : start + 1] == ["FROM"] and _CLAUSES.isdisjoint(keys)
    stage = _Stage(regenerate(head[start + 1 :])) if is_source else _over(regenerate(head[start:]))
    for operator in operators:
        stage = _apply(stage, operator)
    return f"{regenerate(head[:start])} {stage.select()}".strip()


def _apply(stage: _Stage, operator: list[Token]) -> _Stage:
    key = operator[0].key if operator else ""
    whole, rest = regenerate(operator), regenerate(operator[1:])
    if key == "LIMIT":
        return _over(f"{_Stage(stage.source, stage.filters, stage.order).select()} {whole}")
    if key == "WHERE":
        return _Stage(stage.source, [*stage.filters, bracketed(operator[1:])], stage.order)
    if key == "ORDER":
        return _Stage(stage.source, stage.filters, whole)
    if key in _SET_OPERATIONS:
        return _over(f"({stage.select()}) {whole}")
    if key == "AS":
        return _Stage(f"({stage.select()}) {whole}")
    # These filters give the same rows after the join as before it.
    if key in _JOINS and not (stage.filters and {"RIGHT", "FULL"} & {t.key for t in operator}):
        return _Stage(f"{stage.source} {whole}", stage.filters)
    if key == "AGGREGATE":
        return _over(_aggregate(_Stage(stage.source, stage.filters), operator[1:]))
    if columns := {"SELECT": rest, "EXTEND": f"*, {rest}", "DROP": f"* EXCEPT ({rest})"}.get(key):
        # Beside the new columns, an earlier ORDER BY could take a name for one of them.
        return _over((_over(stage.select()) if stage.order else stage).select(columns))
    hint = "Write this part as an ordinary SELECT."
    raise Refusal("unsupported", f"The pipe operator {key} is not supported here.", hint)


def _aggregate(stage: _Stage, tokens: list[Token]) -> str:
    measures, *grouping = _split(tokens, "GROUP")
    keys = grouping[0][1:] if grouping else []
    positions = [str(number) for number, _ in enumerate(_split(keys, ","), 1)]
    by_position = any(len(key) == 1 and key[0].kind == "number" for key in _split(keys, ","))
    if by_position or any(token.key in ("ASC", "DESC") for token in tokens):
        hint = "Name the columns, and add |> ORDER BY."
        raise Refusal("unsupported", "AGGREGATE cannot sort, or group by position.", hint)
    columns = ", ".join(regenerate(part) for part in (keys, measures) if part)
    return stage.select(columns, f"GROUP BY {', '.join(positions)}" if keys else "")
