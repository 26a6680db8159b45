"""Keeps ended runs, their artifacts and their folders in work_dir within the limits."""

import asyncio
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from loguru import logger

from appliance import limits
from appliance.errors import ApplianceError, NotFound
from appliance.pipeline.runs.artifacts import Artifacts
from appliance.pipeline.runs.run import Run
from appliance.pipeline.runs.site import Site
from appliance.pipeline.runs.spark.reach import backend_of
from appliance.pipeline.runs.store import RunStore
from appliance.state.database import Database
from appliance.state.folder import StateFolder
from appliance.upstream.work_dir import WorkDir

ENDED_RUNS = (
    "SELECT id, agent, ended, artifact_bytes, work_dir_bytes,"
    " json_extract(body, '$.cluster_id') AS cluster_id"
    " FROM runs WHERE ended IS NOT NULL ORDER BY ended DESC"
)


class Retention:
    def __init__(self, state: StateFolder, database: Database, store: RunStore) -> None:
        self._state = state
        self._database = database
        self._store = store

    async def prune(self, site: Site) -> None:
        unreachable: set[str | None] = set()
        for row in await self._database.execute(ENDED_RUNS):
            if row["work_dir_bytes"] is None:
                with suppress(NotFound):  # Another appliance on this folder has removed it.
                    await self._measure(await self._run(row), site, unreachable)
        for row in _surplus(await self._database.execute(ENDED_RUNS)):
            with suppress(NotFound):
                await self._remove(await self._run(row), site, unreachable)

    async def _run(self, row: sqlite3.Row) -> Run:
        return await self._store.get(row["agent"], row["id"])

    async def _measure(self, run: Run, site: Site, unreachable: set[str | None]) -> None:
        local = await asyncio.to_thread(Artifacts(self._state, run.id).size)
        remote: int | None = None
        if not (backend := backend_of(run, site)):
            remote = 0
        elif run.cluster_id not in unreachable:
            try:
                remote = await _size(backend.work_dir, run.folder)
                remote += await _size(backend.work_dir, run.ledger)
            except ApplianceError:
                unreachable.add(run.cluster_id)
        query = "UPDATE runs SET artifact_bytes = ?, work_dir_bytes = ? WHERE id = ?"
        await self._database.execute(query, local, remote, run.id)

    async def _remove(self, run: Run, site: Site, unreachable: set[str | None]) -> None:
        """A run whose work_dir is down waits for the next turn, or its folder would stay there."""
        backend = backend_of(run, site)
        if backend and run.cluster_id in unreachable:
            return
        try:
            if backend:
                await backend.work_dir.delete(run.folder)
            was_last = await self._store.remove(run)
            await asyncio.to_thread(Artifacts(self._state, run.id).remove)
            if backend and was_last:
                await backend.work_dir.delete(run.ledger)
        except ApplianceError as error:
            unreachable.add(run.cluster_id)
            logger.warning("Run {} was not cleared up: {}", run.id, error)


def _surplus(newest_first: list[sqlite3.Row]) -> Iterator[sqlite3.Row]:
    runs_by_agent: Counter[str] = Counter()
    bytes_by_cluster: Counter[str | None] = Counter()
    artifact_bytes = 0
    for row in newest_first:
        age = time.time() - row["ended"]
        local, remote = row["artifact_bytes"] or 0, row["work_dir_bytes"] or 0
        over = (
            age > limits.KEPT_RUN_SECONDS
            or runs_by_agent[row["agent"]] >= limits.KEPT_RUNS
            or artifact_bytes + local > limits.KEPT_ARTIFACT_BYTES
            or bytes_by_cluster[row["cluster_id"]] + remote > limits.KEPT_WORK_DIR_BYTES
        )
        if over and age > limits.SPARED_RUN_SECONDS:
            yield row
        else:
            runs_by_agent[row["agent"]] += 1
            bytes_by_cluster[row["cluster_id"]] += remote
            artifact_bytes += local


async def _size(work_dir: WorkDir, folder: str) -> int:
    total = 0
    for entry in await work_dir.list(folder):
        total += await _size(work_dir, f"{folder}/{entry.name}") if entry.is_folder else entry.size
    return total
