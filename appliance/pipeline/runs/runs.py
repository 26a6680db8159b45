"""The one way by which runs are started, followed, stopped and found again."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from loguru import logger

from appliance import limits
from appliance.errors import ApplianceError, Conflict, explained
from appliance.pipeline.runs import inside
from appliance.pipeline.runs.artifacts import Artifacts
from appliance.pipeline.runs.desk import Desk
from appliance.pipeline.runs.run import INSIDE, Ending, Failure, Order, Run, StepState, digest
from appliance.pipeline.runs.site import Hold
from appliance.pipeline.runs.store import RunStore
from appliance.state.folder import StateFolder

Execute = Callable[[Desk], Awaitable[Ending]]
ADMISSION_SECONDS = 10
"""A refusal that comes later than this fails the run instead of the call."""
ELSEWHERE_SECONDS = 0.5
"""How often a run of another process is looked up."""


@dataclass
class _Going:
    desk: Desk
    caller: asyncio.Future[None] | None = None
    """Pending while the call that started the run still waits to hear of a refusal."""


class Runs:
    def __init__(
        self,
        state: StateFolder,
        store: RunStore,
        hold: Hold,
        take_over: Execute,
        stopping: asyncio.Event,
    ) -> None:
        """`take_over` continues a run on a cluster that an earlier process began."""
        self._state = state
        self._store = store
        self._hold = hold
        self._take_over = take_over
        self._stopping = stopping
        self._going: dict[str, _Going] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._key_locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def start(
        self, order: Order, draft: Callable[[], Awaitable[Run]], execute: Execute
    ) -> Run:
        """The key's earlier run, or a new one. A refusal leaves no run and spends no key."""
        if order.key is None:
            return await asyncio.shield(self._start(await draft(), execute))

        async def once(key: str) -> Run:
            async with self._key_locks.setdefault((order.agent, key), asyncio.Lock()):
                if not (earlier := await self._store.by_key(order.agent, key)):
                    return await self._start(await draft(), execute)
            if earlier.fingerprint != digest(order.content):
                raise Conflict(
                    f"This idempotency_key started {earlier.id}, with other arguments.",
                    "Send the same call to get that run, or use a new key for a new one.",
                )
            return await self.get(order.agent, earlier.id)

        return await asyncio.shield(once(order.key))

    async def start_inside(
        self,
        order: Order,
        steps: Mapping[str, str],
        work: inside.Work,
        prepare: Callable[[Run], Awaitable[None]],
    ) -> Run:
        """`steps` gives each step's tool by its id, in order. `prepare` may refuse a new run."""

        async def draft() -> Run:
            states = [StepState(id=step_id, tool=tool) for step_id, tool in steps.items()]
            run = Run.new(order, states, limits.DOCUMENT_RUN_SECONDS)
            run.mode = INSIDE
            try:
                await prepare(run)
            except Exception:
                await asyncio.to_thread(self.artifacts(run).remove)
                raise
            return run

        return await self.start(order, draft, partial(inside.execute, work))

    async def get(self, agent: str, run_id: str, wait_seconds: float = 0) -> Run:
        """The run at its end, or when time is up or the appliance stops."""
        deadline = time.monotonic() + wait_seconds
        while True:
            going = self._going.get(run_id)
            if not going or going.desk.run.agent != agent:
                going = await self._adopt(run := await self._store.get(agent, run_id))
            if going:
                run = going.desk.run.model_copy(deep=True)
            left = deadline - time.monotonic()
            if run.ended or left <= 0 or self._stopping.is_set():
                return run
            if going:
                await _first_of(going.desk.ended, self._stopping, seconds=left)
            else:
                await _first_of(self._stopping, seconds=min(left, ELSEWHERE_SECONDS))

    async def cancel(self, run: Run) -> None:
        """Asks for the end; `get` confirms it."""
        if going := self._going.get(run.id):
            await going.desk.ask_to_stop("cancel")
        else:
            await self._store.ask_to_stop(run.id, "cancel")

    def artifacts(self, run: Run) -> Artifacts:
        return Artifacts(self._state, run.id)

    async def recover(self) -> None:
        """Takes over the runs that no process looks after."""
        for run in await self._store.unfinished():
            await self._adopt(run)

    async def aclose(self) -> None:
        """Applications go on, for the next process to find."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _start(self, run: Run, execute: Execute) -> Run:
        artifacts = self.artifacts(run)
        claim = await asyncio.to_thread(artifacts.claim)
        assert claim is not None
        try:
            await self._store.add(run)
        except Exception:
            os.close(claim)
            await asyncio.to_thread(artifacts.remove)
            raise
        going = self._spawn(run, claim, execute)
        going.caller = refusal = asyncio.get_running_loop().create_future()
        await _first_of(going.desk.admitted, going.desk.ended, seconds=ADMISSION_SECONDS)
        if not refusal.cancel():
            await refusal
        return run.model_copy(deep=True)

    async def _adopt(self, run: Run) -> _Going | None:
        if run.ended or run.id in self._going or self._stopping.is_set():
            return self._going.get(run.id)
        if (claim := await asyncio.to_thread(self.artifacts(run).claim)) is None:
            return self._going.get(run.id)
        try:
            run = await self._store.get(run.agent, run.id)  # Its last owner may have ended it.
        except BaseException:
            os.close(claim)
            raise
        if run.ended:
            os.close(claim)
            return None
        return self._spawn(run, claim, self._take_over if run.cluster_id else inside.interrupted)

    def _spawn(self, run: Run, claim: int, execute: Execute) -> _Going:
        def let_go(task: asyncio.Task[None]) -> None:
            self._tasks.remove(task)
            del self._going[run.id]
            os.close(claim)

        going = _Going(Desk(run, self.artifacts(run), self._store, self._hold))
        task = asyncio.create_task(self._carry_out(going, execute))
        self._going[run.id] = going
        self._tasks.add(task)
        task.add_done_callback(let_go)
        return going

    async def _carry_out(self, going: _Going, execute: Execute) -> None:
        desk = going.desk
        watch = asyncio.create_task(desk.watch_for_stop())
        try:
            await desk.look_for_stop()
            ending = await execute(desk)
        except Exception as raised:
            error = explained(raised, f"Run {desk.run.id}")
            if going.caller and not going.caller.done() and not desk.admitted.is_set():
                going.caller.set_exception(error)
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


async def _first_of(*events: asyncio.Event, seconds: float) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
