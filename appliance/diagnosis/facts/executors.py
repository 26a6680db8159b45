"""What the executors held, used and lost."""

import re
from itertools import accumulate
from statistics import median

from appliance.diagnosis.facts.activity import BusyClock
from appliance.diagnosis.facts.model import App
from appliance.diagnosis.facts.rest import Row, epoch

MIB = 2**20
FEWEST_TO_COMPARE = 3
_RELEASED = re.compile(
    r"killed by driver|idle|explicit termination|decommission|deleted by a user|released by app"
    r"|Stage cancelled",
    re.IGNORECASE,
)
REASON_HEAD = 200
"""What follows may be the end of the executor's log, which can hold any word."""


def was_lost(executor: Row) -> bool:
    """As opposed to still running, or given back."""
    reason = executor.get("removeReason")
    return bool(
        reason and executor["id"] != "driver" and not _RELEASED.search(reason[:REASON_HEAD])
    )


def add_capacity(app: App, rows: list[Row]) -> None:
    workers = _workers(rows)
    if workers:
        app.executors = _most_at_once([(row, 1) for row in workers])
        app.cores = _most_at_once([(row, _slots(row)) for row in workers]) or None
        app.executor_cores = max(map(_slots, workers)) or None


def add_usage(app: App, rows: list[Row], clock: BusyClock, start: float, end: float) -> None:
    workers = _workers(rows)
    lasting = []
    for row in workers:
        added = min(max(start, epoch(row.get("addTime")) or start), end)
        removed = min(max(added, epoch(row.get("removeTime")) or end), end)
        app.executor_seconds += removed - added
        app.core_seconds += (removed - added) * _slots(row)
        app.busy_core_seconds += (clock.at(removed) - clock.at(added)) * _slots(row)
        if clock.at(removed) - clock.at(added) >= 0.8 * clock.at(end):
            lasting.append(row)
    if len(lasting) >= FEWEST_TO_COMPARE:
        busiest = max(lasting, key=lambda row: row.get("totalDuration", 0))
        app.busiest_executor = busiest["id"]
        app.busiest_executor_seconds = busiest.get("totalDuration", 0) / 1000
        app.typical_executor_seconds = median(row.get("totalDuration", 0) for row in lasting) / 1000

    app.peak_heap_mib = _peak(workers, "JVMHeapMemory")
    app.peak_rss_mib = _peak(workers, "ProcessTreeJVMRSSMemory", "ProcessTreePythonRSSMemory")
    app.driver_peak_heap_mib = _peak([r for r in rows if r["id"] == "driver"], "JVMHeapMemory")
    app.app_gc_seconds = sum(row.get("totalGCTime", 0) for row in workers) / 1000
    app.cached_disk_bytes = sum(row.get("diskUsed", 0) for row in workers)
    lost = [row["removeReason"] for row in workers if was_lost(row)]
    app.lost_executors, app.lost_reason = len(lost), next(iter(lost), None)


def _workers(rows: list[Row]) -> list[Row]:
    """The driver has cores only in local mode, where it runs the tasks."""
    return [row for row in rows if row["id"] != "driver"] or [row for row in rows if _slots(row)]


def _slots(row: Row) -> int:
    return int(row.get("maxTasks") or row.get("totalCores") or 0)


def _most_at_once(weighted: list[tuple[Row, int]]) -> int:
    changes = [(row.get("addTime") or "", weight) for row, weight in weighted]
    changes += [(row["removeTime"], -weight) for row, weight in weighted if row.get("removeTime")]
    return max(accumulate(change for _, change in sorted(changes)))


def _peak(rows: list[Row], *metrics: str) -> float | None:
    """Zero means that the executor ended before its first sample."""
    peaks = (row.get("peakMemoryMetrics") or {} for row in rows)
    most = max((sum(peak.get(name, 0) for name in metrics) for peak in peaks), default=0)
    return most / MIB or None
