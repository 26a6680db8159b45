"""Child processes that run without a shell, in a session of their own, and end as a group."""

import asyncio
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Self

from appliance import limits
from appliance.errors import UpstreamUnavailable

GRACE_SECONDS = 5
DRAIN_SECONDS = 1


async def end_group(group: int) -> None:
    """Gives the JVM's shutdown hooks a moment, then kills whatever is left."""
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGTERM)
        for _ in range(GRACE_SECONDS * 20):
            await asyncio.sleep(0.05)
            os.killpg(group, 0)
        os.killpg(group, signal.SIGKILL)


class Tail:
    """The last whole lines of a stream. Half a line could hold half a secret, past masking."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._cut = False
        self._complete = False

    async def follow(self, stream: asyncio.StreamReader, on_text: Callable[[str], None]) -> None:
        """`on_text` gets whole lines as they arrive."""
        unfinished = b""
        while chunk := await stream.read(64 * limits.KB):
            self._kept += chunk
            if len(self._kept) > limits.SUBMIT_OUTPUT_BYTES:
                del self._kept[: -limits.SUBMIT_OUTPUT_BYTES]
                self._cut = True
            lines, _, unfinished = (unfinished[-limits.KB :] + chunk).rpartition(b"\n")
            on_text(lines.decode(errors="replace"))
        self._complete = True
        on_text(unfinished.decode(errors="replace"))

    def __str__(self) -> str:
        text = self._kept.decode(errors="replace")
        if not self._complete:
            text = text[: text.rfind("\n") + 1]
        return text.partition("\n")[2] if self._cut else text


class WatchedProcess:
    """A child whose output is held in memory, so that no unmasked line reaches the disk."""

    def __init__(self, process: asyncio.subprocess.Process, on_text: Callable[[str], None]) -> None:
        assert process.stdout
        assert process.stderr
        self._process = process
        self.stdout, self.stderr = Tail(), Tail()
        self._readers = [
            asyncio.create_task(self.stdout.follow(process.stdout, on_text)),
            asyncio.create_task(self.stderr.follow(process.stderr, on_text)),
        ]

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path,
        on_text: Callable[[str], None] = lambda _: None,
    ) -> Self:
        """The child outlives the appliance, and its pid is the id of its process group."""
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                env=environment,
                cwd=folder,
                stdin=DEVNULL,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise UpstreamUnavailable(
                f"Cannot run {command[0]}: {error.strerror}.",
                "Ask the platform team to check this program.",
            ) from error
        return cls(process, on_text)

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    async def wait(self) -> int:
        # Process.wait also waits for the pipes, which a grandchild can hold open for ever.
        while self._process.returncode is None:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await asyncio.wait(self._readers, timeout=DRAIN_SECONDS)
        return self._process.returncode

    async def stop(self) -> None:
        await end_group(self._process.pid)
        await self.wait()
        for reader in self._readers:
            reader.cancel()
