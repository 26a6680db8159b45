"""One tool call: permission, arguments, the handler, masking and the record of it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import orjson
from pydantic import BaseModel

from appliance import limits
from appliance.cutting import truncated
from appliance.errors import ApplianceError, Forbidden, NotFound, explained
from appliance.masking import Masker
from appliance.runtime.call import Call
from appliance.server.arguments import parse
from appliance.server.call_log import CallLog
from appliance.server.metrics import count_call
from appliance.threads import in_thread_if
from appliance.tools.declaration import Tool
from appliance.tools.registry import all_tools

MASKED_IN_PLACE_BYTES = 16 * limits.KB


@dataclass(frozen=True)
class Answer:
    text: str
    error_code: str | None = None


async def dispatch(call: Call, name: str, arguments: Mapping[str, Any], log: CallLog) -> Answer:
    began = time.perf_counter()
    masker = call.snapshot.masker
    answer = Answer("", "cancelled")
    try:
        tool = _permitted(call, name)
        result = await tool.handler(call, parse(tool, arguments))
        answer = Answer(await _masked_json(_fields(result), masker))
    except Exception as raised:
        error = explained(raised, name)
        answer = Answer(await _error_json(error, masker), error.code)
    finally:
        seconds = time.perf_counter() - began
        called = all_tools().get(name)
        name, read_only = (name, called.read_only) if called else ("unknown", False)
        error_code = answer.error_code
        count_call(name, error_code, seconds)
        log.write(call, name, arguments, answer.text, error_code, seconds, read_only=read_only)
    return answer


def _permitted(call: Call, name: str) -> Tool:
    if (tool := all_tools().get(name)) is None:
        raise NotFound(f"There is no tool {name[:80]!r}.", "tools/list names the tools.")
    if not tool.allows(call.agent):
        raise Forbidden(
            f"Agent {call.agent.id} may not call {name}.",
            f"It needs the scope {' or '.join(tool.scopes)}; ask the platform team.",
        )
    return tool


def _fields(result: BaseModel) -> dict[str, Any]:
    fields = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    for name in _shown_even_if_null(type(result)):
        fields.setdefault(name, None)
    return fields


@cache
def _shown_even_if_null(model: type[BaseModel]) -> list[str]:
    fields = model.model_fields.items()
    return [f.alias or name for name, f in fields if f.is_required() and not f.exclude]


async def _error_json(error: ApplianceError, masker: Masker) -> str:
    """An error may quote an argument of any length."""
    is_long = len(error.message) + len(error.hint) > MASKED_IN_PLACE_BYTES
    masked = await in_thread_if(is_long, masker.data, error.body()["error"])
    fields = {name: truncated(text, limits.ERROR_TEXT) for name, text in masked.items()}
    return orjson.dumps({"error": fields}).decode()


async def _masked_json(data: dict[str, Any], masker: Masker) -> str:
    encoded = orjson.dumps(data)
    if masker.is_clean(encoded):
        return encoded.decode()
    masked = await in_thread_if(len(encoded) > MASKED_IN_PLACE_BYTES, masker.data, data)
    return orjson.dumps(masked).decode()
