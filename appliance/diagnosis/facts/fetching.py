"""Fetches an attempt in about a dozen requests: five lists, then detail where the time is."""

import asyncio
from collections import Counter
from collections.abc import Awaitable
from dataclasses import dataclass, field
from heapq import nlargest
from operator import attrgetter
from typing import Any

from appliance.diagnosis.facts import rest
from appliance.diagnosis.facts.model import Query, Stage
from appliance.diagnosis.facts.rest import Row
from appliance.errors import ApplianceError
from appliance.upstream.history import SparkApi

StageKey = tuple[int | None, int]

# Up to these sizes, one request for everything is about as quick as a few for the worst.
SMALL_STAGES = 60
SMALL_TASKS = 10_000
SMALL_QUERIES = 30
WORST_STAGES = 4
WORST_QUERIES = 2
ACTIVE_STAGES = 2
RUNNING_TASKS = 20
QUERIES = "SQL queries"


@dataclass
class Lists:
    stages: list[Row]
    jobs: list[Row]
    executors: list[Row]
    environment: Row
    queries: list[Row] | None


@dataclass
class Fetcher:
    """Only the stage list is essential. Any other failure is noted, and the rest goes on."""

    api: SparkApi
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def outages(self) -> list[str]:
        return [f"{what}: {why}" for what, why in sorted(self.failures.items())]

    async def lists(self) -> Lists:
        stages, jobs, executors, environment, queries = await asyncio.gather(
            self.api.get("stages"),
            self.optional("Jobs", self.api.get("jobs")),
            self.optional("Executors", self.api.get("allexecutors")),
            self.optional("Settings", self.api.get("environment")),
            self.optional(QUERIES, rest.list_queries(self.api)),
        )
        return Lists(stages, jobs or [], executors or [], environment or {}, queries)

    async def quantiles(self, stages: list[Stage]) -> dict[StageKey, Row]:
        stages = [stage for stage in stages if stage.tasks > 1 and stage.task_seconds]
        small = len(stages) <= SMALL_STAGES and sum(s.tasks for s in stages) <= SMALL_TASKS
        if small and len(stages) > WORST_STAGES and (found := await self._all_quantiles()):
            return found
        worst = _most_suspect(stages, WORST_STAGES * (2 if small else 1))
        summaries = await asyncio.gather(
            *(
                self.optional("Skew and stragglers", rest.task_quantiles(self.api, _address(stage)))
                for stage in worst
            )
        )
        return {key(s): summary or {} for s, summary in zip(worst, summaries, strict=True)}

    async def running_tasks(self, stages: list[Stage]) -> dict[StageKey, list[Row]]:
        """Quantiles count only finished tasks, and a hot task is the last to finish."""
        active = [stage for stage in stages if stage.status == "ACTIVE"][:ACTIVE_STAGES]

        async def running(stage: Stage) -> list[Row]:
            path = f"{rest.attempt_path(_address(stage))}/taskList"
            request = self.api.get(path, status="running", length=RUNNING_TASKS)
            tasks = await self.optional("Running tasks", request) or []
            return [task for task in tasks if task.get("status") == "RUNNING"]

        found = await asyncio.gather(*map(running, active))
        return dict(zip(map(key, active), found, strict=True))

    async def plans(self, queries: list[Query], stages: list[Stage]) -> dict[int, Row]:
        if not any(query.stages for query in queries):
            return {}
        if len(queries) <= SMALL_QUERIES:
            request = self.api.get("sql", details=True, offset=0, length=rest.EVERY_ROW)
            plans = await self.optional("SQL plans", request) or []
        else:
            owners = [stage.query_id for stage in _most_suspect(stages, WORST_STAGES)]
            longest = Counter({query.query_id: query.seconds for query in queries})
            ranked = [*owners, *(query_id for query_id, _ in longest.most_common(WORST_QUERIES))]
            wanted = [query_id for query_id in dict.fromkeys(ranked) if query_id is not None]
            plans = await asyncio.gather(
                *(
                    self.optional("SQL plans", self.api.get(f"sql/{query_id}"))
                    for query_id in wanted[:WORST_QUERIES]
                )
            )
        return {plan["id"]: plan for plan in plans if plan and plan.get("nodes")}

    async def _all_quantiles(self) -> dict[StageKey, Row]:
        """Empty from a server before Spark 3.2, which ignores the parameter."""
        try:
            rows = await self.api.get("stages", withSummaries=True, quantiles=rest.QUANTILES)
        except ApplianceError:
            return {}  # Asking stage by stage may still work.
        found = {
            (row["stageId"], row.get("attemptId", 0)): row.get("taskMetricsDistributions") or {}
            for row in rows
        }
        return found if any(found.values()) else {}

    async def optional(self, what: str, request: Awaitable[Any]) -> Any:
        try:
            return await request
        except ApplianceError as error:
            self.failures[what] = error.message
            return None


def key(stage: Stage) -> StageKey:
    return stage.stage_id, stage.stage_attempt


def _address(stage: Stage) -> Row:
    return {"stageId": stage.stage_id, "attemptId": stage.stage_attempt}


def _most_suspect(stages: list[Stage], count: int) -> list[Stage]:
    """In turn: the least explained by an even spread of work, the largest and the longest."""

    def tail(stage: Stage) -> float:
        work = stage.task_seconds + stage.deserialize_seconds
        unexplained = stage.seconds - stage.launch_wait_seconds - work / stage.width
        # Most skew follows a shuffle, and a JVM's slow first stages do not.
        return unexplained * (4 if stage.shuffle_read_bytes else 1)

    measures = (tail, attrgetter("shuffle_read_rows"), attrgetter("seconds"))
    rankings = [nlargest(count, stages, key=measure) for measure in measures]
    in_turn = (stage for place in zip(*rankings, strict=True) for stage in place)
    return list({key(stage): stage for stage in in_turn}.values())[:count]
