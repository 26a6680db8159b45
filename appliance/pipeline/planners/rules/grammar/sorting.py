"""The order of rows: sorted by age, highest first, 按金额降序."""

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks, several
from appliance.pipeline.planners.rules.grammar.measures import measure
from appliance.pipeline.planners.rules.grammar.nouns import noun
from appliance.pipeline.planners.rules.phrases import (
    WHEN,
    Marker,
    Measure,
    Noun,
    Order,
    Phrase,
)


@backtracks
def sorting(cursor: Cursor) -> list[Phrase] | None:
    is_announced = bool(cursor.take("sort"))
    cursor.take("result")
    has_by = bool(cursor.take("by", "by"))
    if is_announced and not (cursor.follows("by") or cursor.sees("direction")):
        return [Marker("sort")]  # Sort customers by name.
    is_announced = is_announced or (has_by and Marker("sort") in cursor.phrases)
    orders = several(cursor, _sort_key) if is_announced or has_by else []
    if not orders:
        order = _direction(cursor, None) if not has_by else None
        cursor.take("sort")
        return [order] if order else None
    first = orders[0].key
    if (cursor.sentence.is_chinese and cursor.take("sort")) or is_announced:
        return [*orders]
    # A plain "by" makes groups, unless what follows can only be ranked by.
    is_amount = isinstance(first, Noun) and first.ref and naming.is_additive(first.ref.column)
    is_directed = orders[0].direction and isinstance(first, Noun) and not _has_measure(cursor)
    is_key = isinstance(first, Measure) or is_directed or (is_amount and orders[0].direction)
    return [*orders] if is_key else None


def _has_measure(cursor: Cursor) -> bool:
    return any(isinstance(phrase, Measure) for phrase in cursor.phrases)


@backtracks
def _sort_key(cursor: Cursor) -> Order | None:
    cursor.take("filler", "article")
    is_sole = sum(isinstance(phrase, Measure) for phrase in cursor.phrases) == 1
    if is_sole and not cursor.peek(measure) and not cursor.peek(noun):
        functions = (p.function for p in cursor.phrases if isinstance(p, Measure))
        if cursor.take("function", *functions):  # Sorted by total.
            return _direction(cursor, None) or Order(None)
    if cursor.peek(condition) or not (key := measure(cursor) or noun(cursor)):
        return None
    is_number = isinstance(key, Noun) and key.ref and naming.is_magnitude(key.ref.column)
    is_ranked = is_number and "rank" in cursor.words.meanings("sort")
    return _direction(cursor, key) or Order(key, "desc" if is_ranked else None)


@backtracks
def _direction(cursor: Cursor, key: Measure | Noun | None) -> Order | None:
    if key:
        cursor.take("comma")
    if not (word := cursor.take("direction")):
        return None
    is_time, _, direction = word.rpartition(" ")
    is_dated = isinstance(key, Noun) and (key.unit or (key.ref and naming.is_time(key.ref.column)))
    if is_time and key and not is_dated:
        return None
    return Order(key or (WHEN if is_time else None), direction)
