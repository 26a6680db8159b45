"""The names in reach when a request is read as being about the rows of one dataset."""

from dataclasses import dataclass
from typing import Any

from appliance.config.dataset import Dataset, Join
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.catalog_index import index_of
from appliance.pipeline.planners.rules.phrases import Ref, Unclear
from appliance.pipeline.planners.rules.words import Key, Lexicon

MOST_HOPS = 2


@dataclass(frozen=True)
class Name:
    kind: str
    """dataset, column, event or value."""
    target: Any
    rank: tuple[int, int]
    """Nearer datasets come first, and then declared names."""


@dataclass(frozen=True)
class Link:
    start: Dataset
    join: Join


class View:
    """It follows only joins to one row, so no sum or count can be inflated by a join."""

    def __init__(self, catalog: Catalog, base: Dataset, is_named: bool) -> None:
        self.catalog, self.base, self.is_named = catalog, base, is_named
        self.index = index_of(catalog)
        self.datasets = {base.id: base}
        self.names: Lexicon[Name] = Lexicon()
        self._links: dict[str, list[Link]] = {}
        self._refs: dict[tuple[str, str], Ref] = {}
        hops = {base.id: 0}
        for hop in range(1, MOST_HOPS + 1):
            for start in [self.datasets[name] for name in hops if hops[name] == hop - 1]:
                for join in self.index.joins[start.id]:
                    other = catalog.find(join.dataset)
                    if other and hops.setdefault(other.id, hop) == hop:
                        self.datasets[other.id] = other
                        self._links.setdefault(other.id, []).append(Link(start, join))
        for dataset in self.datasets.values():
            for key, rank in naming.dataset_names(dataset):
                self.names.add(key, Name("dataset", dataset, (0, rank)))
        for dataset in self.datasets.values():
            self._add_columns(dataset, hops[dataset.id])

    def ref(self, dataset: Dataset, name: str) -> Ref:
        return self._refs[dataset.id, name.lower()]

    def columns(self) -> list[Ref]:
        return [self.ref(self.base, column.name) for column in self.base.permitted_columns]

    def link(self, dataset_id: str) -> Link:
        links = self._links[dataset_id]
        if len(links) > 1:
            ways = (f"{link.start.id}.{name}" for link in links for name in link.join.on)
            raise Unclear(f"Several columns lead to {dataset_id}. Which one is meant?", ways)
        return links[0]

    def key_of(self, dataset: Dataset) -> Ref | None:
        """The column that stands for one of its rows, without joining it."""
        if dataset is self.base:
            key = naming.own_key(dataset)
            return self.ref(dataset, key.name) if key else None
        link = self.link(dataset.id)
        return self.ref(link.start, *link.join.on) if len(link.join.on) == 1 else None

    def time(self) -> Ref:
        """The column that a date refers to when the request names none."""
        times = [ref for ref in self.columns() if naming.is_time(ref.column)]
        likely = [ref for ref in times if ref.column is self.base.partition_column] or times
        if len(likely) != 1 or self._is_aside(likely[0]):
            question = f"Which column of {self.base.id} tells the date?"
            raise Unclear(question, map(str, times or self.columns()))
        return likely[0]

    def time_in(self, unit: str | None) -> Ref:
        return self.finest_time() if unit == "hour" else self.time()

    def finest_time(self) -> Ref:
        """The column that puts rows in order."""
        moments = [ref for ref in self.columns() if ref.column.type.startswith("timestamp")]
        moments = [ref for ref in moments if not self._is_aside(ref)]
        return moments[0] if len(moments) == 1 else self.time()

    def sole_magnitude(self) -> Ref | None:
        found = [ref for ref in self.columns() if naming.is_magnitude(ref.column)]
        return found[0] if len(found) == 1 else None

    def sole_money(self) -> Ref | None:
        numbers = (ref for ref in self.columns() if naming.is_magnitude(ref.column))
        found = [ref for ref in numbers if naming.suggests(ref.column, "money")]
        return found[0] if len(found) == 1 else None

    def _is_aside(self, ref: Ref) -> bool:
        """The patients of December are not those who were born in it."""
        return ref.column is not self.base.partition_column and naming.mentions(ref.column, "aside")

    def _add_columns(self, dataset: Dataset, hop: int) -> None:
        def add(kind: str, key: Key, target: object, rank: int) -> None:
            self.names.add(key, Name(kind, target, (hop, rank)))

        for column in dataset.permitted_columns:
            ref = self._refs[dataset.id, column.name.lower()] = Ref(dataset, column)
            for key, rank in naming.column_names(dataset, column):
                add("column", key, ref, rank)
            for key in naming.entity_names(column):
                if not any(name.kind == "dataset" for name in self.names.get(key)):
                    add("column", key, ref, 1)
            for key in naming.event_names(column) if naming.is_time(column) else ():
                add("event", key, ref, 0)
            for word, stored in naming.listed_values(column).items():
                for key in naming.value_keys(word):
                    add("value", key, (ref, stored), 0)
