"""An application as every cluster type describes it."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, PlainSerializer, StringConstraints

Outcome = Literal["pending", "running", "succeeded", "failed", "killed", "unknown"]

AppId = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[A-Za-z0-9][\w.-]*$")
]
"""Safe as one segment of a URL or a path."""

Moment = Annotated[
    datetime, PlainSerializer(lambda time: f"{time:%Y-%m-%dT%H:%M:%S}Z", when_used="json")
]


def moment(epoch_ms: int | None) -> datetime | None:
    """Hadoop and Spark write "not yet" as 0 or -1."""
    return datetime.fromtimestamp(epoch_ms / 1000, UTC) if epoch_ms and epoch_ms > 0 else None


class Application(BaseModel):
    app_id: str
    name: str | None = None
    user: str | None = None
    queue: str | None = None
    state: str | None = None
    outcome: Outcome
    started: Moment | None = None
    duration_s: float | None = None


class Attempt(BaseModel):
    attempt: int
    started: Moment | None = None
    finished: Moment | None = None
    container_id: str | None = None
    node_id: str | None = None
    logs: str | None = None


class Status(Application):
    ended: bool
    """True also when the application is over but its outcome is unknown."""
    source: str
    final_status: str | None = None
    finished: Moment | None = None
    progress: float | None = None
    exit_code: int | None = None
    mode: str | None = None
    tags: list[str] | None = None
    diagnostics: str | None = None
    """Whole and unmasked: mask it before cutting it."""
    attempts: list[Attempt] | None = None
    """Oldest first."""
    tracking_url: str | None = None
    log_aggregation: str | None = None
    note: str | None = None
