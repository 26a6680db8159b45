"""A spark-submit that hands a job to YARN and leaves."""

import asyncio
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from appliance.submit.job import TAGS
from appliance.submit.launch_script import shield
from appliance.submit.launcher import Client
from appliance.submit.process import WatchedProcess

# "Submitting application" comes earlier, but YARN may never hear of that id.
ACCEPTED = re.compile(r"(?:Submitted application|Application report for) (application_\d+_\d+)")
EXIT_SECONDS = 0.1
"""How long an answer waits for the exit code, once the id is known."""
LINGER_SECONDS = 20


class YarnClient(Client):
    """Its command and output show arguments as they were written: masking knows no other form."""

    _process: WatchedProcess

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self._originals: dict[str, str] = {}
        self._app_id: asyncio.Future[str] = asyncio.Future()

    @classmethod
    async def start(
        cls, command: list[str], argument_count: int, environment: Mapping[str, str], folder: Path
    ) -> Self:
        """The command ends with this many arguments of the application."""
        first = len(command) - argument_count
        argv = [*command[:first], *map(shield, command[first:])]
        client = cls(command)
        client._originals = {new: old for new, old in zip(argv, command, strict=True) if new != old}
        client._process = await WatchedProcess.start(argv, environment, folder, client._read)
        return client

    async def accepted(self) -> str | None:
        ended = asyncio.create_task(self._process.wait())
        try:
            events: list[asyncio.Future[Any]] = [self._app_id, ended]
            await asyncio.wait(events, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([ended], timeout=EXIT_SECONDS)
        finally:
            ended.cancel()
        return self._app_id.result() if self._app_id.done() else None

    def output(self) -> tuple[str, str]:
        stdout, stderr = str(self._process.stdout), str(self._process.stderr)
        return self._unshielded(stdout), self._unshielded(stderr)

    @property
    def exit_code(self) -> int | None:
        return self._process.exit_code

    async def stop(self) -> None:
        await self._process.stop()

    async def finish(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), LINGER_SECONDS)
        await self._process.stop()

    def _unshielded(self, text: str) -> str:
        for shielded in sorted(self._originals, key=len, reverse=True):
            text = text.replace(shielded, self._originals[shielded])
        return text

    def _read(self, lines: str) -> None:
        for app_id in ACCEPTED.findall(lines):
            # An echo of the agent's own words must not make it the owner of another's application.
            if not self._app_id.done() and not any(app_id in word for word in self.command):
                self._app_id.set_result(app_id)


async def outwait_orphans(launch_id: str, patience: float) -> None:
    """Returns once no client of this launch, left by an appliance that died, can still submit."""
    while await asyncio.to_thread(_has_orphans, f"{TAGS}={launch_id},", patience):  # noqa: ASYNC110
        await asyncio.sleep(0.25)


def _has_orphans(mark: str, patience: float) -> bool:
    """Kills those that have run for too long."""
    import psutil

    found = False
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if any(word.startswith(mark) for word in process.cmdline()):
                found = True
                if time.time() > process.create_time() + patience:
                    process.kill()
    return found
