"""Hadoop 2.7 with two ResourceManagers, Spark 2.4, and a gateway laid out as Knox is."""

import asyncio
from base64 import b64encode
from pathlib import Path

import pytest

from tests.cluster.classpath import java_home
from tests.cluster.cluster import USER
from tests.cluster.releases import SPARK_2_4
from tests.matrix.authority import Authority
from tests.matrix.calls import Job
from tests.matrix.gateway import gateway
from tests.matrix.legacy import Legacy
from tests.support.appliance import serve
from tests.support.programs import run_installer
from tests.support.waiting import eventually

pytestmark = pytest.mark.matrix
TOTAL = "<b>total</b> & 42"
ARGUMENTS = ["two words", 'it\'s "$HOME"', '{"a": {"b": {}}}', "`echo ran` {{PWD}} <CPS>", r"\\ \$"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Legacy(tmp_path_factory.mktemp("hadoop-2")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def behind_gateway(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    authority, password = Authority(folder / "tls"), folder / "password"
    password.write_text("gateway-password")
    routes = {
        "resourcemanager": f"{cluster.rm_urls['rm2']}/ws",
        "sparkhistory": cluster.history.url,
        "jobhistory": f"{cluster.settings.log_server_url}/jobhistory",
    }
    with gateway(folder, authority, routes, login=(USER, password.read_text())) as url:
        yield {
            "kind": "Cluster",
            "id": "gateway",
            "rm_url": f"{url}/resourcemanager",
            "shs_url": f"{url}/sparkhistory",
            "log_server_url": f"{url}/jobhistory/logs",
            "auth_type": "basic",
            "auth_username": USER,
            "auth_password_file": str(password),
            "ssl_ca_bundle": str(authority.bundle),
        }


@pytest.fixture(scope="module")
async def app(cluster, behind_gateway, tmp_path_factory):
    folder, tools = tmp_path_factory.mktemp("appliance"), java_home(SPARK_2_4.java) / "bin"
    source = Path(__file__).with_name("java") / "Sum.java"
    run_installer(tools / "javac", "-cp", f"{SPARK_2_4.home()}/jars/*", "-d", folder, source)
    run_installer(tools / "jar", "cf", folder / "sum.jar", "-C", folder, "Sum.class")
    jar = b64encode((folder / "sum.jar").read_bytes()).decode()
    async with serve(folder, [cluster.document(), behind_gateway]) as app:
        await app.call("upload_file", path="sum.jar", content=jar, encoding="base64")
        yield app


async def submit(app, *arguments, options=()):
    args = [*options, "--class", "Sum", "sum.jar", *map(str, arguments)]
    answer = await app.call("spark_submit", cluster_id="yarn", args=args, timeout_seconds=240)
    assert answer["app_id"], answer
    assert "spark2-submit" in str(answer["command"])
    return Job(app, "yarn", answer["app_id"])


async def check_logs(job, source):
    lines = (await job.printed(TOTAL, source))["text"].split("\n")
    assert (len(lines), lines[-1]) == (2000, TOTAL)
    assert (await job.log("stdout", skip_lines=5000))["text"].startswith("row 0\n")
    assert "Running Spark version 2.4" in (await job.log("stderr"))["text"]
    assert "task 22 was here" in (await job.log("stderr", container="1", filter="was here"))["text"]


async def check_fair_queues(app, tmp_path):
    answer = await app.call("fetch_cluster_env", cluster_id="yarn", section="queues")
    leaves = {queue["name"].removeprefix("root.") for queue in answer["queues"] if queue["leaf"]}
    teams = {"teams.ads", "teams.search.daily", "teams.search.hourly"}
    assert leaves == {"default", "agents", "tiny", *teams}
    held = await submit(app, tmp_path, options=["--queue", "teams.ads"])
    assert await held.is_listed(queue="ads", state="pending")
    assert "maximum of 0 applications" in str(await held.call("analyze_spark_log"))
    assert (await held.call("kill_application"))["outcome"] == "killed"


async def test_queues_nodes_and_totals(app):
    for cluster_id in ("yarn", "gateway"):
        answer = await app.call("fetch_cluster_env", cluster_id=cluster_id, section="queues")
        names = {queue["name"].removeprefix("root.") for queue in answer["queues"]}
        assert names >= {"default", "agents", "tiny"}, answer
        nodes = await app.call("fetch_cluster_env", cluster_id=cluster_id)
        assert nodes["nodes_by_state"] == {"RUNNING": 1}
        totals = await app.call("fetch_cluster_env", cluster_id=cluster_id, section="metrics")
        assert "16384" in str(totals["metrics"])


async def test_a_jar_from_submission_to_diagnosis(app, tmp_path):
    release = tmp_path / "release"
    job = await submit(app, release, *ARGUMENTS, options=["--queue", "agents"])
    try:
        await check_logs(job, "nodemanager_html")
        running = await job.call("get_application_status")
        assert (running["outcome"], running["user"]) == ("running", USER)
        assert await job.is_listed(state="running")
        assert not await job.is_listed(state="failed,killed")
        live = await job.call("fetch_spark_metrics", path="executors")
        assert live["source"] == "driver"
        await job.through("gateway").printed(TOTAL, "nodemanager_html")
    finally:
        release.touch()

    assert (await job.wait())["outcome"] == "succeeded"
    for seen in (job, job.through("gateway")):
        await check_logs(seen, "log_server_html")
        assert await seen.is_listed(state="succeeded", queue="agents", name="Sum")
        diagnosis = await seen.call("analyze_spark_log")
        assert (diagnosis["outcome"], diagnosis["cause"]) == ("succeeded", None)
        assert diagnosis["profile"], diagnosis
    printed = await job.log("stdout", filter="^argument")
    assert printed["text"].split("\n") == [f"argument {word}" for word in ARGUMENTS]


async def test_a_failing_jar_is_diagnosed(app, tmp_path):
    job = await submit(app, tmp_path, "fail")
    assert (await job.wait())["outcome"] == "failed"
    diagnosis = await job.call("analyze_spark_log")
    assert "NumberFormatException: For input string" in str(diagnosis["cause"]), diagnosis


async def test_a_failover_while_one_job_runs_and_another_waits(app, cluster, tmp_path):
    running = await submit(app, tmp_path / "never", options=["--queue", "tiny"])
    waiting = await submit(app, tmp_path / "never", options=["--queue", "tiny"])
    await running.printed(TOTAL, "nodemanager_html")
    assert (await waiting.call("analyze_spark_log"))["outcome"] == "pending"
    assert (await waiting.call("kill_application"))["outcome"] == "killed"
    watching = asyncio.create_task(running.wait())

    with cluster.masters_held_until_the_node_joins("rm1"):
        await asyncio.to_thread(cluster.crash, "rm2")
        error = await app.error("list_applications", cluster_id="yarn")
        assert error["code"] == "upstream_unavailable"
        await asyncio.to_thread(cluster.activate, "rm1")

    await eventually(lambda: running.is_listed(state="running"), pause=1)
    assert await waiting.is_listed(state="killed")
    await running.printed(TOTAL, "nodemanager_html")
    assert (await running.call("kill_application"))["outcome"] == "killed"
    assert (await watching)["outcome"] == "killed"
    assert (await running.call("kill_application"))["already_finished"]
    await check_fair_queues(app, tmp_path)
