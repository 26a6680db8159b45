import asyncio
import time
from dataclasses import asdict
from typing import Any

import orjson
from pydantic import Field

from appliance import limits
from appliance.diagnosis.report import Cause
from appliance.errors import Forbidden
from appliance.pipeline.runs.run import Run
from appliance.pipeline.runs.view import StepView, step_views
from appliance.runtime.call import Call
from appliance.tools import run_plan
from appliance.tools.declaration import Arguments, tool


class Input(Arguments):
    run_id: run_plan.Handle
    wait_seconds: float = Field(0, ge=0, le=limits.WAIT_SECONDS, description="For the run's end")
    artifact: str | None = Field(None, max_length=300, description="A name from artifacts")
    offset: int = Field(0, ge=0, description="The artifact's next_offset")


class Output(run_plan.Output):
    plan_id: str | None = None
    cluster_id: str | None = None
    app_id: str | None = None
    dry_run: bool | None = None
    resumes: str | None = None
    seconds: float | None = None
    diagnosis: Cause | None = None
    steps: list[StepView]
    artifacts: list[str] | None = None
    artifact: dict[str, Any] | None = None

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """A page's text is masked already, as the JSON that it is. As a Fragment it is final: the
        masking of the whole answer would take it for plain text, and could break its quoting."""
        fields = super().model_dump(**options)
        if "text" in (page := fields.get("artifact") or {}):
            page["text"] = orjson.Fragment(orjson.dumps(page["text"]))
        return fields


@tool("plan", "upload", read_only=True)
async def get_run(call: Call, args: Input) -> Output:
    """A run's status and its steps' results, or one of its artifacts."""
    run = await own_run(call, args.run_id)
    artifacts = call.services.runs.artifacts(run)
    if args.wait_seconds and not run.ended:
        run = await call.services.runs.get(run.agent, run.id, args.wait_seconds)
    if args.artifact is not None:
        masker = call.snapshot.masker
        page = asdict(await asyncio.to_thread(artifacts.page, args.artifact, args.offset, masker))
        return Output(
            **dict(run_plan.started(run)),
            steps=[StepView(id=s.id, tool=s.tool, status=s.status) for s in run.steps],
            artifact={"name": args.artifact} | {k: v for k, v in page.items() if v is not None},
        )
    steps, names = await asyncio.to_thread(lambda: (step_views(run, artifacts), artifacts.names()))
    return Output(
        **dict(run_plan.started(run)) | {"note": run.note},
        plan_id=run.plan_id,
        cluster_id=run.cluster_id,
        app_id=run.app_id,
        dry_run=run.dry_run or None,
        resumes=run.resumes,
        seconds=round((run.ended or time.time()) - run.created, 1),
        diagnosis=run.diagnosis,
        steps=steps,
        artifacts=names,
    )


async def own_run(call: Call, run_id: str) -> Run:
    run = await call.services.runs.get(call.agent.id, run_id)
    if run.cluster_id and not ("plan" in call.agent.scopes and call.agent.may_use(run.cluster_id)):
        raise Forbidden(
            f"Agent {call.agent.id} may no longer use plans on cluster {run.cluster_id!r}.",
            "Ask the platform team for access.",
        )
    return run
