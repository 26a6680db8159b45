"""Finds what is counted where the words for the count and for the thing stand apart."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.counting import count_of
from appliance.pipeline.planners.rules.phrases import (
    Condition,
    Group,
    Marker,
    Measure,
    Noun,
    Phrase,
    Unclear,
)
from appliance.pipeline.planners.rules.view import View

_AND, _COMMA = Marker("and"), Marker("comma")


def with_counts_settled(phrases: Sequence[Phrase], view: View) -> list[Phrase]:
    return _with_datasets_counted(_with_open_counts_closed(list(phrases), view), view)


def _with_open_counts_closed(phrases: list[Phrase], view: View) -> list[Phrase]:
    """In "how many vip customers", what is counted comes later; in Chinese it may come before."""
    for count in [p for p in phrases if isinstance(p, Measure) and p.is_open]:
        place = next(i for i, phrase in enumerate(phrases) if phrase is count)
        others = [p for p in phrases if isinstance(p, Measure) and p is not count]
        nearest = [*range(place + 1, len(phrases)), *range(place - 1, -1, -1)]
        found = next(((i, n) for i in nearest if isinstance(n := phrases[i], Noun)), None)
        if count.is_soft and others:
            del phrases[place]
        elif found and not found[1].is_place and not found[1].unit:
            at, noun = found
            if noun.ref and not noun.dataset and naming.is_additive(noun.ref.column):
                phrases[place] = Marker("how_much") if count.is_soft else count
            elif noun.dataset or (noun.ref and (at > place or count.is_soft)):
                counted = view.datasets[noun.dataset] if noun.dataset else noun.ref
                phrases[place] = count_of(view, counted or view.base)
                del phrases[at]
        elif found and found[1].dataset not in (None, view.base.id) and found[0] == place + 1:
            raise Unclear("What is to be counted?", view.datasets)
    return [replace(p, is_soft=False) if isinstance(p, Measure) else p for p in phrases]


def _with_datasets_counted(phrases: list[Phrase], view: View) -> list[Phrase]:
    """In "revenue and orders by channel", the orders are a figure too."""
    is_grouped = any(isinstance(phrase, Group) for phrase in phrases)
    joints = (_AND, _COMMA) if is_grouped else (_AND,)
    row = [Phrase(), Phrase(), *phrases, Phrase(), Phrase()]
    for place, noun in enumerate(phrases):
        if not (isinstance(noun, Noun) and noun.dataset) or noun.is_place:
            continue
        earlier, before, _, after, later = row[place : place + 5]
        is_total = (
            earlier.function in ("sum", "count") if isinstance(earlier, Measure) else is_grouped
        )
        is_last = before in joints and _is_figure(earlier)
        if (
            is_last
            and is_total
            and before == _AND
            and noun.is_plural
            and not isinstance(after, Condition)
        ):
            phrases[place] = count_of(view, view.datasets[noun.dataset])
        elif is_last or (after in joints and _is_figure(later) and not _is_figure(before)):
            raise Unclear(f"Are the {noun.dataset} counted, or listed? Say “number of” or “by”.")
    return phrases


def _is_figure(phrase: Phrase) -> bool:
    is_amount = isinstance(phrase, Noun) and phrase.ref and naming.is_additive(phrase.ref.column)
    return isinstance(phrase, Measure) or bool(is_amount)
