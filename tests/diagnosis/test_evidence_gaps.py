"""What one real cluster cannot show: outages, client mode, the Fair Scheduler, a full cluster."""

import time

import pytest

from tests.support.appliance import serve
from tests.support.resource_manager import report, resource_manager, yarn_document
from tests.support.standin import stand_in

APP = report(1)["id"]
CONTAINER = "container_1790000000000_0001_01_00000{}"
LOST = "ExecutorLostFailure (executor 1 exited) Reason: Container from a bad node. Exit status: 143"
ABORTED = f"Job aborted due to stage failure: Task 0 in stage 0.0 failed 4 times: {LOST}"
TIMES = {
    "submissionTime": "2026-09-21T10:00:00.000GMT",
    "completionTime": "2026-09-21T10:00:09.000GMT",
}


@pytest.fixture(scope="module")
def upstream():
    with stand_in(None) as server:
        yield server


@pytest.fixture
def diagnose(app, upstream):
    async def ask(handler, tool=app.call):
        upstream.handler = handler
        upstream.requests.clear()
        return await tool("analyze_spark_log", cluster_id="yarn", app_id=APP)

    return ask


@pytest.fixture(scope="module")
async def app(upstream, tmp_path_factory):
    cluster = yarn_document(upstream.url, shs_url=f"{upstream.url}/shs")
    async with serve(tmp_path_factory.mktemp("gaps"), [cluster]) as app:
        yield app


def cluster(application, *, spark=None, logs=None, **sections):
    """One server as ResourceManager, NodeManager and, given `spark`, History Server."""
    rm = resource_manager([application], **sections)

    def handle(request):
        node, name = request.headers["Host"], request.path.rpartition("/")[2]
        if request.path.startswith("/shs/"):
            return (503, "down") if spark is None else history(name, node)
        if name == "appattempts" and logs is not None:
            attempt = {"id": 1, "containerId": CONTAINER.format(1), "nodeHttpAddress": node}
            return {"appAttempts": {"appAttempt": [attempt | {"nodeId": node}]}}
        if request.path.startswith("/node/containerlogs/") and name in ("stdout", "stderr"):
            number = next(n for n in (1, 2) if CONTAINER.format(n) in request.path)
            page = f'<td class="content"><pre>{logs.get((number, name), "")}</pre></td>'
            return (
                200,
                f"<html><table><tr>{page}</tr></table></html>",
                {"Content-Type": "text/html"},
            )
        return rm(request)

    def history(name, node):
        link = f"http://{node}/node/containerlogs/{CONTAINER.format(2)}/etl/stdout?start=-4096"
        # Unfinished, so that no answer is kept from one test to the next.
        answers = {
            APP: {"id": APP, "attempts": [{"completed": False}]},
            "environment": {"sparkProperties": list(spark.get("conf", {}).items())},
            "allexecutors": [{"id": "1", "hostPort": node, "executorLogs": {"stdout": link}}],
        }
        return (answers | spark).get(name, [])

    return handle


def client_mode(job_status):
    conf = {"spark.master": "yarn", "spark.submit.deployMode": "client"}
    stage = {"stageId": 0, "attemptId": 0, "status": "FAILED", "name": "save at a.py:1"}
    stage["failureReason"] = "Job aborted: java.io.IOException: No space left on device"
    job = {"jobId": 0, "status": job_status, "stageIds": [0], **TIMES}
    return {"conf": conf, "jobs": [job], "stages": [stage] if job_status == "FAILED" else []}


async def test_a_healthy_application_costs_no_log_request(diagnose, upstream):
    answer = await diagnose(cluster(report(1), spark={}, logs={}))
    assert (answer["outcome"], answer["cause"]) == ("succeeded", None)
    assert not [request.path for request in upstream.requests if "log" in request.path]


async def test_yarn_is_asked_once_for_the_applications_report(diagnose, upstream):
    await diagnose(cluster(report(1), spark={}))
    assert [request.path for request in upstream.requests].count(f"/ws/v1/cluster/apps/{APP}") == 1


async def test_a_retry_that_the_history_server_has_yet_to_see_is_waited_for(diagnose):
    master = "http://127.0.0.1/node/containerlogs/container_1790000000000_0001_02_000001/etl"
    just_ended = report(1, amContainerLogs=master, finishedTime=time.time() * 1000)
    first, second = ({"attemptId": name, "completed": True} for name in "12")
    listings, paths = iter([[first]]), []
    usual = cluster(just_ended, spark={})

    def handle(request):
        paths.append(request.path)
        is_listing = request.path == f"/shs/api/v1/applications/{APP}"
        return (
            {"id": APP, "attempts": next(listings, [second, first])}
            if is_listing
            else usual(request)
        )

    await diagnose(handle)
    assert [path[-9:] for path in paths if path.endswith("/stages")] == ["/2/stages"]


