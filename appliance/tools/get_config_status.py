from datetime import datetime

from pydantic import Field

from appliance.config.agent import ALL_CLUSTERS, Agent
from appliance.config.audit import CommitReport, View, left_out, page
from appliance.config.git import GitError
from appliance.config.source import Rejection
from appliance.errors import Forbidden, NotFound
from appliance.runtime.call import Call
from appliance.tools.declaration import Arguments, Result, tool

SHOWN_PROBLEMS = 20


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
    readable = [p for p in rejection.problems if agent.may_use(p.cluster or ALL_CLUSTERS)]
    readable = readable[:SHOWN_PROBLEMS]
    return Rejected(
        commit=rejection.commit,
        at=rejection.at,
        problems=[ProblemReport.model_validate(p, from_attributes=True) for p in readable],
        more=left_out(len(rejection.problems) - len(readable), "`spark-appliance check` lists all"),
    )


async def _history(call: Call, args: Input) -> tuple[list[CommitReport], str | None]:
    revision = call.snapshot.revision
    exists = not args.cluster_id or args.cluster_id in revision.clusters
    view = View(call.agent, args.cluster_id or None, exists)
    commits = call.services.source.history(revision.commit, args.before)
    reports, last = await page(commits, view, args.limit, call.snapshot.masker)
    if not (exists or reports or last or args.before):
        raise NotFound(
            f"There is no cluster {args.cluster_id!r}, now or in the history.",
            "Use one from list_clusters, or leave cluster_id out.",
        )
    return reports, last and f"For older commits, call again with before={last}."
