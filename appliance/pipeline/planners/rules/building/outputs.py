"""Settles a query that ranks nothing: measures with their groups, or a listing of rows."""

from dataclasses import replace
from decimal import Decimal

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.shape import Shape
from appliance.pipeline.planners.rules.phrases import (
    WHEN,
    Group,
    Measure,
    Noun,
    Order,
    Test,
    Unclear,
)


def settle_outputs(shape: Shape, has_key_filter: bool) -> None:
    _sum_sort_key(shape)
    _count_distinct(shape)
    _group_distribution(shape)
    _imply_measures(shape, has_key_filter)
    if shape.measures:
        _settle_groups(shape)
    else:
        _settle_listing(shape)
    shape.orders = [_settled(order, shape) for order in shape.orders]
    if shape.limit and shape.measures and not shape.shown:
        raise Unclear("Is the measure over only some rows? Say which by a condition.")
    if shape.limit and not shape.orders and not shape.measures:
        shape.notes.append("No order is given, so any rows may come first.")


def _count_distinct(shape: Shape) -> None:
    """Distinct users per day are counted."""
    things = [noun for noun in shape.nouns if not shape.is_base(noun)]
    is_counted = shape.groups and "distinct" in shape.markers and "list" not in shape.markers
    if is_counted and not shape.measures and len(things) == 1 and things[0].ref:
        shape.measures.append(Measure("count", things[0].ref, is_distinct=True))
        shape.nouns.remove(things[0])
        shape.markers.remove("distinct")


def _group_distribution(shape: Shape) -> None:
    """The distribution of a label is a count for each of its values."""
    labels = [
        n for n in shape.nouns if n.ref and not n.dataset and not naming.is_ordered(n.ref.column)
    ]
    if "distribution" in shape.markers and not shape.groups and len(labels) == 1:
        shape.groups.append(Group((labels[0],)))
        shape.nouns.remove(labels[0])


def _sum_sort_key(shape: Shape) -> None:
    """To rank countries by revenue is to rank them by its total."""
    if shape.view.is_named or shape.measures or shape.groups or len(shape.orders) != 1:
        return
    key = shape.orders[0].key
    is_amount = isinstance(key, Noun) and key.ref and naming.is_additive(key.ref.column)
    if isinstance(key, Noun) and is_amount and len(shape.nouns) == 1 and key not in shape.nouns:
        shape.orders = [replace(shape.orders[0], key=shape.sum_of(key))]


def _imply_measures(shape: Shape, has_key_filter: bool) -> None:
    columns = [n for n in shape.nouns if n.ref and not n.dataset and n not in shape.grouping]
    amounts = [n for n in columns if n.ref and naming.is_additive(n.ref.column)]
    is_total = bool(shape.markers & {"how_much", "in_total"})
    # "Revenue yesterday" is a sum; "the amount of order 5" and "list amounts" are not.
    is_listed = shape.view.is_named and "list" in shape.markers
    is_figure = not (is_listed or has_key_filter or shape.limit or shape.orders)
    is_figure = is_figure and amounts == columns and not any(n.is_plural for n in amounts)
    is_figure = is_figure and not shape.markers & {"distinct", "which", "which_ones"}
    if shape.groups or is_total or is_figure or shape.measures:
        if amounts and any(m.function not in ("sum", "count") for m in shape.measures):
            raise Unclear(f"What is to be computed of {amounts[0].ref}?")
        counts = [m for m in shape.measures if m.function == "count"]
        sums = [shape.sum_of(noun) for noun in amounts]
        if any(total in shape.measures for total in sums):
            raise Unclear("One measure is asked for twice. Ask for each on its own.")
        is_first = bool(amounts) and shape.starts_with is amounts[0]
        shape.measures = (
            [*sums, *shape.measures] if is_first and counts else [*shape.measures, *sums]
        )
        shape.nouns = [noun for noun in shape.nouns if noun not in amounts]
    stated = [t.subject for c in shape.having for t in c.tests] + [o.key for o in shape.orders]
    for measure in stated:
        if isinstance(measure, Measure):
            shape.add_measure(measure)
    if not shape.measures and (shape.groups or (is_total and not columns)):
        _imply_count(shape, columns)


def _imply_count(shape: Shape, columns: list[Noun]) -> None:
    base = shape.view.base
    is_plain_by = any(group.may_rank for group in shape.groups)
    is_counted = shape.markers & {"breakdown", "distribution", "in_total"}
    is_sorted = (
        is_plain_by
        and not is_counted
        and any(n.ref and naming.is_magnitude(n.ref.column) for n in shape.grouping)
    )
    datasets = {noun.dataset for noun in shape.nouns if not noun.is_place}
    if (
        columns
        or is_sorted
        or "how_much" in shape.markers
        or shape.limit
        or not (shape.view.is_named and datasets <= {base.id})
        or naming.suggests(base, "money")
    ):
        numbers = (r.column.name for r in shape.view.columns() if naming.is_magnitude(r.column))
        choices = [f"number of {base.id}", *(f"total {name}" for name in numbers)]
        raise Unclear("What is to be computed? To sort rows instead, say “sorted by”.", choices)
    shape.notes.append(f"No measure is named, so the rows of {base.id} are counted.")
    shape.measures.append(Measure("count"))


