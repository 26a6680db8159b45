"""The reasons that Spark recorded: of failed stages, tasks and queries, and of lost executors."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from heapq import nlargest

from appliance.diagnosis.facts.executors import was_lost
from appliance.diagnosis.facts.fetching import Fetcher
from appliance.diagnosis.facts.rest import Row, attempt_path, epoch
from appliance.diagnosis.failures.events import Source, Standing
from appliance.errors import NotFound
from appliance.upstream.history import SparkApi

STAGES_READ = 6
STAGES_OPENED = 2
REASONS_READ = 20


@dataclass
class Recorded:
    conf: dict[str, str]
    sources: list[Source] = field(default_factory=list)
    lost_executors: list[str] = field(default_factory=list)
    last_job_failed: bool = False
    is_starved: bool = False
    """A job is running, and there is no executor to run it."""
    outages: list[str] = field(default_factory=list)

    @property
    def is_yarn_client(self) -> bool:
        master, mode = self.conf.get("spark.master"), self.conf.get("spark.submit.deployMode")
        return master == "yarn-client" or (master, mode) == ("yarn", "client")


async def read_recorded(api: SparkApi) -> Recorded:
    """Asks what the performance rules ask, so a healthy application costs no request more."""
    fetcher = Fetcher(api)
    lists = await fetcher.lists()
    jobs, stages, executors = lists.jobs, lists.stages, lists.executors
    recorded = Recorded(dict(lists.environment.get("sparkProperties") or ()))
    is_local = recorded.conf.get("spark.master", "").partition("[")[0] == "local"
    attempt = int(api.attempt) if api.attempt and api.attempt.isdecimal() else 1
    source = partial(Source, attempt=attempt, is_local_mode=is_local)
    final_jobs = _final_failures(jobs)
    final_stages = {stage for job in final_jobs for stage in job.get("stageIds", ())}
    began = min((epoch(job.get("submissionTime")) or 0 for job in final_jobs), default=None)

    failed = [stage for stage in stages if stage.get("failureReason")]
    failed.sort(key=lambda stage: (stage["stageId"] not in final_stages, -stage["stageId"]))
    for stage in failed[:STAGES_READ]:
        standing = Standing.FATAL if stage["stageId"] in final_stages else Standing.SURVIVED_LOSS
        origin = f"failure of stage {stage['stageId']}"
        recorded.sources.append(source(origin, stage["failureReason"], standing=standing))

    troubled = [s for s in stages if s["stageId"] in final_stages and s.get("numFailedTasks")]
    opened = (
        fetcher.optional("Failed tasks", _failed_tasks(api, stage))
        for stage in troubled[:STAGES_OPENED]
    )
    for tasks in filter(None, await asyncio.gather(*opened)):
        recorded.sources += [
            source(origin, reason, side="executor", standing=Standing.LOSS)
            for reason, origin in tasks.items()
        ]

    for executor in _lost(executors):
        is_recent = began is not None and (epoch(executor.get("removeTime")) or 0) >= began
        standing = Standing.LOSS if is_recent else Standing.SURVIVED_LOSS
        origin = f"loss of executor {executor['id']}"
        recorded.sources.append(
            source(origin, executor["removeReason"], side="executor", standing=standing)
        )
        recorded.lost_executors.append(executor["id"])

    if query := _final_failed_query(lists.queries or [], jobs):
        origin = f"failure of query {query['id']}"
        recorded.sources.append(source(origin, query["errorMessage"], standing=Standing.ERROR))

    recorded.last_job_failed = bool(final_jobs)
    recorded.is_starved = (
        not is_local
        and bool(executors)  # The driver is always listed, unless the request failed.
        and any(job.get("status") == "RUNNING" for job in jobs)
        and not any(row.get("isActive") and row.get("id") != "driver" for row in executors)
    )
    recorded.outages = fetcher.outages
    return recorded


def _final_failures(jobs: list[Row]) -> list[Row]:
    """The failed jobs after which no job began and succeeded."""
    good = (job for job in jobs if job.get("status") == "SUCCEEDED")
    last_good_start = max((job.get("submissionTime", "") for job in good), default="")
    return [
        job
        for job in jobs
        if job.get("status") == "FAILED" and job.get("completionTime", "") >= last_good_start
    ]


def _final_failed_query(queries: list[Row], jobs: list[Row]) -> Row | None:
    last = max(queries, key=lambda query: query["id"], default=None)
    if not last or not last.get("errorMessage"):
        return None
    ended = (epoch(last.get("submissionTime")) or 0) + last.get("duration", 0) / 1000
    return None if any((epoch(job.get("submissionTime")) or 0) > ended for job in jobs) else last


def _lost(executors: list[Row]) -> list[Row]:
    """The latest first."""
    lost = filter(was_lost, executors)
    return nlargest(REASONS_READ, lost, key=lambda row: row.get("removeTime", ""))


async def _failed_tasks(api: SparkApi, stage: Row) -> dict[str, str]:
    """Each distinct error, with a task that had it. The first try often says more than the last."""
    path = f"{attempt_path(stage)}/taskList"
    try:
        tasks = await api.get(path, status="failed", length=REASONS_READ)
    except NotFound:
        return {}  # The server has dropped this stage's tasks.
    return {
        task["errorMessage"]: f"task {task['taskId']} of stage {stage['stageId']}"
        for task in reversed(tasks)
        if task.get("errorMessage") and task.get("status") == "FAILED"
    }
