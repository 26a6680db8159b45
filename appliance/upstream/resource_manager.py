"""The ResourceManager's REST API, on whichever of the configured servers is active."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from appliance import limits
from appliance.errors import InvalidArgument, NotFound, UpstreamDenied, UpstreamUnavailable
from appliance.upstream.connections import CHECK_THE_SERVER
from appliance.upstream.failover import first_answer
from appliance.upstream.http import Params, Upstream
from appliance.upstream.response import REDIRECTS, Response

Record = dict[str, Any]
NODE_LIST_SECONDS = 10


def api_root(rm_url: str) -> str:
    # Knox publishes the API without Hadoop's /ws.
    return rm_url + ("/v1/cluster" if rm_url.endswith("/resourcemanager") else "/ws/v1/cluster")


def _with_every_child(pairs: list[tuple[str, Any]]) -> Record:
    """Hadoop 2.7's Fair Scheduler repeats the key where leaf and parent queues are siblings."""
    record = dict(pairs)
    groups = [value for key, value in pairs if key == "childQueues"]
    if len(groups) > 1:
        lists = (group if isinstance(group, list) else [group] for group in groups)
        record["childQueues"] = [child for children in lists for child in children]
    return record


def _rows(value: list[Record] | Record | None) -> list[Record]:
    """Some of Hadoop's JSON writers give a list of one as that one."""
    return [value] if isinstance(value, dict) else value or []


def _not_yarn(server: str) -> UpstreamUnavailable:
    message = f"{server} did not answer as a ResourceManager does."
    return UpstreamUnavailable(message, CHECK_THE_SERVER)


class ResourceManager:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self.url = upstream.cluster.rm_url[0]
        """The server that answered last."""
        self._node_scheme: str | None = None
        self._nodes_listed_at = -float("inf")
        upstream.discover_nodes = self._discover_nodes

    async def applications(self, **filters: str | int | None) -> list[Record]:
        """In no order: with `limit`, YARN would return an arbitrary subset."""
        return await self._collection("apps", "app", {"deSelects": "resourceRequests", **filters})

    async def application(self, app_id: str) -> Record:
        report = await self._get_member(f"apps/{app_id}", "app")
        if "id" not in report:
            raise _not_yarn(self.url)
        # Behind a gateway that ends TLS, only this link tells how the nodes are reached.
        scheme = (report.get("amContainerLogs") or "").partition("://")[0]
        if scheme in ("http", "https"):
            self._node_scheme = scheme
        return report

    async def attempts(self, app_id: str) -> list[Record]:
        answer = await self._get_member(f"apps/{app_id}/appattempts", "appAttempts")
        attempts = sorted(_rows(answer.get("appAttempt")), key=lambda attempt: attempt["id"])
        self._admit(attempt.get("nodeHttpAddress") for attempt in attempts)
        return attempts

    async def nodes(self) -> list[Record]:
        nodes = await self._collection("nodes", "node")
        self._admit(node.get("nodeHTTPAddress") for node in nodes)
        self._nodes_listed_at = time.monotonic()
        return nodes

    async def metrics(self) -> Record:
        return await self._section("metrics", "clusterMetrics")

    async def scheduler(self) -> Record:
        return self._member(await self._section("scheduler", "scheduler"), "schedulerInfo")

    async def kill(self, app_id: str) -> None:
        headers = {"Content-Type": "application/json", "X-XSRF-Header": "1"}
        response = await self.request(
            f"apps/{app_id}/state",
            key="state",
            method="PUT",
            headers=headers,
            content=b'{"state":"KILLED"}',
        )
        response.checked()

    def proxy_url(self, app_id: str) -> str:
        return f"{self.url}/proxy/{app_id}"

    def node_url(self, http_address: str) -> str:
        scheme = self._node_scheme or self.url.partition("://")[0]
        return http_address if "://" in http_address else f"{scheme}://{http_address}"

    async def get(self, path: str, params: Params | None = None, *, key: str = "") -> Any:
        response = await self.request(path, params, key=key)
        answer = response.json()
        if path == "scheduler" and b'"childQueues"' in response.body:
            return json.loads(response.body, object_pairs_hook=_with_every_child)
        return answer

    async def request(
        self, path: str, params: Params | None = None, *, key: str | None, **options: Any
    ) -> Response:
        """Only for requests that are safe to repeat, since each server may be asked.

        A healthy server's answer holds `key`; "" stands for any. None is for a route that is not
        Hadoop's own, whose answer says nothing about the server's health.
        """
        servers = sorted(self._upstream.cluster.rm_url, key=lambda url: url != self.url)
        # A standby's redirect can drop the query (Hadoop 2.7), so ask the other server afresh.
        options.setdefault("redirects", 0 if len(servers) > 1 else limits.UPSTREAM_REDIRECTS)

        async def ask(server: str) -> Response:
            response = await self._upstream.request(f"{api_root(server)}/{path}", params, **options)
            if response.status in REDIRECTS or "refresh" in response.headers:
                raise UpstreamUnavailable(
                    f"{server} is on standby or redirects elsewhere.", CHECK_THE_SERVER
                )
            if key is not None:
                await self._require_health(server, response, key)
            return response

        try:
            self.url, response = await first_answer(servers, ask)
        except UpstreamUnavailable as error:
            raise UpstreamUnavailable(
                f"No active ResourceManager answered. {error.message}", error.hint
            ) from None
        return response

    async def _require_health(self, server: str, response: Response, key: str) -> None:
        """Raises for an answer that another server might better. It would repeat a refusal."""
        if response.status == 404 and b"RemoteException" not in response.body:
            # A proxy with nothing behind it answers 404 too, but then also for the list.
            listing = await self._upstream.request(f"{api_root(server)}/apps", {"limit": 1})
            if listing.status != 200:
                raise UpstreamUnavailable(
                    f"{server} has no ResourceManager's API.",
                    "It may be down behind a proxy; if it lasts, have rm_url checked.",
                )
        with suppress(NotFound, UpstreamDenied, InvalidArgument):
            if response.checked().is_page:
                response.json()  # Words the error.
            if key and response.body and f'"{key}"'.encode() not in response.body:
                raise _not_yarn(server)

    async def _collection(self, path: str, item: str, params: Params | None = None) -> list[Record]:
        return _rows((await self._section(path, path, params)).get(item))

    async def _section(self, path: str, key: str, params: Params | None = None) -> Record:
        try:
            return await self._get_member(path, key, params)
        except NotFound as error:
            raise UpstreamUnavailable(
                error.message, "Ask the platform team to check the cluster's rm_url."
            ) from None

    async def _get_member(self, path: str, key: str, params: Params | None = None) -> Record:
        return self._member(await self.get(path, params, key=key), key)

    def _member(self, answer: Any, key: str) -> Record:
        """Hadoop writes an empty collection as null or {}, but always under its key."""
        if isinstance(answer, dict) and key in answer and isinstance(answer[key], dict | None):
            return answer[key] or {}
        raise _not_yarn(self.url)

    def _admit(self, addresses: Iterable[str | None]) -> None:
        self._upstream.admit(self.node_url(a) for a in addresses if a and a != "N/A")

    async def _discover_nodes(self) -> None:
        if time.monotonic() - self._nodes_listed_at > NODE_LIST_SECONDS:
            await self.nodes()
