"""`kind: Model`: an OpenAI-compatible endpoint, or a local embedding model."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from appliance.config.fields import (
    AnyCase,
    BaseUrl,
    BearerToken,
    Document,
    Id,
    LocalPath,
    OneOrMany,
)

Role = Literal["planner", "embedding", "writer"]


class Model(Document):
    kind: Literal["Model"] = "Model"
    id: Id
    type: Annotated[Literal["openai", "onnx"], AnyCase] = "openai"
    base_url: BaseUrl | None = Field(None, description="Such as https://models.example/v1.")
    model: str = Field(
        min_length=1,
        description="Its name at the endpoint. For onnx, on Hugging Face, or an absolute folder.",
    )
    api_key: BearerToken = None
    roles: Annotated[tuple[Annotated[Role, AnyCase], ...], OneOrMany] = Field(min_length=1)
    fallback: Id | None = Field(None, description="The model to try when this one fails.")
    timeout_seconds: float = Field(60, gt=0, le=600, description="For one answer.")
    ssl_ca_bundle: LocalPath | None = None
    parameters: dict[str, JsonValue] = Field(
        {"temperature": 0, "max_tokens": 2048}, description="Sent with each chat request."
    )
    query_prefix: str = Field("", description="Put before a query that is embedded.")
    passage_prefix: str = Field("", description="Put before a passage that is embedded.")
    pooling: Annotated[Literal["mean", "cls"], AnyCase] = Field("mean", description="For onnx.")

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if self.type == "openai" and not self.base_url:
            raise ValueError("base_url is required, unless the type is onnx")
        if self.type == "onnx" and set(self.roles) != {"embedding"}:
            raise ValueError("an onnx model can only have the role embedding")
        if self.type == "onnx" and (self.base_url or self.api_key):
            raise ValueError("an onnx model runs in the appliance: remove base_url and api_key")
        return self


def models_for(role: Role, models: Mapping[str, Model]) -> list[Model]:
    """In the order to try them: each that is no other's fallback, by id, then its fallbacks."""

    def chain(model: Model) -> list[Model]:
        rest = chain(models[model.fallback]) if model.fallback else []
        return [model, *rest] if role in model.roles else rest

    chains = [chain(model) for _, model in sorted(models.items()) if role in model.roles]
    reserves = {model.id for first, *rest in chains for model in rest}
    ordered = {model.id: model for c in chains if c[0].id not in reserves for model in c}
    return list(ordered.values())
