"""One SELECT: its clauses in Spark's order, and the columns through which filters still pass."""

from dataclasses import replace

from sqlglot import exp

from appliance.pipeline.guard.constants import evaluate
from appliance.pipeline.guard.expressions import Usage, bare, inspect
from appliance.pipeline.guard.functions import AGGREGATES, GENERATORS
from appliance.pipeline.guard.generators import generated, renamed
from appliance.pipeline.guard.inquiry import Inquiry
from appliance.pipeline.guard.names import expand_star, is_star
from appliance.pipeline.guard.predicates import read_condition
from appliance.pipeline.guard.result_types import name_of, type_of
from appliance.pipeline.guard.scope import Constant, Field, Scope
from appliance.pipeline.guard.sources import extended, source

ORDERINGS = ("order", "sort", "distribute", "cluster")
MODIFIERS = {"with_", "limit", "offset", *ORDERINGS}
_CLAUSES = {
    *("expressions", "hint", "distinct", "from_", "joins", "laterals", "pivots"),
    *("where", "group", "having", "qualify", "windows", *MODIFIERS),
}
_TIME_WINDOWS = ("window", "session_window")


def select(inquiry: Inquiry, node: exp.Select, outer: Scope) -> list[Field]:
    inquiry.only(node, _CLAUSES)
    if distinct := node.args.get("distinct"):
        inquiry.only(distinct, ())
    if not node.expressions:
        inquiry.refuse("syntax", "A SELECT has no columns.", "List the columns after SELECT.")
    first = node.args.get("from_")
    inputs = extended(inquiry, node, source(inquiry, first.this, outer) if first else [], outer)
    if where := node.args.get("where"):
        condition = read_condition(inquiry, where.this, outer.inner(inputs))
        condition.apply()
        inputs = [field.blocked() for field in inputs] if condition.is_volatile else inputs

    group = node.args.get("group")
    keys = list(group.iter_expressions()) if group else []
    has_totals = any(isinstance(key, exp.Rollup | exp.Cube | exp.GroupingSets) for key in keys)
    if has_totals:  # In their rows every key is null, even one that is a constant.
        inputs = [field.detached() for field in inputs]
    rows = outer.inner([Field(key.name) for key in keys if _is_time_window(key)]).inner(inputs)
    outputs, usages = _select_list(inquiry, node, rows)
    outputs = [field.detached() if has_totals else field for field in outputs]

    # These clauses take a name for a column before they take it for an alias.
    aliased = outer.inner(outputs).inner(rows.parent.fields if rows.parent else ()).inner(inputs)
    grouped = []
    for key in keys:
        usages.append(inspect(inquiry, key, aliased))
        grouped.append(usages[-1].column(key))
    if qualify := node.args.get("qualify"):
        usages.append(inspect(inquiry, qualify.this, aliased))
    for hint in node.args["hint"].find_all(exp.Column) if node.args.get("hint") else ():
        inspect(inquiry, hint, aliased)
    usages += order(inquiry, node, outputs, rows)

    if group or any(usage.calls & (AGGREGATES | GENERATORS) or usage.windows for usage in usages):
        for field in outputs:
            field.flow.current.fenced = True
    is_volatile = any(usage.is_volatile for usage in usages)
    if having := node.args.get("having"):
        plain = {field.origin for field in (*outputs, *grouped) if field}
        is_volatile |= _having(inquiry, having.this, outer, outputs, rows, plain)
    if (partition := _window_partition(inquiry, node, usages, aliased)) is not None:
        outputs = [field if field.origin in partition else field.blocked() for field in outputs]
    return [f.blocked() if is_volatile else replace(f, flow=f.flow.selected()) for f in outputs]


def order(inquiry: Inquiry, node: exp.Expr, outputs: list[Field], rows: Scope) -> list[Usage]:
    """Here an alias comes first, except inside an aggregate function."""
    clauses = [clause for key in ORDERINGS if (clause := node.args.get(key))]
    if not clauses:
        return []
    unique = {field.name.lower(): field for field in outputs}
    scope = rows.inner(list(unique.values()))
    aggregated = Scope(rows.fields, scope, rows.ctes)
    return [inspect(inquiry, clause, scope, aggregated) for clause in clauses]


def _is_time_window(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in _TIME_WINDOWS


def _select_list(
    inquiry: Inquiry, node: exp.Select, rows: Scope
) -> tuple[list[Field], list[Usage]]:
    outputs: list[Field] = []
    usages: list[Usage] = []
    lateral = Scope([], rows.parent, rows.ctes)
    scope = lateral.inner(rows.fields)
    for item in node.expressions:
        if is_star(item):
            fields = expand_star(inquiry, item, rows, unread=isinstance(node.parent, exp.Exists))
        else:
            is_aliased = isinstance(item, exp.Alias | exp.Aliases)
            value = item.this if is_aliased else item
            usages.append(inspect(inquiry, value, scope))
            names = [
                name.name for name in item.iter_expressions() if is_aliased and name is not value
            ]
            fields = renamed(inquiry, _fields(bare(value), usages[-1]), names)
            if is_aliased:
                lateral.add(fields)
        outputs += [replace(f, qualifier=(), hidden=False) if f.qualifier else f for f in fields]
    return outputs, usages


def _fields(node: exp.Expr, usage: Usage) -> list[Field]:
    if isinstance(node, exp.Anonymous) and node.name.lower() in GENERATORS:
        return generated(node, usage)
    if isinstance(node, exp.Column) and (column := usage.column(node)):
        return [replace(column, name=node.name, qualifier=(), hidden=False)]
    named = _is_time_window(node) or (isinstance(node, exp.Column) and id(node) in usage.varying)
    name = node.name if named else name_of(node, usage)
    constant = Constant(evaluate(node)) if usage.is_constant else None
    type_, sources = type_of(node, usage), frozenset(usage.sources)
    return [Field(name, type_, sources, named=named, constant=constant)]


def _having(
    inquiry: Inquiry,
    node: exp.Expr,
    outer: Scope,
    outputs: list[Field],
    rows: Scope,
    plain: set[object],
) -> bool:
    """Only a grouping column carries it to the scan. Returns whether it is volatile."""
    aliases = {field.name.lower(): field for field in outputs}
    selected = {field.origin for field in outputs}
    inputs = []
    for field in rows.fields:
        field.flow.current.fenced |= field.origin in plain
        inputs.append(field if field.origin in plain else field.blocked())
    # `HAVING dt = ...` is no ambiguity if just one of two tables' dt is selected.
    chosen = [f for f in inputs if f.origin in selected and f.name.lower() in aliases]
    time_windows = rows.parent.fields if rows.parent else ()
    scope = outer.inner([*aliases.values(), *time_windows]).inner(inputs).inner(chosen)
    condition = read_condition(inquiry, node, scope)
    condition.apply()
    return condition.is_volatile


def _window_partition(
    inquiry: Inquiry, node: exp.Select, usages: list[Usage], scope: Scope
) -> set[object] | None:
    """The columns that every window is partitioned by: a filter on any other would change it."""
    defined: dict[str, set[object]] = {}
    for window in node.args.get("windows") or []:
        defined[window.name.lower()] = _partition(window, inspect(inquiry, window, scope), defined)
    partitions = [_partition(w, usage, defined) for usage in usages for w in usage.windows]
    return set.intersection(*partitions) if partitions else None


def _partition(window: exp.Window, usage: Usage, defined: dict[str, set[object]]) -> set[object]:
    columns = map(usage.column, window.args.get("partition_by") or [])
    return {column.origin for column in columns if column} | defined.get(
        window.alias.lower(), set()
    )
