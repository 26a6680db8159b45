"""The base model and the field types that all documents share."""

import re
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    SecretStr,
    StringConstraints,
    ValidationInfo,
)


class Document(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )


def _base_url(text: str) -> str:
    try:
        url = urlsplit(text.strip())
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:  # Its message quotes the URL, which may have been encrypted.
        is_valid = False
    if not is_valid or re.search(r"\s", text.strip()) or not text.strip().isprintable():
        raise ValueError("write a URL such as https://host:8090")
    if url.username or url.query or url.fragment:
        raise ValueError("remove the credentials, query or fragment from the URL")
    return url.geturl().rstrip("/")


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / path


def _fits_a_header(secret: SecretStr | None) -> SecretStr | None:
    text = secret.get_secret_value().strip() if secret else ""
    if not (text.isascii() and text.isprintable()):
        raise ValueError("write it as one line of ASCII")
    return SecretStr(text) if text else None


class _AnyCase(BeforeValidator):
    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core)
        for option in schema.get("anyOf", [schema]):
            if words := option.get("enum"):
                option["enum"] = [*words, *map(str.upper, words)]
        return schema


class _OneOrMany(BeforeValidator):
    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> Any:
        many = handler(core)
        return {"anyOf": [many["items"], many]}


Id = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=64)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]
LocalPath = Annotated[Path, AfterValidator(_beside_the_file)]
BearerToken = Annotated[SecretStr | None, AfterValidator(_fits_a_header)]
AnyCase = _AnyCase(lambda value: value.strip().lower() if isinstance(value, str) else value)
OneOrMany = _OneOrMany(lambda value: [value] if isinstance(value, str) else value)
SettingText = Annotated[
    str,
    BeforeValidator(
        lambda value: str(value).lower() if isinstance(value, bool) else value,
        json_schema_input_type=str | float | bool,
    ),
]
"""A Spark or Hadoop setting, which YAML may have read as a boolean."""
