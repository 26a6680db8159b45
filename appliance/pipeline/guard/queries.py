"""A query of any shape: CTEs, set operations, VALUES and brackets."""

from dataclasses import replace

from sqlglot import exp

from appliance.pipeline.guard.dialect import RECURSIVE
from appliance.pipeline.guard.expressions import inspect
from appliance.pipeline.guard.flow import unite
from appliance.pipeline.guard.generators import renamed
from appliance.pipeline.guard.inquiry import Inquiry
from appliance.pipeline.guard.result_types import common, type_of
from appliance.pipeline.guard.scope import UNKNOWN, Cte, Field, Scope, wildcard
from appliance.pipeline.guard.selects import MODIFIERS, order, select
from appliance.pipeline.guard.sources import EXTENSIONS


def query(inquiry: Inquiry, node: exp.Expr, scope: Scope) -> list[Field]:
    if with_ := node.args.get("with_"):
        scope = _define(inquiry, with_, scope)
    if isinstance(node, exp.Select):
        fields = select(inquiry, node, scope)
    else:
        fields = _compound(inquiry, node, scope)
        order(inquiry, node, fields, scope.inner(fields))
    for key in ("limit", "offset"):
        if clause := node.args.get(key):
            inspect(inquiry, clause, scope)
            fields = [field.blocked() for field in fields]
    return fields


def _compound(inquiry: Inquiry, node: exp.Expr, scope: Scope) -> list[Field]:
    if isinstance(node, exp.SetOperation):
        return _set_operation(inquiry, node, scope)
    if isinstance(node, exp.Values):
        return _values(inquiry, node, scope)
    if isinstance(node, exp.Subquery):
        inquiry.only(node, {"this", "alias", *MODIFIERS})
        return inquiry.query(node.this, scope)
    inquiry.unsupported(f"{node.key.upper()} as a query")
    return [wildcard()]


def _define(inquiry: Inquiry, clause: exp.With, scope: Scope) -> Scope:
    inquiry.only(clause, {"expressions", "recursive"})
    ctes = dict(scope.ctes)
    scope = Scope((), scope, ctes)
    for cte in clause.expressions:
        inquiry.only(cte, {"this", "alias"})
        name, earlier = cte.alias.lower(), len(inquiry.reads)
        is_recursive = RECURSIVE in cte.meta and isinstance(cte.this.unnest(), exp.Union)
        if is_recursive:
            ctes[name] = Cte(renamed(inquiry, [wildcard()], cte.alias_column_names))
        fields = renamed(inquiry, inquiry.query(cte.this, scope), cte.alias_column_names)
        if is_recursive:
            fields = [field.detached() for field in fields]
        ctes[name] = Cte(fields, inquiry.reads[earlier:])
        del inquiry.reads[earlier:]
    return scope


def _set_operation(inquiry: Inquiry, node: exp.SetOperation, scope: Scope) -> list[Field]:
    chain = [node]  # No recursion: a long chain of unions is as deep as it is long.
    while isinstance(left := chain[-1].this, exp.SetOperation) and not _is_modified(left):
        chain.append(left)
    fields = inquiry.query(chain[-1].this, scope)
    for operation in reversed(chain):
        inquiry.only(operation, {"this", "expression", "distinct", *MODIFIERS})
        others = inquiry.query(operation.expression, scope)
        if any(field.is_untold for field in (*fields, *others)):
            sources = frozenset().union(*(field.sources for field in (*fields, *others)))
            fields = [Field(f.name, sources=sources, named=f.named) for f in fields]
        elif len(fields) == len(others):
            fields = [_combined(operation, *pair) for pair in zip(fields, others, strict=True)]
        elif not inquiry.problems:  # A refused column is missing from its side.
            message = f"The sides of {operation.key} have {len(fields)} and {len(others)} columns."
            inquiry.refuse("column_count", message, "Select the same columns on both sides.")
    return fields


def _is_modified(node: exp.Expr) -> bool:
    return any(map(node.args.get, MODIFIERS))


def _combined(operation: exp.SetOperation, left: Field, right: Field) -> Field:
    flows = [left.flow.current, right.flow.current]
    if left.type != right.type and UNKNOWN not in (left.type, right.type):
        flows = [flow.blocked() for flow in flows]  # Spark casts them to a common type.
    if isinstance(operation, exp.Union):
        flow, sources = unite(flows), left.sources | right.sources
    else:
        flow, sources = unite(flows[:1]), left.sources
        flow.fenced = True
    return Field(left.name, common([left.type, right.type]), sources, flow=flow, named=left.named)


def _values(inquiry: Inquiry, node: exp.Values, scope: Scope) -> list[Field]:
    inquiry.only(node, {"expressions", *MODIFIERS, *EXTENSIONS} - {"sample"})
    if not isinstance(node.parent, exp.From | exp.Join):
        inquiry.only(node, {"expressions", "alias", *MODIFIERS})
    rows = []
    for row in node.expressions:
        usage = inspect(inquiry, row, scope)
        rows.append([type_of(value, usage) for value in row.expressions or [row]])
    if len({len(row) for row in rows}) != 1:
        inquiry.refuse("column_count", "The rows of VALUES differ in length.", "Even them out.")
    columns = enumerate(zip(*rows, strict=False), 1)
    fields = [Field(f"col{number}", common(list(types))) for number, types in columns]
    fields = renamed(inquiry, fields, node.alias_column_names)
    return [replace(field, qualifier=(node.alias.lower(),)) for field in fields]
