"""Spark's REST API, as a History Server or a running driver serves it.

Answers are shared between callers: read them, never change them.
"""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from appliance import limits
from appliance.errors import NotFound, UpstreamUnavailable
from appliance.upstream.answer_cache import Answer, AnswerCache
from appliance.upstream.http import Upstream
from appliance.upstream.response import Response

Param = str | int | float | bool | None
PARSED_BYTES_PER_BYTE = 3
ENTRY_BYTES = 1024
DESCRIPTION_BYTES = 4096
UNDER_WAY = ("RUNNING", "ACTIVE")
LISTS = ("", "jobs", "stages", "taskList", "allexecutors", "threads", "sql", "rdd")
"""The last segments of the paths that answer with a list."""
SPARKS_OWN_404 = re.compile(rb"(?i)no such app|unknown (?:app|job|stage|attempt|query)|no tasks")

# One for the process, so that the bound holds however many clusters there are.
_CACHE = AnswerCache()
_TURNS: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()


@dataclass(frozen=True)
class _Applications:
    """One server's `/api/v1/applications`."""

    upstream: Upstream
    url: str
    cookie: str | None = None

    async def get(self, path: str, params: Mapping[str, Param], version: Hashable = None) -> Any:
        """Only an answer about a `version` of a finished application may be kept."""
        query = {
            name: str(value).lower() if isinstance(value, bool) else value
            for name, value in sorted(params.items())
        }

        async def fetch() -> Answer:
            headers = {"Cookie": self.cookie} if self.cookie else None
            async with self._turns(path):
                response = await self.upstream.request(self.url + path, query, headers=headers)
            if _is_bare_404(response) and not self.cookie:
                await self._require_the_api()
            value = await _parse(response)
            if not _has_sparks_shape(path, value):
                raise self.not_spark()
            size = ENTRY_BYTES + len(response.body) * PARSED_BYTES_PER_BYTE
            return Answer(value, size, final=version is not None and is_settled(value))

        return (await _CACHE.get((self, path, *query.items(), version), fetch)).value

    async def describe(self, app_id: str) -> dict[str, Any]:
        application = await self.get(f"/{app_id}", {})
        if not isinstance(application, dict) or not application.get("attempts"):
            raise self.not_spark()
        return application

    async def _require_the_api(self) -> None:
        """A proxy with nothing behind it answers 404 too, but then also for the list."""
        if _is_bare_404(await self.upstream.request(self.url, {"limit": 1})):
            raise self.not_spark()

    def _turns(self, path: str) -> asyncio.Semaphore:
        """Spark's listen queue may hold only two new connections; a third stalls for a second."""
        application = (self, *path.split("/")[1:2])
        return _TURNS.setdefault(application, asyncio.Semaphore(limits.APPLICATION_REQUESTS))

    def not_spark(self) -> UpstreamUnavailable:
        return UpstreamUnavailable(
            f"{self.url} did not answer as Spark does.",
            "Ask the platform team to check the cluster's shs_url.",
        )


class SparkApi:
    """One attempt of one application."""

    def __init__(
        self, server: _Applications, application: dict[str, Any], attempt: str | None, *, live: bool
    ) -> None:
        self._server = server
        self.app_id: str = application["id"]
        chosen = _choose_attempt(application, attempt)
        self.info: dict[str, Any] = {**application, **chosen}
        """The application's fields (id, name, attempts), and this attempt's on top of them."""
        self.attempt: str | None = chosen.get("attemptId")
        self.live = live
        self.complete = not live and bool(chosen.get("completed"))
        """False while it runs, if its driver was killed, and until the server has seen its end."""
        self.source = "driver" if live else "history_server"
        self._root = f"/{self.app_id}" + (f"/{self.attempt}" if self.attempt and not live else "")
        self._version = (chosen.get("endTime"), chosen.get("lastUpdated"))

    async def get(self, path: str, **params: Param) -> Any:
        """`path` is relative to the attempt, such as "stages/3/0/taskSummary"."""
        version = self._version if self.complete else None
        return await self._server.get(f"{self._root}/{path}", params, version)

    async def derive(self, key: Hashable, produce: Callable[[], Awaitable[Answer]]) -> Any:
        """Shares and keeps what is computed from this attempt's answers, as it does the answers."""

        async def checked() -> Answer:
            answer = await produce()
            return Answer(answer.value, answer.size, answer.final and self.complete)

        return (await _CACHE.get((self._server, self._root, self._version, key), checked)).value


