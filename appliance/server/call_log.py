"""One private JSON file per tool call. Failures and changes also go to the server log."""

import asyncio
import itertools
import os
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from loguru import logger

from appliance import limits
from appliance.cutting import truncated
from appliance.masking import Masker
from appliance.runtime.call import Call
from appliance.state.folder import StateFolder

NAME_TIME = "%Y%m%dT%H%M%S.%f"
PRUNE_EVERY_CALLS = limits.CALL_LOG_FILES // 4
MASKED_WHOLE_TEXT = 64 * limits.KB
"""A longer argument is logged by its size: it must not be cut unmasked, and masking it is slow."""


class CallLog:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._numbers = itertools.count(1)

    def write(
        self,
        call: Call,
        tool: str,
        arguments: Mapping[str, Any],
        masked_result: str,
        error: str | None,
        seconds: float,
        *,
        read_only: bool,
    ) -> None:
        now, number = datetime.now(UTC), next(self._numbers)
        facts = {
            "agent": call.agent.id,
            "commit": call.snapshot.revision.commit,
            "tool": tool,
            "duration_ms": round(seconds * 1000, 1),
            "error": error,
        }
        level = "DEBUG" if read_only and not error else "INFO"
        logger.log(level, "{agent} {tool} {} {duration_ms} ms", error or "ok", **facts)
        record = {
            "time": now,
            **facts,
            "arguments": _trimmed_arguments(arguments, call.snapshot.masker),
            "result": _cut(masked_result),
        }
        try:
            path = f"{self._folder}/{now:{NAME_TIME}}-{number}-{tool}.json"
            with open(path, "xb", buffering=0, opener=_private) as file:
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        except OSError as fault:
            logger.error("Cannot write a call log: {}", fault.strerror)
            self.__dict__.pop("_folder", None)
        if number % PRUNE_EVERY_CALLS == 0:
            asyncio.get_running_loop().run_in_executor(None, self.prune)

    def prune(self) -> None:
        cutoff = datetime.fromtimestamp(time.time() - limits.CALL_LOG_SECONDS, UTC)
        oldest_kept = f"{cutoff:{NAME_TIME}}"
        newest_first = sorted((entry.name for entry in os.scandir(self._folder)), reverse=True)
        for rank, name in enumerate(newest_first):
            if rank >= limits.CALL_LOG_FILES or name < oldest_kept:
                (self._folder / name).unlink(missing_ok=True)

    @cached_property
    def _folder(self) -> Path:
        return self._state.subfolder("calls")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _trimmed_arguments(arguments: Mapping[str, Any], masker: Masker) -> dict[str, Any]:
    trimmed = {}
    for name, value in itertools.islice(arguments.items(), 50):
        size = _size(value)
        # An upload's content may be base64, in which no secret can be recognised.
        if name == "content" or size > MASKED_WHOLE_TEXT:
            value = f"[{size} characters]"
        elif size > limits.CALL_LOG_TEXT:
            masked = masker.data({name: value})[name]
            value = _cut(masked if isinstance(masked, str) else orjson.dumps(masked).decode())
        trimmed[name[:80]] = value
    result: dict[str, Any] = masker.data(trimmed)
    return result


def _size(value: object) -> int:
    return len(value if isinstance(value, str) else repr(value))


def _cut(text: str) -> str:
    return truncated(text, limits.CALL_LOG_TEXT)
