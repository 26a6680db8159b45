"""The two checks, from text to verdict."""

from collections.abc import Callable

from sqlglot import exp

from appliance.pipeline.catalog import Catalog
from appliance.pipeline.guard import functions, queries, scans, tables
from appliance.pipeline.guard.expressions import Usage, bare, inspect
from appliance.pipeline.guard.inquiry import Inquiry
from appliance.pipeline.guard.lexer import bracketed, regenerate, tokenize, too_complex
from appliance.pipeline.guard.names import is_star
from appliance.pipeline.guard.parsing import parse
from appliance.pipeline.guard.result_types import BOOLEAN, type_of
from appliance.pipeline.guard.scope import UNKNOWN, Field, Scope, wildcard
from appliance.pipeline.guard.statement import check_tokens, single_query
from appliance.pipeline.guard.verdict import Column, Refusal, Relations, Scan, Verdict

_SELECT = "SELECT "


def query(sql: str, catalog: Catalog, relations: Relations) -> Verdict:
    inquiry = Inquiry(catalog, relations, queries.query)
    estimates: list[Scan] = []

    def check() -> list[Field]:
        inquiry.sql, root = parse(regenerate(single_query(tokenize(sql))))
        fields = inquiry.query(root, Scope())
        inquiry.refuse_unchecked(root)
        estimates.extend(map(scans.estimate, inquiry.reads))
        problems = [*scans.filter_problems(inquiry.reads)]
        for problem in problems or scans.budget_problems(estimates, catalog.scan_budget):
            inquiry.refuse(problem.code, problem.message, problem.hint)
        return fields

    return _verdict(inquiry, check, estimates)


def condition(sql: str, source: str, catalog: Catalog, relations: Relations) -> Verdict:
    inquiry = Inquiry(catalog, relations, queries.query)

    def check() -> list[Field]:
        tokens = tokenize(sql)
        check_tokens(tokens)
        inquiry.sql, root = parse(_SELECT + bracketed(tokens))
        node = bare(root.expressions[0])
        if is_star(node) or isinstance(node, exp.Tuple | exp.Alias):
            raise Refusal("syntax", "This is not one expression.", "Write one, with no alias.")
        usage = inspect(inquiry, node, Scope(_source(inquiry, source)))
        inquiry.refuse_unchecked(root)
        _check_calls(inquiry, usage)
        type_ = type_of(node, usage)
        if type_ not in (BOOLEAN, UNKNOWN):
            hint = "Compare it with something, as in amount > 0."
            inquiry.refuse("not_boolean", f"A condition must be boolean, not {type_}.", hint)
        return []

    return _verdict(inquiry, check, [], skip=len(_SELECT))


def _source(inquiry: Inquiry, name: str) -> list[Field]:
    qualifier = (name.lower(),)
    if name.lower() in inquiry.relations:
        return tables.step(inquiry, name.lower(), qualifier)
    if dataset := inquiry.catalog.find(name):
        return tables.dataset(inquiry, dataset, qualifier)
    tables.refuse_unknown(inquiry, name.lower(), Scope())
    return [wildcard()]


def _check_calls(inquiry: Inquiry, usage: Usage) -> None:
    refused = functions.GENERATORS | functions.AGGREGATES
    found = [f"{name}()" for name in sorted(usage.calls & refused)]
    found += ["a window"] * bool(usage.windows)
    found += ["a subquery"] * usage.has_subquery
    for what in found:
        hint = "Compute it in an earlier spark_sql step, and use that step's column."
        inquiry.refuse("not_scalar", f"An expression over one row cannot hold {what}.", hint)


def _verdict(
    inquiry: Inquiry, check: Callable[[], list[Field]], estimates: list[Scan], skip: int = 0
) -> Verdict:
    try:
        fields = check()
    except Refusal as refusal:
        fields, inquiry.problems[refusal.problem] = [wildcard()], None
    except RecursionError:  # CASE, NOT and signs nest without brackets.
        fields, inquiry.problems[too_complex("is nested too deeply").problem] = [wildcard()], None
    return Verdict(
        problems=tuple(inquiry.problems),
        sql="" if inquiry.problems else inquiry.rewritten()[skip:],
        columns=tuple(map(_column, fields)),
        scans=tuple(estimates),
        relations=frozenset(inquiry.used_relations),
        reads=frozenset(inquiry.used_columns),
    )


def _column(field: Field) -> Column:
    type_ = str(field.type)
    return Column(field.name, None if UNKNOWN.name in type_ else type_, field.sources, field.named)