def _settle_groups(shape: Shape) -> None:
    shape.shown = [noun for noun in shape.grouping if not shape.is_base(noun)]
    if len(shape.shown) < len(shape.grouping):
        _settle_average_per_row(shape)
    if shape.having or any(isinstance(order.key, Measure) for order in shape.orders):
        subjects = [n for n in shape.nouns if not shape.is_base(n) and not n.is_place]
        if subjects and shape.asks_for_count:
            raise Unclear("Counting groups takes SQL. Should they be listed instead?")
        shape.shown += subjects
    if shape.having and not shape.shown:
        raise Unclear(
            "For each what must the measure meet the condition?", map(str, shape.view.columns())
        )
    if any(_admits_none(test) for condition in shape.having for test in condition.tests):
        raise Unclear(
            "Should those without any row be included? That takes SQL; else say “between 1 and”."
        )
    if shape.shown and any(m.function == "avg" for m in shape.measures):
        shape.notes.append("An average is over the rows of each group.")
    shape.nouns = [noun for noun in shape.nouns if noun not in shape.shown]
    shape.groups = []


def _settle_average_per_row(shape: Shape) -> None:
    """The average fare per trip is one figure; the average temperature per sensor is not."""
    base, key = shape.view.base.id, shape.view.key_of(shape.view.base)
    is_rate = all(
        group.may_divide for group in shape.groups if any(map(shape.is_base, group.nouns))
    )
    adds_up = all(
        m.function == "avg" and m.ref and naming.adds_up(m.ref.column) for m in shape.measures
    )
    if not (is_rate and adds_up):
        raise Unclear(
            f"Each row is one of {base}. By which column is it grouped, if by any?",
            [f"by {key.column.name}"] if key else [],
        )
    shape.notes.append(f"Each row is taken for one of {base}, so rows are averaged.")


def _admits_none(test: Test) -> bool:
    """Groups are made of rows, so a customer with no order is in none."""
    bound = test.values[0]
    if not isinstance(test.subject, Measure) or test.subject.function != "count":
        return False
    at_zero = isinstance(bound, Decimal) and bound <= 0 and test.operator != ">"
    return (test.operator in ("<", "<=", "<>") or at_zero) != test.is_negated


def _settle_listing(shape: Shape) -> None:
    shown = [noun for noun in shape.nouns if not noun.dataset]
    is_asked = bool(shape.markers & {"which", "which_ones"})
    if any(noun.unit for noun in shown) and not (is_asked or "distinct" in shape.markers):
        raise Unclear("What is to be computed for each period?")
    things = [noun for noun in shape.nouns if noun.dataset and not noun.is_place]
    head = things[-1 if shape.is_chinese and not is_asked else 0] if things else None
    if head and not shown and not shape.is_base(head):
        shown = [head]
    elif (
        shown
        and head
        and shape.starts_with is head
        and "and" in shape.markers
        and not shape.is_chinese
    ):
        raise Unclear("Which columns are to be shown?", map(str, shape.view.columns()))
    is_foreign = all(n.dataset or (n.ref and n.ref.dataset is not shape.view.base) for n in shown)
    is_label = len(shown) == 1 and shown[0].ref and not naming.is_magnitude(shown[0].ref.column)
    is_implied = bool(shown) and (
        is_foreign
        or bool(is_label and (is_asked or "what" in shape.markers or not shape.view.is_named))
    )
    if is_implied and "distinct" not in shape.markers:
        shape.notes.append("Each is listed once.")
    shape.is_distinct = is_implied or "distinct" in shape.markers
    shape.markers.discard("distinct")
    shape.shown = shown
    shape.nouns = [noun for noun in shape.nouns if noun not in shown]


def _settled(order: Order, shape: Shape) -> Order:
    key = order.key
    if key == WHEN:
        key = next((n for n in shape.shown if n.unit), None) or Noun(shape.view.time())
    if key is None:
        choices = shape.measures or shape.shown
        if len(choices) != 1:
            raise Unclear("By what are the rows sorted?", map(str, shape.view.columns()))
        key = choices[0]
    if isinstance(key, Noun) and (shape.measures or shape.is_distinct) and key not in shape.shown:
        stated: list[Measure | Noun] = [m for m in shape.measures if key.ref and m.ref is key.ref]
        stated += [n for n in shape.shown if n.unit and key.ref and naming.is_time(key.ref.column)]
        if len(stated) != 1:
            raise Unclear(f"The result has no single {key.ref or key.unit}. By what is it sorted?")
        key = stated[0]
    if order.direction:
        return replace(order, key=key)
    direction = "desc" if isinstance(key, Measure) else "asc"
    shape.notes.append(f"The order is {direction}ending.")
    return Order(key, direction)
