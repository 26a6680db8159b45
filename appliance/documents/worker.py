"""A child process for heavy or risky work, which `worker_main` carries out."""

import asyncio
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import orjson

from appliance import limits
from appliance.errors import ApplianceError, TimedOut, TooLarge, UpstreamUnavailable

INHERITED = ("PATH", "PYTHONPATH", "TMPDIR", "LD_LIBRARY_PATH")
BACKGROUND = 5
"""A niceness that lets calls go first, and still leaves a run some time on a busy machine."""
ERRORS = {error.code: error for error in ApplianceError.__subclasses__()}


class Tripped(UpstreamUnavailable):
    """The work raised an exception that it does not expect, as a parser may on a strange file."""


class Worker:
    """Starts on first use, and again after a request that ended it."""

    def __init__(
        self,
        memory: int = limits.DOCUMENT_MEMORY_BYTES,
        environment: Mapping[str, str] | None = None,
        *,
        niceness: int = BACKGROUND,
    ) -> None:
        self._arguments = (str(memory), str(niceness))
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self._environment = {**inherited, "OPENBLAS_NUM_THREADS": "1", **(environment or {})}
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def ask(
        self, function: str, seconds: float = limits.DOCUMENT_SECONDS, /, **arguments: Any
    ) -> Any:
        """Calls `module:function` of this package. Arguments and results travel as JSON."""
        request = orjson.dumps([function, seconds, arguments], default=os.fspath)
        async with self._turn:
            try:
                async with asyncio.timeout(seconds):
                    reply = await self._exchange(request)
            except TimeoutError:
                await self.aclose()
                raise TimedOut(f"It took more than {seconds:g} s.", "Send less at once.") from None
            except (ConnectionError, ValueError):
                await self.aclose()
                raise TooLarge(
                    "It crashed the worker, or needed more memory than that may use.",
                    "Send less at once.",
                ) from None
            except BaseException:
                await self.aclose()
                raise
        if raised := reply.get("raised"):
            raise Tripped(f"The worker met {raised}", "If it lasts, tell the platform team.")
        if error := reply.get("error"):
            raise ERRORS[error["code"]](error["message"], error["hint"])
        return reply["result"]

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _exchange(self, request: bytes) -> dict[str, Any]:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", f"{__package__}.worker_main", *self._arguments),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=self._environment,
                limit=limits.MODEL_ANSWER_BYTES,
                start_new_session=True,
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        requests.write(request + b"\n")
        await requests.drain()
        return dict(orjson.loads(await replies.readline()))
