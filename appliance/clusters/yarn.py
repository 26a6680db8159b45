"""`type: yarn`: a ResourceManager, with the History Server for what it has forgotten."""

import asyncio
import time
from contextlib import suppress
from functools import cached_property

from appliance.clusters import yarn_reports
from appliance.clusters.application import Application, Status
from appliance.clusters.backend import Backend
from appliance.clusters.history import recorded_status
from appliance.clusters.logs.query import LogQuery, Logs
from appliance.clusters.logs.yarn import YarnLogs
from appliance.clusters.query import ApplicationQuery
from appliance.clusters.yarn_listing import YarnListing
from appliance.config.cluster import Cluster
from appliance.errors import ApplianceError, InvalidArgument, NotFound, UpstreamUnavailable
from appliance.masking import Masker
from appliance.state.folder import StateFolder
from appliance.submit.launcher import Launcher
from appliance.submit.yarn import YarnLauncher
from appliance.upstream.answer_cache import Answer, AnswerCache
from appliance.upstream.history import HistoryServer, SparkApi, open_live
from appliance.upstream.logs.container import Container
from appliance.upstream.resource_manager import Record, ResourceManager
from appliance.upstream.work_dir import WorkDir, open_work_dir

HISTORY_LAG_SECONDS = 15
"""A History Server looks for new event logs every ten seconds by default."""


class YarnBackend(Backend):
    capabilities = (
        *("list", "status", "metrics", "diagnose"),
        *("logs", "kill", "submit", "plan", "cluster_env"),
    )

    def __init__(self, cluster: Cluster, state: StateFolder) -> None:
        super().__init__(cluster)
        self._state = state
        self._rm = ResourceManager(self.upstream)
        self._history = HistoryServer(self.upstream, cluster.shs_url) if cluster.shs_url else None
        self._reports = AnswerCache()
        self._listing = YarnListing(self._rm)
        self._logs = YarnLogs(self.upstream, self._rm, self._history)

    @property
    def resource_manager(self) -> ResourceManager:
        return self._rm

    @cached_property
    def launcher(self) -> Launcher:
        return YarnLauncher(self.cluster, self._state, self._rm, self.work_dir)

    @cached_property
    def work_dir(self) -> WorkDir:
        return open_work_dir(self.cluster, self.upstream)

    async def applications(self, query: ApplicationQuery) -> list[Application]:
        return await self._listing.newest(query)

    async def status(self, app_id: str) -> Status:
        try:
            return await self._reported_status(app_id)
        except (NotFound, InvalidArgument, UpstreamUnavailable) as error:
            return await self._status_without_yarn(app_id, error)

    async def confirmed_status(self, app_id: str) -> Status:
        try:
            return await self._reported_status(app_id)
        except (NotFound, InvalidArgument) as error:
            return await self._status_without_yarn(app_id, error)

    async def logs(self, app_id: str, query: LogQuery, masker: Masker) -> Logs:
        return await self._logs.read(app_id, query, masker)

    async def kill(self, app_id: str) -> None:
        await self._rm.kill(app_id)

    async def spark(self, app_id: str, attempt: str | None = None) -> SparkApi:
        report: Record = {}
        outage: UpstreamUnavailable | None = None
        try:
            report = await self._report(app_id)
            if report.get("state") == "RUNNING" and await self._is_latest(app_id, attempt):
                return await open_live(self.upstream, self._rm.proxy_url(app_id), app_id)
        except UpstreamUnavailable as error:
            outage = error
        except (NotFound, InvalidArgument):
            pass
        try:
            return await self._recorded(app_id, attempt, report)
        except NotFound as error:
            raise outage or _not_started(report) or error from None

    async def _reported_status(self, app_id: str) -> Status:
        async def attempts_or_fault() -> list[Record] | ApplianceError:
            try:
                return await self._rm.attempts(app_id)
            except ApplianceError as error:
                return error

        report, attempts = await asyncio.gather(self._report(app_id), attempts_or_fault())
        if isinstance(attempts, list):
            return yarn_reports.status(report, attempts)
        status = yarn_reports.status(report, [])
        gap = f"Its attempts could not be read: {attempts.message}"
        status.attempts, status.note = None, f"{status.note or ''} {gap}".strip()
        return status

    async def _report(self, app_id: str) -> Record:
        """Callers that ask at the same time share one request. No report is kept."""

        async def fetch() -> Answer:
            return Answer(await self._rm.application(app_id), size=0, final=False)

        report: Record = (await self._reports.get(app_id, fetch)).value
        return report

    async def _is_latest(self, app_id: str, attempt: str | None) -> bool:
        return attempt is None or [attempt] == [
            str(latest["id"]) for latest in (await self._rm.attempts(app_id))[-1:]
        ]

    async def _recorded(self, app_id: str, attempt: str | None, report: Record) -> SparkApi:
        if self._history is None:
            raise NotFound(
                f"{app_id} is not running, and cluster {self.cluster.id} has no History Server.",
                "Read its logs instead, or ask the platform team to set shs_url.",
            )
        # Only a driver that signed off has closed its event log, so only that is worth a wait.
        ended = report.get("finishedTime") if report.get("state") == "FINISHED" else None
        deadline = min((ended or 0) / 1000, time.time()) + HISTORY_LAG_SECONDS
        while attempt is None and time.time() < deadline:
            with suppress(NotFound):
                if (api := await self._history.open(app_id)).complete and _is_last(api, report):
                    return api
            await asyncio.sleep(0.3)
        return await self._history.open(app_id, attempt)

    async def _status_without_yarn(self, app_id: str, error: ApplianceError) -> Status:
        if self._history is None:
            raise error
        outage = isinstance(error, UpstreamUnavailable)
        try:
            status = await recorded_status(self._history, app_id)
        except ApplianceError as second:
            raise (error if outage or isinstance(second, NotFound) else second) from None
        reason = error.message if outage else "The ResourceManager does not know this application."
        doubt = "YARN may be running another attempt." if outage and status.ended else None
        status.note = " ".join(filter(None, [reason, status.note, doubt]))
        return status


def _is_last(api: SparkApi, report: Record) -> bool:
    """Just after a retry, the History Server may know only the attempt before it."""
    master = Container.from_link(report.get("amContainerLogs") or "")
    if not master or not master.belongs_to(api.app_id):
        return True
    return api.attempt in (None, str(master.attempt))


def _not_started(report: Record) -> NotFound | None:
    if report.get("state") not in yarn_reports.PENDING_STATES:
        return None
    return NotFound(
        f"{report['id']} has no Spark metrics yet: it is {report['state']}.",
        "Wait with get_application_status, or ask analyze_spark_log why it is waiting.",
    )
