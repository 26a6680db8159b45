"""MCP over standard input and output, for the person who started the process."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from typing import cast

import anyio
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from appliance import limits
from appliance.config.agent import OPERATOR
from appliance.errors import TooLarge
from appliance.runtime.appliance import Appliance
from appliance.server.call_log import CallLog
from appliance.server.protocol import mcp_server
from appliance.server.width import ValueCounter

# Clients write a request's id either before its params or after them.
_ID = rb'"id"\s*:\s*(?:([0-9]+)|"([ !#-\[\]-~]*)")'
ID_AT_START = re.compile(rb"\s*\{[^{\[]*" + _ID + rb"\s*,")
ID_AT_END = re.compile(_ID + rb"[^}\]]*\}\s*$")
END_BYTES = 256


class _Line:
    """One message. Of one that is past a limit, only the two ends are kept."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.refusal: TooLarge | None = None
        self._values = ValueCounter()

    def add(self, piece: bytes) -> None:
        self.data += piece
        if not self.refusal:
            try:
                self._check(piece)
            except TooLarge as error:
                self.refusal = error.with_traceback(None)
        if self.refusal:
            del self.data[END_BYTES:-END_BYTES]

    def request_id(self) -> int | str | None:
        start, end = self.data[:END_BYTES], self.data[-END_BYTES:]
        if found := ID_AT_START.match(start) or ID_AT_END.search(end):
            return int(found[1]) if found[1] else found[2].decode()
        return None

    def _check(self, piece: bytes) -> None:
        if len(self.data) > limits.REQUEST_BYTES:
            raise TooLarge(
                f"The request is over {limits.REQUEST_BYTES // limits.MB} MB.",
                "Put so large a file on the cluster's file system, and name it by its URI.",
            )
        self._values.add(piece)


async def serve_stdio(appliance: Appliance, log: CallLog) -> None:
    """Returns when the client closes its end or the appliance is stopping."""
    server = mcp_server(lambda _: appliance.call(OPERATOR), log)

    async def within_limits() -> AsyncIterator[str]:
        async for line in _input_lines(appliance.services.stopping):
            if line.refusal:
                await outgoing.send(_refusal(line.request_id(), line.refusal))
            else:
                text, line.data = line.data.decode(errors="replace"), bytearray()
                yield text

    # The SDK only iterates over its input. Its own reader is a thread that SIGTERM cannot end.
    lines = cast(anyio.AsyncFile[str], within_limits())
    async with stdio_server(stdin=lines) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _input_lines(stopping: asyncio.Event) -> AsyncIterator[_Line]:
    reader = asyncio.StreamReader(limit=limits.MB)
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), sys.stdin
    )
    stop = asyncio.create_task(stopping.wait())
    stop.add_done_callback(lambda _: pipe.close())
    line = _Line()
    while chunk := await reader.read(limits.MB):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line.add(end)
            yield line
            line = _Line()
        line.add(rest)
    if line.data:
        yield line


def _refusal(request_id: int | str | None, error: TooLarge) -> SessionMessage:
    data = types.ErrorData(code=types.INVALID_REQUEST, message=error.message, data=error.body())
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=data))
