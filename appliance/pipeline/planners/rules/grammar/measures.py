"""Measures: a count, or a sum and the like of a column."""

import re

from appliance.config.dataset import Dataset
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.counting import count_after, count_before
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks, several
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset
from appliance.pipeline.planners.rules.phrases import Measure, Ref
from appliance.pipeline.planners.rules.view import View

_HEAD_COUNT = re.compile("人数|(?:多少|几)个?人")


@backtracks
def measures(cursor: Cursor) -> list[Measure] | None:
    start = cursor.at
    if counted := count_after(cursor) or count_before(cursor):
        is_of_heads = _HEAD_COUNT.search(cursor.text_from(start))
        return None if is_of_heads and not _counts_people(counted, cursor.view) else [counted]
    return _functions_before(cursor) or _functions_after(cursor)


def _counts_people(count: Measure, view: View) -> bool:
    """下单人数 is no count of orders."""
    if count.ref and not count.dataset:
        column = count.ref.column
        return naming.mentions(column, "person") or naming.suggests(column, "person")
    return naming.suggests(view.datasets[count.dataset or view.base.id], "person")


@backtracks
def measure(cursor: Cursor) -> Measure | None:
    """Just one, so that in "by total amount and status" the rest is left."""
    found = measures(cursor)
    return found[0] if found and len(found) == 1 else None


@backtracks
def _functions_before(cursor: Cursor) -> list[Measure] | None:
    cursor.literal("the")
    start, is_superlative = cursor.at, cursor.sees("superlative", "recency")
    functions = several(cursor, _function)
    is_by_time = any("recency" in known for known in cursor.words.known[start : cursor.at])
    cursor.take("of")
    cursor.literal("的")
    cursor.take("filler", "article")
    first = column(cursor) if functions else None
    if not first or (is_superlative and cursor.peek(_ranked_rows)):
        return None  # The "highest price product" is a product.
    refs = [first, *(_further_numbers(cursor) or [])]
    if is_by_time and any(naming.is_magnitude(ref.column) for ref in refs):
        return None  # The latest price is not the highest.
    if functions == ["sum"] and not cursor.sees("function"):
        cursor.take("function_after", "sum")
    return _applied(functions, refs)


def _ranked_rows(cursor: Cursor) -> Dataset | None:
    cursor.literal("的")
    return dataset(cursor)


@backtracks
def _function(cursor: Cursor) -> str | None:
    cursor.literal("the")
    return cursor.take("function")


@backtracks
def _further_numbers(cursor: Cursor) -> list[Ref] | None:
    return several(cursor, _plain_number) or None if cursor.skip("comma", "and") else None


@backtracks
def _plain_number(cursor: Cursor) -> Ref | None:
    if cursor.peek(condition) or cursor.peek(_functions_after) or cursor.peek(count_after):
        return None
    return _magnitude(cursor)


@backtracks
def _magnitude(cursor: Cursor) -> Ref | None:
    ref = column(cursor)
    return ref if ref and naming.is_magnitude(ref.column) else None


@backtracks
def _functions_after(cursor: Cursor) -> list[Measure] | None:
    if not cursor.words.meanings("function_after"):
        return None
    refs = several(cursor, _magnitude)
    cursor.literal("的")
    functions = several(cursor, _function_after) if refs else []
    if cursor.follows("superlative") and "哪" in cursor.sentence.keys:
        return None  # 哪个商品价格最高 asks for the product.
    return _applied(functions, refs) if functions else None


@backtracks
def _function_after(cursor: Cursor) -> str | None:
    function = cursor.take("function_after")
    return None if cursor.peek(_magnitude) else function


def _applied(functions: list[str], refs: list[Ref]) -> list[Measure] | None:
    for ref in refs:
        is_ordered = naming.is_number(ref.column) or naming.is_time(ref.column)
        if not (is_ordered if {*functions} <= {"min", "max"} else naming.is_magnitude(ref.column)):
            return None
    return [Measure(function, ref) for ref in refs for function in functions]
