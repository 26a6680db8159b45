"""Tries each route to a log until one gives its tail."""

from collections.abc import Sequence
from dataclasses import replace

import httpx
from cachetools import TTLCache

from appliance import limits
from appliance.errors import ApplianceError, NotFound, UpstreamDenied, UpstreamUnavailable
from appliance.threads import in_thread_if
from appliance.upstream.connections import CHECK_THE_SERVER, ConnectionLost, origin
from appliance.upstream.http import Upstream
from appliance.upstream.logs.answers import GONE, NoSuchRoute, interpret
from appliance.upstream.logs.container import Container
from appliance.upstream.logs.routes import for_tail, log_server_root, routes, source_name
from appliance.upstream.logs.tail import Tail
from appliance.upstream.response import Response

ACCEPT = {"Accept": "text/plain, text/html, */*;q=0.5"}
CHECK_THE_SETTING = "Ask the platform team to set or check log_server_url in the cluster's file."
MISSING_ROUTE_SECONDS = 600
# An answer is larger than its tail: HTML escapes characters, and each rolled block has a tail.
ANSWER_FACTOR = 8
INLINE_BYTES = 512 * limits.KB


class LogReader:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        configured = upstream.cluster.log_server_url
        self.server = log_server_root(configured) if configured else None
        self._missing_routes: TTLCache[str, bool] = TTLCache(10_000, MISSING_ROUTE_SECONDS)

    async def tail(self, container: Container, name: str, window: int, *, aggregated: bool) -> Tail:
        """`aggregated` only decides which server is asked first."""
        candidates = routes(container, name, self.server, aggregated=aggregated)
        candidates.sort(key=lambda route: route.root in self._missing_routes)
        search = _Search(self._upstream, name, window)
        failures: list[ApplianceError] = []
        heard: set[str] = set()
        for route in candidates:
            if not search.is_worth_asking(route.url):
                continue
            try:
                return await search.follow(route.url)
            except ApplianceError as error:
                failures.append(error)
                if not isinstance(error, NoSuchRoute):
                    heard.add(origin(search.last))
                elif search.last.path == route.url.path:
                    self._missing_routes[route.root] = True
        if all(isinstance(error, NoSuchRoute) for error in failures):
            raise UpstreamUnavailable(
                f"No NodeManager or log server offers the logs of {container.id}.",
                CHECK_THE_SETTING,
            )
        if aggregated and self.server and origin(httpx.URL(self.server)) not in heard:
            # That the node has deleted its copy says nothing about the aggregated one.
            failures.append(
                UpstreamUnavailable(f"{self.server} has no route to this log.", CHECK_THE_SETTING)
            )
        raise verdict(f"Cannot read {name} of {container.id}.", failures)


def verdict(summary: str, failures: Sequence[ApplianceError]) -> ApplianceError:
    """Something is missing only if every source that could have it says so."""
    telling = [error for error in failures if not isinstance(error, NoSuchRoute)]
    reasons = dict.fromkeys(error.message for error in telling or failures)
    message = " ".join([summary, *reasons])
    for error in telling:
        if isinstance(error, UpstreamDenied):
            return UpstreamDenied(message, error.hint)
    for error in telling:
        if not isinstance(error, NotFound):
            return UpstreamUnavailable(message, error.hint)
    return NotFound(message, telling[0].hint if telling else GONE)


class _Search:
    """The requests for one tail. None is repeated, and a silent server is waited for once."""

    def __init__(self, upstream: Upstream, name: str, window: int) -> None:
        self._upstream = upstream
        self._name = name
        self._window = window
        self._asked: set[tuple[str, str]] = set()
        self._silent: dict[str, UpstreamUnavailable] = {}
        self.last = httpx.URL()

    def is_worth_asking(self, url: httpx.URL) -> bool:
        return origin(url) not in self._silent and (origin(url), url.path) not in self._asked

    async def follow(self, url: httpx.URL) -> Tail:
        for _ in range(1 + limits.UPSTREAM_REDIRECTS):
            response = await self._get(for_tail(url, self._name, self._window))
            is_long = len(response.body) > INLINE_BYTES
            found = await in_thread_if(is_long, interpret, response, self._name, self._window)
            if isinstance(found, Tail):
                return replace(found, source=source_name(response.url))
            if not await self._upstream.owns(found):
                raise UpstreamUnavailable(
                    f"{response.address} redirects to {origin(found)}, outside the cluster.",
                    "If that is its log server, ask the platform team to set it as log_server_url.",
                )
            url = found
        raise UpstreamUnavailable(f"{response.address} redirects too often.", CHECK_THE_SERVER)

    async def _get(self, url: httpx.URL) -> Response:
        if earlier := self._silent.get(origin(url)):
            raise earlier
        self._asked.add((origin(url), url.path))
        self.last = url
        max_bytes = self._window * ANSWER_FACTOR + limits.MB
        try:
            return await self._upstream.request(
                url, redirects=0, max_bytes=max_bytes, headers=ACCEPT
            )
        except UpstreamUnavailable as error:
            if not isinstance(error, ConnectionLost):
                self._silent[origin(url)] = error
            raise
