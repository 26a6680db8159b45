"""What the parts of a request say."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from appliance.config.dataset import Column, Dataset


class Unclear(Exception):
    def __init__(self, question: str, candidates: Iterable[str] = ()) -> None:
        super().__init__(question)
        self.question, self.candidates = question, list(candidates)


class Bare(str):
    """A value that was typed without quotes, so its case says nothing."""


Value = str | bool | Decimal


@dataclass(frozen=True, eq=False)
class Ref:
    """A view makes one for each column, so they compare by identity."""

    dataset: Dataset
    column: Column

    def __str__(self) -> str:
        return f"{self.dataset.id}.{self.column.name}"


class Phrase:
    pass


@dataclass(frozen=True)
class Marker(Phrase):
    """A word that matters only together with other phrases."""

    meaning: str


@dataclass(frozen=True)
class Asked(Phrase):
    """A skill's trigger."""

    tool: str


@dataclass(frozen=True)
class Noun(Phrase):
    """A column, a unit of time, or a dataset. One that is joined has the `ref` that leads to it."""

    ref: Ref | None = None
    unit: str | None = None
    dataset: str | None = None
    is_plural: bool = field(default=False, compare=False)
    is_place: bool = field(default=False, compare=False)
    """It says where to look, as in "from orders"."""


WHEN = Noun(unit="time")
"""Stands for the dataset's own time column."""


@dataclass(frozen=True)
class Measure(Phrase):
    function: str
    ref: Ref | None = None
    dataset: str | None = field(default=None, compare=False)
    """What a count counts, if that is a dataset."""
    is_distinct: bool = field(default=False, compare=False)
    is_soft: bool = field(default=False, compare=False)
    """多少 asks for a count only when nothing else is measured."""

    @property
    def is_open(self) -> bool:
        """A count that has yet to learn what it counts."""
        return self.ref is None and self.dataset is None


@dataclass(frozen=True)
class Test:
    subject: Ref | Measure
    operator: str
    values: tuple[Value, ...] = ()
    is_negated: bool = False


@dataclass(frozen=True)
class Condition(Phrase):
    tests: tuple[Test, ...]
    joint: str = "AND"
    is_quantified: bool = field(default=False, compare=False)
    """It may be about all the rows of something: customers with only paid orders."""
    is_exclusion: bool = field(default=False, compare=False)
    """It names rows to leave out, which further words may go on describing."""


@dataclass(frozen=True)
class Period(Phrase):
    """Both ends are included."""

    first: date | None
    last: date | None
    ref: Ref | None = None


@dataclass(frozen=True)
class Group(Phrase):
    nouns: tuple[Noun, ...]
    may_rank: bool = False
    """Plain "by" also gives the key of a top N."""
    may_divide: bool = False
    """Unlike "for each", "per" also makes a rate."""


@dataclass(frozen=True)
class Limit(Phrase):
    count: int | None
    end: str = "first"


@dataclass(frozen=True)
class Order(Phrase):
    key: Measure | Noun | None
    direction: str | None = None
    ranks: bool = False
    """A superlative: only the first rows are wanted."""
    is_by_size: bool = False
    """The largest order is the one of most money; the longest is not."""
    lists_its_key: bool = False
    """The 3 highest prices are prices; the 3 with the highest price are whole rows."""


@dataclass(frozen=True)
class Setting(Phrase):
    """A field of a step, or one item of a field that is a list or a mapping."""

    tool: str
    name: str
    value: Any
