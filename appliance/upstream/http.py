"""A cluster's HTTP client. It talks only to that cluster's own servers and nodes."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpx
from prometheus_client import Counter, Gauge

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.errors import TooLarge, UpstreamUnavailable
from appliance.upstream.auth import signing
from appliance.upstream.connections import Connections, origin
from appliance.upstream.response import Response
from appliance.upstream.retries import DURING_A_CALL

Params = Mapping[str, str | int | float | None]
HEADERS = {"Accept": "application/json, */*;q=0.5", "Accept-Encoding": "gzip"}

REQUESTS = Counter(
    "appliance_upstream_requests", "Upstream requests by result", ["cluster", "server", "result"]
)
UP = Gauge("appliance_upstream_up", "1 if the last request was answered", ["cluster", "server"])


class Upstream:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.discover_nodes: Callable[[], Awaitable[object]] | None = None
        """Asked to `admit` the cluster's nodes before an unknown host is refused."""
        self._servers = {origin(httpx.URL(url)): role for role, url in cluster.endpoints.items()}
        self._nodes: set[str] = set()
        self._admitted: set[str] = set()
        self._connections = Connections(verify=cluster.ssl_verify, ca_bundle=cluster.ssl_ca_bundle)
        self._send = signing(cluster, self._connections.open)

    def admit(self, urls: Iterable[str]) -> None:
        """Trusts nodes that a configured server named. An application's word is not enough."""
        for url in set(urls) - self._admitted:
            self._admitted.add(url)
            self._nodes.add(origin(httpx.URL(url)))

    async def owns(self, url: httpx.URL | str) -> bool:
        server = origin(httpx.URL(url))
        if server not in self._servers and server not in self._nodes and self.discover_nodes:
            await self.discover_nodes()
        return server in self._servers or server in self._nodes

    async def json(self, url: str, params: Params | None = None, **options: Any) -> Any:
        return (await self.request(url, params, **options)).json()

    async def request(
        self,
        url: httpx.URL | str,
        params: Params | None = None,
        *,
        method: str = "GET",
        redirects: int = limits.UPSTREAM_REDIRECTS,
        max_bytes: int | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> Response:
        """Returns any status. A redirect that is not followed is returned too.

        A body is cut at `max_bytes`; without that argument an oversized one is an error.
        Retries and redirects share the one timeout.
        """
        deadline = time.monotonic() + (timeout or self.cluster.timeout_seconds)

        def with_time_left() -> dict[str, Any]:
            return {**options, "method": method, "timeout": deadline - time.monotonic()}

        async def once() -> Response:
            async with self.stream(url, params, **with_time_left()) as stream:
                return await Response.read(stream, max_bytes or limits.UPSTREAM_BYTES)

        response: Response = await (DURING_A_CALL.copy()(once) if method == "GET" else once())
        if redirects and (target := response.redirect) and await self._may_follow(response, target):
            return await self.request(
                target, redirects=redirects - 1, max_bytes=max_bytes, **with_time_left()
            )
        if response.truncated and max_bytes is None:
            raise TooLarge(
                f"{response.address} sent more than {limits.UPSTREAM_BYTES // limits.MB} MB.",
                "Ask for less: add a filter, or name one item.",
            )
        return response

    @asynccontextmanager
    async def stream(
        self,
        url: httpx.URL | str,
        params: Params | None = None,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        content: bytes | AsyncIterator[bytes] | None = None,
        timeout: float | None = None,
    ) -> AsyncIterator[httpx.Response]:
        """One signed request with its body unread: no redirect, no retry."""
        url = httpx.URL(url)
        if given := {key: value for key, value in (params or {}).items() if value is not None}:
            url = url.copy_merge_params(given)
        server = origin(url)
        if not await self.owns(url):
            raise UpstreamUnavailable(
                f"{server} is not one of cluster {self.cluster.id}'s servers or nodes.",
                "If it should be, ask the platform team to add it to the cluster's file.",
            )
        request = httpx.Request(
            method, url, headers={**HEADERS, **(headers or {})}, content=content
        )
        status = None
        try:
            deadline = timeout or self.cluster.timeout_seconds
            send = self._connections.open if self._would_expose_secret(server) else self._send
            async with send(request, deadline) as response:
                status = response.status_code
                yield response
        except UpstreamUnavailable:
            self._count(server, None)
            raise
        self._count(server, status)

    async def aclose(self) -> None:
        await self._connections.aclose()

    def _would_expose_secret(self, server: str) -> bool:
        """A password or token that is configured for TLS alone never goes to a node without it."""
        return (
            self.cluster.auth_type in ("basic", "bearer")
            and server.startswith("http:")
            and server not in self._servers
            and all(url.startswith("https:") for url in self.cluster.rm_url)
        )

    async def _may_follow(self, response: Response, target: httpx.URL) -> bool:
        # Listing the nodes is itself a request, which must not start another listing.
        if response.url.path.endswith("/cluster/nodes"):
            return origin(target) in self._servers
        return await self.owns(target)

    def _count(self, server: str, status: int | None) -> None:
        # /metrics needs no token, so it names a server's role and not its address.
        label = self._servers.get(server, "nodes")
        result = f"{status // 100}xx" if status else "unreachable"
        REQUESTS.labels(self.cluster.id, label, result).inc()
        UP.labels(self.cluster.id, label).set(status is not None and status < 500)
