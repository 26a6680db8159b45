"""Bounds a diagnosis as a whole: it asks several servers in turn, each with its own timeout."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.errors import TimedOut

T = TypeVar("T")


class Deadline:
    def __init__(self, cluster: Cluster) -> None:
        self._end = time.monotonic() + limits.DIAGNOSIS_TIMEOUTS * cluster.timeout_seconds
        # A sick server must not use up the time of a healthy one that is asked after it.
        self._least = cluster.timeout_seconds / 2

    async def bound(self, step: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(max(self._end - time.monotonic(), self._least)):
                return await step
        except TimeoutError:
            raise TimedOut(
                "The cluster's servers did not answer in time.",
                "Ask again: what has been read about a finished application is kept.",
            ) from None
