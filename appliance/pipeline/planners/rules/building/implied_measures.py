"""The sums and counts that a request means without naming them, as in "revenue by country"."""

from dataclasses import replace

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.shape import Shape
from appliance.pipeline.planners.rules.phrases import Group, Measure, Noun, Unclear


def add_implied_measures(shape: Shape, has_key_filter: bool) -> None:
    _sum_sort_key(shape)
    _count_distinct(shape)
    _group_distribution(shape)
    _imply_measures(shape, has_key_filter)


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
