"""Settles sorting and top N: what is ranked, by what, and in which direction."""

from dataclasses import replace

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.shape import Shape
from appliance.pipeline.planners.rules.phrases import (
    WHEN,
    Group,
    Limit,
    Measure,
    Noun,
    Order,
    Unclear,
)

_DIRECTIONS = {"top": "desc", "front": "desc", "bottom": "asc"}


def is_ranking(shape: Shape) -> bool:
    limit = shape.limit
    has_key = bool(shape.orders or shape.groups or shape.measures)
    is_top = limit and (limit.end in ("top", "bottom") or (limit.end == "front" and has_key))
    return bool(is_top) or any(order.ranks for order in shape.orders)


def settle_ranking(shape: Shape) -> None:
    _sum_leading_amount(shape)
    subjects = _subjects(shape)
    is_by_recency = any(order.key == WHEN for order in shape.orders)
    if is_by_recency and shape.is_chinese and not shape.limit:
        raise Unclear("How many of them are wanted, or from which dates?")
    order = _order(shape, subjects)
    key = order.key
    is_of_rows = any(map(shape.is_base, subjects))
    if is_by_recency and not is_of_rows:
        raise Unclear("Which dates are meant?", ["yesterday", "last 7 days", "last month"])
    columns = [noun for noun in subjects if not shape.is_base(noun)]
    count = _count(shape, subjects)
    extremes = [m for m in shape.measures if m.function in ("min", "max") and m != key]
    if extremes and any(stated.ranks and stated.key for stated in shape.orders):
        raise Unclear("There are two superlatives. By which one thing are they ranked?")
    if isinstance(key, Noun) and (is_of_rows or columns in ([], [key])):
        if shape.measures or shape.having or (shape.groups and not is_of_rows):
            raise Unclear("Is the measure over the top rows, or are its groups ranked? Give SQL.")
        is_listed = not is_of_rows and any(stated.lists_its_key for stated in shape.orders)
        shape.shown = columns or ([key] if is_listed else [])
    elif key and not is_of_rows and (columns or (shape.groups and shape.limit)):
        key = key if isinstance(key, Measure) else _measure_of(shape, key)
        shape.add_measure(key)
        shape.shown = [*shape.grouping, *columns]
        _check_absent(key, order, shape)
        if order.direction == "asc":
            shape.notes.append("Only those with at least one matching row are ranked.")
    else:
        raise Unclear("What is to be ranked?", map(str, shape.view.columns()))
    shape.ranked_within = shape.grouping if subjects else []
    if subjects and any(map(_may_be_key, shape.groups)):
        raise Unclear("By which one thing are they ranked?")
    shape.nouns = [noun for noun in shape.nouns if noun not in subjects]
    shape.groups, shape.orders, shape.limit = [], [replace(order, key=key)], Limit(count)
    shape.notes.append(f"Rows that tie for place {count} are not all shown.")


def _may_be_key(group: Group) -> bool:
    """Nobody wants the last 3 doctors of each salary."""
    is_figure = naming.is_magnitude if group.may_rank else naming.is_additive
    return any(noun.ref and is_figure(noun.ref.column) for noun in group.nouns)


def _check_absent(key: Measure, order: Order, shape: Shape) -> None:
    """The doctor with the fewest visits may well have none, and so be in no group."""
    other = next((noun.dataset for noun in shape.shown if noun.dataset), None)
    if other and key.function == "count" and order.direction == "asc":
        raise Unclear(
            f"Should {other} without any row of {shape.view.base.id} be included? That takes SQL; "
            "else ask for the count of each, sorted ascending."
        )


def _sum_leading_amount(shape: Shape) -> None:
    """In "revenue by country, top 5", the countries are ranked."""
    noun = shape.starts_with
    is_grouped = bool(shape.groups) and all(group.may_rank for group in shape.groups)
    is_open = not (shape.measures or shape.orders or isinstance(shape.after_limit, Noun))
    if not (is_grouped and is_open and isinstance(noun, Noun)) or noun.is_plural:
        return
    if noun.ref and naming.is_additive(noun.ref.column):
        shape.measures.append(shape.sum_of(noun))
        shape.nouns.remove(noun)


