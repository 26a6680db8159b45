from pydantic import Field

from appliance import limits
from appliance.clusters.application import AppId, Status
from appliance.runtime.call import Call
from appliance.runtime.waiting import poll
from appliance.tools.declaration import Arguments, tool


class Input(Arguments):
    cluster_id: str
    app_id: AppId
    wait_seconds: float = Field(
        0, ge=0, le=limits.WAIT_SECONDS, description="Wait this long for the end"
    )


@tool("read", read_only=True)
async def get_application_status(call: Call, args: Input) -> Status:
    """An application's outcome (pending, running, succeeded, failed, killed, unknown),
    diagnostics, attempts and log locations.
    """
    backend = call.backend(args.cluster_id)
    status = await poll(
        await backend.status(args.app_id),
        lambda: backend.confirmed_status(args.app_id),
        lambda status: status.ended,
        args.wait_seconds,
        call.services.stopping,
    )
    if status.diagnostics:
        diagnostics = _both_ends(call.snapshot.masker.text(status.diagnostics))
        return status.model_copy(update={"diagnostics": diagnostics})
    return status


def _both_ends(text: str) -> str:
    """YARN puts the exit code first, and the error itself last."""
    if len(text) <= limits.DIAGNOSTICS_TEXT:
        return text
    half = limits.DIAGNOSTICS_TEXT // 2
    gap = f"[{len(text) - 2 * half} characters cut; analyze_spark_log reads all of it]"
    return f"{text[:half]}\n{gap}\n{text[-half:]}"
