"""An upstream answer, read up to a limit, and the error that each status means."""

import asyncio
import io
import re
import zlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, Self

import httpx
import orjson

from appliance import limits
from appliance.errors import InvalidArgument, NotFound, UpstreamDenied, UpstreamUnavailable
from appliance.upstream.connections import CHECK_THE_SERVER, origin

REDIRECTS = frozenset({301, 302, 303, 307, 308})
COMPRESSIONS = ("gzip", "x-gzip", "deflate")
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
INFLATED_AT_ONCE = limits.MB


@dataclass(frozen=True)
class Response:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes
    truncated: bool

    @classmethod
    async def read(cls, stream: httpx.Response, max_bytes: int) -> Self:
        is_compressed = stream.headers.get("content-encoding", "").lower() in COMPRESSIONS
        body, truncated = io.BytesIO(), False
        async for chunk in _inflated(stream) if is_compressed else stream.aiter_raw():
            body.write(chunk)
            if truncated := body.tell() > max_bytes:
                body.truncate(max_bytes)
                break
        url = stream.request.url
        return cls(url, stream.status_code, stream.headers, body.getvalue(), truncated)

    @property
    def is_page(self) -> bool:
        """From a REST API, a sign that a proxy or a login form answered in its place."""
        return self.body[:1000].lstrip().startswith(b"<")

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def address(self) -> str:
        """The URL without its query, which may hold an identity or a token."""
        return origin(self.url) + self.url.path

    @property
    def redirect(self) -> httpx.URL | None:
        if self.status not in REDIRECTS or "location" not in self.headers:
            return None
        try:
            return self.url.join(self.headers["location"])
        except (httpx.InvalidURL, ValueError):
            return None

    @property
    def pause_asked(self) -> int:
        """The seconds in Retry-After."""
        seconds = self.headers.get("retry-after", "")
        return int(seconds) if re.fullmatch(r"[0-9]{1,9}", seconds) else 0

    def checked(self) -> Self:
        if 200 <= self.status < 300:
            return self
        answer = f"{self.address} answered {self.status}{self._reason()}"
        if self.status == 404:
            raise NotFound(answer, "Check the id; list_applications shows the known ones.")
        if self.status in (401, 403):
            raise UpstreamDenied(
                answer, "Ask the platform team to check this cluster's credentials and ACLs."
            )
        if self.status == 400 and not self.is_page:
            raise InvalidArgument(answer, "Correct the arguments that the server names.")
        if self.pause_asked:
            raise UpstreamUnavailable(answer, f"Try again in {self.pause_asked} s, as it asks.")
        raise UpstreamUnavailable(answer, CHECK_THE_SERVER)

    def json(self) -> Any:
        try:
            return orjson.loads(self.checked().body)
        except orjson.JSONDecodeError:
            raise UpstreamUnavailable(
                f"{self.address} did not answer with JSON.",
                "A login page or a proxy may be in the way; ask the platform team to check it.",
            ) from None

    def _reason(self) -> str:
        """Hadoop's error message or a short plain one. It is never cut, so it can be masked."""
        if self.status in REDIRECTS:
            return ", a redirect that loops or leaves the cluster's hosts."
        if len(self.body) > 2000 or self.is_page or not self.body:
            return "."
        try:
            return f": {orjson.loads(self.body)['RemoteException']['message']}"
        except (orjson.JSONDecodeError, KeyError, TypeError):
            return f": {self.text.strip()}"


async def _inflated(stream: httpx.Response) -> AsyncIterator[bytes]:
    """In small pieces: httpx inflates all that has arrived, which may be a thousand times more."""
    inflater, has_body = zlib.decompressobj(GZIP_OR_ZLIB), False
    async for chunk in stream.aiter_raw():
        has_body = True
        try:
            piece = inflater.decompress(chunk, INFLATED_AT_ONCE)
            while piece:
                yield piece
                await asyncio.sleep(0)
                piece = inflater.decompress(inflater.unconsumed_tail, INFLATED_AT_ONCE)
        except zlib.error as error:
            raise httpx.DecodingError(str(error)) from error
    if has_body and not inflater.eof:
        raise httpx.DecodingError("The compressed body has no end.")