def _subjects(shape: Shape) -> list[Noun]:
    nouns = shape.nouns
    others = [n for n in nouns if not shape.is_base(n) and not (n.dataset and n.is_place)]
    columns = [noun for noun in others if not noun.dataset]
    base = [noun for noun in nouns if shape.is_base(noun)]
    is_measured = any(isinstance(order.key, Measure) for order in shape.orders) or shape.measures
    rows = [n for n in base if n is shape.after_limit or not (n.is_place or is_measured)]
    if rows and others and not _describes_rows(shape, rows[0], others):
        rows = []
    if rows:
        return [*columns, rows[0]]
    owners = {n.dataset or (n.ref and n.ref.dataset.id) for n in others}
    is_one_thing = len(owners) == 1 and len(columns) < len(others)  # The name of the customer.
    if len(others) > 1 and "and" not in shape.markers and not is_one_thing:
        raise Unclear(
            "Which of these is ranked?", (str(n.dataset or n.ref or n.unit) for n in others)
        )
    return others or ([] if is_measured else base[:1])


def _describes_rows(shape: Shape, base: Noun, others: list[Noun]) -> bool:
    """True for "status of the top 5 orders"; false for "top 5 countries by amount of orders"."""
    return shape.beside_rank is base or not any(shape.beside_rank is noun for noun in others)


def _order(shape: Shape, subjects: list[Noun]) -> Order:
    keys = list(dict.fromkeys(order.key for order in shape.orders if order.key))
    directions = {order.direction for order in shape.orders if order.direction}
    end = shape.limit.end if shape.limit else "first"
    if len(keys) > 1 or len(directions) > 1 or (end == "bottom" and directions == {"desc"}):
        raise Unclear("By which one thing, and in which direction, are the rows ranked?")
    key = keys[0] if keys else _implied_key(shape, subjects)
    if isinstance(key, Measure) and key.function == "min" and not directions:
        raise Unclear("Do the lowest come first, or the highest? Say “ascending” or “descending”.")
    if by_time := _stated_time(shape, key):
        key = by_time
    return Order(key, directions.pop() if directions else _DIRECTIONS.get(end, "desc"))


def _stated_time(shape: Shape, key: Measure | Noun) -> Noun | None:
    """The latest 5 orders by ship_date."""
    if key != WHEN:
        return None
    for group in shape.groups:
        ref = group.nouns[0].ref
        if group.may_rank and len(group.nouns) == 1 and ref and naming.is_time(ref.column):
            shape.groups.remove(group)
            return Noun(ref)
    ref = shape.view.finest_time()
    shape.notes.append(f"Rows are ranked by {ref}.")
    return Noun(ref)


def _implied_key(shape: Shape, subjects: list[Noun]) -> Measure | Noun:
    for group in shape.groups if subjects else ():
        ref = group.nouns[0].ref
        if group.may_rank and len(group.nouns) == 1 and ref and naming.is_ordered(ref.column):
            shape.groups.remove(group)
            return group.nouns[0]
        if _is_count_of_rows(group, shape):
            shape.groups.remove(group)
            shape.notes.append(f"They are ranked by their number of {shape.view.base.id}.")
            return Measure("count")
    if len(shape.measures) == 1 and shape.groups and not subjects:
        return shape.measures[0]
    if len(subjects) == 1 and not shape.groups and not shape.measures:
        ref = subjects[0].ref
        if ref and naming.is_magnitude(ref.column):
            return subjects[0]
        sole = shape.view.sole_money()
        if sole and shape.is_base(subjects[0]) and any(o.is_by_size for o in shape.orders):
            shape.notes.append(f"Rows are ranked by {sole}.")
            return Noun(sole)
    numbers = [ref for ref in shape.view.columns() if naming.is_magnitude(ref.column)]
    raise Unclear(
        "By what are they ranked?", [*map(str, numbers), f"number of {shape.view.base.id}"]
    )


def _is_count_of_rows(group: Group, shape: Shape) -> bool:
    """The top 5 cities by patients; but "by sales" may mean their money."""
    noun, *others = group.nouns
    is_rows = group.may_rank and not others and shape.is_base(noun) and noun.is_plural
    return is_rows and not shape.measures and not naming.suggests(shape.view.base, "money")


def _measure_of(shape: Shape, key: Noun) -> Measure:
    """In "total amount by country, top 3 by amount", the amount is the total."""
    stated = [measure for measure in shape.measures if measure.ref is key.ref]
    return stated[0] if len(stated) == 1 else shape.sum_of(key)


def _count(shape: Shape, subjects: list[Noun]) -> int:
    if shape.limit and shape.limit.count:
        return shape.limit.count
    head = subjects[-1:] if any(map(shape.is_base, subjects)) else subjects
    if not head or "which_ones" in shape.markers or any(noun.is_plural for noun in head):
        raise Unclear("How many of them are wanted?", ["top 1", "top 5", "top 10"])
    return 1
