"""Walks an expression: every node must be of a known kind, and every name must resolve."""

from dataclasses import dataclass, field

from sqlglot import exp

from appliance.pipeline.guard import functions
from appliance.pipeline.guard.dialect import VariantPath
from appliance.pipeline.guard.inquiry import Inquiry
from appliance.pipeline.guard.names import expand_star, is_star, resolve
from appliance.pipeline.guard.scope import Field, Scope

FOLDED = "folded"
"""Marks a column that is a selected constant, with its value."""
_LEAVES = {exp.Literal, exp.Null, exp.Boolean, exp.HexString, exp.Var, exp.Identifier, exp.DataType}
_BRANCHES = {
    *(exp.And, exp.Or, exp.Not, exp.Paren, exp.Tuple, exp.Case, exp.If, exp.Alias, exp.Kwarg),
    *(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Is),
    *(exp.In, exp.Between, exp.Like, exp.ILike, exp.RegexpLike, exp.Escape, exp.Exists),
    *(exp.Any, exp.All, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg, exp.Pos),
    *(exp.BitwiseAnd, exp.BitwiseOr, exp.BitwiseXor, exp.BitwiseNot, exp.DPipe, exp.Concat),
    *(exp.BitwiseLeftShift, exp.BitwiseRightShift, exp.Bracket, VariantPath, exp.Collate),
    *(exp.Cast, exp.TryCast, exp.Interval, exp.IntervalSpan, exp.Extract),
    *(exp.Substring, exp.Trim, exp.Overlay, exp.StrPosition),
    *(exp.Distinct, exp.IgnoreNulls, exp.RespectNulls, exp.Filter, exp.Where, exp.WithinGroup),
    *(exp.WindowSpec, exp.Order, exp.Ordered, exp.Rollup, exp.Cube, exp.GroupingSets),
    *(exp.Limit, exp.Offset, exp.TableSample, exp.Distribute, exp.Sort, exp.Cluster),
}


@dataclass
class Usage:
    """What an expression is made of."""

    sources: set[str] = field(default_factory=set)
    values: dict[int, Field] = field(default_factory=dict)
    """What each column and subquery node stands for, by the node's id."""
    columns: dict[int, Field] = field(default_factory=dict)
    """The nodes among them that are a column of this query, by the node's id."""
    varying: set[int] = field(default_factory=set)
    """The ids of the nodes whose value depends on the rows."""
    calls: set[str] = field(default_factory=set)
    windows: list[exp.Window] = field(default_factory=list)
    has_subquery: bool = False

    @property
    def is_volatile(self) -> bool:
        return not self.calls.isdisjoint(functions.VOLATILE)

    @property
    def is_constant(self) -> bool:
        return not (self.varying or self.windows or self.has_subquery or self.is_volatile)

    def column(self, node: exp.Expr) -> Field | None:
        """The column of this query that the node is, with nothing around it but brackets."""
        return self.columns.get(id(bare(node)))


def bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def inspect(
    inquiry: Inquiry, root: exp.Expr, scope: Scope, aggregated: Scope | None = None
) -> Usage:
    """`aggregated` is the scope of aggregate functions' arguments, where it differs."""
    usage = Usage()
    pending = [(root, scope)]  # No recursion: a long chain of ORs is as deep as it is long.
    while pending:
        node, scope = pending.pop()
        if type(node) in _LEAVES:
            continue
        if isinstance(node, exp.Lambda):
            scope = scope.inner([Field(name.name) for name in node.expressions])
        children = _visit(inquiry, node, scope, usage)
        if aggregated and _is_aggregate(node):
            scope = aggregated
        pending += [(child, scope) for child in reversed(children)]
    return usage


def _is_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in functions.AGGREGATES


def _visit(inquiry: Inquiry, node: exp.Expr, scope: Scope, usage: Usage) -> list[exp.Expr]:
    if is_star(node):
        usage.varying.add(id(node))
        usage.sources.update(*(field.sources for field in expand_star(inquiry, node, scope)))
    elif isinstance(node, exp.Column):
        _column(inquiry, node, scope, usage)
    elif isinstance(node, exp.Anonymous):
        return _call(inquiry, node, usage)
    elif isinstance(node, exp.Query | exp.Values):
        fields = inquiry.query(node, scope.subquery())
        usage.has_subquery = True
        usage.values.update((id(node), field) for field in fields[:1])
        if not isinstance(node.parent, exp.Exists):
            usage.sources.update(*(field.sources for field in fields))
    elif isinstance(node, exp.Dot):
        if isinstance(node.expression, exp.Identifier):
            return [node.this]
        inquiry.unsupported("A function of a database, or a * after an expression,")
    elif type(node) in _BRANCHES or isinstance(node, exp.Lambda | exp.Window):
        if isinstance(node, exp.Window):
            usage.windows.append(node)
        return list(node.iter_expressions())
    else:
        inquiry.unsupported(f"The construct {type(node).__name__}")
    return []


def _column(inquiry: Inquiry, node: exp.Column, scope: Scope, usage: Usage) -> None:
    if not all(isinstance(part, exp.Identifier) for part in node.iter_expressions()):
        inquiry.unsupported("A column name that is not an identifier")
        return
    found, match = resolve(inquiry, node.parts, scope)
    usage.sources |= found.sources
    usage.values[id(node)] = found
    if match and not match.is_outer and found.constant and not found.flow.current.padded:
        node.meta[FOLDED] = found.constant.value
    elif match or found.named:  # Not so for current_date and its like.
        usage.varying.add(id(node))
    if match and not match.is_outer:
        usage.columns[id(node)] = found


def _call(inquiry: Inquiry, node: exp.Anonymous, usage: Usage) -> list[exp.Expr]:
    name, arguments = node.name.lower(), node.expressions
    functions.check_function(inquiry, name)
    inquiry.checked.add(id(node))
    usage.calls.add(name)
    if name in functions.AGGREGATES:
        usage.varying.add(id(node))
    first = arguments[0] if arguments else None
    if name == "count" and len(arguments) == 1 and isinstance(first, exp.Star):
        return [first] if any(first.args.values()) else []
    if name in functions.TAKE_A_UNIT and len(arguments) == 3 and isinstance(first, exp.Column):
        return arguments[1:] if first.name.lower() in functions.UNITS else arguments
    return arguments
