"""The columns of a FROM clause."""

from dataclasses import replace

from sqlglot import exp

from appliance.pipeline.guard.expressions import inspect
from appliance.pipeline.guard.functions import GENERATORS, REFUSED
from appliance.pipeline.guard.generators import generated, renamed
from appliance.pipeline.guard.inquiry import Inquiry, brief
from appliance.pipeline.guard.joins import join
from appliance.pipeline.guard.names import refuse_whole_row
from appliance.pipeline.guard.pivots import pivot
from appliance.pipeline.guard.scope import Field, Scope, wildcard
from appliance.pipeline.guard.tables import table

EXTENSIONS = {"alias", "sample", "pivots", "joins", "laterals"}


def source(inquiry: Inquiry, node: exp.Expr, scope: Scope) -> list[Field]:
    """One item of a FROM clause, with what is attached to it."""
    return extended(inquiry, node, _primary(inquiry, node, scope, left=[]), scope)


def extended(inquiry: Inquiry, node: exp.Expr, fields: list[Field], scope: Scope) -> list[Field]:
    """Applies the pivots, joins and lateral views that follow a relation."""
    is_select = isinstance(node, exp.Select)
    if not is_select:
        fields = _pivoted(inquiry, node, fields, scope)
    for clause in node.args.get("joins") or []:
        right = _primary(inquiry, clause.this, scope, left=fields)
        if clause.this.args.get("joins") or clause.this.args.get("laterals"):
            inquiry.unsupported("A join nested without brackets")
        fields = join(inquiry, clause, fields, right, scope)
        # Spark pivots everything to the left, where sqlglot takes the last table.
        fields = _pivoted(inquiry, clause, _pivoted(inquiry, clause.this, fields, scope), scope)
    for view in node.args.get("laterals") or []:
        fields = inquiry.counted(fields + _primary(inquiry, view, scope, left=fields))
    return _pivoted(inquiry, node, fields, scope) if is_select else fields


def _pivoted(inquiry: Inquiry, node: exp.Expr, fields: list[Field], scope: Scope) -> list[Field]:
    for clause in node.args.get("pivots") or []:
        fields = _aliased(inquiry, clause, pivot(inquiry, clause, fields, scope))
    return fields


def _primary(inquiry: Inquiry, node: exp.Expr, scope: Scope, left: list[Field]) -> list[Field]:
    if isinstance(node, exp.Table):
        inquiry.only(node, {"this", "db", "catalog", *EXTENSIONS})
        if all(isinstance(part, exp.Identifier) for part in node.parts) and node.parts:
            fields = table(inquiry, node, scope)
        else:
            inquiry.only(node, {"this", *EXTENSIONS})
            fields = _generator(inquiry, node.this, scope.inner(left))
    elif isinstance(node, exp.Lateral):
        inquiry.only(node, {"this", "view", "outer", *EXTENSIONS})
        fields = _lateral(inquiry, node.this, scope, left)
    elif isinstance(node, exp.Subquery) and _is_source(node.this):
        inquiry.only(node, {"this", *EXTENSIONS})
        fields = source(inquiry, node.this, scope)
    elif isinstance(node, exp.Subquery):
        inquiry.only(node, {"this", *EXTENSIONS})
        fields = inquiry.query(node.this, scope)
    elif isinstance(node, exp.Values):
        return inquiry.query(node, scope)
    else:
        inquiry.unsupported(f"{node.key.upper()} as a table")
        fields = [wildcard()]
    if sample := node.args.get("sample"):
        if sample.args.get("bucket_field"):  # Spark parses it, and then rejects it.
            inquiry.unsupported("BUCKET ... ON")
        inspect(inquiry, sample, scope.inner(fields))
        fields = [field.blocked() for field in fields]
    return inquiry.counted(_aliased(inquiry, node, fields))


def _is_source(node: exp.Expr) -> bool:
    """Brackets may hold a query, or a table with its joins."""
    is_extended = isinstance(node, exp.Subquery) and any(map(node.args.get, EXTENSIONS))
    return is_extended or isinstance(node, exp.Table)


def _lateral(inquiry: Inquiry, node: exp.Expr, scope: Scope, left: list[Field]) -> list[Field]:
    if isinstance(node, exp.Query | exp.Values):
        return [field.blocked() for field in inquiry.query(node, scope.inner(left).subquery())]
    for field in left:
        field.flow.current.fenced = True
    return _generator(inquiry, node, scope.inner(left))


def _generator(inquiry: Inquiry, call: exp.Expr | None, scope: Scope) -> list[Field]:
    name = call.name.lower() if isinstance(call, exp.Anonymous | exp.Identifier) else "That"
    if isinstance(call, exp.Anonymous) and (name in GENERATORS or name in REFUSED):
        return generated(call, inspect(inquiry, call, scope))
    hint = f"Use a dataset, or one of: {', '.join(sorted(GENERATORS))}."
    inquiry.refuse("unknown_function", f"{brief(name)} is not a permitted table function.", hint)
    return [wildcard()]


def _aliased(inquiry: Inquiry, node: exp.Expr, fields: list[Field]) -> list[Field]:
    alias = node.args.get("alias")
    if not alias:
        return fields
    fields = [field for field in fields if not field.hidden]
    if alias.args.get("columns"):
        refuse_whole_row(inquiry, fields, "An alias list, which renames by position,")
        if any(field.denied for field in fields):
            fields = [wildcard()]
        fields = renamed(inquiry, fields, [column.name for column in alias.args["columns"]])
    qualifier = (alias.name.lower(),)
    return [f if f.qualifier == qualifier else replace(f, qualifier=qualifier) for f in fields]
