"""Asks where words that stand together would get columns that do not belong together."""

from collections.abc import Sequence
from itertools import pairwise

from appliance.pipeline.planners.rules.building.joins import joined
from appliance.pipeline.planners.rules.phrases import (
    WHEN,
    Condition,
    Group,
    Marker,
    Measure,
    Noun,
    Order,
    Period,
    Phrase,
    Ref,
    Unclear,
)
from appliance.pipeline.planners.rules.view import View


def check_owners(phrases: Sequence[Phrase], view: View) -> None:
    _check_dates(phrases, view)
    for left, right in pairwise(phrases):
        _check_description(right, left, view)
    for thing, joint, condition in zip(phrases, phrases[1:], phrases[2:], strict=False):
        if joint == Marker("with"):
            _check_description(thing, condition, view)


def _check_dates(phrases: Sequence[Phrase], view: View) -> None:
    """In "shipped last week, by day", the days are hardly those of the order."""
    periods = [phrase.ref for phrase in phrases if isinstance(phrase, Period)]
    named = [ref for ref in periods if ref and ref.dataset is view.base]
    nouns = [noun for phrase in phrases if isinstance(phrase, Group) for noun in phrase.nouns]
    nouns += [phrase for phrase in phrases if isinstance(phrase, Noun)]
    nouns += [WHEN for phrase in phrases if isinstance(phrase, Order) and phrase.key == WHEN]
    is_implied = any(noun.unit and not noun.ref for noun in nouns)
    if named and is_implied and None not in periods and view.time() not in named:
        raise Unclear("By which date are they grouped or ranked?", map(str, [*named, view.time()]))


def _check_description(thing: Phrase, condition: Phrase, view: View) -> None:
    """Male doctors are not the doctors of male patients."""
    name = thing.dataset if isinstance(thing, Noun | Measure) else None
    if name in (None, view.base.id) or not isinstance(condition, Condition):
        return
    for ref in (test.subject for test in condition.tests):
        path = joined(view, [ref]) if isinstance(ref, Ref) else []
        if path and name not in path:
            raise Unclear(f"{ref} is no column of {name}. Whose is meant?", view.datasets)
