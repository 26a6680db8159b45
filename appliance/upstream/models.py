"""Clients of OpenAI-compatible endpoints. No redirect is followed, so a key stays with its own."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import httpx
import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from appliance import limits
from appliance.config.model import Model
from appliance.errors import ApplianceError, UpstreamUnavailable
from appliance.upstream.connections import Connections
from appliance.upstream.response import REDIRECTS, Response
from appliance.upstream.retries import DURING_A_CALL, DURING_A_RUN

Message = dict[str, str]
A = TypeVar("A", bound=BaseModel)

_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


def quoted(value: Any) -> str:
    """Data as it stands in a prompt. Some servers read `<|im_end|>` there as a message's end."""
    return orjson.dumps(value).decode().replace("<|", "\\u003c|")


class ModelFailed(UpstreamUnavailable):
    def __init__(self, model: Model, reason: str) -> None:
        super().__init__(
            f"Model {model.id} failed: {reason}", "Ask the platform team to check that model."
        )
        self.reason = reason


class Answer(BaseModel):
    """Something that a model or its endpoint sent."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Message(Answer):
    content: str | None = None


class _Choice(Answer):
    message: _Message
    finish_reason: str | None = None


class _Completion(Answer):
    choices: list[_Choice] = Field(min_length=1)


class _Embedding(Answer):
    index: int = 0
    embedding: list[float] = Field(min_length=1)


class _Embeddings(Answer):
    data: list[_Embedding]


class ModelClients:
    def __init__(self, *, patient: bool = False) -> None:
        """A patient client waits seconds for a busy endpoint, which suits a run but not a call."""
        self._retrying = DURING_A_RUN if patient else DURING_A_CALL
        self._connections: dict[Path | None, Connections] = {}

    async def chat(self, model: Model, messages: Sequence[Message], schema: dict[str, Any]) -> str:
        """The text of the answer. Endpoints differ in how well they keep to the schema."""
        body = model.parameters | {
            "messages": messages,
            "stream": False,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": schema},
            },
        }
        completion = await self._post(model, "chat/completions", body, _Completion)
        choice = completion.choices[0]
        if choice.finish_reason == "length":
            raise ModelFailed(model, "its answer was cut off at the token limit.")
        text = _THOUGHTS.sub("", choice.message.content or "").strip()
        if not text:
            raise ModelFailed(model, "its answer was empty.")
        return text.removeprefix("```json").strip("`").strip()

    async def embed(self, model: Model, texts: Sequence[str]) -> list[list[float]]:
        answer = await self._post(model, "embeddings", {"input": texts}, _Embeddings)
        return [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]

    async def aclose(self) -> None:
        for connections in self._connections.values():
            await connections.aclose()

    async def _post(self, model: Model, path: str, body: dict[str, Any], shape: type[A]) -> A:
        headers = {"Content-Type": "application/json"}
        if model.api_key:
            headers["Authorization"] = f"Bearer {model.api_key.get_secret_value()}"
        content = orjson.dumps(body | {"model": model.model})
        bundle = model.ssl_ca_bundle
        connections = self._connections.setdefault(bundle, Connections(ca_bundle=bundle))

        async def once() -> Response:
            url = f"{model.base_url}/{path}"
            request = httpx.Request("POST", url, headers=headers, content=content)
            async with connections.open(request, model.timeout_seconds) as stream:
                return await Response.read(stream, limits.MODEL_ANSWER_BYTES)

        try:
            response: Response = await self._retrying.copy()(once)
            return shape.model_validate_json(_body(response))
        except ApplianceError as error:
            raise ModelFailed(model, error.message) from error
        except ValidationError:
            reason = f"{response.address} did not answer as an OpenAI-compatible endpoint does."
            raise ModelFailed(model, reason) from None


def _body(response: Response) -> bytes:
    answered = f"{response.address} answered {response.status}"
    if response.status in (401, 403):  # The body may quote a part of the key, which masking misses.
        raise UpstreamUnavailable(f"{answered}: it does not accept the api_key.", "")
    if response.status in REDIRECTS:
        raise UpstreamUnavailable(f"{answered}, a redirect, which is never followed.", "")
    if response.truncated:
        raise UpstreamUnavailable(f"{answered} with too large a body.", "")
    return response.checked().body