async def test_an_outage_of_the_history_server_is_said(diagnose):
    answer = await diagnose(cluster(report(1)))
    assert answer["findings"] == []
    assert answer["not_checked"][0].startswith("Performance, stages and executors: ")


async def test_with_every_server_down_there_is_no_diagnosis(diagnose, app):
    error = await diagnose(lambda request: (503, "down"), app.error)
    assert error["code"] == "upstream_unavailable"


async def test_yarns_diagnostics_suffice(diagnose):
    diagnostics = (
        f"AM Container for appattempt_1 exited with exitCode: -104\n"
        f"Container [pid=1,containerID={CONTAINER.format(1)}] "
        "is running beyond physical memory limits. "
        "Current usage: 4.5 GB of 4 GB physical memory used"
    )
    answer = await diagnose(cluster(report(1, "FAILED", "FAILED", diagnostics=diagnostics)))
    assert answer["cause"]["rule"] == "driver_container_memory_limit"
    assert answer["cause"]["evidence"].startswith("[diagnostics] ")
    assert answer["cause"]["fix"]["args"] == ["--conf", "spark.driver.memoryOverhead=2560m"]
    assert any(note.startswith("Driver logs: ") for note in answer["not_checked"])


async def test_a_failure_with_no_evidence_has_no_cause_and_says_so(diagnose):
    answer = await diagnose(cluster(report(1, "FAILED", "FAILED")))
    assert (answer["outcome"], answer["cause"]) == ("failed", None)
    assert any(note.startswith("The cause: ") for note in answer["not_checked"])


async def test_a_lost_executors_own_log_is_read_for_the_root(diagnose):
    logs = {
        (1, "stderr"): f"ERROR ApplicationMaster: User class threw exception: {ABORTED}\n",
        (2, "stdout"): "#\n# java.lang.OutOfMemoryError: Java heap space\n",
    }
    spark = {"conf": {"spark.executor.memory": "6g"}}
    answer = await diagnose(cluster(report(1, final="FAILED"), spark=spark, logs=logs))
    cause = answer["cause"]
    assert (cause["rule"], cause["symptoms"]) == ("executor_heap_oom", ["executor_lost"])
    assert cause["evidence"].startswith("[executor 1 stdout, line 2] ")
    assert cause["fix"]["args"] == ["--executor-memory", "12g"]


async def test_yarns_success_proves_nothing_in_client_mode(diagnose):
    answer = await diagnose(cluster(report(1), spark=client_mode("SUCCEEDED")))
    assert (answer["outcome"], answer["cause"]) == ("unknown", None)
    assert "get_application_status say succeeded, but in client mode" in answer["not_checked"][0]
    assert answer["not_checked"][0].endswith("log_text.")


async def test_a_failed_last_job_overrules_it(diagnose):
    answer = await diagnose(cluster(report(1), spark=client_mode("FAILED")))
    assert (answer["outcome"], answer["cause"]["rule"]) == ("failed", "local_disk_full")


def fair_queue(name, used_mb, **fields):
    def resources(memory):
        return {"memory": memory, "vCores": memory // 1024}

    sizes = {"usedResources": used_mb, "fairResources": 8192, "maxResources": 16384}
    counts = {"numActiveApps": 2, "numPendingApps": 1, "maxApps": 50}
    return {"queueName": name, **{k: resources(v) for k, v in sizes.items()}, **counts, **fields}


@pytest.mark.parametrize(
    ("own", "free_mb", "limit", "args"),
    [
        (
            {"used_mb": 16384},
            9000,
            "uses 16 GiB of its maximum of 16 GiB",
            ["--queue", "root.spare"],
        ),
        (
            {"used_mb": 4096, "maxApps": 2},
            9000,
            "its maximum of 2 applications",
            ["--queue", "root.spare"],
        ),
        ({"used_mb": 4096}, 512, "the cluster has 512 MiB free", None),
        ({"used_mb": 4096}, 9000, None, None),
    ],
)
async def test_a_wait_names_the_limit_that_is_reached(diagnose, own, free_mb, limit, args):
    children = [fair_queue("root.default", **own), fair_queue("root.spare", 0)]
    root = {"queueName": "root", "childQueues": {"queue": children}}
    answer = await diagnose(
        cluster(
            report(1, "ACCEPTED", "UNDEFINED"),
            scheduler={"scheduler": {"schedulerInfo": {"rootQueue": root}}},
            metrics={"clusterMetrics": {"totalMB": 65536, "availableMB": free_mb}},
        )
    )
    assert answer["outcome"] == "pending"
    if limit:
        assert limit in answer["cause"]["summary"]
        assert answer["cause"]["fix"].get("args") == args
    else:
        assert answer["cause"] is None
        assert "Limits per user" in answer["not_checked"][0]
