"""Settles a query that ranks nothing: measures with their groups, or a listing of rows."""

from dataclasses import replace
from decimal import Decimal

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.implied_measures import add_implied_measures
from appliance.pipeline.planners.rules.building.shape import Shape
from appliance.pipeline.planners.rules.phrases import WHEN, Measure, Noun, Order, Test, Unclear


def settle_outputs(shape: Shape, has_key_filter: bool) -> None:
    add_implied_measures(shape, has_key_filter)
    if shape.measures:
        _settle_groups(shape)
    else:
        _settle_listing(shape)
    shape.orders = [_settled(order, shape) for order in shape.orders]
    if shape.limit and shape.measures and not shape.shown:
        raise Unclear("Is the measure over only some rows? Say which by a condition.")
    if shape.limit and not shape.orders and not shape.measures:
        shape.notes.append("No order is given, so any rows may come first.")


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
