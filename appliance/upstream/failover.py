"""Finds the active one among servers that stand in for each other."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from appliance.errors import UpstreamUnavailable
from appliance.upstream.connections import CHECK_THE_SERVER
from appliance.upstream.response import Response

HEAD_START_SECONDS = 2


async def first_answer(
    servers: Sequence[str], ask: Callable[[str], Awaitable[Response]]
) -> tuple[str, Response]:
    """Asks the next server when one is unavailable, or has used up its head start.

    A slow server may still win, so the request must be safe to repeat. If none answers, the
    error holds every server's reason.
    """
    if len(servers) == 1:
        return servers[0], await ask(servers[0])
    unasked = list(servers)
    asked: dict[asyncio.Future[Response], str] = {}
    faults = []
    try:
        while unasked or asked:
            if unasked:
                server = unasked.pop(0)
                asked[asyncio.ensure_future(ask(server))] = server
            done, _ = await asyncio.wait(
                asked,
                timeout=HEAD_START_SECONDS if unasked else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            for question in done:
                try:
                    return asked.pop(question), question.result()
                except UpstreamUnavailable as fault:
                    faults.append(fault)
    finally:
        for question in asked:
            question.cancel()
            question.add_done_callback(lambda lost: lost.cancelled() or lost.exception())
    hint = next((f.hint for f in faults if f.hint != CHECK_THE_SERVER), CHECK_THE_SERVER)
    raise UpstreamUnavailable(" ".join(fault.message for fault in faults), hint)
