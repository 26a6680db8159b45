"""The history as one agent may read it: its own clusters, masked, and a page at a time."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson
from pydantic import BaseModel

from appliance import limits
from appliance.config.agent import ALL_CLUSTERS, Agent
from appliance.config.changes import Change, FieldChange
from appliance.config.history import Commit
from appliance.config.loader import RULES
from appliance.cutting import truncated
from appliance.masking import Masker

SHOWN = 20
"""Documents of a commit, and fields of a document."""
SHOWN_TEXT = 300


class ChangeReport(BaseModel, defer_build=True):
    kind: str
    id: str | None = None
    action: str
    fields: dict[str, dict[str, Any]] | None = None
    more: str | None = None


class CommitReport(BaseModel, defer_build=True):
    commit: str
    author: str
    time: datetime
    subject: str
    changes: list[ChangeReport]
    more: str | None = None


@dataclass(frozen=True)
class View:
    """The part of the configuration that an agent may read, and asked for."""

    agent: Agent
    cluster_id: str | None
    exists: bool
    """False if that cluster is gone, so that today's defaults and rules do not concern it."""

    @property
    def is_whole(self) -> bool:
        return self.cluster_id is None and ALL_CLUSTERS in self.agent.clusters

    def shows(self, change: Change) -> bool:
        if self.is_whole:
            return True
        if change.cluster:
            return self.agent.may_use(change.cluster) and self.cluster_id in (None, change.cluster)
        is_rule = change.kind == "File" and str(change.id).startswith(f"{RULES}/")
        if change.kind == "Defaults" or is_rule:
            return self.exists
        return self.cluster_id is None and (change.kind, change.id) == ("Agent", self.agent.id)


async def page(
    commits: AsyncIterator[Commit], view: View, limit: int, masker: Masker
) -> tuple[list[CommitReport], str | None]:
    """The reports, and the commit to continue before if there are older ones."""
    reports: list[CommitReport] = []
    searched, size, last = 0, 0, None
    async for commit in commits:
        is_full = len(reports) == limit or size > limits.HISTORY_BYTES
        if is_full or searched == limits.HISTORY_COMMITS:
            return reports, last
        searched, last = searched + 1, commit.id[:12]
        changes = [change for change in commit.changes if view.shows(change)]
        if changes or view.is_whole:
            reports.append(_commit(commit, changes, masker))
            size += len(reports[-1].model_dump_json(exclude_none=True))
    return reports, None


def _commit(commit: Commit, changes: list[Change], masker: Masker) -> CommitReport:
    return CommitReport(
        commit=commit.id,
        author=_short(commit.author, masker),
        time=commit.time,
        subject=_short(commit.subject, masker),
        changes=[_change(change, masker) for change in changes[:SHOWN]],
        more=left_out(len(changes) - SHOWN, "narrow them with cluster_id"),
    )


def _change(change: Change, masker: Masker) -> ChangeReport:
    fields = change.fields if change.action == "changed" else ()
    return ChangeReport(
        kind=change.kind,
        id=change.id,
        action=change.action,
        fields={_short(f.name, masker): _values(f, masker) for f in fields[:SHOWN]} or None,
        more=left_out(len(fields) - SHOWN, "see the commit in Git"),
    )


def _values(field: FieldChange, masker: Masker) -> dict[str, Any]:
    return {"from": _short(field.before, masker), "to": _short(field.after, masker)}


def _short(value: Any, masker: Masker) -> Any:
    value = masker.data(value)
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return value if len(text) <= SHOWN_TEXT else truncated(text, SHOWN_TEXT)


def left_out(count: int, remedy: str) -> str | None:
    return f"{count} more: {remedy}." if count > 0 else None
