"""Finds the datasets that a request may be about, however many the catalog has."""

from collections import Counter
from weakref import WeakKeyDictionary

from appliance.config.dataset import Dataset, Join
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.planners.rules.naming import (
    column_names,
    dataset_names,
    entity_names,
    listed_values,
    own_key,
    value_keys,
)
from appliance.pipeline.planners.rules.words import Lexicon, Sentence, vocabulary


class CatalogIndex:
    def __init__(self, catalog: Catalog) -> None:
        self.datasets: Lexicon[tuple[int, Dataset]] = Lexicon()
        self.columns: Lexicon[str] = Lexicon()
        self.values: Lexicon[str] = Lexicon()
        self.joins: dict[str, list[Join]] = {}
        """From each dataset, those that cannot multiply its rows."""
        self.inferred: set[tuple[str, str]] = set()
        self.referrers: dict[str, set[str]] = {}
        for dataset in catalog.datasets:
            for key, rank in dataset_names(dataset):
                self.datasets.add(key, (rank, dataset))
            keys = {key for c in dataset.permitted_columns for key, _ in column_names(dataset, c)}
            for key in keys.union(*map(entity_names, dataset.permitted_columns)):
                self.columns.add(key, dataset.id)
            listed = (word for c in dataset.permitted_columns for word in listed_values(c))
            for key in {key for word in listed for key in value_keys(word)}:
                self.values.add(key, dataset.id)
        for dataset in catalog.datasets:
            hints = catalog.joins(dataset)
            safe = [join for join in hints if join.relationship.endswith("_to_one")]
            self.joins[dataset.id] = safe + self._inferred_joins(dataset, hints)
            for join in self.joins[dataset.id]:
                self.referrers.setdefault(join.dataset, set()).add(dataset.id)

    def named(self, sentence: Sentence) -> list[Dataset]:
        found: dict[str, Dataset] = {}
        for entries, start, _ in self.datasets.scan(sentence.stems):
            if any(
                kind == "sort" for kind, _ in vocabulary().get(sentence.keys[start : start + 2])
            ):
                continue  # "Order by" names no orders.
            best = min(rank for rank, _ in entries)
            found |= {dataset.id: dataset for rank, dataset in entries if rank == best}
        return list(found.values())

    def holders(self, sentence: Sentence) -> Counter[str]:
        """For each dataset, how many of its columns the request mentions."""
        counts: Counter[str] = Counter()
        for holders in {
            id(found): found for found, _, _ in self.columns.scan(sentence.stems)
        }.values():
            counts.update(holders)
        return counts

    def _inferred_joins(self, dataset: Dataset, hints: list[Join]) -> list[Join]:
        """Without a hint, a customer_id leads to the key of the dataset called customers."""
        joins = []
        for column in dataset.permitted_columns:
            name = next(entity_names(column), ())
            others = {other.id: other for rank, other in self.datasets.get(name) if not rank}
            if len(others) != 1 or others.keys() & {dataset.id, *(hint.dataset for hint in hints)}:
                continue
            (other,) = others.values()
            # A partitioned dataset may hold each key once in every partition.
            if (key := own_key(other)) and not other.require_partition_filter:
                joins.append(Join(dataset=other.id, on={column.name: key.name}))
                self.inferred.add((dataset.id, other.id))
        return joins


_indexes: WeakKeyDictionary[Catalog, CatalogIndex] = WeakKeyDictionary()


def index_of(catalog: Catalog) -> CatalogIndex:
    if catalog not in _indexes:
        _indexes[catalog] = CatalogIndex(catalog)
    return _indexes[catalog]
