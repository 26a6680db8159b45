"""Starts jobs on YARN, always in cluster mode."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.errors import Forbidden, UpstreamUnavailable
from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder
from appliance.submit import tags
from appliance.submit.job import DEPLOY_MODE, MASTER, TAGS, JobFile
from appliance.submit.kerberos import log_in
from appliance.submit.launcher import Client, Launch, Launcher
from appliance.submit.spark_client import minimal_environment, spark_submit_binary
from appliance.submit.yarn_client import YarnClient, outwait_orphans
from appliance.upstream.hadoop_settings import implied_settings
from appliance.upstream.resource_manager import ResourceManager
from appliance.upstream.work_dir import HdfsWorkDir, WorkDir

STAGED = "staged"
LIVE_STATES = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
PLACEMENT = {MASTER: "yarn", DEPLOY_MODE: "cluster"}
# The client asks this often whether YARN has taken the application; Hadoop's default is 200.
QUICK_POLL = {"yarn.client.application-client-protocol.poll-interval-ms": "20"}
# A JVM that lives for seconds gains nothing from the optimizing compiler.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData"
# Hadoop reads this before spark-submit has applied any --conf.
KERBEROS_SITE = (
    "<configuration><property><name>hadoop.security.authentication</name>"
    "<value>kerberos</value></property></configuration>"
)


class YarnLauncher(Launcher):
    def __init__(
        self,
        cluster: Cluster,
        state: StateFolder,
        resource_manager: ResourceManager,
        work_dir: WorkDir,
    ) -> None:
        super().__init__(cluster)
        self._state = state
        self._resource_manager = resource_manager
        self._work_dir = work_dir

    async def command(self, launch: Launch) -> list[str]:
        binary = await asyncio.to_thread(spark_submit_binary, self.cluster)
        staged = self._staged(launch)

        def locate(file: JobFile) -> Path | str:
            path = staged.get(file.location) if file.is_jar else None
            return self._work_dir.uri(path) if path else file.location

        job = launch.job.relocated(locate)
        implied = {} if self.cluster.hadoop_conf_dir else implied_settings(self.cluster)
        hadoop = QUICK_POLL | implied | self.cluster.hadoop_conf
        conf = {
            **PLACEMENT,
            **{f"spark.hadoop.{key}": value for key, value in hadoop.items()},
            **job.conf,
            **PLACEMENT,
            "spark.yarn.submit.waitAppCompletion": "false",
            TAGS: ",".join([*launch.tags, *tags.split(job.conf.get(TAGS, ""))]),
        }
        return [binary, *replace(job, conf=conf).argv()]

    async def start(self, launch: Launch) -> Client:
        command = await self.command(launch)
        with disk_faults("prepare the Spark client"):
            environment = await asyncio.to_thread(self._environment, launch.folder)
            if self.cluster.auth_type == "kerberos":
                environment |= await log_in(self.cluster, environment, launch.folder)
            for source, path in self._staged(launch).items():
                await self._work_dir.write(path, Path(source))
        return await YarnClient.start(
            command, len(launch.job.arguments), environment, launch.folder
        )

    async def find(self, launch_id: str) -> str | None:
        await outwait_orphans(launch_id, self.cluster.submit_policy.client_timeout_seconds)
        for application in await self._resource_manager.applications(applicationTags=launch_id):
            # A standby's redirect or a gateway may have dropped the filter.
            if launch_id in tags.split(application.get("applicationTags", "")):
                return str(application["id"])
        return None

    async def tidy(self) -> None:
        """YARN reads a staged jar for every new container, so it stays while its job may run."""
        if not isinstance(self._work_dir, HdfsWorkDir):
            return
        oldest = time.time() - limits.STAGED_SECONDS
        old = [
            entry.name
            for entry in await self._work_dir.list(STAGED)
            if entry.name.startswith(tags.ID_PREFIX) and entry.modified < oldest
        ]
        if not old:
            return
        live = await self._resource_manager.applications(states=LIVE_STATES)
        in_use = {tag for app in live for tag in tags.split(app.get("applicationTags", ""))}
        for name in set(old) - in_use:
            await self._work_dir.delete(f"{STAGED}/{name}")

    def _staged(self, launch: Launch) -> dict[Path | str, str]:
        """spark-submit puts local jars on its own classpath, so it only ever sees remote ones."""
        jars = [f.location for f in launch.job.files if f.is_jar and isinstance(f.location, Path)]
        if jars and not isinstance(self._work_dir, HdfsWorkDir):
            raise Forbidden(
                f"Cluster {self.cluster.id} has no work_dir on HDFS to stage uploaded jars in.",
                "Name a jar that is already on HDFS, or ask the platform team to set work_dir.",
            )
        return {jar: f"{STAGED}/{launch.id}/{jar.parent.name}/{jar.name}" for jar in jars}

    def _environment(self, folder: Path) -> dict[str, str]:
        environment = minimal_environment(self.cluster, home=folder)
        environment["HADOOP_CONF_DIR"] = str(self._hadoop_conf_dir(folder))
        environment["SPARK_LAUNCHER_OPTS"] = environment["SPARK_SUBMIT_OPTS"] = QUICK_JVM
        if settings := environment.get("KRB5_CONFIG"):  # Java ignores the variable.
            environment["SPARK_SUBMIT_OPTS"] += f' "-Djava.security.krb5.conf={settings}"'
        # The client zips Spark's jars here; a killed one would leave them behind.
        environment["SPARK_LOCAL_DIRS"] = str(folder)
        if self.cluster.simple_user:
            environment["HADOOP_USER_NAME"] = self.cluster.simple_user
        return environment

    def _hadoop_conf_dir(self, folder: Path) -> Path:
        if given := self.cluster.hadoop_conf_dir:
            if not given.is_dir():
                raise UpstreamUnavailable(
                    f"The hadoop_conf_dir of cluster {self.cluster.id} is missing.",
                    "Ask the platform team to restore it.",
                )
            return given
        derived = folder / "hadoop"
        derived.mkdir()
        if self.cluster.auth_type == "kerberos":
            (derived / "core-site.xml").write_text(KERBEROS_SITE, encoding="utf-8")
        return derived
