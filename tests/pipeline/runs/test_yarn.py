"""Runs that real YARN stops, or starts again."""

import json
import secrets
import time

import httpx
import pytest

from tests.pipeline.runs import sales
from tests.pipeline.runs.calls import ended, plan, start, statuses, until
from tests.support.appliance import serve

pytestmark = [pytest.mark.slow, pytest.mark.matrix]

ENDLESS = 30_000
WRITE = {"id": "write", "tool": "etl_pipeline", "sql": "SELECT 'once' AS word", "target": "words"}
SPIN = {
    "id": "spin",
    "tool": "spark_sql",
    "sql": "SELECT count(*) AS turns, max(sha2(CAST(n * m AS STRING), 512)) AS top FROM rounds"
    " LATERAL VIEW explode(sequence(1, most)) x AS m"
    " LATERAL VIEW explode(sequence(m, most)) y AS n",
}


class Data:
    def __init__(self, yarn):
        self.yarn, self.root = yarn, f"/user/{yarn.user}/runs-{secrets.token_hex(4)}"
        self.spin_for(ENDLESS)

    def documents(self, *submit_args):
        cluster = self.yarn.document
        cluster["default_submit_args"] += submit_args
        root = f"hdfs://{self.root}"
        return [
            cluster,
            sales.dataset("yarn", "rounds", f"{root}/rounds", "csv", {"most": "int"}),
            sales.dataset("yarn", "words", f"{root}/words", "json", {"word": "string"})
            | {"writable": True},
        ]

    def spin_for(self, rounds):
        self.yarn.put(f"{self.root}/rounds/most.csv", f"most\n{rounds}\n")

    def words(self):
        folder = f"{self.root}/words"
        parts = [name for name in self.yarn.listdir(folder) if name.startswith("part-")]
        lines = b"".join(self.yarn.get(f"{folder}/{name}") for name in parts).splitlines()
        return [json.loads(line)["word"] for line in lines]


async def spinning(app, run_id):
    run = await until(app, run_id, lambda run: statuses(run)[-1] != "pending", 400)
    assert (run["status"], statuses(run)[-1]) == ("running", "running"), run
    return run


async def test_cancel_and_the_time_limit_kill_the_application_and_keep_its_write(tmp_path, yarn):
    data = Data(yarn)
    async with serve(tmp_path, data.documents()) as app:
        plan_id, began = await plan(app, "yarn", [WRITE, SPIN]), time.monotonic()
        run_id = await start(app, plan_id)
        try:
            await spinning(app, run_id)
            took = time.monotonic() - began
        finally:
            await app.call("cancel_run", run_id=run_id)
        cancelled = await ended(app, run_id)
        assert (cancelled["status"], cancelled.get("error")) == ("cancelled", None)
        assert statuses(cancelled) == ["succeeded", "cancelled"]

        again = await start(app, plan_id, resume_run_id=run_id, timeout_seconds=took)
        late = await ended(app, again)
        assert (late["status"], late["error"]["code"]) == ("failed", "timeout"), late
    for run in (cancelled, late):
        assert yarn.application(run["app_id"])["state"] == "KILLED"
        assert run["steps"][0]["write"] == "committed"
    assert data.words() == ["once"]


async def test_a_second_attempt_writes_nothing_twice_and_reads_a_named_diagnosis(tmp_path, yarn):
    data = Data(yarn)
    async with serve(tmp_path, data.documents("--conf", "spark.yarn.maxAppAttempts=2")) as app:
        broken = await app.submit(
            "yarn", "import no_such_module", "--conf", "spark.yarn.maxAppAttempts=1"
        )
        await app.wait("yarn", broken)
        yarn.wait_for_log_aggregation(broken)
        why = {"id": "why", "tool": "dag_diagnosis", "app_id": broken}
        write = WRITE | {"sql": "SELECT rule AS word FROM why WHERE severity = 'critical'"}
        run_id = await start(app, await plan(app, "yarn", [why, write, SPIN]))
        try:
            first = await spinning(app, run_id)
            data.spin_for(3)
            shut_down_driver(yarn, first["app_id"])
            run = await ended(app, run_id)
        finally:
            await app.call("cancel_run", run_id=run_id)
    assert (run["status"], statuses(run)) == ("succeeded", ["succeeded"] * 3), run
    assert len(attempts(yarn, run["app_id"])) == 2
    assert run["steps"][2]["preview"]["rows"][0][0] == 6
    cause = run["steps"][0]["result"]["cause"]
    assert "no_such_module" in cause["evidence"]
    assert data.words() == [cause["rule"]]


def attempts(yarn, app_id):
    url = f"{yarn.rm_url}/ws/v1/cluster/apps/{app_id}/appattempts"
    return httpx.get(url, trust_env=False).json()["appAttempts"]["appAttempt"]


def shut_down_driver(yarn, app_id):
    (attempt,) = attempts(yarn, app_id)
    url = f"{yarn.rm_url}/ws/v1/cluster/containers/{attempt['containerId']}/signal"
    user = {"user.name": yarn.user}
    httpx.post(f"{url}/FORCEFUL_SHUTDOWN", params=user, trust_env=False).raise_for_status()
