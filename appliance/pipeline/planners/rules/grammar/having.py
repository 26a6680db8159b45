"""Conditions on a measure."""

from dataclasses import replace

from appliance.pipeline.planners.rules.grammar.counting import count_of
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.measures import measure
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset
from appliance.pipeline.planners.rules.grammar.periods import period
from appliance.pipeline.planners.rules.grammar.predicates import compared, negation
from appliance.pipeline.planners.rules.phrases import Condition, Measure


@backtracks
def having(cursor: Cursor) -> Condition | None:
    """total amount over 100; with more than 5 orders."""
    if counted := _so_many(cursor):
        return counted
    # "Number of orders over 100" is about each order, unless a "with" comes first.
    is_of_rows = cursor.sees("count") and not cursor.follows("with")
    if is_of_rows or not (subject := measure(cursor)) or cursor.peek(period):
        return None
    cursor.skip("is", "of")
    is_negated = negation(cursor)
    test = compared(cursor, subject)
    return Condition((replace(test, is_negated=is_negated),)) if test else None


@backtracks
def _so_many(cursor: Cursor) -> Condition | None:
    test = compared(cursor, Measure("count"))
    is_distinct = bool(cursor.take("distinct"))
    if not test or cursor.peek(column) or not (counted := dataset(cursor)):
        return None
    return Condition((replace(test, subject=count_of(cursor.view, counted, is_distinct)),))
