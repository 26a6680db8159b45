"""Asks where a settled query could still answer another question than the one that was put."""

from collections.abc import Sequence
from itertools import pairwise

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.shape import Shape
from appliance.pipeline.planners.rules.phrases import (
    Condition,
    Limit,
    Noun,
    Order,
    Phrase,
    Ref,
    Unclear,
)
from appliance.pipeline.planners.rules.view import View


def check_shape(shape: Shape, phrases: Sequence[Phrase], used: list[Ref]) -> None:
    """`used` has the columns that its SQL names."""
    _check_total_or_each(shape, phrases)
    _check_some_or_all(shape, phrases)
    _check_row_or_group(shape, phrases)
    _check_breakdown(shape)
    _check_accounts(shape, used)


def _check_some_or_all(shape: Shape, phrases: Sequence[Phrase]) -> None:
    """A filter finds the customers with some paid order, and not those with only paid ones."""
    is_of_owners = shape.is_distinct or any(m.function == "count" and m.ref for m in shape.measures)
    if is_of_owners and any(isinstance(p, Condition) and p.is_quantified for p in phrases):
        raise Unclear(
            f"Is one matching row of {shape.view.base.id} enough? Then say “with” and “or”. "
            "For all of them, none or both, give SQL."
        )


def _check_row_or_group(shape: Shape, phrases: Sequence[Phrase]) -> None:
    """The city of the largest order is not the city with the largest total."""
    for order, noun in pairwise(p for p in phrases if not isinstance(p, Limit)):
        is_graded = isinstance(order, Order) and order.ranks and isinstance(order.key, Noun)
        is_base = isinstance(noun, Noun) and shape.is_base(noun) and not noun.is_plural
        if is_graded and is_base and shape.measures:
            raise Unclear("Are single rows ranked, or totals? Ask for the top row, or say “total”.")


def _check_breakdown(shape: Shape) -> None:
    groups = shape.shown if shape.measures else []
    if shape.markers & {"breakdown", "distribution"} and not groups:
        raise Unclear("By which column is it broken down?", map(str, shape.view.columns()))
    if "distribution" in shape.markers and any(m.function != "count" for m in shape.measures):
        raise Unclear("Is it a total for each group, or a histogram? Say “total”, or give SQL.")
    if "trend" in shape.markers and not any(noun.unit for noun in groups):
        raise Unclear("For each what period?", ["daily", "weekly", "monthly"])


def _check_total_or_each(shape: Shape, phrases: Sequence[Phrase]) -> None:
    """In "countries with revenue over 1000", the bound may be on each row or on the total."""
    if shape.measures or not shape.is_distinct or any(map(shape.is_base, shape.nouns)):
        return
    for test in (t for p in phrases if isinstance(p, Condition) for t in p.tests):
        if isinstance(test.subject, Ref) and naming.is_additive(test.subject.column):
            name, base = test.subject.column.name, shape.view.base.id
            choices = [f"with total {name} ...", f"of {base} with {name} ..."]
            raise Unclear(f"Is the condition on the total {name}, or on each row?", choices)


def _check_accounts(shape: Shape, used: list[Ref]) -> None:
    view, base = shape.view, shape.view.base
    if shape.markers & {"which", "which_ones"} and shape.measures and not shape.shown:
        raise Unclear("Which of what is asked for? Say “top 1 <thing> by <column>”.")
    if "distinct" in shape.markers:
        raise Unclear("What is to be distinct?", map(str, view.columns()))
    if "sort" in shape.markers and not shape.orders:
        raise Unclear("By what are the rows sorted?", map(str, view.columns()))
    for noun in shape.nouns:
        if not shape.is_base(noun):
            _check_qualifier(noun, view, used)
    for measure in shape.measures:
        ref = measure.ref
        if ref and ref.dataset is not base and measure.function not in ("min", "max", "count"):
            raise Unclear(f"{ref} would count once for each row of {base.id}. If so, give SQL.")
        if measure.dataset not in (None, base.id) and not (view.is_named or measure.is_distinct):
            raise Unclear(f"In which dataset are the {measure.dataset} counted?", view.datasets)
    if not view.is_named and not _is_about_base(shape, used):
        raise Unclear("Which dataset is this about?", view.datasets)


def _is_about_base(shape: Shape, used: list[Ref]) -> bool:
    """A dataset that is not named must lend more than a date or the key of another."""
    view = shape.view
    keys = {name.lower() for join in view.index.joins[view.base.id] for name in join.on}
    keys |= {
        column.name.lower()
        for column in view.base.permitted_columns
        if any(map(view.index.datasets.get, naming.entity_names(column)))
    }
    for measure in shape.measures:
        ref = measure.ref
        is_lent = ref and (measure.is_distinct or ref.column.name.lower() not in keys)
        if ref and is_lent and ref.dataset is view.base:
            return True
    ranked = [order.key for order in shape.orders if shape.limit and isinstance(order.key, Noun)]
    asked = used if shape.measures else [noun.ref for noun in shape.shown or ranked if noun.ref]
    asked = used if any(noun.dataset for noun in shape.shown) else asked
    own = [ref.column for ref in asked if ref.dataset is view.base]
    return any(c.name.lower() not in keys and not naming.is_time(c) for c in own)


def _check_qualifier(noun: Noun, view: View, used: list[Ref]) -> None:
    """A noun that is left must only say whose columns are meant: customers in country DE."""
    if not noun.dataset or not any(ref.dataset.id == noun.dataset for ref in used):
        name = noun.dataset or noun.ref or noun.unit
        raise Unclear(f"What part does {name} play? To group by it, say “by”.")
    other = view.datasets[noun.dataset]
    for ref in used:
        if ref.dataset is view.base and ref is not noun.ref and other.column(ref.column.name):
            raise Unclear(
                f"Whose {ref.column.name} is meant?", [str(ref), f"{other.id}.{ref.column.name}"]
            )
