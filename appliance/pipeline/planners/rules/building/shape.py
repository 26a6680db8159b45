"""What a query's phrases amount to: its columns, measures, groups and order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from appliance.config.dataset import Dataset
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.counts import with_counts_settled
from appliance.pipeline.planners.rules.building.filters import is_on_rows
from appliance.pipeline.planners.rules.building.neighbours import check_neighbours
from appliance.pipeline.planners.rules.phrases import (
    Condition,
    Group,
    Limit,
    Marker,
    Measure,
    Noun,
    Order,
    Phrase,
    Unclear,
)
from appliance.pipeline.planners.rules.view import View


@dataclass
class Shape:
    view: View
    notes: list[str]
    is_chinese: bool
    markers: set[str] = field(default_factory=set)
    nouns: list[Noun] = field(default_factory=list)
    """Those that have no part yet."""
    shown: list[Noun] = field(default_factory=list)
    """The columns of a listing, or the groups of the measures."""
    measures: list[Measure] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    having: list[Condition] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    limit: Limit | None = None
    ranked_within: list[Noun] = field(default_factory=list)
    beside_rank: Noun | None = None
    """The noun next to "top 5" or to the superlative."""
    after_limit: Phrase | None = None
    starts_with: Noun | Measure | None = None
    target: Dataset | None = None
    asks_for_count: bool = False
    is_distinct: bool = False

    @property
    def grouping(self) -> list[Noun]:
        return [noun for group in self.groups for noun in group.nouns]

    def is_base(self, noun: Noun) -> bool:
        return noun.dataset == self.view.base.id

    def add_measure(self, measure: Measure) -> None:
        if measure not in self.measures:
            self.measures.append(measure)

    def sum_of(self, noun: Noun) -> Measure:
        if not noun.ref or not naming.is_additive(noun.ref.column):
            name = noun.ref.column.name if noun.ref else "<column>"
            choices = [f"{how} {name}" for how in ("total", "average", "maximum", "number of")]
            raise Unclear(f"What is to be computed of {noun.ref or 'it'}?", choices)
        self.notes.append(f"{noun.ref} is summed.")
        return Measure("sum", noun.ref)


def collect(phrases: Sequence[Phrase], view: View, notes: list[str], is_chinese: bool) -> Shape:
    shape = Shape(view, notes, is_chinese)
    phrases = with_counts_settled(phrases, view)
    check_neighbours(phrases, is_chinese)
    shape.beside_rank = _beside_rank(phrases)
    shape.after_limit = next((b for a, b in pairwise(phrases) if isinstance(a, Limit)), None)
    shape.starts_with = next((p for p in phrases if isinstance(p, Noun | Measure)), None)
    shape.asks_for_count = any(isinstance(p, Measure) and p.function == "count" for p in phrases)
    for phrase in phrases:
        match phrase:
            case Marker():
                shape.markers.add(phrase.meaning)
            case Noun():
                shape.nouns.append(phrase)
            case Measure() if phrase in shape.measures:
                raise Unclear("One measure is asked for twice. Ask for each on its own.")
            case Measure():
                shape.measures.append(phrase)
            case Group():
                shape.groups.append(phrase)
            case Order():
                shape.orders.append(phrase)
            case Limit() if shape.limit:
                raise Unclear("How many rows are wanted?")
            case Limit():
                shape.limit = phrase
            case Condition() if not is_on_rows(phrase):
                shape.having.append(phrase)
    return shape


def _beside_rank(phrases: Sequence[Phrase]) -> Noun | None:
    row: list[Phrase] = [
        p for p in phrases if isinstance(p, Noun | Limit) or (isinstance(p, Order) and p.ranks)
    ]
    place = next((i for i, phrase in enumerate(row) if not isinstance(phrase, Noun)), len(row))
    if Marker("which") in phrases:
        row, place = [*phrases], phrases.index(Marker("which"))
    nearest = [*row[place:], *reversed(row[:place])]
    return next((p for p in nearest if isinstance(p, Noun) and not p.is_place), None)
