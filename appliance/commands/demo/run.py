"""Sets the stage, plays the scenes and says how to go on."""

import asyncio
import os
import secrets
import shutil
from importlib.util import find_spec
from pathlib import Path

import click

from appliance.commands.demo.client import CLUSTER, DemoError, connect
from appliance.commands.demo.data import write_datasets
from appliance.commands.demo.invitation import invitation, invitation_while_serving, serve_command
from appliance.commands.demo.scenes import SCENES

CONFIGURATION = f"""\
# Written by `spark-appliance demo`, each time it runs.
kind: Cluster
id: {CLUSTER}
type: local
allow_host_execution: true  # Jobs run on this machine, as you.
"""


@click.command("demo")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=lambda: Path.home() / ".local/state/spark-appliance-demo",
    show_default="~/.local/state/spark-appliance-demo",
    help="Keeps the demo's configuration and jobs, for your own agent to use afterwards.",
)
@click.option("--serve", is_flag=True, help="Afterwards, serve that cluster to your own agent.")
def command(folder: Path, serve: bool) -> None:
    """Run and diagnose Spark jobs on an embedded cluster."""
    _require_spark()
    try:
        (folder / "config/clusters.d").mkdir(parents=True, exist_ok=True)
        (folder / "config/clusters.d/demo.yaml").write_text(CONFIGURATION, encoding="utf-8")
        write_datasets(folder)
    except OSError as error:
        raise click.ClickException(f"{error}. Choose another place with --folder.") from None
    asyncio.run(_play(folder))
    token = secrets.token_urlsafe(32)
    click.echo(invitation_while_serving(token) if serve else invitation(folder, token))
    if serve:
        program = serve_command(folder)
        os.execve(program[0], program, os.environ | {"AGENT_TOKEN": token})


async def _play(folder: Path) -> None:
    click.echo(f"Starting the appliance on the embedded cluster `{CLUSTER}`.")
    failure = None
    async with connect(serve_command(folder)) as client:
        try:
            for number, scene in enumerate(SCENES, 1):
                click.secho(f"\n{number}/{len(SCENES)}  {scene.title}", bold=True)
                await scene.play(client)
        except DemoError as error:
            failure = error  # Raised here, it would come out wrapped in the client's task groups.
    if failure:
        raise failure


def _require_spark() -> None:
    missing = []
    if not find_spec("pyspark"):
        missing.append("pyspark: install it with `pip install 'spark-mcp-appliance[spark]'`.")
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which(f"{java_home}/bin/java" if java_home else "java"):
        where = f"JAVA_HOME ({java_home}) has none" if java_home else "there is none on PATH"
        missing.append(f"Java 17 or later: {where}.")
    if missing:
        raise click.ClickException("\n".join(f"The demo needs {need}" for need in missing))
