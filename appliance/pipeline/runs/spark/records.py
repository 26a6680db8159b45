"""Brings the driver's records from work_dir into the run's artifacts."""

import asyncio
from contextlib import suppress
from typing import Any, Literal, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from appliance import limits
from appliance.errors import NotFound, TooLarge
from appliance.pipeline.driver.layout import FINAL_RECORD
from appliance.pipeline.plan import Record
from appliance.pipeline.runs.desk import Desk
from appliance.pipeline.runs.pages import masked_lines
from appliance.pipeline.runs.run import StepState
from appliance.upstream.work_dir import Entry, WorkDir

Shape = TypeVar("Shape", bound=BaseModel)


class DriverError(Record):
    code: str
    message: str
    hint: str
    trace: str | None = None


class StepRecord(Record):
    id: str
    status: Literal["succeeded", "failed", "skipped", "analyzed"]
    error: DriverError | None = None


class FinalRecord(Record):
    run_id: str
    app_id: str | None = None
    status: Literal["succeeded", "failed"]
    failed_step: str | None = None
    error: DriverError | None = None


class Records:
    """A record that is too large or not in the driver's format counts as missing."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._seen: set[Entry] = set()
        self.steps = [step for step in desk.run.steps if step.tool != "dag_diagnosis"]
        self.errors: dict[str, DriverError | None] = {}
        """By step id."""

    async def collect(self, work_dir: WorkDir) -> None:
        desk = self._desk
        entries = {entry.name: entry for entry in await work_dir.list(desk.run.folder)}
        for step in self.steps:
            entry = entries.get(desk.record_name(step))
            if entry and entry not in self._seen:
                if found := await self._read(work_dir, entry.name, StepRecord):
                    await desk.file(step, found[1])
                    self.errors[step.id] = found[0].error
                    self._seen.add(entry)
                desk.run.status = "running"
        if desk.run.status == "running" and self.steps:
            desk.begin_next(self.steps)

    async def collect_last(self, work_dir: WorkDir) -> FinalRecord | None:
        await self.collect(work_dir)
        for step in self.steps:
            if step.tool == "data_cleaning" and step.status == "succeeded":
                await self._fetch_rejects(work_dir, step)
        if not (found := await self._read(work_dir, FINAL_RECORD, FinalRecord)):
            return None
        await self._desk.write(FINAL_RECORD, found[1])
        return found[0]

    async def _read(
        self, work_dir: WorkDir, name: str, shape: type[Shape]
    ) -> tuple[Shape, dict[str, Any]] | None:
        with suppress(NotFound, TooLarge, orjson.JSONDecodeError, ValidationError):
            path = f"{self._desk.run.folder}/{name}"
            data = orjson.loads(await work_dir.read(path, limits.RUN_RECORD_BYTES))
            return shape.model_validate(data), data
        return None

    async def _fetch_rejects(self, work_dir: WorkDir, step: StepState) -> None:
        """All of them or none: more than an agent can read stay in work_dir."""
        desk = self._desk
        folder = f"{desk.run.folder}/rejects/{step.id}"
        parts = [e for e in await work_dir.list(folder) if e.name.startswith("part-") and e.size]
        if not parts or sum(part.size for part in parts) > limits.RUN_RECORD_BYTES:
            return
        rows = b"".join([await work_dir.read(f"{folder}/{part.name}") for part in parts])
        name = desk.record_name(step).removesuffix(".json") + ".rejects.jsonl"
        async with desk.hold() as site:
            masked = await asyncio.to_thread(masked_lines, rows, site.masker)
        await asyncio.to_thread(desk.artifacts.write_bytes, name, masked)
