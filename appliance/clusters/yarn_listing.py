"""The newest applications of a ResourceManager, which itself cannot sort them."""

from dataclasses import replace
from itertools import islice

from appliance.clusters import yarn_reports
from appliance.clusters.application import Application
from appliance.clusters.query import ApplicationQuery
from appliance.upstream.resource_manager import ResourceManager


class YarnListing:
    def __init__(self, resource_manager: ResourceManager) -> None:
        self._resource_manager = resource_manager
        # Start times seen before tell how far back a page reaches, so the rest is not fetched.
        self._known_starts: list[int] = []
        # Applications with a hidden start come last, so no span of time then holds a page.
        self._has_hidden = False

    async def newest(self, query: ApplicationQuery) -> list[Application]:
        begin = int(query.since.timestamp() * 1000) if query.since else None
        if (guess := self._likely_begin(query)) is not None:
            found = await self._since(guess, query)
            if len(found) == query.count:
                return found
        return await self._since(begin, query)

    def _likely_begin(self, query: ApplicationQuery) -> int | None:
        if self._has_hidden or replace(query, older_than=None) != ApplicationQuery(query.count):
            return None
        end = _end(query)
        starts = [start for start in self._known_starts if end is None or start < end - 1]
        return starts[query.count - 1] if len(starts) >= query.count else None

    async def _since(self, begin: int | None, query: ApplicationQuery) -> list[Application]:
        states = {state for asked in query.states for state in yarn_reports.STATES_OF[asked]}
        # Queue and name are matched here: old servers ignore one and misapply the other.
        reports = await self._resource_manager.applications(
            states=",".join(sorted(states)) or None,
            user=query.user,
            startedTimeBegin=begin,
            startedTimeEnd=_end(replace(query, older_than=None) if self._has_hidden else query),
        )
        self._has_hidden |= any(map(yarn_reports.is_hidden, reports))
        reports.sort(
            key=lambda report: (report.get("startedTime") or 0, report["id"]), reverse=True
        )
        if query == ApplicationQuery(query.count):
            older = [start for start in self._known_starts if begin and start < begin]
            starts = [report.get("startedTime") or 0 for report in reports]
            self._known_starts = (starts + older)[:10_000]
        # YARN has applied the times to the hidden ones too.
        timeless = replace(query, since=None, until=None)
        apps = map(yarn_reports.application, reports)
        matching = (app for app in apps if (query if app.started else timeless).matches(app))
        return list(islice(matching, query.count))


def _end(query: ApplicationQuery) -> int | None:
    ends = [query.until.timestamp()] if query.until else []
    ends += query.older_than[:1] if query.older_than and query.older_than[0] else []
    return round(min(ends) * 1000) + 1 if ends else None
