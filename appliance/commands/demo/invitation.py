"""How to connect an agent of one's own to the cluster that the demo used."""

import json
import os
import shlex
import sys
from pathlib import Path

import click

_HEADING = "\n" + click.style("Connect your own agent", bold=True)


def serve_command(folder: Path) -> list[str]:
    """Works from any folder, whether or not the virtual environment is active."""
    script = Path(sys.executable).with_name("spark-appliance")
    program = [str(script)] if script.exists() else [sys.executable, "-m", "appliance"]
    return [*program, "serve", "--config", str(folder / "config"), "--state", str(folder / "state")]


def invitation(folder: Path, token: str) -> str:
    if image := os.environ.get("APPLIANCE_IMAGE"):  # The Dockerfile sets it.
        return f"""{_HEADING}

The jobs above end with this container. Run the demo again, and have it keep serving:

docker run --rm -p 127.0.0.1:8080:8080 {image} demo --serve"""
    return f"""{_HEADING}

Start the appliance. It remembers the jobs above, and runs new ones on this machine, as you:

AGENT_TOKEN={token} {shlex.join(serve_command(folder))}

{_client_snippet(token)}"""


def invitation_while_serving(token: str) -> str:
    return f"{_HEADING}\n\n{_client_snippet(token)}\n"


def _client_snippet(token: str) -> str:
    port = (os.environ.get("APPLIANCE_LISTEN") or "8080").rpartition(":")[2]
    url = f"http://127.0.0.1:{port}/mcp"
    server = {"type": "http", "url": url, "headers": {"Authorization": f"Bearer {token}"}}
    snippet = json.dumps({"mcpServers": {"spark": server}}, indent=2)
    return f"Add the appliance to your MCP client, and ask why the last job failed:\n\n{snippet}"
