"""What is counted: number of orders, distinct customers, 订单数."""

from appliance.config.dataset import Dataset
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset
from appliance.pipeline.planners.rules.phrases import Measure, Ref, Unclear
from appliance.pipeline.planners.rules.view import View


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
def count_before(cursor: Cursor) -> Measure | None:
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
def count_after(cursor: Cursor) -> Measure | None:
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
