"""Limits and superlatives: top 5, the cheapest, 金额最高的3个."""

from dataclasses import replace

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.counting import count_of
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.measures import measure
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset, time_column
from appliance.pipeline.planners.rules.grammar.numbers import whole_number
from appliance.pipeline.planners.rules.grammar.periods import dated
from appliance.pipeline.planners.rules.phrases import (
    WHEN,
    Limit,
    Marker,
    Measure,
    Noun,
    Order,
    Phrase,
)


@backtracks
def limit(cursor: Cursor) -> Limit | None:
    end = cursor.take("limit")
    count = whole_number(cursor)
    if not end:
        is_year = count and 1990 <= count <= 2099
        is_rows = cursor.sees("classifier", "rows") or cursor.peek(dataset)
        is_asked = cursor.phrases[-1:] == [Marker("which")] and cursor.peek(column)
        is_led = any(map(_ends_a_lead, cursor.phrases[-1:]))  # "With 5 orders" is a condition.
        if not count or is_year or is_led or not (is_rows or is_asked):
            return None
    elif not count and end not in ("top", "bottom"):
        return None
    elif end != "top" and cursor.peek(_unit):
        return None  # 前7天 and "the first 3 months" are periods.
    cursor.take("classifier")
    return Limit(count, "first" if _rows(cursor) and end == "top" else end or "first")


def _rows(cursor: Cursor) -> bool:
    """The 行 of 3个行程 or 5个行业 only begins a name."""
    rows_end = cursor.reach(lambda c: c.take("rows"))
    name_end = cursor.reach(lambda c: c.names("dataset") or c.names("column"))
    return name_end <= rows_end and cursor.take("rows") is not None


def _ends_a_lead(phrase: Phrase) -> bool:
    return phrase not in (Marker("list"), Marker("which")) and not isinstance(phrase, Order)


def _unit(cursor: Cursor) -> str | None:
    cursor.take("classifier")
    return cursor.take("unit")


@backtracks
def superlative_first(cursor: Cursor) -> list[Phrase] | None:
    """with the most orders; the 5 largest; the latest 3; cheapest."""
    if cursor.follows("within") and cursor.sentence.keys[cursor.at - 1] == "at":
        return None  # At least, at most.
    has_subject = bool(cursor.take("with")) or cursor.follows("happened")
    cursor.literal("the")
    cursor.take("limit", "top", "front")
    count = whole_number(cursor)
    cursor.take("classifier")
    stated = column(cursor) if cursor.sentence.is_chinese else None  # 价格最贵.
    if not (order := _superlative(cursor)):
        return None
    cursor.literal("的")
    count = count or whole_number(cursor)
    cursor.take("classifier")
    if order.key == WHEN and (cursor.sees("unit") or (cursor.peek(dated) and not count)):
        return None
    if stated and order.key == WHEN and naming.is_time(stated.column):
        order = replace(order, key=Noun(stated))
    if stated and order.key != Noun(stated):
        return None
    if not order.key and (key := _ranked_by(cursor, counts_datasets=has_subject)):
        order = Order(key, order.direction, ranks=True)
    is_of_rows = _rows(cursor) or has_subject or stated
    order = replace(order, lists_its_key=not is_of_rows)
    return [order, Limit(count)] if count else [order]


def _superlative(cursor: Cursor) -> Order | None:
    if graded := cursor.take("graded_superlative"):
        name, direction = graded.split()
        refs = [
            ref for ref in cursor.view.columns() if naming.parts_of(ref.column.name)[-1] == name
        ]
        return Order(Noun(refs[0]), direction, ranks=True) if len(refs) == 1 else None
    if word := cursor.take("recency"):
        ref = None if cursor.peek(dataset) else time_column(cursor)  # Orders, not order_date.
        return Order(Noun(ref) if ref else WHEN, word, ranks=True)
    if word := cursor.take("frequency"):
        return Order(count_of(cursor.view, cursor.view.base), word, ranks=True)
    is_by_size = cursor.sees("size")
    word = cursor.take("superlative")
    return Order(None, word, ranks=True, is_by_size=is_by_size) if word else None


@backtracks
def _ranked_by(cursor: Cursor, counts_datasets: bool) -> Measure | Noun | None:
    if found := measure(cursor):
        return found
    if ref := column(cursor):
        return Noun(ref) if naming.is_ordered(ref.column) else None
    counted = dataset(cursor) if counts_datasets else None
    if not counted or naming.suggests(counted, "money"):
        return None
    # The most orders are many; the largest orders are not.
    is_many = {"most", "fewest", "least", "多", "少"} & {*cursor.sentence.keys}
    return count_of(cursor.view, counted) if is_many else None


@backtracks
def superlative_last(cursor: Cursor) -> list[Phrase] | None:
    """金额最高的5个; 订单最多; 销售额排名前3."""
    if not cursor.sentence.is_chinese:
        return None
    cursor.take("by", "by")
    start = cursor.at
    key = _ranked_by(cursor, counts_datasets=True)
    if isinstance(key, Measure) and cursor.follows("superlative"):
        cursor.at = start  # 金额最高 was read as a maximum.
        key = Noun(column(cursor))
    cursor.take("sort")
    direction = cursor.take("superlative") if key else None
    is_attribute = cursor.literal("的")
    count = limit(cursor) if direction is None or cursor.sees("limit") else None
    if not key or not (direction or (count and count.end != "first" and not is_attribute)):
        return None
    is_asked = Marker("which") in cursor.phrases or Marker("which_ones") in cursor.phrases
    if direction and isinstance(key, Noun) and not (is_attribute or is_asked or count):
        return None
    order = Order(key, direction, ranks=True)
    return [order, count] if count else [order]
