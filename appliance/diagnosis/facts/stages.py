"""Stages and the queries that they belong to."""

import re
from collections import Counter
from functools import cache

from appliance.diagnosis.facts.model import Query, Stage
from appliance.diagnosis.facts.rest import Row, epoch, job_ids, without_folders

_NOT_THE_USERS = re.compile(
    r" at (NativeMethodAccessorImpl|DirectMethodHandleAccessor|CompletableFuture|FutureTask"
    r"|ThreadPoolExecutor|<unknown>|PythonRDD)"
)
LOWEST, MEDIAN, HIGHEST = 0, 2, -1  # Places in rest.QUANTILES


def read_stages(rows: list[Row], now: float, cores: int | None) -> list[Stage]:
    """Skipped and pending stages have task counts, but never ran."""
    started = [(start, row) for row in rows if (start := epoch(row.get("submissionTime")))]
    started.sort(key=lambda pair: (pair[0], pair[1]["stageId"]))
    stages = []
    rdds: set[int] = set()
    inputs: Counter[tuple[int, int, int]] = Counter()
    for start, row in started:
        if row.get("status") in ("SKIPPED", "PENDING"):
            continue
        stage = _stage(row, start, now)
        stage.width = max(1, min(stage.tasks, cores or stage.tasks))
        stage.first_reader = rdds.isdisjoint(row.get("rddIds") or ())
        rdds.update(row.get("rddIds") or ())
        if stage.input_bytes and stage.first_reader and not stage.stage_attempt:
            same = (stage.tasks, stage.input_bytes, stage.input_rows)
            stage.repeats = inputs[same]
            inputs[same] += 1
        stages.append(stage)
    return stages


def read_queries(rows: list[Row], jobs: list[Row], stages: list[Stage]) -> list[Query]:
    """Also gives each stage its query and the best call site that any of the three has."""
    queries = [
        Query(
            row["id"],
            row.get("description") or "",
            row.get("status", ""),
            row.get("duration", 0) / 1000,
            settings=row.get("modifiedConfigs") or {},
        )
        for row in rows
    ]
    query_of = {job: q for q, row in zip(queries, rows, strict=True) for job in job_ids(row)}
    # Later jobs list a stage again when they skip it; the first one ran it.
    newest_first = sorted(jobs, key=lambda job: -job["jobId"])
    job_of = {stage_id: job for job in newest_first for stage_id in job.get("stageIds") or ()}
    best_of = cache(call_site)
    for stage in stages:
        job = job_of.get(stage.stage_id, {})
        query = query_of.get(job.get("jobId", -1))
        if query:
            stage.query_id = query.query_id
            query.stages.append(stage)
        stage.call_site = best_of(
            stage.call_site,
            job.get("name"),
            query.description if query else None,
            stage.description,
        )
    return queries


def call_site(*names: str | None) -> str:
    """PySpark's writes and adaptive execution's threads name the JVM's plumbing instead."""
    known = [name for name in names if name]
    for name in known:
        if not _NOT_THE_USERS.search(name):
            return without_folders(name)
    actions = (name.partition(" at ")[0] for name in known)
    return next((action for action in actions if "$" not in action), "")


def add_quantiles(stage: Stage, summary: Row, running: list[Row]) -> None:
    if not summary.get("executorRunTime"):
        return
    # Spark's median of two is the larger one.
    middle = LOWEST if stage.tasks == 2 else MEDIAN
    inputs, shuffle = summary.get("inputMetrics") or {}, summary.get("shuffleReadMetrics") or {}

    def spread(*series: list[float] | None) -> tuple[float, float]:
        largest = max((s for s in series if s), key=lambda s: s[HIGHEST], default=None)
        return (largest[middle], largest[HIGHEST]) if largest else (0, 0)

    typical_ms, most_ms = spread(summary["executorRunTime"])
    typical_rows, most_rows = spread(inputs.get("recordsRead"), shuffle.get("readRecords"))
    typical_bytes, most_bytes = spread(inputs.get("bytesRead"), shuffle.get("readBytes"))
    for task in running:
        rows, size = _read_so_far(task.get("taskMetrics") or {})
        most_ms = max(most_ms, task.get("duration", 0))
        most_rows, most_bytes = max(most_rows, rows), max(most_bytes, size)
    stage.typical_task_seconds, stage.max_task_seconds = typical_ms / 1000, most_ms / 1000
    stage.typical_task_rows, stage.max_task_rows = typical_rows, most_rows
    stage.typical_task_bytes, stage.max_task_bytes = typical_bytes, most_bytes
    stage.max_task_spill_bytes = spread(summary.get("memoryBytesSpilled"))[1]
    stage.typical_scheduler_delay_seconds = spread(summary.get("schedulerDelay"))[0] / 1000


def _read_so_far(metrics: Row) -> tuple[int, int]:
    inputs, shuffle = metrics.get("inputMetrics") or {}, metrics.get("shuffleReadMetrics") or {}
    fetched = shuffle.get("localBytesRead", 0) + shuffle.get("remoteBytesRead", 0)
    rows = max(inputs.get("recordsRead", 0), shuffle.get("recordsRead", 0))
    return rows, max(inputs.get("bytesRead", 0), fetched)


def _stage(row: Row, start: float, now: float) -> Stage:
    end = max(start, epoch(row.get("completionTime")) or now)
    launched = min(max(start, epoch(row.get("firstTaskLaunchedTime")) or end), end)
    # A task reports its GC time as it goes, but its run time only at its end.
    under_way = (
        row.get("numActiveTasks", 0) * (end - launched) if row.get("status") == "ACTIVE" else 0
    )
    finished = row.get("executorRunTime", 0) / 1000
    return Stage(
        stage_id=row["stageId"],
        stage_attempt=row.get("attemptId", 0),
        status=row.get("status", "COMPLETE"),
        call_site=row.get("name") or "",
        description=row.get("description") or "",
        start=start,
        seconds=end - start,
        launch_wait_seconds=launched - start if row.get("numTasks", 0) else 0,
        tasks=row.get("numTasks", 0) or row.get("numCompleteTasks", 0) or 1,
        failed_tasks=row.get("numFailedTasks", 0),
        killed_tasks=row.get("numKilledTasks", 0),
        task_seconds=max(finished, under_way),
        cpu_seconds=row.get("executorCpuTime", 0) / 1e9,
        gc_seconds=row.get("jvmGcTime", 0) / 1000,
        deserialize_seconds=row.get("executorDeserializeTime", 0) / 1000,
        fetch_wait_seconds=row.get("shuffleFetchWaitTime", 0) / 1000,
        shuffle_write_seconds=row.get("shuffleWriteTime", 0) / 1e9,
        input_bytes=row.get("inputBytes", 0),
        input_rows=row.get("inputRecords", 0),
        output_bytes=row.get("outputBytes", 0),
        output_rows=row.get("outputRecords", 0),
        shuffle_read_bytes=row.get("shuffleReadBytes", 0),
        shuffle_read_rows=row.get("shuffleReadRecords", 0),
        shuffle_write_bytes=row.get("shuffleWriteBytes", 0),
        shuffle_write_rows=row.get("shuffleWriteRecords", 0),
        memory_spill_bytes=row.get("memoryBytesSpilled", 0),
        disk_spill_bytes=row.get("diskBytesSpilled", 0),
        result_bytes=row.get("resultSize", 0),
    )
