"""Which URLs an agent's clusters open, and whose credentials go with each."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import httpx

from appliance.config.allowlist import READ_METHODS, AllowedUrls
from appliance.config.cluster import Cluster
from appliance.errors import ApplianceError, Forbidden
from appliance.upstream.fetch.refusals import USE_THE_TOOLS, check_request
from appliance.upstream.fetch.target import Target
from appliance.upstream.http import Upstream

NODE_LOOKUP_SECONDS = 3
"""How long a silent ResourceManager may hold up a URL that an allowlist opens anyway."""


def _routes(*roots: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(roots)})(?:/(?:[\w.:@+-]|%3[Aa]|%40)+)*/?", re.ASCII)


_SPARK_API = "/api/v1/(?:applications|version)"
RESOURCE_MANAGER = _routes("(?:/ws)?/v1/cluster")  # Knox drops the /ws.
HISTORY_SERVER = _routes(_SPARK_API)
LOG_SERVER = _routes(
    "/(?:job|application)history/logs",
    r"/ws/v1/(?:application)?history/(?:aggregatedlogs|containerlogs|containers/\w+/logs)",
)
# A local cluster's History Server is one of its nodes.
NODE = _routes(
    "/node/containerlogs", r"/ws/v1/node/(?:containerlogs|containers/\w+/logs)", _SPARK_API
)


@dataclass(frozen=True)
class OwnServer:
    """One of a cluster's servers or nodes, reached with the cluster's credentials."""

    upstream: Upstream
    url: httpx.URL


@dataclass(frozen=True)
class ThirdParty:
    """An allowlisted host, reached with no credentials."""

    cluster: Cluster
    public_only: bool


@dataclass(frozen=True)
class Reach:
    upstreams: Sequence[Upstream]
    """The agent's active clusters."""
    closed: Sequence[Cluster] = ()
    """Every other cluster."""

    async def route(self, method: str, target: Target) -> OwnServer | ThirdParty:
        check_request(method, target)
        servers = list(self._servers(target))
        if servers and method not in READ_METHODS:
            raise Forbidden(f"fetch_url cannot send {method} to a cluster.", USE_THE_TOOLS)
        for server, is_open in servers:
            if is_open:
                return server
        if not servers and self._is_closed(target):
            raise _not_allowed(method, target)
        allowed = self._allowlisted(method, target)
        if allowed and servers and not allowed.public_only:
            return servers[0][0]
        if not servers and method in READ_METHODS and NODE.fullmatch(target.path):
            try:
                async with asyncio.timeout(NODE_LOOKUP_SECONDS if allowed else None):
                    if node := await self._node(target):
                        return node
            except (ApplianceError, TimeoutError):
                if not allowed:
                    raise
        if not allowed:
            raise _not_allowed(method, target)
        return allowed

    def _servers(self, target: Target) -> Iterator[tuple[OwnServer, bool]]:
        """The configured servers that the URL is under, and whether each opens it by default."""
        for upstream in self.upstreams:
            for base, routes in _endpoints(upstream.cluster):
                if (rest := target.below(_configured(base))) is not None:
                    url = httpx.URL(base).copy_with(raw_path=target.url.raw_path)
                    yield OwnServer(upstream, url), bool(routes and routes.fullmatch(rest))

    def _is_closed(self, target: Target) -> bool:
        bases = (_configured(base) for cluster in self.closed for base in cluster.servers)
        return any(target.below(base) is not None for base in bases)

    def _allowlisted(self, method: str, target: Target) -> ThirdParty | None:
        matches = (
            ThirdParty(upstream.cluster, public_only=entry.glob.has_wildcard_host)
            for upstream in self.upstreams
            for entry in upstream.cluster.url_allowlist
            if _opens(entry, method, target)
        )
        return min(matches, key=lambda match: match.public_only, default=None)

    async def _node(self, target: Target) -> OwnServer | None:
        """Raises only if no cluster lists the node and one of them could not be asked."""
        candidates = [
            upstream
            for upstream in self.upstreams
            if all(_configured(base).server != target.server for base in upstream.cluster.servers)
        ]
        questions = [asyncio.create_task(_own_node(upstream, target)) for upstream in candidates]
        outage = None
        try:
            for answer in asyncio.as_completed(questions):
                try:
                    if node := await answer:
                        return node
                except ApplianceError as error:
                    outage = error
        finally:
            for question in questions:
                question.cancel()
            await asyncio.gather(*questions, return_exceptions=True)
        if outage:
            raise outage
        return None


@lru_cache(maxsize=4096)
def _configured(url: str) -> Target:
    """Each fetch is compared with every server of every cluster."""
    return Target.parse(url)


async def _own_node(upstream: Upstream, target: Target) -> OwnServer | None:
    return OwnServer(upstream, target.url) if await upstream.owns(target.url) else None


def _endpoints(cluster: Cluster) -> list[tuple[str, re.Pattern[str] | None]]:
    endpoints = [
        *((url, RESOURCE_MANAGER) for url in cluster.rm_url),
        (cluster.shs_url, HISTORY_SERVER),
        (cluster.log_server_url, LOG_SERVER),
        *((url, None) for url in cluster.webhdfs_url),
    ]
    return [(url, routes) for url, routes in endpoints if url]


def _opens(entry: AllowedUrls, method: str, target: Target) -> bool:
    return method in entry.methods and target.matches(entry.glob)


def _not_allowed(method: str, target: Target) -> Forbidden:
    return Forbidden(
        f"{method} {target.address} is not allowed.",
        "Open are your clusters' ResourceManager /ws/v1/cluster, History Server /api/v1, container "
        "logs and url_allowlist (see list_clusters). The platform team can extend the allowlist.",
    )
