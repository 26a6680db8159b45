"""Finds the constant bounds that a condition puts on bare columns, and the columns it equates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from math import inf
from operator import and_

from sqlglot import exp

from appliance.config.data_type import INTEGERS
from appliance.pipeline.guard.bounds import ANYTHING, NOT_NULL, NULL, Bounds, union
from appliance.pipeline.guard.constants import evaluate, last_day
from appliance.pipeline.guard.expressions import Usage, bare, inspect
from appliance.pipeline.guard.inquiry import Inquiry
from appliance.pipeline.guard.scope import UNKNOWN, Field, Scope

_SIGNS: dict[type, str] = {
    **{exp.EQ: "=", exp.NEQ: "!=", exp.NullSafeEQ: "<=>", exp.NullSafeNEQ: "!<=>"},
    **{exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
}
_NEGATED = {"=": "!=", "<=>": "!<=>", "<": ">=", ">": "<="}
_NEGATED |= {negated: sign for sign, negated in _NEGATED.items()}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

Limits = dict[Field, Bounds]


@dataclass
class Condition:
    limits: Limits = field(default_factory=dict)
    equalities: list[tuple[Field, Field]] = field(default_factory=list)
    is_volatile: bool = False

    def apply(self) -> None:
        """To rows that must all pass it: WHERE, HAVING or an inner join's ON."""
        for column, bounds in self.limits.items():
            column.flow.filter(bounds)
        for left, right in self.equalities:
            left.flow.current.equate(right.flow.current)

    def add_equality(self, left: Field, right: Field) -> None:
        # Between different types Spark adds a cast, and carries a filter across few of those.
        types = {left.type, right.type} - {UNKNOWN}
        if len(types) < 2 or all(type_.name in INTEGERS for type_ in types):
            self.equalities.append((left, right))


def read_condition(inquiry: Inquiry, node: exp.Expr, scope: Scope) -> Condition:
    condition = Condition()
    for conjunct in _operands(node, exp.And):
        usage = inspect(inquiry, conjunct, scope)
        condition.is_volatile |= usage.is_volatile
        if usage.is_volatile or usage.has_subquery or usage.windows:
            continue
        if isinstance(conjunct, exp.EQ):
            left, right = usage.column(conjunct.left), usage.column(conjunct.right)
            if left and right:
                condition.add_equality(left, right)
        for column, bounds in _limits(conjunct, usage, negated=False).items():
            if _reaches_scan(column, usage):
                condition.limits[column] = condition.limits.get(column, ANYTHING) & bounds
    return condition


def _reaches_scan(column: Field, usage: Usage) -> bool:
    """Whether Spark can pick the column's part out of an OR that reads other columns too."""
    flow = column.flow.current
    others = [other for other in usage.columns.values() if other.flow.current is not flow]
    if flow.fenced:
        return all(other.flow.current.fenced for other in others)
    return not flow.padded or all(other.qualifier == column.qualifier for other in others)


def _operands(node: exp.Expr, connector: type[exp.Expr]) -> Iterator[exp.Expr]:
    pending = [node]
    while pending:
        node = bare(pending.pop())
        if isinstance(node, connector):
            pending += [node.expression, node.this]
        else:
            yield node


def _limits(node: exp.Expr, usage: Usage, negated: bool) -> Limits:
    node = bare(node)
    if isinstance(node, exp.Not):
        return _limits(node.this, usage, not negated)
    if not isinstance(node, exp.And | exp.Or):
        return _predicate(node, usage, negated != bool(node.args.get("negate")))
    parts = [_limits(operand, usage, negated) for operand in _operands(node, type(node))]
    gathered = defaultdict(list)
    for part in parts:
        for column, bounds in part.items():
            gathered[column].append(bounds)
    if isinstance(node, exp.And) != negated:
        return {column: reduce(and_, each) for column, each in gathered.items()}
    return {column: union(each) for column, each in gathered.items() if len(each) == len(parts)}


def _predicate(node: exp.Expr, usage: Usage, negated: bool) -> Limits:
    if isinstance(node, exp.Between) and not node.args.get("symmetric"):
        low = _comparison(node.this, ">=", node.args["low"], usage)
        high = _comparison(node.this, "<=", node.args["high"], usage)
        both = {
            column: low.get(column, NOT_NULL) & high.get(column, NOT_NULL) for column in low | high
        }
        return {} if negated else both
    if sign := _SIGNS.get(type(node)):
        return _comparison(node.this, _NEGATED[sign] if negated else sign, node.expression, usage)
    column = _column(node.this, usage) if isinstance(node, exp.In | exp.Is | exp.Like) else None
    if not column or negated:
        return {}
    if isinstance(node, exp.Is):
        return {column: NULL} if isinstance(node.expression, exp.Null) else {}
    if isinstance(node, exp.Like):
        return _prefix(column, node.expression)
    if node.expressions and all(_is_constant(value, usage) for value in node.expressions):
        return {column: union([_bounds(column, "=", value) for value in node.expressions])}
    return {}


def _comparison(left: exp.Expr, sign: str, right: exp.Expr, usage: Usage) -> Limits:
    if not _column(left, usage) or _is_constant(left, usage):
        left, sign, right = right, _MIRRORED.get(sign, sign), left
    column = _column(left, usage)
    if not column or sign.startswith("!") or not _is_constant(right, usage):
        return {}
    if sign == "<=>":
        bounds = _bounds(column, "=", right)
        is_literal = isinstance(bare(right), exp.Literal) or evaluate(right) is not None
        return {column: bounds if is_literal else union([bounds, NULL])}
    return {column: _bounds(column, sign, right)}


def _column(node: exp.Expr, usage: Usage) -> Field | None:
    """A bare column, or a date converted to a date: Spark drops that conversion."""
    node = bare(node)
    if isinstance(node, exp.Cast) and node.to.is_type("date"):
        column = usage.column(node.this)
    elif isinstance(node, exp.Anonymous) and node.name.lower() in ("date", "to_date"):
        column = usage.column(node.expressions[0]) if len(node.expressions) == 1 else None
    else:
        return usage.column(node)
    return column if column and column.type.name == "date" else None


def _is_constant(node: exp.Expr, usage: Usage) -> bool:
    return not any(id(part) in usage.varying for part in node.walk())


def _bounds(column: Field, sign: str, constant: exp.Expr) -> Bounds:
    # Timestamps are not counted in days: a day may have many partitions.
    value = None if column.type.name.startswith("timestamp") else evaluate(constant)
    has_low, has_high = sign[0] != "<", sign[0] != ">"
    low, high = -inf, inf
    if value is not None:
        position = value.toordinal() if isinstance(value, date) else value
        low = position + (sign == ">") if has_low else low
        high = position - (sign == "<") if has_high else high
    points = 1 if sign == "=" else inf
    return Bounds(has_low, has_high, False, ((low, high),), points, isinstance(value, date))


def _prefix(column: Field, pattern: exp.Expr) -> Limits:
    if column.type.name != "string" or not pattern.is_string or pattern.name[:1] in "%_":
        return {}
    if month := re.fullmatch(r"([12]\d{3})-?(0[1-9]|1[0-2])-?%", pattern.name):
        first = date(int(month[1]), int(month[2]), 1)
        days = (first.toordinal(), last_day(first).toordinal())
        return {column: Bounds(True, True, spans=(days,), days=True)}
    return {column: Bounds(True, True)}
