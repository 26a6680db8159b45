"""The one way by which jobs are started: once per key, within limits, and never unrecorded."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace

from loguru import logger

from appliance import limits
from appliance.errors import ApplianceError, Conflict, RateLimited, TimedOut
from appliance.state.database import Database
from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock, remove_stale_locks
from appliance.submit import snapshot
from appliance.submit.launcher import Launcher
from appliance.submit.records import Record, Records, fingerprint
from appliance.submit.submission import Receipt, Request, Submission
from appliance.submit.uploads import Uploads

CLOSING_SECONDS = 60
REMEMBERED_SECONDS = limits.DAY
"""After this, a cluster that knows no such application may simply have forgotten it."""


@dataclass(frozen=True)
class _UnderWay:
    submission: Submission
    outcome: asyncio.Future[Receipt | Exception] = field(default_factory=asyncio.Future)


class Submitter:
    def __init__(
        self, state: StateFolder, database: Database, uploads: Uploads, max_concurrent: int
    ) -> None:
        self._state = state
        self._records = Records(database)
        self._uploads = uploads
        self._slots = asyncio.Semaphore(max_concurrent)
        # One slot is kept from each cluster, so that its hung clients cannot stop the others.
        self._cluster_slots: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(max(1, max_concurrent - 1))
        )
        self._under_way: dict[tuple[str, str], _UnderWay] = {}
        self._tasks: dict[asyncio.Task[None], Submission] = {}

    async def submit(self, request: Request, timeout: float | None = None) -> Receipt:
        """Neither the timeout nor cancelling this call stops the submission."""
        earlier = self._under_way.get((request.agent, request.key or ""))
        if earlier and earlier.submission.request.identity != request.identity:
            raise _other_content()
        current = earlier or self._begin(request)
        await asyncio.wait([current.outcome], timeout=timeout)
        if not current.outcome.done():
            raise TimedOut(
                f"No application id after {timeout:g} s, but the submission goes on. "
                + await current.submission.progress(),
                f"Repeat this call with idempotency_key={current.submission.key!r} to get the id. "
                "Without that key, the job would run twice.",
            )
        if isinstance(outcome := current.outcome.result(), Exception):
            raise outcome
        return replace(outcome, replayed=True) if earlier else outcome

    async def rehearse(self, request: Request) -> Receipt:
        """Every check and the command, but no record, no copy and no client."""
        return await Submission(request, self._state, self._records).rehearse()

    async def find(self, launcher: Launcher, agent: str, key: str) -> Receipt | None:
        """What this key submitted, also before a restart. None if it has no application."""
        if current := self._under_way.get((agent, key)):
            await asyncio.wait([current.outcome])
        async with self._claim(agent, key):
            record = await self._records.by_key(agent, key)
            return await self._replay(launcher, record) if record else None

    async def owner(self, cluster_id: str, app_id: str) -> str | None:
        record = await self._records.by_application(cluster_id, app_id)
        return record.agent if record else None

    async def reconcile(self, launchers: Iterable[Launcher]) -> None:
        """Records applications whose submission was interrupted, and clears up after old ones."""
        await asyncio.gather(*map(self._reconcile, launchers))

    async def prune(self) -> None:
        await self._uploads.prune()
        await self._records.prune()
        await asyncio.to_thread(snapshot.remove_abandoned, self._state)
        await asyncio.to_thread(remove_stale_locks, self._state)

    async def aclose(self) -> None:
        """Lets submissions finish. One that takes too long is later found by its tag."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=CLOSING_SECONDS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _begin(self, request: Request) -> _UnderWay:
        cluster_id = request.launcher.cluster.id
        backlog = sum(s.request.launcher.cluster.id == cluster_id for s in self._tasks.values())
        if backlog >= limits.SUBMIT_BACKLOG:
            raise RateLimited(
                f"{backlog} submissions are waiting for cluster {cluster_id}.",
                "Try again in a minute.",
            )
        current = _UnderWay(Submission(request, self._state, self._records))
        self._under_way[request.agent, current.submission.key] = current
        task = asyncio.create_task(self._carry_out(current))
        self._tasks[task] = current.submission
        task.add_done_callback(self._tasks.pop)
        return current

    async def _carry_out(self, current: _UnderWay) -> None:
        submission, request = current.submission, current.submission.request
        claim = self._claim(request.agent, submission.key)

        def answer(outcome: Receipt | Exception) -> None:
            claim.release()
            del self._under_way[request.agent, submission.key]
            current.outcome.set_result(outcome)

        try:
            async with claim:
                if receipt := await self._earlier(request):
                    answer(receipt)
                else:
                    await submission.run(self._slot(request.launcher.cluster.id), answer)
        except Exception as error:
            if current.outcome.done():
                logger.exception("Submission {} was not cleared up", submission.id)
            else:
                answer(error)

    def _claim(self, agent: str, key: str) -> Lock:
        """Held while a key is submitted or settled. Its holder finds no live submission of it."""
        return Lock(self._state, "key", agent, key)

    async def _earlier(self, request: Request) -> Receipt | None:
        with disk_faults("read its submissions"):
            record = await self._records.by_key(request.agent, request.key) if request.key else None
            if record is None or record.state == "failed":
                return None
            if record.fingerprint != fingerprint(record.id, request.identity):
                # An unsettled key may yet turn out to be free, but only its own cluster can say.
                same_cluster = record.cluster_id == request.launcher.cluster.id
                if not same_cluster or await self._replay(request.launcher, record):
                    raise _other_content()
                return None
            return await self._replay(request.launcher, record)

    async def _replay(self, launcher: Launcher, record: Record) -> Receipt | None:
        if record.state in ("queued", "started"):
            record = await self._settle(launcher, record)
        if record.app_id is None:
            return None
        return Receipt(record.id, record.app_id, record.report, replayed=True)

    async def _settle(self, launcher: Launcher, record: Record) -> Record:
        app_id = await launcher.find(record.id) if record.state == "started" else None
        doubtful = record.report.exit_code == 0 or time.time() - record.created > REMEMBERED_SECONDS
        if app_id is None and record.state == "started" and doubtful:
            raise Conflict(
                f"This key may have submitted a job, but the cluster has none tagged {record.id}.",
                "Look for it with list_applications. If it never ran, use a new idempotency_key.",
            )
        settled = replace(record, app_id=app_id, state="submitted" if app_id else "failed")
        await self._records.update(settled, was=record.state)
        return settled

    async def _reconcile(self, launcher: Launcher) -> None:
        try:
            for record in await self._records.unsettled(launcher.cluster.id):
                await self._settle_if_interrupted(launcher, record)
            if await self._records.has_any(launcher.cluster.id):
                await launcher.tidy()
        except ApplianceError as error:
            logger.warning("Cluster {} was not reconciled: {}", launcher.cluster.id, error)

    async def _settle_if_interrupted(self, launcher: Launcher, record: Record) -> None:
        claim = self._claim(record.agent, record.key)
        try:
            if await asyncio.to_thread(claim.try_acquire):
                with suppress(Conflict):
                    await self._settle(launcher, record)
        finally:
            claim.release()

    @asynccontextmanager
    async def _slot(self, cluster_id: str) -> AsyncIterator[None]:
        async with self._cluster_slots[cluster_id], self._slots:
            yield


def _other_content() -> Conflict:
    return Conflict(
        "This idempotency_key was used with other args or another cluster.",
        "Send the same call to get its application, or use a new key for a new job.",
    )
