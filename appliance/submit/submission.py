"""One submission, from its record to the end of its client."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from loguru import logger

from appliance import limits
from appliance.errors import ApplianceError, TimedOut
from appliance.masking import Masker
from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder
from appliance.submit import snapshot, tags
from appliance.submit.job import Job
from appliance.submit.launcher import Client, Launch, Launcher
from appliance.submit.records import Record, Records, State, fingerprint
from appliance.submit.report import SUCCESS_TEXT, Concealer, Report, ending


@dataclass(frozen=True)
class Request:
    launcher: Launcher
    agent: str
    make_job: Callable[[], Job]
    """Runs in a thread, and never for a replay. See policy.agents_job and policy.trusted_job."""
    masker: Masker
    commit: str | None = None
    key: str | None = None
    """Each of an agent's keys submits once."""
    content: str = ""
    """What the key stands for: the same key with other content is a conflict."""
    on_admitted: Callable[[], None] = lambda: None
    """Called once the job has passed every check and the rate limit, before it waits for a slot."""

    @property
    def identity(self) -> str:
        return f"{self.launcher.cluster.id} {self.content}"


@dataclass(frozen=True)
class Receipt:
    id: str
    app_id: str | None
    report: Report
    replayed: bool = False
    settled: bool = True
    """False if the cluster could not be asked whether an application exists after all."""
    failure_text: str | None = None
    """All the masked output of a client that failed, for a diagnosis."""


class Submission:
    def __init__(self, request: Request, state: StateFolder, records: Records) -> None:
        self.id = tags.ID_PREFIX + uuid.uuid4().hex[:24]
        self.request = request
        self.key = request.key or self.id
        self._state = state
        self._records = records
        self._client: Client | None = None

    async def rehearse(self) -> Receipt:
        _, _, report = await self._prepare()
        return Receipt(self.id, None, replace(report, mode=await self.request.launcher.mode()))

    async def run(
        self, slot: AbstractAsyncContextManager[None], answer: Callable[[Receipt], None]
    ) -> None:
        """Answers as soon as the outcome is recorded, then sees the client out."""
        launch, copies, report = await self._prepare()
        files = snapshot.taken(self._state, self.id, copies)
        async with self._recorded(report) as record, files, slot:
            with disk_faults("record the submission"):
                await self._records.update(replace(record, state="started"), was="queued")
            self._client = client = await self.request.launcher.start(launch)
            try:
                answer(await self._watch(record, client))
            except ApplianceError:
                await client.finish()
                raise
            await client.finish()

    async def progress(self) -> str:
        if self._client is None:
            return "It is staging its jars, or waiting for another spark-submit to end."
        _, output = await asyncio.to_thread(self._report, self._client, SUCCESS_TEXT)
        return f"Its output ends: {output.strip()[-400:]!r}" if output.strip() else "It is silent."

    async def _prepare(self) -> tuple[Launch, dict[Path, Path], Report]:
        request = self.request
        job = await asyncio.to_thread(request.make_job)
        folder = snapshot.folder_of(self._state, self.id)
        copies = snapshot.places(job, folder)
        labels = tags.for_launch(self.id, request.agent, request.commit)
        launch = Launch(self.id, snapshot.with_copies(job, copies), folder, labels)
        command = await request.launcher.command(launch)
        return launch, copies, Report(Concealer(request.masker, command).command)

    @asynccontextmanager
    async def _recorded(self, report: Report) -> AsyncIterator[Record]:
        cluster = self.request.launcher.cluster
        record = Record(
            id=self.id,
            cluster_id=cluster.id,
            agent=self.request.agent,
            key=self.key,
            fingerprint=fingerprint(self.id, self.request.identity),
            created=time.time(),
            state="queued",
            app_id=None,
            report=report,
        )
        with disk_faults("record the submission"):
            await self._records.add(record, cluster.rate_limit_per_min)
        self.request.on_admitted()
        try:
            yield record
        except ApplianceError:
            if self._client is None:  # A refusal spends neither the key nor the rate limit.
                with suppress(ApplianceError), disk_faults("forget the submission"):
                    await self._records.remove(self.id)
            raise

    async def _watch(self, record: Record, client: Client) -> Receipt:
        launcher = self.request.launcher
        patience = launcher.cluster.submit_policy.client_timeout_seconds
        app_id, hung, settled = None, False, True
        try:
            app_id = await asyncio.wait_for(client.accepted(), patience)
        except TimeoutError:
            hung = True
            await client.stop()
        if app_id is None:
            try:
                app_id = await launcher.find(self.id)
                settled = app_id is not None or hung or client.exit_code != 0
            except ApplianceError:
                settled = False
        failed = app_id is None or (not hung and bool(client.exit_code))
        length = limits.SUBMIT_OUTPUT_TEXT if failed else SUCCESS_TEXT
        report, output = await asyncio.to_thread(self._report, client, length)
        state: State = "submitted" if app_id else "failed" if settled else "started"
        await self._save(replace(record, state=state, app_id=app_id, report=report))
        if hung and app_id is None:
            raise TimedOut(
                f"spark-submit had no application after {patience:g} s and was ended. "
                + await self.progress(),
                f"Check that the cluster is up, then repeat with idempotency_key={self.key!r}.",
            )
        return Receipt(self.id, app_id, report, False, settled, output if failed else None)

    def _report(self, client: Client, length: int) -> tuple[Report, str]:
        concealer = Concealer(self.request.masker, client.command)
        exit_code = client.exit_code
        stdout, stderr = map(concealer.text, client.output())
        ends = ending(stdout, length), ending(stderr, length)
        report = Report(concealer.command, exit_code, *ends, client.mode)
        return report, f"{stdout}\n{stderr}".strip()

    async def _save(self, record: Record) -> None:
        """A full disk must not withhold the id. The row stays `started`, for its tag to settle."""
        try:
            with disk_faults("record the application"):
                await self._records.update(record, was="started")
        except ApplianceError as error:
            logger.warning("Submission {} ({}): {}", self.id, record.app_id, error)
