import json
import os
import re
import shlex
import subprocess

import pytest

from appliance.commands.demo.invitation import invitation
from tests.support.appliance import COMMAND, Appliance, serve
from tests.support.local import working_in
from tests.support.waiting import eventually


def demo(folder, **variables):
    environment = {**os.environ, **variables}
    command = [COMMAND, "demo", "--folder", folder / "demo"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.slow
async def test_the_demo_diagnoses_both_jobs_and_its_invitation_works(tmp_path):
    done = demo(tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    slow, failing = done.stdout.split("A failing job")
    assert "Finding: data_skew" in slow
    assert "Outcome: failed" in failing
    assert "could not convert string to float: '12,50'" in failing
    planned = failing.partition("A guarded plan")[2]
    assert "SELECT email FROM orders: refused" in planned
    assert "rows_after: 697" in planned
    assert "rows_written: 4" in planned
    asked = planned.partition("A plain request")[2]
    assert "suspicious: needs_context" in asked
    assert re.search(r"day +total_quantity\n( +\d{4}-\d\d-\d\d +\d+\n){3}", asked)
    await eventually(lambda: not working_in(tmp_path))

    (line,) = [line for line in done.stdout.splitlines() if line.startswith("AGENT_TOKEN=")]
    variable, *command = shlex.split(line)
    token = variable.removeprefix("AGENT_TOKEN=")
    snippet = json.loads(done.stdout[done.stdout.rindex("\n{\n") :])["mcpServers"]["spark"]
    assert snippet["headers"] == {"Authorization": f"Bearer {token}"}
    folder = tmp_path / "demo"
    config, state = str(folder / "config"), str(folder / "state")
    assert command == [COMMAND, "serve", "--config", config, "--state", state]
    async with (
        serve(folder, folder / "config", env={"AGENT_TOKEN": token}, connect=False) as app,
        app.agent(token) as agent,
    ):
        listed = (await agent.call("list_applications", cluster_id="local"))["applications"]
    assert [each["outcome"] for each in listed] == ["succeeded", "succeeded", "failed", "succeeded"]


def test_in_the_image_the_invitation_is_a_command_for_the_host(tmp_path, monkeypatch):
    monkeypatch.setenv("APPLIANCE_IMAGE", "spark-mcp-appliance")
    command = invitation(tmp_path, "a-token").splitlines()[-1]
    assert command == "docker run --rm -p 127.0.0.1:8080:8080 spark-mcp-appliance demo --serve"


@pytest.mark.slow
@pytest.mark.matrix
async def test_the_demo_can_keep_serving(tmp_path):
    app = Appliance(tmp_path, None)
    command = [COMMAND, "demo", "--serve", "--folder", tmp_path / "demo"]
    environment = {**os.environ, "APPLIANCE_LISTEN": "127.0.0.1:0"}
    with app.output.open("w") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        serving = re.compile(r'Bearer (\S+)".*Serving (\S+)', re.DOTALL)
        found = await eventually(lambda: serving.search(app.output.read_text()), seconds=600)
        token, app.url = found.groups()
        async with app.agent(token) as agent:
            listed = await agent.call("list_applications", cluster_id="local")
        assert len(listed["applications"]) == 4
    finally:
        process.terminate()
        assert process.wait() == 0


def test_without_java_the_demo_says_so_and_changes_nothing(tmp_path):
    done = demo(tmp_path, JAVA_HOME=str(tmp_path))
    assert done.returncode == 1
    assert "needs Java 17 or later" in done.stderr
    assert not list(tmp_path.iterdir())
