"""Faults in a catalog that do not stop it from serving, for `spark-appliance check`."""

from collections.abc import Iterator

from appliance.config.dataset import Dataset
from appliance.config.key_paths import KeyPath
from appliance.config.loader import Inspection
from appliance.config.revision import Problem
from appliance.config.validation import suggest
from appliance.pipeline.catalog import Catalog, catalog_of
from appliance.pipeline.guard import check_query


def catalog_problems(inspection: Inspection) -> Iterator[Problem]:
    """Agents would copy an example that the guard refuses, and never see a broken join hint."""
    revision = inspection.draft
    entries = {(e.text("cluster"), e.id): e for e in inspection.entries if e.kind == "Dataset"}
    if len(entries) != len(revision.datasets):
        return  # A dataset that failed to load, or is encrypted, would look unknown.
    for dataset in revision.datasets:
        entry = entries.get((dataset.cluster, dataset.id))
        if entry and dataset.cluster in revision.clusters:
            for path, message, fix in _faults(dataset, catalog_of(revision, dataset.cluster)):
                yield entry.problem(path, message, fix)


def _faults(dataset: Dataset, catalog: Catalog) -> Iterator[tuple[KeyPath, str, str]]:
    for number, join in enumerate(dataset.joins):
        other = catalog.find(join.dataset)
        if not other:
            fix = suggest(join.dataset, (known.id for known in catalog.datasets))
            yield ("joins", number), f"there is no Dataset {join.dataset!r} on this cluster", fix
            continue
        for name in (name for name in join.on.values() if not other.column(name)):
            fix = suggest(name, (column.name for column in other.permitted_columns))
            yield ("joins", number), f"{other.id} has no permitted column {name!r}", fix
    for number, example in enumerate(dataset.examples):
        for problem in check_query(example.sql, catalog).problems:
            yield ("examples", number), problem.message, problem.hint
