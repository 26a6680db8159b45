"""`spark-appliance serve`: wires the parts together."""

import asyncio
import signal
import socket
from typing import Any

import click
import uvloop
from loguru import logger
from pydantic import ValidationError

from appliance.commands import settings as options
from appliance.commands.settings import Settings
from appliance.config.folder_source import FolderSource
from appliance.config.git_settings import GitSettings
from appliance.config.git_source import GitSource
from appliance.config.loader import configuration_folder
from appliance.config.revision import ConfigError
from appliance.config.source import Source
from appliance.runtime.appliance import Appliance
from appliance.runtime.current import Current
from appliance.runtime.services import Services
from appliance.server import server_log
from appliance.server.call_log import CallLog
from appliance.server.http import serve_http
from appliance.server.stdio import serve_stdio
from appliance.server.tokens import OperatorToken
from appliance.state.folder import StateFolder


@click.command("serve", params=list(options.flags()))
def command(**flags: Any) -> None:
    """Serve MCP at /mcp, or on standard input and output.

    Each flag has a twin in the environment: --git-ref is APPLIANCE_GIT_REF. AGENT_TOKEN is a
    bearer token with every scope.
    """
    try:
        settings, git = options.read(flags)
    except ValidationError as invalid:
        raise click.UsageError(options.in_words(invalid)) from None
    try:
        uvloop.run(_serve(settings, git))
    except ConfigError as error:
        raise click.ClickException(f"The configuration is invalid:\n{error}") from None
    except OSError as error:
        raise click.ClickException(str(error)) from None


async def _serve(settings: Settings, git: GitSettings | None) -> None:
    state = StateFolder(settings.state.expanduser())
    token = OperatorToken(settings.agent_token, settings.token_file)
    current = Current(state, token.values)
    server_log.configure(state, settings.log_level.upper(), lambda: current.masker)
    services = Services(
        _source(settings, git, state), state, settings.max_submissions, current.hold
    )
    appliance = Appliance(current, services, read_only=settings.read_only)
    log = CallLog(state)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, services.stopping.set)

    async with appliance.running(log.prune):
        if settings.stdio:
            return await serve_stdio(appliance, log)
        if current.snapshot and not current.snapshot.revision.agents and not token.values():
            raise click.ClickException(
                "Nobody could connect: set AGENT_TOKEN, put a token in --token-file, or add an "
                "Agent (`spark-appliance token` makes one)."
            )
        return await serve_http(appliance, log, _listen(*settings.address), token)


def _source(settings: Settings, git: GitSettings | None, state: StateFolder) -> Source:
    if git:
        return GitSource(git, state.subfolder())
    assert settings.config is not None
    return FolderSource(configuration_folder(settings.config))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    shown = f"[{host}]" if ":" in host else host
    logger.info("Serving http://{}:{}/mcp", shown, listener.getsockname()[1])
    return listener
