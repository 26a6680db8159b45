"""The fields worth an agent's tokens, under Spark's own names. Zeros and blanks are left out."""

from collections.abc import Iterator
from typing import Any

from appliance.diagnosis.facts.rest import Row, epoch, job_ids, without_folders

NANOSECONDS = {"executorCpuTime", "shuffleWriteTime", "writeTime"}
CALL_SITES = {"name", "description"}
MOST_IDS = 50

JOB = """status name description jobGroup submissionTime numTasks numActiveTasks numCompletedTasks
    numFailedTasks numKilledTasks numSkippedStages numFailedStages"""
STAGE = """attemptId status name description submissionTime numTasks numActiveTasks numCompleteTasks
    numFailedTasks numKilledTasks executorRunTime executorCpuTime jvmGcTime inputBytes inputRecords
    outputBytes outputRecords shuffleReadBytes shuffleReadRecords shuffleFetchWaitTime
    shuffleWriteBytes shuffleWriteRecords memoryBytesSpilled diskBytesSpilled failureReason"""
EXECUTOR = """hostPort totalCores maxMemory memoryUsed diskUsed activeTasks completedTasks
    failedTasks totalDuration totalGCTime totalInputBytes totalShuffleRead totalShuffleWrite addTime
    removeTime removeReason isExcluded"""
PEAK_MEMORY = """JVMHeapMemory JVMOffHeapMemory OnHeapExecutionMemory OnHeapStorageMemory
    ProcessTreeJVMRSSMemory ProcessTreePythonRSSMemory"""
TASK = "attempt status executorId host launchTime duration speculative errorMessage"
TASK_METRICS = """duration executorRunTime executorCpuTime executorDeserializeTime jvmGcTime
    schedulerDelay peakExecutionMemory memoryBytesSpilled diskBytesSpilled"""
TASK_METRIC_GROUPS = {
    "inputMetrics": "bytesRead recordsRead",
    "outputMetrics": "bytesWritten recordsWritten",
    "shuffleReadMetrics": """readBytes readRecords localBytesRead remoteBytesRead recordsRead
        fetchWaitTime""",
    "shuffleWriteMetrics": "writeBytes writeRecords bytesWritten recordsWritten writeTime",
}
RDD = "name storageLevel numPartitions numCachedPartitions memoryUsed diskUsed"


def job(row: Row) -> Row:
    stages = _ids("stageIds", sorted(row.get("stageIds") or ()))
    return {"jobId": row["jobId"], **_elapsed(row), **pick(row, JOB), **stages}


def stage(row: Row) -> Row:
    return {"stageId": row["stageId"], **_elapsed(row), **pick(row, STAGE)}


def executor(row: Row) -> Row:
    fields = {"id": row["id"], "status": "active" if row.get("isActive", True) else "dead"}
    fields |= pick(row, EXECUTOR)
    if row["id"] == "driver":
        fields.pop("totalDuration", None)  # Not task time: the application's lifetime.
    if peaks := pick(row.get("peakMemoryMetrics") or {}, PEAK_MEMORY):
        fields["peakMemoryMetrics"] = peaks
    return fields


def task(row: Row) -> Row:
    identity = {"taskId": row["taskId"], "index": row.get("index")}
    return {**identity, **pick(row, TASK), **task_metrics(row.get("taskMetrics") or {})}


def task_metrics(metrics: Row) -> Row:
    """One task's figures, or a stage's quantiles of them."""
    groups = {
        group: pick(metrics.get(group) or {}, names) for group, names in TASK_METRIC_GROUPS.items()
    }
    return pick(metrics, TASK_METRICS) | {name: group for name, group in groups.items() if group}


def query(row: Row) -> Row:
    fields = pick(row, "status description submissionTime errorMessage")
    jobs = _ids("jobIds", job_ids(row)) | _ids("failedJobIds", row.get("failedJobIds") or [])
    return {"id": row["id"], "durationMs": row.get("duration", 0), **fields, **jobs}


def rdd(row: Row) -> Row:
    return {"id": row["id"], **pick(row, RDD)}


def pick(row: Row, names: str) -> Row:
    return dict(_picked(row, names))


def _picked(row: Row, names: str) -> Iterator[tuple[str, Any]]:
    for name in names.split():
        value = row.get(name)
        scale, label = (1e6, f"{name}Ms") if name in NANOSECONDS else (1, name)
        if isinstance(value, list):
            if any(value):
                yield label, [round(item / scale) for item in value]
        elif value and name in CALL_SITES:
            yield label, without_folders(value)
        elif value:
            yield label, value if scale == 1 else round(value / scale)


def _elapsed(row: Row) -> Row:
    start, end = epoch(row.get("submissionTime")), epoch(row.get("completionTime"))
    return {"durationMs": round((end - start) * 1000)} if start and end else {}


def _ids(name: str, ids: list[int]) -> Row:
    if len(ids) > MOST_IDS:
        return {name: ids[:MOST_IDS], f"{name}Omitted": len(ids) - MOST_IDS}
    return {name: ids} if ids else {}
