"""HDFS over its REST API. The active NameNode answers, or names the DataNode that will."""

import asyncio
from collections.abc import AsyncIterator
from http import HTTPStatus
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.errors import UpstreamUnavailable
from appliance.upstream.connections import CHECK_THE_SERVER
from appliance.upstream.failover import first_answer
from appliance.upstream.hadoop_settings import namenode_urls
from appliance.upstream.http import Upstream
from appliance.upstream.response import Response

TRANSFER_SECONDS = 300
DERIVED_ADDRESS = (
    "Try again shortly. If the address is wrong (Hadoop 2 listens on port 50070), "
    "ask the platform team to set webhdfs_url."
)
NOT_ACTIVE = (b"StandbyException", b"RetriableException", b"ObserverRetryOnActiveException")


class WebHdfs:
    def __init__(self, cluster: Cluster, upstream: Upstream) -> None:
        self._cluster = cluster
        self._upstream = upstream
        self._namenodes = list(cluster.webhdfs_url)

    async def create(self, uri: str, content: bytes | Path) -> None:
        answer = await self._ask("PUT", uri, op="CREATE", overwrite="true")
        headers = {"Content-Type": "application/octet-stream"}
        if isinstance(content, Path):
            headers["Content-Length"] = str(content.stat().st_size)
        body = _chunks(content) if isinstance(content, Path) else content
        answer = await self._follow(answer, method="PUT", content=body, headers=headers)
        if _checked(answer).status != HTTPStatus.CREATED:
            raise _not_webhdfs(answer)

    async def open(self, uri: str, length: int) -> bytes | None:
        """The first `length` bytes, or None if there is no such file."""
        answer = await self._ask("GET", uri, op="OPEN", length=str(length))
        if answer.redirect:  # A gateway may send the file itself.
            answer = await self._follow(answer)
        if _no_such_file(answer):
            return None
        if "html" in _checked(answer).headers.get("content-type", "html"):
            raise _not_webhdfs(answer)
        return answer.body

    async def list_status(self, uri: str) -> list[dict[str, Any]]:
        answer = await self._ask("GET", uri, op="LISTSTATUS")
        if _no_such_file(answer):
            return []
        statuses = _member(answer, "FileStatuses")["FileStatus"]
        return sorted(statuses, key=itemgetter("pathSuffix"))

    async def delete(self, uri: str) -> None:
        _member(await self._ask("DELETE", uri, op="DELETE", recursive="true"), "boolean")

    async def _ask(self, method: str, uri: str, **params: str) -> Response:
        """Every operation used here is safe to repeat on the next NameNode."""

        async def ask(namenode: str) -> Response:
            url = f"{namenode.removesuffix('/webhdfs/v1')}/webhdfs/v1{quote(urlsplit(uri).path)}"
            answer = await self._upstream.request(url, params, method=method, redirects=0)
            if answer.status >= 500:
                raise UpstreamUnavailable(f"{namenode} answered {answer.status}.", CHECK_THE_SERVER)
            if answer.status >= 400 and any(name in answer.body for name in NOT_ACTIVE):
                raise UpstreamUnavailable(f"{namenode} is not active.", CHECK_THE_SERVER)
            if answer.status == 404 and not _no_such_file(answer):
                raise _not_webhdfs(answer)
            return answer

        namenodes = await self._known_namenodes()
        try:
            active, answer = await first_answer(namenodes, ask)
        except UpstreamUnavailable as error:
            raise UpstreamUnavailable(
                f"No NameNode answered. {error.message}",
                error.hint if self._cluster.webhdfs_url else DERIVED_ADDRESS,
            ) from None
        self._namenodes = [active, *(other for other in namenodes if other != active)]
        return answer

    async def _follow(self, answer: Response, **options: Any) -> Response:
        target = answer.redirect
        if target is None:
            raise UpstreamUnavailable(
                f"{_checked(answer).address} named no DataNode.", CHECK_THE_SERVER
            )
        if answer.url.scheme == "https" and target.scheme != "https":
            raise UpstreamUnavailable(
                f"{answer.address} named a DataNode without TLS.",
                "Ask the platform team to check dfs.http.policy.",
            )
        self._upstream.admit([str(target)])
        return await self._upstream.request(
            target, redirects=0, timeout=TRANSFER_SECONDS, **options
        )

    async def _known_namenodes(self) -> list[str]:
        if not self._namenodes:
            self._namenodes = await asyncio.to_thread(namenode_urls, self._cluster)
            self._upstream.admit(self._namenodes)
        if not self._namenodes:
            raise UpstreamUnavailable(
                f"Cluster {self._cluster.id} names no NameNode for its work_dir.",
                "Ask the platform team to set webhdfs_url.",
            )
        return self._namenodes


def _no_such_file(answer: Response) -> bool:
    return answer.status == 404 and b"FileNotFoundException" in answer.body


def _checked(answer: Response) -> Response:
    if answer.status == 404:
        raise _not_webhdfs(answer)
    return answer.checked()


def _member(answer: Response, name: str) -> Any:
    document = _checked(answer).json()
    if not isinstance(document, dict) or name not in document:
        raise _not_webhdfs(answer)
    return document[name]


def _not_webhdfs(answer: Response) -> UpstreamUnavailable:
    return UpstreamUnavailable(
        f"{answer.address} did not answer as WebHDFS does.",
        "A login page or a proxy may be in the way; ask the platform team to check webhdfs_url.",
    )


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    with path.open("rb") as file:
        while chunk := await asyncio.to_thread(file.read, limits.MB):
            yield chunk
