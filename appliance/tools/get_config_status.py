from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson
from pydantic import Field

from appliance import limits
from appliance.config.agent import ALL_CLUSTERS, Agent
from appliance.config.changes import Change, FieldChange
from appliance.config.git import GitError
from appliance.config.history import Commit
from appliance.config.loader import RULES
from appliance.config.source import Rejection
from appliance.cutting import truncated
from appliance.errors import Forbidden, NotFound
from appliance.masking import Masker
from appliance.runtime.call import Call
from appliance.tools.declaration import Arguments, Result, tool

SHOWN = 20
"""Problems of a revision, documents of a commit, and fields of a document."""
SHOWN_TEXT = 300


class Input(Arguments):
    cluster_id: str | None = Field(None, description="Only the changes that affect it.")
    limit: int = Field(10, ge=0, le=50, description="Commits; 0 for no history.")
    before: str | None = Field(None, pattern=r"^[0-9a-f]{7,64}$", description="A commit, to page.")


class ProblemReport(Result):
    file: str | None = None
    line: int | None = None
    key: str | None = None
    message: str
    fix: str | None = None


class Rejected(Result):
    commit: str | None = None
    at: datetime
    problems: list[ProblemReport]
    more: str | None = None


class ChangeReport(Result):
    kind: str
    id: str | None = None
    action: str
    fields: dict[str, dict[str, Any]] | None = None
    more: str | None = None


class CommitReport(Result):
    commit: str
    author: str
    time: datetime
    subject: str
    changes: list[ChangeReport]
    more: str | None = None


class Output(Result):
    source: str
    commit: str | None
    digest: str | None = None
    loaded_at: datetime | None = None
    last_sync: datetime | None = None
    last_success: datetime | None = None
    sync_error: str | None = None
    rejected: Rejected | None
    history: list[CommitReport] | None = None
    more: str | None = None


@dataclass(frozen=True)
class _View:
    """The part of the configuration that an agent may read, and asked for."""

    agent: Agent
    cluster_id: str | None = None
    exists: bool = True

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


@tool("read", read_only=True)
async def get_config_status(call: Call, args: Input) -> Output:
    """The served configuration commit, its last sync, any rejected revision, and who changed
    which field of which cluster. Use it when a cluster, limit or permission is not as expected.
    """
    if args.cluster_id and not call.agent.may_use(args.cluster_id):
        raise Forbidden(
            f"Agent {call.agent.id} may not use cluster {args.cluster_id!r}.",
            "Use one from list_clusters, or leave cluster_id out.",
        )
    source, revision = call.services.source, call.snapshot.revision
    status = source.status
    output = Output(
        source=source.description,
        commit=revision.commit,
        digest=None if revision.commit else revision.digest[:12],
        loaded_at=status.loaded_at,
        last_sync=status.last_sync,
        last_success=status.last_success if status.error else None,
        sync_error=status.error,
        rejected=status.rejected and _rejected(status.rejected, call.agent),
    )
    if args.limit:
        try:
            output.history, output.more = await _history(call, args)
        except GitError as error:
            output.more = f"The history cannot be read now ({error}). Try again shortly."
    return output


def _rejected(rejection: Rejection, agent: Agent) -> Rejected:
    readable = [p for p in rejection.problems if agent.may_use(p.cluster or ALL_CLUSTERS)][:SHOWN]
    return Rejected(
        commit=rejection.commit,
        at=rejection.at,
        problems=[ProblemReport.model_validate(p, from_attributes=True) for p in readable],
        more=_more(len(rejection.problems) - len(readable), "`spark-appliance check` lists all"),
    )


async def _history(call: Call, args: Input) -> tuple[list[CommitReport], str | None]:
    exists = not args.cluster_id or args.cluster_id in call.snapshot.revision.clusters
    view = _View(call.agent, args.cluster_id or None, exists)
    reports: list[CommitReport] = []
    searched, size, last = 0, 0, None
    async for commit in call.services.source.history(call.snapshot.revision.commit, args.before):
        is_full = len(reports) == args.limit or size > limits.HISTORY_BYTES
        if is_full or searched == limits.HISTORY_COMMITS:
            return reports, f"For older commits, call again with before={last}."
        searched, last = searched + 1, commit.id[:12]
        changes = [change for change in commit.changes if view.shows(change)]
        if changes or view.is_whole:
            reports.append(_commit(commit, changes, call.snapshot.masker))
            size += len(reports[-1].model_dump_json(exclude_none=True))
    if not (exists or reports or args.before):
        raise NotFound(
            f"There is no cluster {args.cluster_id!r}, now or in the history.",
            "Use one from list_clusters, or leave cluster_id out.",
        )
    return reports, None


def _commit(commit: Commit, changes: list[Change], masker: Masker) -> CommitReport:
    return CommitReport(
        commit=commit.id,
        author=_short(commit.author, masker),
        time=commit.time,
        subject=_short(commit.subject, masker),
        changes=[_change(change, masker) for change in changes[:SHOWN]],
        more=_more(len(changes) - SHOWN, "narrow them with cluster_id"),
    )


def _change(change: Change, masker: Masker) -> ChangeReport:
    fields = change.fields if change.action == "changed" else ()
    return ChangeReport(
        kind=change.kind,
        id=change.id,
        action=change.action,
        fields={_short(f.name, masker): _values(f, masker) for f in fields[:SHOWN]} or None,
        more=_more(len(fields) - SHOWN, "see the commit in Git"),
    )


def _values(field: FieldChange, masker: Masker) -> dict[str, Any]:
    return {"from": _short(field.before, masker), "to": _short(field.after, masker)}


def _short(value: Any, masker: Masker) -> Any:
    value = masker.data(value)
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return value if len(text) <= SHOWN_TEXT else truncated(text, SHOWN_TEXT)


def _more(count: int, remedy: str) -> str | None:
    return f"{count} more: {remedy}." if count > 0 else None
