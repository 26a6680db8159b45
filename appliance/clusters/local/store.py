"""One local cluster's part of the state folder: its jobs, and the event logs of the ended ones."""

import os
import re
import stat
import time
from contextlib import suppress
from pathlib import Path

from appliance import limits
from appliance.clusters.local.folder import JobFolder, remove_tree
from appliance.errors import NotFound, TooLarge
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock

_APP_ID = re.compile(r"local-[0-9]{13}")


class JobStore:
    """Every method blocks."""

    def __init__(self, state: StateFolder, cluster_id: str) -> None:
        self._state = state
        self._cluster_id = cluster_id
        self.root = state.root / "local" / cluster_id
        self.event_logs = self.root / "event-logs"

    def make(self, name: str) -> Path:
        return self._state.subfolder("local", self._cluster_id, name)

    def exclusive(self) -> Lock:
        """Held while a job is counted and started."""
        return Lock(self._state, "local jobs", self._cluster_id)

    def create(self) -> JobFolder:
        """Named as Spark names a local application, after the millisecond."""
        jobs, number = self.make("jobs"), time.time_ns() // 1_000_000
        while True:
            try:
                (jobs / f"local-{number}").mkdir(mode=0o700)
            except FileExistsError:
                number += 1
            else:
                return JobFolder(jobs / f"local-{number}")

    def jobs(self) -> list[JobFolder]:
        """Newest first."""
        records = sorted(self.root.glob("jobs/*/start.json"), reverse=True)
        return [JobFolder(record.parent) for record in records]

    def job(self, app_id: str) -> JobFolder:
        path = self.root / "jobs" / app_id
        if not _APP_ID.fullmatch(app_id) or not (path / "start.json").exists():
            raise NotFound(
                f"Cluster {self._cluster_id} has no application {app_id}.",
                "Check the id with list_applications; old applications are removed.",
            )
        return JobFolder(path)

    def publish_event_log(self, job: JobFolder) -> bool:
        """Hands an ended job's event log to the History Server; False if it wrote none.

        The server never sees a log that is still growing, so it cannot serve a stale one.
        """
        self.make(self.event_logs.name)
        with Lock(self._state, "event log", self._cluster_id, job.app_id):
            for name in job.event_log_names:
                # Checked only once it is out of the job's reach.
                held = job.path / name
                with suppress(FileNotFoundError):
                    (job.workspace.events / name).rename(held)
                if os.path.lexists(held) and _is_replayable(held):
                    held.rename(self.event_logs / name)
                if (self.event_logs / name).exists():
                    return True
        return False

    def remove(self, job: JobFolder) -> None:
        for name in job.event_log_names:
            (self.event_logs / name).unlink(missing_ok=True)
        (job.path / "start.json").unlink(missing_ok=True)
        remove_tree(job.path)


def prune(state: StateFolder) -> None:
    """Covers the clusters that are no longer configured too. A running job is never removed."""
    folders = sorted(state.root.glob("local/*/jobs/*"), key=lambda path: path.name, reverse=True)
    kept = size = 0
    for job in map(JobFolder, folders):
        with suppress(FileNotFoundError):
            if job.is_running():
                continue
            end = job.end()
            age = time.time() - (end.time if end else job.path.stat().st_mtime)
            taken = end.size if end else job.size()
            too_much = kept >= limits.LOCAL_KEPT_JOBS or size + taken > limits.LOCAL_KEPT_BYTES
            if age > limits.LOCAL_KEPT_SECONDS or (too_much and age > limits.LOCAL_SPARED_SECONDS):
                JobStore(state, job.path.parents[1].name).remove(job)
            else:
                kept, size = kept + 1, size + taken


def _is_replayable(log: Path) -> bool:
    info = log.lstat()
    if info.st_size > limits.LOCAL_EVENT_LOG_BYTES:
        raise TooLarge(
            f"The event log is over {limits.LOCAL_EVENT_LOG_BYTES // limits.GB} GB.",
            "Read the logs instead, or run a job of this size on YARN.",
        )
    return stat.S_ISREG(info.st_mode) and info.st_size > 0
