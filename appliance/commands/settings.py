"""The settings of `serve`. Each is a flag, and a variable that starts with APPLIANCE_."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import click
from pydantic import BaseModel, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from appliance.config.fields import AnyCase
from appliance.config.git_settings import GitSettings


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="APPLIANCE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    config: Path | None = Field(None, description="The folder that holds clusters.d/.")
    git: str | None = Field(None, description="The Git repository that holds clusters.d/.")
    state: Path = Field(
        Path("~/.local/state/spark-appliance"), description="For uploads, runs and logs."
    )
    listen: str = Field("127.0.0.1:8080", description="HOST:PORT; port 0 picks a free one.")
    stdio: bool = Field(False, description="Serve one client on standard input and output.")
    read_only: bool = Field(False, description="Offer only the tools that keep no state.")
    token_file: Path | None = Field(None, description="Like AGENT_TOKEN, but it can rotate.")
    max_submissions: int = Field(4, ge=1, description="spark-submit JVMs that may run at once.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = Field(
        "info", description="debug, info, warning or error."
    )
    agent_token: SecretStr | None = Field(None, validation_alias="AGENT_TOKEN")

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if (self.config is None) == (self.git is None):
            raise ValueError("give either --config DIR or --git URL")
        if self.config and not self.config.is_dir():
            raise ValueError(f"--config: {self.config} is not a folder")
        host, _, port = self.listen.rpartition(":")
        if not host or not port.isdecimal() or int(port) > 65535:
            raise ValueError("write --listen as HOST:PORT, such as 0.0.0.0:8080")
        return self

    @property
    def address(self) -> tuple[str, int]:
        host, _, port = self.listen.rpartition(":")
        return host.strip("[]"), int(port)


class GitFlags(BaseSettings, GitSettings):
    model_config = SettingsConfigDict(env_prefix="APPLIANCE_GIT_", env_ignore_empty=True)


def flags() -> Iterator[click.Option]:
    yield from _flags(Settings, "", skip="agent_token")
    yield from _flags(GitSettings, "git_", skip="url")


def read(given: dict[str, Any]) -> tuple[Settings, GitSettings | None]:
    """Flags beat variables."""
    given = {name: value for name, value in given.items() if value is not None}
    git = {name[4:]: given.pop(name) for name in list(given) if name.startswith("git_")}
    # A source on the command line replaces the other kind in the environment.
    sources = {"config": None, "git": None} if given.keys() & {"config", "git"} else {}
    settings = Settings(**sources | given)
    return settings, GitFlags(url=settings.git, **git) if settings.git else None


def in_words(invalid: ValidationError) -> str:
    """Each problem after the flag that it concerns."""
    prefix = "git_" if invalid.title == GitFlags.__name__ else ""
    problems = (
        [*(_flag(prefix, str(name)) for name in error["loc"][:1]), error["msg"]]
        for error in invalid.errors()
    )
    return "; ".join(map(": ".join, problems)).replace("Value error, ", "")


def _flag(prefix: str, name: str) -> str:
    return f"--{prefix}{name}".replace("_", "-")


def _flags(model: type[BaseModel], prefix: str, skip: str) -> Iterator[click.Option]:
    for name, field in model.model_fields.items():
        if name != skip:
            default = f" Default: {field.default}." if field.default else ""
            yield click.Option(
                [_flag(prefix, name)],
                is_flag=field.annotation is bool,
                default=None,
                help=f"{field.description}{default}",
            )
