import asyncio
import json
from dataclasses import asdict
from functools import partial
from typing import Annotated

from pydantic import Field

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.diagnosis.analysis import explain_failure
from appliance.diagnosis.report import Cause
from appliance.runtime.call import Call
from appliance.submit.arguments import split_words
from appliance.submit.policy import agents_job
from appliance.submit.submission import Receipt, Request
from appliance.tools.declaration import Arguments, Result, tool

Word = Annotated[str, Field(coerce_numbers_to_str=True)]
Words = Annotated[list[Word], Field(fail_fast=True)]


class Input(Arguments):
    cluster_id: str
    args: Words | str = Field(description="As for spark-submit: options, file, its arguments")
    timeout_seconds: float = Field(60, gt=0, le=limits.WAIT_SECONDS)
    idempotency_key: str | None = Field(
        None, min_length=1, max_length=200, description="The same key never submits twice"
    )
    dry_run: bool = False


class Output(Result):
    app_id: str | None
    command: str
    exit_code: int | None
    stdout: str
    stderr: str
    mode: str | None = None
    replayed: bool | None = None
    cause: Cause | None = None
    note: str | None = None


@tool("submit")
async def spark_submit(call: Call, args: Input) -> Output:
    """Run a .py or .jar (an upload_file path or hdfs:/// URI). Returns once the app_id is known;
    then wait with get_application_status. A null app_id means it was not submitted: see cause."""
    backend = call.backend(args.cluster_id)
    words = await asyncio.to_thread(split_words, args.args)
    find_upload = partial(call.services.uploads.locate, call.agent.id)
    request = Request(
        launcher=backend.launcher,
        agent=call.agent.id,
        make_job=partial(agents_job, backend.cluster, words, find_upload),
        masker=call.snapshot.masker,
        commit=call.snapshot.revision.commit,
        key=args.idempotency_key,
        content=json.dumps(words),
    )
    if args.dry_run:
        receipt = await call.services.submitter.rehearse(request)
        return Output(app_id=None, **asdict(receipt.report), note="Dry run: nothing was submitted.")
    receipt = await call.services.submitter.submit(request, args.timeout_seconds)
    return Output(
        app_id=receipt.app_id,
        **asdict(receipt.report),
        replayed=receipt.replayed or None,
        cause=await _cause(call, backend.cluster, receipt),
        note=_note(receipt, args.idempotency_key or receipt.id),
    )


async def _cause(call: Call, cluster: Cluster, receipt: Receipt) -> Cause | None:
    if not receipt.failure_text:
        return None
    snapshot = call.snapshot
    output = {"spark-submit": receipt.failure_text}
    return await explain_failure(output, snapshot.rulebook, snapshot.masker, cluster)


def _note(receipt: Receipt, key: str) -> str | None:
    if receipt.app_id:
        return None
    if receipt.settled:
        return "spark-submit failed, and there is no application. Fix the cause and submit again."
    return (
        "The cluster has not confirmed whether an application exists. "
        f"Retry only with idempotency_key={key!r}, which checks before it submits."
    )
