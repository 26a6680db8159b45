"""Phrases that are each clear, but that can be read in two ways where they stand."""

from collections.abc import Sequence
from typing import TypeGuard

from appliance.pipeline.planners.rules.building.filters import is_on_rows
from appliance.pipeline.planners.rules.phrases import (
    Condition,
    Group,
    Marker,
    Measure,
    Noun,
    Phrase,
    Unclear,
)

AND, WITH = Marker("and"), Marker("with")


def check_neighbours(phrases: Sequence[Phrase], is_chinese: bool) -> None:
    places = [i for i, phrase in enumerate(phrases) if isinstance(phrase, Measure)]
    if places and any(map(is_on_rows, phrases[places[0] : places[-1]])):
        raise Unclear("Does the condition hold for all the measures? If so, put it after them.")
    counted = [p.dataset for p in phrases if isinstance(p, Noun | Measure) and p.dataset]
    joins_datasets = AND in phrases and len(counted) > len({*counted})
    if joins_datasets and sum(map(is_on_rows, phrases)) and not places[1:]:
        raise Unclear(
            "Must the rows meet both descriptions, or either? Join them with “and” or “or”."
        )
    row = [Phrase(), Phrase(), *phrases]
    if row[-2] == AND and isinstance(row[-1], Noun) and row[-1].dataset and is_on_rows(row[-3]):
        raise Unclear(f"Are the {row[-1].dataset} to be listed too? Ask for each on its own.")
    for earlier, before, phrase in zip(row, row[1:], phrases, strict=False):
        if before == AND and _is_other_view(earlier, phrase):
            raise Unclear("Is it a result for each group, or one for all? Ask for each on its own.")
        if _is_column(phrase) and before == WITH:
            raise Unclear(f"What is the condition on {phrase.ref}? Or is it a column to show?")
        is_run_on = _is_column(before) or (is_on_rows(before) and not is_chinese and not places)
        if _is_column(phrase) and is_run_on and not (before is phrases[0] and is_on_rows(before)):
            raise Unclear(
                f"What part does {phrase.ref or phrase.unit} play? Quote it if it is a value."
            )
        if is_on_rows(phrase) and before == AND and _is_column(earlier):
            raise Unclear("Is the last column one to show? Begin a condition with “where”.")
        if is_on_rows(phrase) and before == AND and isinstance(earlier, Measure):
            raise Unclear("Is it a second figure, or a condition? Begin a condition with “where”.")


def _is_other_view(left: Phrase, right: Phrase) -> bool:
    """By city and overall; for all cities and for each city; by vip and not vip."""
    if isinstance(right, Group):
        return left == Marker("in_total") or left in right.nouns
    if isinstance(left, Group) and isinstance(right, Condition):
        return any(noun.ref is right.tests[0].subject for noun in left.nouns)
    return isinstance(left, Group) and right == Marker("in_total")


def _is_column(phrase: Phrase) -> TypeGuard[Noun]:
    return isinstance(phrase, Noun) and not phrase.dataset
