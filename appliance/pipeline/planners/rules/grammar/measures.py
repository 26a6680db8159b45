"""Counts, sums and the like, and conditions on them."""

import re
from dataclasses import replace

from appliance.config.dataset import Dataset
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks, several
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset
from appliance.pipeline.planners.rules.grammar.periods import period
from appliance.pipeline.planners.rules.grammar.predicates import compared, negation
from appliance.pipeline.planners.rules.phrases import Condition, Measure, Ref, Unclear
from appliance.pipeline.planners.rules.view import View

_HEAD_COUNT = re.compile("人数|(?:多少|几)个?人")


@backtracks
def measures(cursor: Cursor) -> list[Measure] | None:
    start = cursor.at
    if counted := _count_after(cursor) or _count_before(cursor):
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


def count_of(view: View, counted: Dataset | Ref, is_distinct: bool = False) -> Measure:
    if isinstance(counted, Ref):
        if counted.column.type == "boolean" and not is_distinct:
            raise Unclear(f"Are the rows counted where {counted} is true? Then say so.")
        if is_distinct or not naming.is_magnitude(counted.column):
            return Measure("count", counted, is_distinct=is_distinct)
        if naming.suggests(counted.column, "quantity"):
            return Measure("sum", counted)
        choices = [f"{how} {counted.column.name}" for how in ("total", "number of distinct")]
        raise Unclear(f"What is to be counted of {counted}?", choices)
    if counted is view.base and not is_distinct:
        return Measure("count", dataset=counted.id)
    if not (key := view.key_of(counted)):
        raise Unclear(f"Which column tells {counted.id} apart?", map(str, view.columns()))
    return Measure("count", key, counted.id, is_distinct)


@backtracks
def _count_before(cursor: Cursor) -> Measure | None:
    is_total = cursor.take("function", "sum")
    if not (word := cursor.take("count") or cursor.take("row_count")):
        return _total_rows(cursor) if is_total else None
    if word == "count":
        return Measure("count")
    cursor.take("classifier")
    return _counted(cursor) or Measure("count", is_soft=word == "soft")


@backtracks
def _total_rows(cursor: Cursor) -> Measure | None:
    """A count, as in "total orders"; but "total sales" sums the money in a dataset of sales."""
    if cursor.peek(column):
        return None
    is_rows = cursor.take("rows")
    counted = cursor.view.base if is_rows else dataset(cursor)
    if counted is cursor.view.base and not is_rows and naming.suggests(counted, "money"):
        money = [ref for ref in cursor.view.columns() if naming.suggests(ref.column, "money")]
        if len(money) != 1 or not naming.is_magnitude(money[0].column):
            raise Unclear(f"Which column of {counted.id} is summed?", map(str, money))
        cursor.notes.append(f"The total of {counted.id} is the sum of {money[0]}.")
        return Measure("sum", money[0])
    is_count = counted and (is_rows or not naming.suggests(counted, "money"))
    return count_of(cursor.view, counted) if counted and is_count else None


@backtracks
def _counted(cursor: Cursor) -> Measure | None:
    cursor.take("filler", "article")
    has_total = cursor.sees("function") and cursor.peek(_total_number) and cursor.take("function")
    is_repeated = cursor.take("count") or has_total  # Count the number of orders.
    is_distinct = bool(cursor.take("distinct"))
    if not is_distinct and cursor.take("rows"):
        return count_of(cursor.view, cursor.view.base)
    is_condition = cursor.peek(condition)
    counted = (None if is_condition else column(cursor)) or dataset(cursor)
    if is_repeated and not counted and not is_distinct:
        return Measure("count")
    if is_condition and cursor.peek(_continues_a_condition):
        return None
    return count_of(cursor.view, counted, is_distinct) if counted else None


def _total_number(cursor: Cursor) -> bool:
    return bool(cursor.take("function", "sum") and cursor.take("count"))


def _continues_a_condition(cursor: Cursor) -> bool:
    return not cursor.is_done and cursor.sentence.keys[cursor.at][0].isdigit()


@backtracks
def _count_after(cursor: Cursor) -> Measure | None:
    cursor.take("function", "sum")
    is_distinct = bool(cursor.take("distinct"))
    counted = cursor.peek(_dataset_then_count) and dataset(cursor)
    if not (thing := counted or column(cursor)):
        return None
    cursor.literal("的")
    is_distinct = bool(cursor.take("distinct")) or is_distinct
    if not cursor.take("count_after"):
        return None
    # A "status count" is more likely one for each status.
    is_label = isinstance(thing, Ref) and thing.column.type == "string"
    if is_label and not (is_distinct or cursor.sentence.is_chinese):
        return None
    return count_of(cursor.view, thing, is_distinct)


def _dataset_then_count(cursor: Cursor) -> bool:
    found = dataset(cursor)
    cursor.literal("的")
    cursor.take("distinct")
    is_data = "filler" in cursor.words.known[cursor.at]  # 数据 begins like 数.
    return bool(found) and cursor.sees("count_after") and not is_data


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
    if cursor.peek(condition) or cursor.peek(_functions_after) or cursor.peek(_count_after):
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
