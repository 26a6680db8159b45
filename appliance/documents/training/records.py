"""Removes duplicates, and splits what is left for training and validation. Runs in a worker."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from appliance.documents.passage import read_lines, read_passages, titled, write_lines
from appliance.masking import Masker

OTHER_SOURCES = 20
PREVIEW_RECORDS = 3

Record = dict[str, Any]


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def deduplicate(documents: list[dict[str, Any]], output: str) -> int:
    """A passage keeps the place where it came first, and names the other files that hold it."""

    def everything() -> Iterator[tuple[str, Record]]:
        for document in documents:
            for passage in read_passages(document["file"]):
                key = hashlib.sha256(comparable(passage.text).encode()).hexdigest()[:16]
                text = titled(passage.section, passage.text)
                yield key, {"id": key, "text": text, **passage.place(document["source"])}

    sources: dict[str, list[str]] = {}
    for key, record in everything():
        holders = sources.setdefault(key, [])
        if record["source"] not in holders and len(holders) <= OTHER_SOURCES:
            holders.append(record["source"])

    def unique() -> Iterator[Record]:
        for key, record in everything():
            if holders := sources.pop(key, None):
                yield record | ({"also_in": holders[1:]} if holders[1:] else {})

    return write_lines(output, unique())


def write_sets(
    passages: str, pairs: str | None, folder: str, seed: int, validation_fraction: float
) -> dict[str, Any]:
    """A passage's pairs stay on one side, or validation would ask what training has seen."""
    records = pairs or passages
    ids = {record["id"] for record in read_lines(records)}
    held_out = validation_ids(ids, seed, validation_fraction)
    sets = {
        "train": (r for r in read_lines(records) if r["id"] not in held_out),
        "validation": (r for r in read_lines(records) if r["id"] in held_out),
    }
    if pairs:
        sets["unpaired"] = (r for r in read_lines(passages) if r["id"] not in ids)
    counts = {name: _write_set(Path(folder, f"{name}.jsonl"), sets[name]) for name in sets}
    lines = zip(range(PREVIEW_RECORDS), read_lines(Path(folder, "train.jsonl")), strict=False)
    return {"counts": counts, "first": [record for _, record in lines]}


def validation_ids(ids: set[str], seed: int, fraction: float) -> set[str]:
    """Decided by the seed and the text alone. Neither side is empty if there is enough for both."""
    count = min(len(ids) - 1, max(1, round(len(ids) * fraction))) if fraction else 0
    return set(
        sorted(ids, key=lambda id_: hashlib.sha256(f"{seed}:{id_}".encode()).digest())[:count]
    )


def _write_set(file: Path, records: Iterable[Record]) -> int:
    """Passages are masked already, but not file names or what a model wrote."""
    masker = Masker()
    masked = (r if masker.is_clean(orjson.dumps(r)) else masker.data(r) for r in records)
    return write_lines(file, masked)