class HistoryServer:
    def __init__(self, upstream: Upstream, base_url: str) -> None:
        self._server = _Applications(upstream, f"{base_url.rstrip('/')}/api/v1/applications")

    async def applications(self, **params: Param) -> list[dict[str, Any]]:
        try:
            listing: list[dict[str, Any]] = await self._server.get("", params)
        except NotFound:
            raise self._server.not_spark() from None
        return listing

    async def application(self, app_id: str) -> dict[str, Any]:
        """Never kept: even a finished application may get another attempt."""
        try:
            return await self._server.describe(app_id)
        except NotFound:
            raise NotFound(
                f"The History Server has no application {app_id}.",
                "Check the id with list_applications. An application appears some seconds after "
                "its SparkContext starts, and only if spark.eventLog.enabled is true.",
            ) from None

    async def open(self, app_id: str, attempt: str | None = None) -> SparkApi:
        """Only the server can say which attempt is the latest. One that has ended is remembered."""

        async def look_up() -> Answer:
            api = SparkApi(self._server, await self.application(app_id), attempt, live=False)
            return Answer(api, DESCRIPTION_BYTES, final=api.complete and attempt is not None)

        api: SparkApi = (await _CACHE.get((self, app_id, attempt), look_up)).value
        return api


async def open_live(upstream: Upstream, proxy_url: str, app_id: str) -> SparkApi:
    """`proxy_url` is the root of the driver's UI: `{rm}/proxy/{app_id}`, or the UI itself."""
    # Without the cookie, YARN's proxy shows everyone but the owner a warning page.
    server = _Applications(
        upstream, f"{proxy_url.rstrip('/')}/api/v1/applications", f"checked_{app_id}=true"
    )
    return SparkApi(server, await server.describe(app_id), None, live=True)


def is_settled(answer: Any) -> bool:
    """Just after the end, a server may list an application as complete yet serve its older copy."""
    rows = answer if isinstance(answer, list) else [answer]
    return not any(isinstance(row, dict) and row.get("status") in UNDER_WAY for row in rows)


def _is_bare_404(response: Response) -> bool:
    return response.status == 404 and not SPARKS_OWN_404.search(response.body)


def _has_sparks_shape(path: str, answer: Any) -> bool:
    """A gateway may put its own JSON, with status 200, in place of any answer."""
    name = path.rpartition("/")[2]
    if isinstance(answer, list):
        return name != "environment" and all(isinstance(row, dict) for row in answer)
    if not isinstance(answer, dict) or name in LISTS:
        return False
    return name != "environment" or "sparkProperties" in answer


def _choose_attempt(application: dict[str, Any], wanted: str | None) -> dict[str, Any]:
    attempts: list[dict[str, Any]] = application["attempts"]
    # Client mode has one attempt with no id, which YARN calls attempt 1.
    by_id = {str(attempt.get("attemptId") or 1): attempt for attempt in attempts}
    if wanted is None:
        return by_id[max(by_id, key=lambda name: (len(name), name))]
    if str(wanted) not in by_id:
        raise NotFound(
            f"Spark has no record of attempt {wanted} of {application['id']}.",
            f"Leave the attempt out for the latest, or use one of: {', '.join(sorted(by_id))}.",
        )
    return by_id[str(wanted)]


async def _parse(response: Response) -> Any:
    if len(response.checked().body) > limits.INLINE_JSON_BYTES:
        try:
            # A parser written in C holds the GIL to the end; calling a hook lets go of it.
            return await asyncio.to_thread(json.loads, response.body, object_hook=lambda row: row)
        except (ValueError, RecursionError):
            pass  # Response.json words the error.
    return response.json()
