"""The conditions and periods of a request, as one WHERE."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise, permutations

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.sql import Writer
from appliance.pipeline.planners.rules.phrases import (
    Condition,
    Marker,
    Period,
    Phrase,
    Ref,
    Test,
    Unclear,
)


def is_on_rows(phrase: Phrase) -> bool:
    return isinstance(phrase, Condition) and isinstance(phrase.tests[0].subject, Ref)


def where(phrases: Sequence[Phrase], writer: Writer) -> str:
    conditions = [p for p in phrases if isinstance(p, Condition) and is_on_rows(p)]
    _check_precedence(phrases)
    _check_exclusions(phrases)
    _check_conflicts([test for c in conditions if c.joint == "AND" for test in c.tests])
    periods = _periods([p for p in phrases if isinstance(p, Period)], writer)
    return " AND ".join([*periods, *map(writer.condition, conditions)])


def _check_conflicts(tests: list[Test]) -> None:
    """Tests that no row can meet together are not meant of one row."""
    for one, other in permutations((test for test in tests if not test.is_negated), 2):
        if one.subject is other.subject and _conflict(one, other):
            raise Unclear(
                f"{one.subject} is given two values. Is it either of them, or a result for each?"
            )


def _conflict(one: Test, other: Test) -> bool:
    if one.operator in (">", ">=") and other.operator in ("<", "<="):
        return Decimal(one.values[0]) > Decimal(other.values[0])
    return one.operator == other.operator and one.operator in ("in", "between", "starts", "ends")


def _check_precedence(phrases: Sequence[Phrase]) -> None:
    """In "a and b or c", people differ on what the "or" joins."""
    row = [p for p in phrases if not isinstance(p, Marker)]
    for left, right in pairwise(row):
        if not (isinstance(left, Condition) and isinstance(right, Condition)):
            continue
        if any(c.joint == "OR" and len({t.subject for t in c.tests}) > 1 for c in (left, right)):
            raise Unclear(
                "Which conditions does the “or” join? Ask for each case on its own, or give SQL.",
                ["(a and b) or c", "a and (b or c)"],
            )


def _check_exclusions(phrases: Sequence[Phrase]) -> None:
    """In "excluding refunded orders from channel web", the channel may be part of what is out."""
    row = [p for p in phrases if isinstance(p, Condition) or p == Marker("comma")]
    for left, right in pairwise(row):
        if _is_exclusion(left) and is_on_rows(right) and not _is_exclusion(right):
            raise Unclear("Which conditions say what is left out? Put the exclusion last.")


def _is_exclusion(phrase: Phrase) -> bool:
    return isinstance(phrase, Condition) and phrase.is_exclusion


def _periods(periods: list[Period], writer: Writer) -> list[str]:
    view = writer.view
    by_column: dict[Ref, Period] = {}
    for period in periods:
        ref = period.ref or view.time()
        if not period.ref and sum(naming.is_time(r.column) for r in view.columns()) > 1:
            writer.notes.append(f"Dates refer to {ref}, the partition column.")
        elif not period.ref and ref.column is not view.base.partition_column:
            writer.notes.append(f"Dates refer to {ref}.")
        by_column[ref] = _both(by_column[ref], period) if ref in by_column else period
    return [writer.period(period, ref) for ref, period in by_column.items()]


def _both(one: Period, other: Period) -> Period:
    """Only a start and an end make one period. "March and April" is not their overlap."""
    first, last = one.first or other.first, one.last or other.last
    if (
        (one.first and other.first)
        or (one.last and other.last)
        or (first and last and first > last)
    ):
        raise Unclear("There are two periods. Which one range of days is meant?")
    return Period(first, last)
