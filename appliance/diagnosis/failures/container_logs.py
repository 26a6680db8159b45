"""Fetches the ends of the container logs that may explain a failure."""

import asyncio
from collections.abc import Iterable

from appliance import limits
from appliance.clusters.application import Status
from appliance.clusters.backend import Backend
from appliance.clusters.logs.query import DRIVER, LogQuery
from appliance.diagnosis.deadline import Deadline
from appliance.diagnosis.failures import patterns
from appliance.diagnosis.failures.events import Event, Source, Standing
from appliance.diagnosis.failures.rule import Side
from appliance.errors import ApplianceError
from appliance.masking import Masker

EXECUTORS_READ = 3
_LOST_EXECUTOR = r"(?:Lost executor|ExecutorLostFailure \(executor|BlockManagerId\() ?(\d+)"
_FAILED_CONTAINER = r"(?:marked as failed|from a bad node): (container_\w+)"


class ContainerLogs:
    def __init__(
        self,
        backend: Backend,
        status: Status,
        masker: Masker,
        deadline: Deadline,
        not_checked: list[str],
    ) -> None:
        self._backend = backend
        self._app_id = status.app_id
        self._was_retried = len(status.attempts or ()) > 1
        self._masker = masker
        self._deadline = deadline
        self._not_checked = not_checked

    async def of_driver(self, attempts: Iterable[int]) -> list[Source]:
        found = await asyncio.gather(*(self._read((DRIVER,), "driver", n) for n in attempts))
        return [source for sources in found for source in sources]

    async def of_executors(self, executors: list[str], attempt: int) -> list[Source]:
        chosen = tuple(dict.fromkeys(executors))[:EXECUTORS_READ]
        return await self._read(chosen, "executor", attempt) if chosen else []

    async def _read(self, containers: tuple[str, ...], side: Side, attempt: int) -> list[Source]:
        what = f"{side.capitalize()} logs" + (f" of attempt {attempt}" if self._was_retried else "")
        query = LogQuery(
            containers,
            attempt=attempt,
            tail_lines=limits.DIAGNOSIS_LOG_BYTES,
            max_bytes=limits.DIAGNOSIS_LOG_BYTES,
        )
        try:
            logs = await self._deadline.bound(self._backend.logs(self._app_id, query, self._masker))
        except ApplianceError as error:
            self._not_checked.append(f"{what}: {error.message}")
            return []
        problems = [file.error for file in logs.files if file.error]
        has_text = any(file.text and file.container.startswith(side) for file in logs.files)
        if problems or logs.partial or not has_text:
            self._not_checked.append(f"{what}: {next(iter(problems), logs.note or 'empty')}")
        if any(file.truncated for file in logs.files):
            self._not_checked.append(f"{what}: only the end of a long file was read.")
        return [
            Source(
                f"{file.container} {file.stream}"
                + (f", attempt {attempt}" if self._was_retried else ""),
                file.text,
                attempt,
                side,
                is_local_mode=self._backend.cluster.type == "local",
                is_numbered=not file.truncated,
            )
            for file in logs.files
        ]


def executors_blamed(events: Iterable[Event]) -> list[str]:
    """Ids of the executors, or else the containers, that the driver saw die; the earliest first."""
    texts = [e.scanned.text for e in events if e.standing in (Standing.FATAL, Standing.LOSS)]
    for pattern in map(patterns.compiled, (_LOST_EXECUTOR, _FAILED_CONTAINER)):
        if ids := [match[1] for text in texts if (match := pattern.search(text))]:
            return ids
    return []
