"""The runs that this process looks after, each in a task of its own until its end is stored."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from loguru import logger

from appliance.errors import ApplianceError, explained
from appliance.pipeline.runs import inside
from appliance.pipeline.runs.artifacts import Artifacts
from appliance.pipeline.runs.desk import Desk, first_of
from appliance.pipeline.runs.run import Ending, Failure, Run
from appliance.pipeline.runs.site import Hold
from appliance.pipeline.runs.store import RunStore
from appliance.state.folder import StateFolder

Execute = Callable[[Desk], Awaitable[Ending]]
ADMISSION_SECONDS = 10
"""A refusal that comes later than this fails the run instead of the call."""


@dataclass(frozen=True)
class _Going:
    desk: Desk
    task: asyncio.Task[None]


class Custody:
    def __init__(self, state: StateFolder, store: RunStore, hold: Hold, take_over: Execute) -> None:
        """`take_over` continues a run on a cluster that an earlier process began."""
        self._state = state
        self._store = store
        self._hold = hold
        self._take_over = take_over
        self._going: dict[str, _Going] = {}

    def desk(self, run_id: str) -> Desk | None:
        going = self._going.get(run_id)
        return going.desk if going else None

    async def begin(self, run: Run, execute: Execute) -> None:
        """Returns once the run is admitted, or raises its refusal, which leaves nothing."""
        artifacts = Artifacts(self._state, run.id)
        claim = await asyncio.to_thread(artifacts.claim)
        assert claim is not None
        try:
            await self._store.add(run)
        except Exception:
            os.close(claim)
            await asyncio.to_thread(artifacts.remove)
            raise
        refusal = asyncio.get_running_loop().create_future()
        desk = self._spawn(run, claim, execute, refusal)
        await first_of(desk.admitted, desk.ended, seconds=ADMISSION_SECONDS)
        if not refusal.cancel():
            await refusal

    async def adopt(self, run: Run) -> None:
        """Takes the run over, unless it has ended or a process looks after it."""
        if run.ended or run.id in self._going:
            return
        if (claim := await asyncio.to_thread(Artifacts(self._state, run.id).claim)) is None:
            return
        try:
            run = await self._store.get(run.agent, run.id)  # Its last owner may have ended it.
        except BaseException:
            os.close(claim)
            raise
        if run.ended:
            os.close(claim)
        else:
            self._spawn(run, claim, self._take_over if run.cluster_id else inside.interrupted)

    async def aclose(self) -> None:
        """Applications go on, for the next process to find."""
        tasks = [going.task for going in self._going.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _spawn(
        self, run: Run, claim: int, execute: Execute, refusal: asyncio.Future[None] | None = None
    ) -> Desk:
        def let_go(_: asyncio.Task[None]) -> None:
            del self._going[run.id]
            os.close(claim)

        desk = Desk(run, Artifacts(self._state, run.id), self._store, self._hold)
        task = asyncio.create_task(self._carry_out(desk, execute, refusal))
        self._going[run.id] = _Going(desk, task)
        task.add_done_callback(let_go)
        return desk

    async def _carry_out(
        self, desk: Desk, execute: Execute, refusal: asyncio.Future[None] | None
    ) -> None:
        """`refusal` is pending while the call that started the run still waits to hear of one."""
        watch = asyncio.create_task(desk.watch_for_stop())
        try:
            await desk.look_for_stop()
            ending = await execute(desk)
        except Exception as raised:
            error = explained(raised, f"Run {desk.run.id}")
            if refusal and not refusal.done() and not desk.admitted.is_set():
                refusal.set_exception(error)
                await self._forget(desk)
                return
            ending = Ending("failed", Failure.of(error))
        finally:
            watch.cancel()
        await desk.end(ending)
        logger.info("Run {} of {}: {}", desk.run.id, desk.run.agent, ending.status)

    async def _forget(self, desk: Desk) -> None:
        try:
            await self._store.remove(desk.run)
            await asyncio.to_thread(desk.artifacts.remove)
            desk.ended.set()
        except ApplianceError as error:  # Left as queued, the next process would start it.
            await desk.end(Ending("failed", Failure.of(error)))
