"""A run under way: where its work records steps, and learns that it must stop."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from appliance.cutting import shortened
from appliance.errors import ApplianceError
from appliance.pipeline.driver.layout import step_record
from appliance.pipeline.runs.artifacts import Artifacts
from appliance.pipeline.runs.run import DONE, Ending, Failure, Run, StepState, StepStatus, Stop
from appliance.pipeline.runs.site import Hold
from appliance.pipeline.runs.store import RunStore

WATCH_SECONDS = 1
MESSAGE_CHARACTERS = 1500


class Desk:
    """Its `run` is the truth while the run goes on: a full disk only delays the stored copy."""

    def __init__(self, run: Run, artifacts: Artifacts, store: RunStore, hold: Hold) -> None:
        self.run = run
        self.artifacts = artifacts
        self.hold = hold
        self.stop: Stop | None = None
        self.stopping = asyncio.Event()
        self.admitted = asyncio.Event()
        """Set once the run can no longer be refused."""
        self.ended = asyncio.Event()
        self.is_publishing = False
        """Then it is too late to stop the work."""
        self._store = store
        self._saved = run.model_copy(deep=True)
        self._step_began = time.monotonic()

    @property
    def folder(self) -> Path:
        return self.artifacts.folder

    async def record(self, step_id: str, status: StepStatus = "succeeded", **found: Any) -> None:
        """Ends a step. `found` may hold result, preview, warnings and note."""
        await self.file(*self._ended_step(step_id, status, found))
        if self.run.cluster_id is None:
            self.begin_next()
        await self.save()

    async def conclude(self, step_id: str, publish: Callable[[], object], **found: Any) -> None:
        """Ends the last step by making its work visible: the run succeeds if `publish` does.

        The record is written first, so that a full disk cannot fail a run that has had its effect.
        """
        step, record = self._ended_step(step_id, "succeeded", found)
        await self.write(name := self.record_name(step), record)
        self.is_publishing = True
        try:
            await asyncio.to_thread(publish)
        except Exception:
            await asyncio.to_thread((self.folder / name).unlink)
            raise
        step.status, step.artifact = "succeeded", name
        await self.save()

    async def file(self, step: StepState, record: dict[str, Any]) -> None:
        name = self.record_name(step)
        await self.write(name, record)
        step.status, step.artifact = record["status"], name

    def record_name(self, step: StepState) -> str:
        return step_record(self.run.steps.index(step) + 1, step.id)

    async def write(self, name: str, data: Any) -> None:
        async with self.hold() as site:
            await asyncio.to_thread(self.artifacts.write, name, data, site.masker)

    def begin_next(self, steps: list[StepState] | None = None) -> None:
        """Of these steps, or of all, the first that is not done is now running."""
        step = next((step for step in steps or self.run.steps if step.status not in DONE), None)
        if step and step.status == "pending":
            step.status, self._step_began = "running", time.monotonic()

    async def save(self) -> bool:
        if (now := self.run.model_copy(deep=True)) != self._saved:
            try:
                await self._store.save(now)
            except ApplianceError:
                return False
            self._saved = now
        return True

    async def ask_to_stop(self, stop: Stop) -> None:
        if self.stop is None:
            self.stop = stop
            self.stopping.set()
            with suppress(ApplianceError):
                await self._store.ask_to_stop(self.run.id, stop)

    async def look_for_stop(self) -> None:
        """A request may be from before a restart, or from another process."""
        with suppress(ApplianceError):
            if stop := await self._store.asked_to_stop(self.run.id):
                await self.ask_to_stop(stop)
        if time.time() >= self.run.deadline:
            await self.ask_to_stop("timeout")

    async def watch_for_stop(self) -> None:
        while self.stop is None:
            await asyncio.sleep(min(WATCH_SECONDS, self.run.deadline - time.time()))
            await self.look_for_stop()

    def stopped(self) -> Ending:
        if self.stop == "cancel":
            return Ending("cancelled")
        return Ending(
            "failed",
            Failure(
                code="timeout",
                message=f"The run was stopped at its time limit, {self.run.timeout_seconds:g} s.",
                hint="Give it less to do, more resources or more time.",
            ),
        )

    async def end(self, ending: Ending) -> None:
        """Returns once the end is stored, however long the disk stays full."""
        run, error = self.run, ending.error
        if error:
            async with self.hold() as site:
                message = await asyncio.to_thread(site.masker.text, error.message)
            error.message = shortened(message, MESSAGE_CHARACTERS)
        for step in run.steps:
            if error and error.step is None and step.status == "running":
                error.step = step.id
            if ending.status == "cancelled" and step.status == "running":
                step.status = "cancelled"
            elif step.status in ("pending", "running"):
                step.status = "failed" if error and error.step == step.id else "not_run"
        run.status, run.error, run.diagnosis = ending.status, error, ending.diagnosis
        run.ended, run.note = time.time(), None
        self.ended.set()
        while not await self.save():  # noqa: ASYNC110
            await asyncio.sleep(WATCH_SECONDS)

    def _ended_step(
        self, step_id: str, status: StepStatus, found: dict[str, Any]
    ) -> tuple[StepState, dict[str, Any]]:
        step = next(step for step in self.run.steps if step.id == step_id)
        seconds = round(time.monotonic() - self._step_began, 2)
        return step, {
            "id": step.id,
            "tool": step.tool,
            "status": status,
            "seconds": seconds,
        } | found


async def first_of(*events: asyncio.Event, seconds: float) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
