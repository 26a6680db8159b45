"""What the steps of one document run share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from appliance.config.revision import Revision
from appliance.documents.worker import Worker
from appliance.upstream.models import ModelClients


class Desk(Protocol):
    """Where a run leaves its artifacts and ends its steps."""

    @property
    def folder(self) -> Path: ...

    async def record(self, step_id: str, **found: Any) -> None: ...

    async def conclude(self, step_id: str, publish: Callable[[], object], **found: Any) -> None:
        """Ends the last step. Unless `publish` is reached and succeeds, the run has no effect."""


@dataclass(frozen=True)
class Document:
    source: str
    file: Path
    """Its passages, as JSON Lines."""
    passages: int
    digest: str


@dataclass(frozen=True)
class Job:
    agent: str
    inputs: Mapping[str, Path]
    scratch: Path
    revision: Revision
    desk: Desk
    worker: Worker
    clients: ModelClients
