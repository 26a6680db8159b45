"""`apps/{id}/aggregated-logs`, a route that some gateways add to the ResourceManager's API."""

import asyncio
import time
from dataclasses import dataclass, field, replace

from appliance import limits
from appliance.errors import ApplianceError
from appliance.upstream.logs.framing import Block, BrokenFrameError, blocks, file_tail
from appliance.upstream.logs.tail import Tail
from appliance.upstream.resource_manager import ResourceManager

SOURCE = "gateway"
ABSENT_SECONDS = 3600


@dataclass(frozen=True)
class Bundle:
    """All that the gateway has of one application."""

    blocks: list[Block] = field(default_factory=list)
    unlabelled: Tail | None = None
    """An answer in plain text, which names no container or file."""

    def __bool__(self) -> bool:
        return bool(self.blocks or self.unlabelled)

    def tail(self, container_id: str, name: str, window: int) -> Tail | None:
        parts = [b for b in self.blocks if (b.container_id, b.name) == (container_id, name)]
        return replace(file_tail(parts, window), source=SOURCE) if parts else None


class Gateway:
    def __init__(self, resource_manager: ResourceManager) -> None:
        self._resource_manager = resource_manager
        self._absent_until = 0.0
        self._has_answered = False

    async def read(self, app_id: str, window: int) -> Bundle:
        """Only for an application that exists, so that a 404 speaks of the route.

        The route is a bonus: when it fails, Hadoop's own routes decide the outcome.
        """
        if time.monotonic() < self._absent_until:
            return Bundle()
        try:
            response = await self._resource_manager.request(
                f"apps/{app_id}/aggregated-logs",
                {"size": -window},
                key=None,
                max_bytes=limits.LOG_GATEWAY_BYTES,
                headers={"Accept": "text/plain, */*;q=0.5"},
            )
        except ApplianceError:
            return Bundle()
        if response.status == 501 or (response.status == 404 and not self._has_answered):
            self._absent_until = time.monotonic() + ABSENT_SECONDS
        # The start of an oversized answer is no tail.
        if response.status != 200 or response.truncated:
            return Bundle()
        self._has_answered = True
        return await asyncio.to_thread(_unpack, response.body, window)


def _unpack(body: bytes, window: int) -> Bundle:
    try:
        if found := list(blocks(body, window)):
            return Bundle(found)
    except BrokenFrameError:
        return Bundle()
    start = body[:100].lstrip()
    is_document = start.startswith(b"<") or (start.startswith(b"{") and b"}\n{" not in body)
    if not start or is_document or start.startswith(b"Can not find"):
        return Bundle()
    size = None if len(body) == window else len(body)
    return Bundle(unlabelled=Tail(body[-window:], size, SOURCE))
