"""What an agent may see of an answer: text only, masked first and cut afterwards."""

import json
from contextlib import suppress
from dataclasses import dataclass

import httpx

from appliance import limits
from appliance.masking import Masker
from appliance.threads import in_thread_if
from appliance.upstream.response import Response

# The read goes past the cut, so that a secret across the cut is seen whole. Half of that margin is
# never shown, since the end of the read may itself split a secret.
MARGIN = 64 * limits.KB
INLINE_BYTES = 8 * limits.KB
WITHHELD_HEADERS = ("cookie", "authenticat", "authorization")
ALREADY_UNDONE = ("content-encoding", "transfer-encoding", "connection", "keep-alive")


@dataclass(frozen=True)
class Page:
    headers: dict[str, str]
    body: str
    truncated: bool
    is_binary: bool


async def masked_page(response: Response, masker: Masker, max_bytes: int) -> Page:
    is_long = len(response.body) > INLINE_BYTES
    return await in_thread_if(is_long, _page, response, masker, max_bytes)


def _page(response: Response, masker: Masker, max_bytes: int) -> Page:
    headers = masker.data(
        {
            name: value
            for name, value in response.headers.items()
            if name not in ALREADY_UNDONE and not any(word in name for word in WITHHELD_HEADERS)
        }
    )
    text = _decoded(response)
    if "\0" in text or text.count("\ufffd") > max(16, len(text) // 4):
        return Page(headers, "", truncated=True, is_binary=True)
    body = _masked(text, masker).encode(errors="replace")
    if response.truncated:
        body = body[: -MARGIN // 2]
    truncated = response.truncated or len(body) > max_bytes
    return Page(headers, body[:max_bytes].decode(errors="ignore"), truncated, is_binary=False)


def _decoded(response: Response) -> str:
    content_type = {"content-type": response.headers.get("content-type", "")}
    return httpx.Response(
        response.status, headers=content_type, content=response.body, default_encoding="utf-8-sig"
    ).text


def _masked(text: str, masker: Masker) -> str:
    """JSON is masked as data first, which sees through its escapes and keeps it valid."""
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        if (masked := masker.data(data)) != data:
            text = json.dumps(masked, ensure_ascii=False, separators=(",", ":"))
    return masker.text(text)
