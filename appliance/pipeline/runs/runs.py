"""The one way by which runs are started, followed, stopped and found again."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from appliance import limits
from appliance.errors import Conflict
from appliance.pipeline.runs import inside
from appliance.pipeline.runs.artifacts import Artifacts
from appliance.pipeline.runs.custody import Custody, Execute
from appliance.pipeline.runs.desk import Desk, first_of
from appliance.pipeline.runs.run import INSIDE, Order, Run, StepState, digest
from appliance.pipeline.runs.site import Hold
from appliance.pipeline.runs.store import RunStore
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock

ELSEWHERE_SECONDS = 0.5
"""How often a run of another process is looked up."""


class Runs:
    def __init__(
        self,
        state: StateFolder,
        store: RunStore,
        hold: Hold,
        take_over: Execute,
        stopping: asyncio.Event,
    ) -> None:
        self._state = state
        self._store = store
        self._custody = Custody(state, store, hold, take_over)
        self._stopping = stopping

    async def start(
        self, order: Order, draft: Callable[[], Awaitable[Run]], execute: Execute
    ) -> Run:
        """The key's earlier run, or a new one. A refusal leaves no run and spends no key."""

        async def new() -> Run:
            await self._custody.begin(run := await draft(), execute)
            return run.model_copy(deep=True)

        async def once(key: str) -> Run:
            async with Lock(self._state, "run key", order.agent, key):
                if not (earlier := await self._store.by_key(order.agent, key)):
                    return await new()
            if earlier.fingerprint != digest(order.content):
                raise Conflict(
                    f"This idempotency_key started {earlier.id}, with other arguments.",
                    "Send the same call to get that run, or use a new key for a new one.",
                )
            return await self.get(order.agent, earlier.id)

        # A caller that hangs up must not leave a run half made.
        return await asyncio.shield(new() if order.key is None else once(order.key))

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
            desk = self._custody.desk(run_id)
            if not desk or desk.run.agent != agent:
                desk = await self._adopt(run := await self._store.get(agent, run_id))
            if desk:
                run = desk.run.model_copy(deep=True)
            left = deadline - time.monotonic()
            if run.ended or left <= 0 or self._stopping.is_set():
                return run
            if desk:
                await first_of(desk.ended, self._stopping, seconds=left)
            else:
                await first_of(self._stopping, seconds=min(left, ELSEWHERE_SECONDS))

    async def cancel(self, run: Run) -> None:
        """Asks for the end; `get` confirms it."""
        if desk := self._custody.desk(run.id):
            await desk.ask_to_stop("cancel")
        else:
            await self._store.ask_to_stop(run.id, "cancel")

    def artifacts(self, run: Run) -> Artifacts:
        return Artifacts(self._state, run.id)

    async def recover(self) -> None:
        """Takes over the runs that no process looks after."""
        for run in await self._store.unfinished():
            await self._adopt(run)

    async def aclose(self) -> None:
        await self._custody.aclose()

    async def _adopt(self, run: Run) -> Desk | None:
        if not self._stopping.is_set():
            await self._custody.adopt(run)
        return self._custody.desk(run.id)
