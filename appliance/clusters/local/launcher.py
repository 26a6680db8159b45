"""Starts a job of a local cluster, in a container where it can and on the host where it may."""

import asyncio
import fcntl
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath

from appliance import limits
from appliance.clusters.local import ports
from appliance.clusters.local.client import LocalClient
from appliance.clusters.local.folder import JobFolder, Start
from appliance.clusters.local.history import LocalHistory
from appliance.clusters.local.settings import localize
from appliance.clusters.local.store import JobStore, prune
from appliance.config.cluster import Cluster
from appliance.errors import RateLimited, UpstreamUnavailable
from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder
from appliance.submit.container import ContainerRunner, why_unavailable
from appliance.submit.host import HostRunner
from appliance.submit.job import Job, JobFile
from appliance.submit.launcher import Client, Launch, Launcher
from appliance.submit.runner import NoRunner, Process, Runner

EXAMPLE_ID, EXAMPLE_PORT = "local-0000000000000", 4040
NO_IMAGE = "it has no container_image"


class LocalLauncher(Launcher):
    def __init__(self, cluster: Cluster, state: StateFolder, history: LocalHistory) -> None:
        super().__init__(cluster)
        self._state = state
        self._store = JobStore(state, cluster.id)
        self._history = history

    async def runner(self) -> Runner:
        """Chosen for each job, as engines come and go. Raises NoRunner."""
        image = self.cluster.container_image
        reason = await asyncio.to_thread(why_unavailable, image) if image else NO_IMAGE
        if image and not reason:
            return ContainerRunner(image)
        if self.cluster.allow_host_execution:
            return HostRunner(self.cluster)
        raise NoRunner(
            f"Cluster {self.cluster.id} runs no jobs: {reason}, and allow_host_execution is off.",
            "Ask the platform team for a container engine that has the cluster's container_image, "
            "or, on a laptop, set allow_host_execution: true.",
        )

    async def mode(self) -> str:
        return (await self.runner()).mode

    async def command(self, launch: Launch) -> list[str]:
        runner = await self.runner()
        await asyncio.to_thread(self._require_room)
        folder = JobFolder(self._store.root / "jobs" / EXAMPLE_ID)
        return runner.command(self._job(launch, folder, EXAMPLE_PORT))

    async def start(self, launch: Launch) -> Client:
        runner = await self.runner()
        # Early, so that it is up by the time the job ends. A job can do without it.
        with suppress(UpstreamUnavailable):
            await self._history.start()
        with disk_faults("start the job"):
            return await asyncio.to_thread(self._start, launch, runner)

    async def find(self, launch_id: str) -> str | None:
        def find() -> str | None:
            with self._store.exclusive():
                jobs = self._store.jobs()
            for job in jobs:
                with suppress(FileNotFoundError):
                    if launch_id in job.start().tags:
                        return job.app_id
            return None

        with disk_faults("look for the job"):
            return await asyncio.to_thread(find)

    async def tidy(self) -> None:
        await asyncio.to_thread(prune, self._state)

    def _start(self, launch: Launch, runner: Runner) -> Client:
        prune(self._state)
        with self._store.exclusive():
            self._require_room()
            folder, port = self._store.create(), ports.free_port()
            try:
                job = self._job(launch, folder, port)
                _furnish(folder, launch)
                process = runner.prepare(job, folder.workspace, port)
                client = LocalClient(folder, runner.command(job), runner.mode)
                name = job.conf.get("spark.app.name") or PurePosixPath(str(job.main)).name
                start = Start(name, runner.mode, list(launch.tags), port, time.time())
                _hand_to_keeper(folder, start, process)
            except Exception:
                self._store.remove(folder)
                raise
        return client

    def _job(self, launch: Launch, folder: JobFolder, port: int) -> Job:
        def moved(file: JobFile) -> Path | str:
            if isinstance(file.location, Path) and file.location.is_relative_to(launch.folder):
                return folder.workspace.files / file.location.relative_to(launch.folder)
            return file.location

        return localize(launch.job.relocated(moved), self.cluster, folder, port)

    def _require_room(self) -> None:
        if sum(job.is_running() for job in self._store.jobs()) >= limits.LOCAL_RUNNING_JOBS:
            raise RateLimited(
                f"Cluster {self.cluster.id} is running {limits.LOCAL_RUNNING_JOBS} jobs already.",
                "Wait for one to end, or kill one.",
            )


def _furnish(folder: JobFolder, launch: Launch) -> None:
    for path in (folder.workspace.files, *folder.workspace.writable):
        path.mkdir()
    for path in launch.folder.glob("*"):
        shutil.move(path, folder.workspace.files)


def _hand_to_keeper(folder: JobFolder, start: Start, process: Process) -> None:
    with folder.lock.open("wb") as lock, (folder.path / "keeper.log").open("wb") as log:
        # The keeper inherits the lock, so the job counts as running from the moment it is listed.
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder.write_start(start)
        keeper = subprocess.Popen(
            [sys.executable, "-P", "-m", "appliance.clusters.local.keeper", folder.path],
            env={name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ},
            cwd=folder.path,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    assert keeper.stdin
    with keeper.stdin as orders:
        orders.write(json.dumps(asdict(process)).encode())
    threading.Thread(target=keeper.wait, daemon=True).start()
