from appliance.clusters.application import AppId, Outcome, Status
from appliance.clusters.backend import Backend
from appliance.errors import Forbidden, TimedOut, UpstreamUnavailable
from appliance.runtime.call import Call
from appliance.runtime.waiting import poll
from appliance.tools.declaration import Arguments, Result, tool

CONFIRM_SECONDS = 45
LOST_ANSWER_SECONDS = 3
CALL_AGAIN = "Watch it with get_application_status, or call again, which is safe."


class Input(Arguments):
    cluster_id: str
    app_id: AppId


class Output(Result):
    app_id: str
    outcome: Outcome
    already_finished: bool
    """True when the application ended without this call."""


@tool("kill", "kill_any", destructive=True, idempotent=True)
async def kill_application(call: Call, args: Input) -> Output:
    """Kill an application that you submitted, and confirm its end."""
    backend = call.backend(args.cluster_id)
    backend.require("kill")
    status = await backend.confirmed_status(args.app_id)
    await _require_ownership(call, args)
    if status.ended:
        return Output(app_id=args.app_id, outcome=status.outcome, already_finished=True)
    status = await _kill(call, backend, status)
    finished_first = status.outcome in ("succeeded", "failed")
    return Output(app_id=args.app_id, outcome=status.outcome, already_finished=finished_first)


async def _kill(call: Call, backend: Backend, status: Status) -> Status:
    """Only the application's state tells whether a kill worked: its answer may have been lost."""
    app_id, lost = status.app_id, None
    try:
        await backend.kill(app_id)
    except UpstreamUnavailable as error:
        lost = error
    fate = "The kill may not have arrived" if lost else "The kill was accepted"
    try:
        status = await poll(
            status,
            lambda: backend.confirmed_status(app_id),
            lambda status: status.ended,
            LOST_ANSWER_SECONDS if lost else CONFIRM_SECONDS,
            call.services.stopping,
        )
    except UpstreamUnavailable as error:
        raise UpstreamUnavailable(
            f"{fate}, and the state of {app_id} is unknown. {error.message}", CALL_AGAIN
        ) from None
    if status.ended:
        return status
    if lost:
        raise UpstreamUnavailable(
            f"{fate}, and {app_id} is still {status.outcome}. {lost.message}", CALL_AGAIN
        )
    raise TimedOut(f"{fate}, but {app_id} is still {status.outcome}.", CALL_AGAIN)


async def _require_ownership(call: Call, args: Input) -> None:
    if "kill_any" in call.agent.scopes:
        return
    if await call.services.submitter.owner(args.cluster_id, args.app_id) != call.agent.id:
        raise Forbidden(
            f"Agent {call.agent.id} did not submit {args.app_id}.",
            "Ask its owner to kill it, or the platform team for the kill_any scope.",
        )
