"""The habits of Spark's REST API, and the requests that several readers share."""

import re
from datetime import datetime
from typing import Any

from appliance.errors import NotFound
from appliance.upstream.history import SparkApi

Row = dict[str, Any]

QUANTILES = "0.0,0.25,0.5,0.75,1.0"  # The default stops at 0.95, which hides one hot task.
EVERY_ROW = 1_000_000  # Without a length, /sql silently stops at 20.
_FOLDERS = re.compile(r"(?<= at )\S*/(?=[^/\s]+:\d+$)")


def epoch(timestamp: str | None) -> float | None:
    """Seconds from "2027-01-02T12:17:50.161GMT". Spark writes "not yet" as a date in 1969."""
    if not timestamp:
        return None
    seconds = datetime.fromisoformat(timestamp.replace("GMT", "Z")).timestamp()
    return seconds if seconds > 0 else None


def without_folders(call_site: str) -> str:
    """On YARN, "collect at job.py:5" comes with the long path of the driver's container."""
    return _FOLDERS.sub("", call_site, count=1) if len(call_site) < 1000 else call_site


def attempt_path(stage: Row) -> str:
    return f"stages/{stage['stageId']}/{stage.get('attemptId', 0)}"


def job_ids(query: Row) -> list[int]:
    kinds = ("successJobIds", "failedJobIds", "runningJobIds")
    return sorted(job for kind in kinds for job in query.get(kind) or ())


async def list_queries(api: SparkApi) -> list[Row] | None:
    """Every SQL execution without its plan; None from a server older than Spark 3."""
    try:
        queries: list[Row] = await api.get(
            "sql", details=False, planDescription=False, offset=0, length=EVERY_ROW
        )
    except NotFound:
        return None
    return queries


async def task_quantiles(api: SparkApi, stage: Row) -> Row | None:
    """None unless one of the stage's tasks has succeeded."""
    try:
        summary: Row = await api.get(f"{attempt_path(stage)}/taskSummary", quantiles=QUANTILES)
    except NotFound:
        return None
    return summary
