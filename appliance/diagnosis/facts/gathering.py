"""Puts an attempt's facts together, once for all who ask."""

import asyncio
import time

from appliance.diagnosis import units
from appliance.diagnosis.facts import activity, executors, operators, settings, stages
from appliance.diagnosis.facts.fetching import QUERIES, Fetcher, Lists, StageKey, key
from appliance.diagnosis.facts.model import Facts
from appliance.diagnosis.facts.rest import Row, epoch
from appliance.upstream.answer_cache import Answer
from appliance.upstream.history import SparkApi, is_settled

BYTES_PER_ITEM = 3000
UNFINISHED = (
    "Anything after the last event that the History Server has read: the application is running,"
    " has just ended, or its driver was killed."
)


async def gather(api: SparkApi) -> Facts:
    """The result is shared: do not change it."""

    async def produce() -> Answer:
        facts = await _gather(api)
        items = len(facts.stages) + len(facts.queries) + len(facts.operators)
        return Answer(facts, (items + 10) * BYTES_PER_ITEM, final=facts.whole)

    facts: Facts = await api.derive("facts", produce)
    return facts


async def _gather(api: SparkApi) -> Facts:
    fetcher = Fetcher(api)
    lists = await fetcher.lists()
    facts = await asyncio.to_thread(_from_lists, api, lists)
    details = await asyncio.gather(
        fetcher.quantiles(facts.stages),
        fetcher.running_tasks(facts.stages),
        fetcher.plans(facts.queries, facts.stages),
    )
    await asyncio.to_thread(_add_details, facts, *details)
    facts.outages = fetcher.outages
    if lists.queries is None and QUERIES not in fetcher.failures:
        facts.gaps.append("SQL plans and file counts: this server has no SQL API (Spark 3.1 has).")
    facts.whole = facts.whole and not fetcher.failures
    return facts


def _from_lists(api: SparkApi, lists: Lists) -> Facts:
    app = settings.read_settings(lists.environment, api.info.get("appSparkVersion"))
    executors.add_capacity(app, lists.executors)
    end = _end(api, lists)
    ran = stages.read_stages(lists.stages, end, app.cores)
    queries = stages.read_queries(lists.queries or [], lists.jobs, ran)
    whole = api.complete and is_settled(lists.jobs) and is_settled(lists.stages)
    facts = Facts(app, ran, queries, [], [] if api.complete or api.live else [UNFINISHED], whole)

    first = ran[0].start if ran else end
    start = min(first, epoch(api.info.get("startTime")) or first)
    if ran and _has_dropped_stages(lists):
        start = first
        facts.gaps.append(f"Stages before {ran[0].stage_id}: Spark retains only the latest.")
    end = max([end, *(stage.end for stage in ran)])
    clock = activity.BusyClock(activity.busy_periods(ran))
    executors.add_usage(app, lists.executors, clock, start, end)
    activity.add_activity(app, ran, start, end)
    app.query_count = len(queries)
    if lists.queries is not None and lists.jobs:
        app.rdd_shuffle_bytes = sum(s.shuffle_write_bytes for s in ran if s.query_id is None)
    if not ran:
        facts.gaps.append("Slowness: no stage has run.")
    elif not any("jvmGcTime" in row for row in lists.stages):
        facts.gaps.append("GC by stage: before Spark 3, each is given the executors' average.")
        for stage in ran:
            stage.gc_seconds = stage.task_seconds * app.app_gc_seconds / (app.app_task_seconds or 1)
    return facts


def _add_details(
    facts: Facts,
    quantiles: dict[StageKey, Row],
    running: dict[StageKey, list[Row]],
    plans: dict[int, Row],
) -> None:
    for query in facts.queries:
        if query.query_id in plans:
            operators.add_plan(query, plans[query.query_id])
            facts.operators += query.operators
    for stage in facts.stages:
        stages.add_quantiles(stage, quantiles.get(key(stage), {}), running.get(key(stage), []))
        if stage.query_id not in plans:
            facts.operators += operators.implied_operators(stage)

    divided = [stage for stage in facts.stages if stage.tasks > 1 and stage.task_seconds]
    if unseen := [stage for stage in divided if key(stage) not in quantiles]:
        longest = units.duration(max(stage.seconds for stage in unseen))
        facts.gaps.append(f"Skew in {len(unseen)} lesser stages, the longest of {longest}.")
    if unplanned := [q for q in facts.queries if q.stages and q.query_id not in plans]:
        longest = units.duration(max(query.seconds for query in unplanned))
        facts.gaps.append(f"The plans of {len(unplanned)} queries, the longest of {longest}.")


def _end(api: SparkApi, lists: Lists) -> float:
    """A killed driver looks like a running one, so its time stops at its last sign of life."""
    if api.live:
        return time.time()
    if api.complete and (end := epoch(api.info.get("endTime"))):
        return end
    moments = [api.info.get("startTime")]
    for row in lists.stages:
        moments += map(row.get, ("submissionTime", "firstTaskLaunchedTime", "completionTime"))
    return epoch(max(filter(None, moments), default=None)) or 0


def _has_dropped_stages(lists: Lists) -> bool:
    """The oldest jobs and stages vanish without a marker."""
    listed = {row["stageId"] for row in lists.stages if row.get("status") == "COMPLETE"}
    counted = sum(job.get("numCompletedStages", 0) for job in lists.jobs)
    lost_jobs = len(lists.jobs) <= max((job["jobId"] for job in lists.jobs), default=-1)
    lost_ids = len(lists.stages) <= max(row["stageId"] for row in lists.stages)
    return lost_ids and (lost_jobs or counted > len(listed))
