"""Waiting on behalf of a caller."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from appliance.errors import UpstreamUnavailable

T = TypeVar("T")


async def poll(
    value: T,
    look: Callable[[], Awaitable[T]],
    done: Callable[[T], bool],
    seconds: float,
    stopping: asyncio.Event,
) -> T:
    """Looks again until `value` is done, the time is up or the appliance stops."""
    deadline = time.monotonic() + seconds
    pause = 0.1
    while not done(value) and (left := deadline - time.monotonic()) > 0 and not stopping.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), min(pause, left))
        pause = min(pause * 1.5, 1)
        try:
            value = await look()
        except UpstreamUnavailable:
            # A failover is waited out, but an outage that lasts must not pass for "not yet".
            if time.monotonic() >= deadline or stopping.is_set():
                raise
    return value
