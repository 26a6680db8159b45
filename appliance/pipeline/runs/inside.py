"""Runs whose work is a coroutine in the appliance."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from appliance.pipeline.runs.desk import Desk
from appliance.pipeline.runs.run import DONE, Ending, Failure

Work = Callable[[Desk], Coroutine[Any, Any, None]]
"""Returns to succeed, raises an ApplianceError to fail, and is cancelled to be stopped."""


async def execute(work: Work, desk: Desk) -> Ending:
    desk.run.status = "running"
    desk.admitted.set()
    desk.begin_next()
    await desk.save()
    working = asyncio.create_task(work(desk))
    stopping = asyncio.create_task(desk.stopping.wait())
    try:
        await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        if not desk.is_publishing:
            working.cancel()
        stopping.cancel()
        await asyncio.wait([working, stopping])
    if working.cancelled():
        return desk.stopped()
    working.result()
    return Ending("succeeded")


async def interrupted(desk: Desk) -> Ending:
    await asyncio.to_thread(desk.artifacts.remove_hidden)
    if all(step.status in DONE for step in desk.run.steps):
        return Ending("succeeded")
    if desk.stop == "cancel":
        return desk.stopped()
    return Ending(
        "failed",
        Failure(
            code="interrupted",
            message="The appliance was restarted while this run was working inside it.",
            hint="Start it again, with a new idempotency_key if it had one.",
        ),
    )
