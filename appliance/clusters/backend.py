"""What a cluster can do. A type overrides what it supports; the rest is refused here."""

from abc import ABC, abstractmethod
from typing import ClassVar, NoReturn

from appliance.clusters.application import Application, Status
from appliance.clusters.logs.query import LogQuery, Logs
from appliance.clusters.query import ApplicationQuery
from appliance.config.cluster import Cluster
from appliance.errors import InvalidArgument
from appliance.masking import Masker
from appliance.submit.launcher import Launcher
from appliance.upstream.history import SparkApi
from appliance.upstream.http import Upstream
from appliance.upstream.resource_manager import ResourceManager
from appliance.upstream.work_dir import WorkDir


class Backend(ABC):
    """Outlives a reload while its cluster is unchanged. Making one does no I/O."""

    capabilities: ClassVar[tuple[str, ...]]
    """Of: list, status, metrics, diagnose, logs, kill, submit, plan, cluster_env."""
    listing_note: ClassVar[str | None] = None

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.upstream = Upstream(cluster)

    @abstractmethod
    async def applications(self, query: ApplicationQuery) -> list[Application]:
        """The newest `query.count` matches, newest first."""

    @abstractmethod
    async def status(self, app_id: str) -> Status: ...

    async def confirmed_status(self, app_id: str) -> Status:
        """To act on: an outage is raised, where `status` would fall back on an event log."""
        return await self.status(app_id)

    @abstractmethod
    async def spark(self, app_id: str, attempt: str | None = None) -> SparkApi:
        """Spark's REST API for one attempt, by default the latest; live where that is possible."""

    async def logs(self, app_id: str, query: LogQuery, masker: Masker) -> Logs:
        self._refuse("has no container logs")

    async def kill(self, app_id: str) -> None:
        """Asks for the end; `confirmed_status` confirms it."""
        self._refuse("cannot kill applications")

    @property
    def resource_manager(self) -> ResourceManager:
        self._refuse("has no ResourceManager")

    @property
    def launcher(self) -> Launcher:
        self._refuse("cannot run jobs")

    @property
    def work_dir(self) -> WorkDir:
        self._refuse("has no work_dir")

    def require(self, capability: str) -> None:
        if capability not in self.capabilities:
            self._refuse(f"does not support {capability}")

    async def aclose(self) -> None:
        await self.upstream.aclose()

    def _refuse(self, reason: str) -> NoReturn:
        raise InvalidArgument(
            f"Cluster {self.cluster.id} (type {self.cluster.type}) {reason}.",
            "list_clusters shows what each cluster can do.",
        )
