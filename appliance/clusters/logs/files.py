"""Reads the files of the containers that one query names."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from appliance import limits
from appliance.clusters.logs.discovery import Discovery
from appliance.clusters.logs.query import DRIVER, LogFile, LogQuery
from appliance.clusters.logs.roster import Member
from appliance.clusters.logs.selection import select
from appliance.errors import ApplianceError
from appliance.masking import Masker
from appliance.upstream.logs.container import Container
from appliance.upstream.logs.gateway import Bundle
from appliance.upstream.logs.tail import Tail
from appliance.upstream.resource_manager import Record

# What only a driver writes: a client-mode application master does none of this.
DRIVER_SIGNS = (b"SparkContext:", b"DAGScheduler", b"ser application", b"User class")
MASTER_SIGN = b"Registering the ApplicationMaster"
SIGN_BYTES = 256 * limits.KB
"""How far from each end of a tail to look. A driver shows itself before its master registers."""


class FileReader:
    def __init__(
        self,
        servers: Discovery,
        bundle: Bundle,
        query: LogQuery,
        masker: Masker,
        *,
        aggregated: bool,
    ) -> None:
        self._servers = servers
        self._bundle = bundle
        self._query = query
        self._masker = masker
        self._aggregated = aggregated
        self._nodes: list[Record] | None = None
        self._listing_nodes = asyncio.Lock()
        self.failures: list[ApplianceError] = []
        self.saw_a_driver = self.saw_a_master = False

    async def read(self, member: Member, stream: str) -> LogFile:
        """A file that cannot be read comes back with its error."""
        file = LogFile(
            container=f"executor {member.name}" if member.name.isdigit() else member.name,
            stream=stream,
            container_id=member.container.id,
            attempt=member.container.attempt,
        )

        async def read_tail(window: int) -> Tail:
            tail = await self._tail(member, stream, window)
            if member.name == DRIVER:
                self._note_signs(tail)
            return tail

        try:
            return await select(file, read_tail, self._query, self._masker)
        except ApplianceError as error:
            self.failures.append(error)
            return file.model_copy(update={"error": self._masker.text(error.message)})

    def _note_signs(self, tail: Tail) -> None:
        head = tail.data[:SIGN_BYTES]
        ends = head + tail.data[max(len(tail.data) - SIGN_BYTES, SIGN_BYTES) :]
        self.saw_a_driver |= any(sign in ends for sign in DRIVER_SIGNS)
        self.saw_a_master |= tail.whole and MASTER_SIGN in head

    async def _tail(self, member: Member, stream: str, window: int) -> Tail:
        container, reader = member.container, self._servers.reader
        if tail := self._bundle.tail(container.id, stream, window):
            return tail
        if not container.node_url:
            container = await self._locate(member)
        try:
            return await reader.tail(container, stream, window, aggregated=self._aggregated)
        except ApplianceError:
            # The log server's page needs the node's id, which is worth a request only now.
            if reader.server and not container.node_id:
                located = replace(await self._locate(member), node_url=None)
                if located.node_id:
                    with suppress(ApplianceError):
                        return await reader.tail(located, stream, window, aggregated=True)
            raise

    async def _locate(self, member: Member) -> Container:
        """Completes a container's node from the ResourceManager's list, where that is possible."""
        container, rm = member.container, self._servers.rm
        async with self._listing_nodes:
            if self._nodes is None:
                self._nodes = []
                with suppress(ApplianceError):
                    self._nodes = await rm.nodes()
        for node in self._nodes:
            url = rm.node_url(node["nodeHTTPAddress"]) if node.get("nodeHTTPAddress") else None
            if container.node_url or container.node_id:
                is_its_node = container.node_id == node["id"] or (url and url == container.node_url)
            else:
                is_its_node = member.host == node["id"].rpartition(":")[0]
            if is_its_node:
                return replace(container, node_url=url, node_id=node["id"])
        return container
