"""What a request to /mcp passes before its body is parsed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from appliance import limits
from appliance.errors import ApplianceError, Forbidden, TooLarge
from appliance.runtime.appliance import Appliance
from appliance.runtime.current import NotLoaded
from appliance.server.tokens import OperatorToken, identify
from appliance.server.width import ValueCounter

CALL = "appliance.call"
"""The key of the ASGI scope under which the handlers find the caller and its snapshot."""

NO_TOKEN = Forbidden(
    "The bearer token is missing, unknown or expired.",
    "Send `Authorization: Bearer <token>`; the platform team issues tokens.",
)


class Gate:
    def __init__(
        self,
        mcp: Callable[[Scope, Receive, Send], Awaitable[None]],
        appliance: Appliance,
        operator_token: OperatorToken,
    ) -> None:
        self._turns = asyncio.Semaphore(limits.LARGE_REQUESTS)
        self._for_uploaders = mcp
        self._for_others = RequestBodyLimitMiddleware(mcp, limits.SMALL_REQUEST_BYTES)
        self._appliance = appliance
        self._operator_token = operator_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (snapshot := self._appliance.current.snapshot) is None:
            return await _refusal(503, NotLoaded(), {"Retry-After": "5"})(scope, receive, send)
        authorization = Headers(scope=scope).get("authorization", "")
        agent = identify(authorization, snapshot.revision, self._operator_token.values())
        if agent is None:
            challenge = {"WWW-Authenticate": "Bearer", "Connection": "close"}
            return await _refusal(401, NO_TOKEN, challenge)(scope, receive, send)
        async with self._appliance.call(agent) as call, AsyncExitStack() as until_answered:
            scope[CALL] = call
            mcp = self._for_uploaders if "upload" in call.agent.scopes else self._for_others
            try:
                return await mcp(scope, self._within_limits(receive, until_answered), send)
            except TooLarge as error:
                return await _refusal(413, error, {})(scope, receive, send)

    def _within_limits(self, receive: Receive, until_answered: AsyncExitStack) -> Receive:
        """A body is in memory several times over, so only a few large ones are read at once."""
        size, has_turn, is_whole = 0, False, False
        values = ValueCounter()

        async def read() -> Message:
            nonlocal size, has_turn, is_whole
            if size > limits.LARGE_REQUEST_BYTES and not has_turn and not is_whole:
                await until_answered.enter_async_context(self._turns)
                has_turn = True
            if has_turn and not is_whole:
                try:
                    message = await asyncio.wait_for(receive(), limits.STALLED_REQUEST_SECONDS)
                except TimeoutError:
                    return {"type": "http.disconnect"}
            else:
                message = await receive()
            chunk = message.get("body", b"")
            size, is_whole = size + len(chunk), not message.get("more_body")
            if size > limits.REQUEST_VALUES or not is_whole:
                values.add(chunk)
            return message

        return read


def _refusal(status: int, error: ApplianceError, headers: dict[str, str]) -> JSONResponse:
    return JSONResponse(error.body(), status, headers)
