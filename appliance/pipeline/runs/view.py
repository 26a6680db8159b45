"""A run's steps as get_run shows them: what each found, within one budget for all."""

from itertools import accumulate, takewhile
from typing import Any

import orjson

from appliance import limits
from appliance.cutting import shortened
from appliance.pipeline.plan import Record
from appliance.pipeline.runs.artifacts import Artifacts
from appliance.pipeline.runs.run import Fate, Run, StepState, StepStatus

DETAILS = ("error", "note", "warnings", "result", "preview", "columns")
"""In the order in which they get room."""
ERROR_CHARACTERS = 500


class StepView(Record):
    id: str
    tool: str
    status: StepStatus
    seconds: float | None = None
    write: Fate | None = None
    error: dict[str, Any] | None = None
    note: str | None = None
    warnings: list[str] | None = None
    result: dict[str, Any] | None = None
    preview: dict[str, Any] | None = None
    columns: list[Any] | None = None
    cut: str | None = None


def step_views(run: Run, artifacts: Artifacts) -> list[StepView]:
    """Reads files: call it in a thread. The artifacts were masked when they were written."""
    records: list[Any] = [artifacts.read(s.artifact) if s.artifact else {} for s in run.steps]
    details = [_details(record) for record in records]
    views: dict[int, StepView] = {}
    room = limits.RUN_DETAIL_BYTES
    # The smallest first, so that the room they leave goes to the large ones.
    for done, index in enumerate(sorted(range(len(details)), key=lambda i: _size(details[i]))):
        shown = _fitted(details[index], room // (len(details) - done))
        room -= _size(shown)
        views[index] = _view(run.steps[index], records[index], shown, shown != details[index])
    return [views[index] for index in range(len(views))]


def _view(step: StepState, record: dict[str, Any], shown: dict[str, Any], cut: bool) -> StepView:
    return StepView(
        id=step.id,
        tool=step.tool,
        status=step.status,
        seconds=record.get("seconds"),
        write=step.write,
        cut=f"Read it all with artifact={step.artifact!r}." if cut else None,
        **shown,
    )


def _details(record: dict[str, Any]) -> dict[str, Any]:
    details = {name: record[name] for name in DETAILS if record.get(name)}
    if "preview" in details or record.get("status") != "analyzed":
        details.pop("columns", None)  # Their types are the point of a dry run only.
    if error := details.get("error"):
        message = shortened(error["message"], ERROR_CHARACTERS)
        details["error"] = {"code": error["code"], "message": message}
    return details


def _fitted(details: dict[str, Any], room: int) -> dict[str, Any]:
    shown = {}
    for name, detail in details.items():
        if name == "preview" and _size(detail) > room:
            detail = _first_rows(detail, room)
        if _size(detail) <= room:
            shown[name] = detail
            room -= _size(detail)
    return shown


def _first_rows(preview: dict[str, Any], room: int) -> dict[str, Any]:
    empty = {**preview, "rows": [], "truncated": True}
    room -= _size(empty)
    totals = accumulate(_size(row) + 1 for row in preview["rows"])
    return {**empty, "rows": preview["rows"][: len(list(takewhile(lambda n: n <= room, totals)))]}


def _size(value: Any) -> int:
    return len(orjson.dumps(value))
