"""The task `training_data`."""

import asyncio
from itertools import islice
from pathlib import Path
from typing import Any

from appliance import limits
from appliance.config.model import models_for
from appliance.documents.job import Document, Job
from appliance.documents.passage import read_lines, write_lines
from appliance.documents.training.records import Record
from appliance.documents.training.writer import Writer

STEP = "training_data"
REQUESTS_AT_ONCE = 4
PREVIEW_CHARACTERS = 300


async def make_training_data(
    job: Job, documents: list[Document], seed: int, validation_fraction: float
) -> None:
    passages, pairs = job.scratch / "unique", job.scratch / "pairs"
    unique = await job.worker.ask(
        "training.records:deduplicate", documents=documents, output=passages
    )
    writer = Writer(models_for("writer", job.revision.models), job.clients)
    has_writer = bool(writer.models)
    if has_writer:
        await _write_pairs(writer, passages, pairs)
    sets = await job.worker.ask(
        "training.records:write_sets",
        passages=passages,
        pairs=pairs if writer.written else None,
        folder=job.scratch,
        seed=seed,
        validation_fraction=validation_fraction,
    )
    result = {
        "format": "question_answer" if writer.written else "text",
        **sets["counts"],
        "duplicates_removed": sum(document.passages for document in documents) - unique,
        "seed": seed,
    }
    if writer.written:
        result["pairs_by_model"] = dict(writer.written)
        note = "The pairs are model-written; each answer is a quotation from its passage."
    elif has_writer:
        note = "No writer model gave a usable pair, so these are plain text records."
    else:
        note = "No writer model is configured, so these are plain text records."

    def publish() -> None:
        for name in (f"{name}.jsonl" for name in sets["counts"]):
            (job.scratch / name).rename(job.desk.folder / name)

    await job.desk.conclude(
        STEP,
        publish,
        result=result,
        note=f"{note} Read the artifacts train.jsonl and validation.jsonl with get_run.",
        warnings=_warnings(writer, sets["counts"], unique),
        preview=_preview(sets["first"]),
    )


async def _write_pairs(writer: Writer, passages: Path, output: Path) -> None:
    chosen = await asyncio.to_thread(list, islice(read_lines(passages), limits.WRITER_PASSAGES))
    waiting = iter(enumerate(chosen))
    found: dict[int, list[Record]] = {}

    async def work() -> None:
        for number, passage in waiting:
            if writer.models:
                found[number] = await writer.pairs(passage)

    async with asyncio.TaskGroup() as group:
        for _ in range(REQUESTS_AT_ONCE):
            group.create_task(work())
    in_order = (pair for number in sorted(found) for pair in found[number])
    await asyncio.to_thread(write_lines, output, filter(writer.is_new, in_order))


def _warnings(writer: Writer, counts: dict[str, int], unique: int) -> list[str]:
    warnings = list(writer.failures.values())
    if writer.rejected:
        warnings.append(f"Pairs dropped as empty or not from their passage: {writer.rejected}.")
    if writer.written and unique > limits.WRITER_PASSAGES:
        warnings.append(f"Only the first {limits.WRITER_PASSAGES:,} passages went to the writer.")
    if unpaired := counts.get("unpaired"):
        warnings.append(f"Passages with no pair, kept as text in unpaired.jsonl: {unpaired}.")
    if not counts["validation"]:
        warnings.append("validation.jsonl is empty.")
    return warnings


def _preview(records: list[Record]) -> dict[str, Any]:
    columns = ["question", "answer", "source"] if "answer" in records[0] else ["text", "source"]
    rows = [[record[name][:PREVIEW_CHARACTERS] for name in columns] for record in records]
    return {"columns": columns, "rows": rows, "truncated": True}
