"""The SQL guard. Nothing that is imported here loads sqlglot: the first check does."""

from collections.abc import Sequence

from appliance.pipeline.catalog import Catalog
from appliance.pipeline.guard.quoting import quote_identifier, quote_literal
from appliance.pipeline.guard.verdict import Column, Problem, Relations, Scan, Verdict

__all__ = [
    "Column",
    "Problem",
    "Relations",
    "Scan",
    "Verdict",
    "budget_problems",
    "check_condition",
    "check_query",
    "quote_identifier",
    "quote_literal",
]


def check_query(sql: str, catalog: Catalog, relations: Relations | None = None) -> Verdict:
    """Checks one read-only query. It is CPU-bound, so it belongs in a thread.

    The SQL to run names each dataset by its id and each earlier step by its own, as temporary
    views. A dataset's view must hold its permitted columns alone, in the declared order.
    """
    from appliance.pipeline.guard import checks

    return checks.query(sql, catalog, relations or {})


def check_condition(
    sql: str, source: str, catalog: Catalog, relations: Relations | None = None
) -> Verdict:
    """Checks a boolean expression over one row of `source`, a dataset or an earlier step.

    The SQL to run is in brackets. No partition filter is asked for: that is for the query which
    reads `source`.
    """
    from appliance.pipeline.guard import checks

    return checks.condition(sql, source, catalog, relations or {})


def budget_problems(scans: Sequence[Scan], catalog: Catalog) -> list[Problem]:
    """Applied to each query by check_query; a plan applies it to all of its scans."""
    from appliance.pipeline.guard import scans as estimates

    return estimates.budget_problems(scans, catalog.scan_budget)
