"""Each fault on each source gives an error or a marked gap, and never a false all-clear."""

import asyncio
import re
import socket
import struct
import threading
import time
from itertools import count

import pytest

from tests.support.appliance import serve
from tests.support.log_servers import page
from tests.support.resource_manager import report, resource_manager, yarn_document
from tests.support.spark_api import CONF, answers, at, executor, quantiles, stage
from tests.support.standin import stand_in

pytestmark = pytest.mark.slow

SLOW, FAILED, BASELINE = 1, 2, 3
HEAP_OOM = "# java.lang.OutOfMemoryError: Java heap space\n"
LOST = "Job aborted due to stage failure: ExecutorLostFailure (executor 1 exited)"
SERVERS = {"ResourceManager": r"/ws/v1/cluster/", "NodeManager": r"/node/", "History": r"/shs/"}
REQUESTS = ("stages", "jobs", "sql", "environment", "allexecutors", "taskSummary", "taskList")
OVER = threading.Event()


def hang(request):
    OVER.wait(120)


def reset(request):
    request.raw.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.raw.connection.close()


def truncate(request):
    request.raw.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n[{"id":')


FAULTS = {
    "slow": hang,
    "reset": reset,
    "truncated": truncate,
    "redirect loop": lambda request: (302, "", {"Location": request.path}),
    "HTML": lambda _: (200, "<html><body>Sign in</body></html>", {"Content-Type": "text/html"}),
    **{str(status): lambda _, status=status: (status, "no") for status in (401, 429, 503)},
}


def container(number, index):
    return f"container_1790000000000_{number:04}_01_{index:06}"


def spark(number, node):
    """A hot task in one query, which the baseline shares at a tenth of the size."""
    seconds = 6 if number == BASELINE else 60
    row = stage(0, 0, seconds, shuffleReadBytes=2**30, shuffleReadRecords=10**7)
    served = answers([row], seconds, CONF | {"spark.submit.deployMode": "cluster"})
    served[""]["id"] = report(number)["id"]
    served["/jobs"][0] |= {"submissionTime": at(0), "completionTime": at(seconds)}
    served["/sql"] = [
        {"id": 0, "description": row["name"], "successJobIds": [0], "duration": seconds * 1000}
        | {"modifiedConfigs": {"spark.sql.shuffle.partitions": "8"}}
    ]
    hot = (seconds * 900, 9 * 10**6, 2**29)
    served["/stages/0/0/taskSummary"] = quantiles((500, 10**4, 2**20), hot)
    if number == FAILED:
        link = f"http://{node}/node/containerlogs/{container(number, 2)}/etl/stdout?start=-4096"
        served["/allexecutors"][1] = executor("1", hostPort=node, executorLogs={"stdout": link})
        served["/jobs"][0]["status"] = "FAILED"
        row |= {"status": "FAILED", "failureReason": LOST, "numFailedTasks": 4}
        served["/stages/0/0/taskList"] = []
    return served


def healthy(request):
    """One server as ResourceManager, NodeManager and History Server."""
    node, path = request.headers["Host"], request.path
    number = int(found[1]) if (found := re.search(r"_1790000000000_(\d+)", path)) else None
    if path.startswith("/shs/"):
        return spark(number, node).get(path[found.end() :], (404, ""))
    if path.endswith("/appattempts"):
        attempt = {"id": 1, "containerId": container(number, 1), "nodeHttpAddress": node}
        return {"appAttempts": {"appAttempt": [attempt | {"nodeId": node}]}}
    if path.startswith("/node/containerlogs/"):
        logs = {
            f"{container(number, 1)}/etl/stderr": f"ERROR User class threw exception: {LOST}\n",
            f"{container(number, 2)}/etl/stdout": HEAP_OOM,
        }
        text = logs.get(path.removeprefix("/node/containerlogs/"), "")
        return 200, page(f"<pre>{text}</pre>"), {"Content-Type": "text/html"}
    reports = [report(SLOW), report(FAILED, final="FAILED"), report(BASELINE)]
    return resource_manager(reports)(request)


def sick(paths, fault):
    return lambda request: (fault if re.search(paths, request.path) else healthy)(request)


@pytest.fixture(scope="module")
def down():
    """A port that is bound but not listening refuses every connection."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture(scope="module")
async def ask(tmp_path_factory, down):
    """Gives the replies about the slow run, the failed run and the comparison."""
    with stand_in(None) as server:
        shs = f"{server.url}/shs"
        clusters = [
            yarn_document(server.url, "patient", shs_url=shs),
            yarn_document(server.url, "hasty", shs_url=shs, timeout_seconds=1),
            yarn_document(down, "no-rm", shs_url=shs),
            yarn_document(server.url, "no-history", shs_url=down),
        ]
        async with serve(tmp_path_factory.mktemp("faults"), clusters) as app:
            versions = count()

            async def three_questions(handler, cluster_id="patient"):
                server.handler = rewritten(handler, next(versions))

                async def question(tool, number, **more):
                    ids = {"cluster_id": cluster_id, "app_id": report(number)["id"]}
                    return (await app.attempt(tool, **ids, **more))[1]

                return await asyncio.gather(
                    question("analyze_spark_log", SLOW, include_timeline=True),
                    question("analyze_spark_log", FAILED),
                    question("compare_applications", SLOW, baseline_app_id=report(BASELINE)["id"]),
                )

            try:
                yield three_questions
            finally:
                OVER.set()


def rewritten(handler, version):
    """Each event log looks new, so that nothing cached hides a fault."""

    def handle(request):
        reply = handler(request)
        if isinstance(reply, dict) and "attempts" in reply:
            reply["attempts"][0]["lastUpdated"] = at(100 + version)
        return reply

    return handle


@pytest.fixture(scope="module")
async def whole(ask):
    slow, failed, comparison = replies = await ask(healthy)
    assert [finding["rule"] for finding in slow["findings"]] == ["data_skew"]
    assert failed["cause"]["rule"] == "executor_heap_oom"
    assert (comparison["verdict"], len(comparison["regressions"])) == ("slower", 1)
    return replies


def gist(reply):
    rules = [finding["rule"] for finding in reply.get("findings", ())]
    return reply.get("outcome"), (reply.get("cause") or {}).get("rule"), rules, reply.get("totals")


def assert_honest(replies, whole):
    marked = 0
    for reply, usual in zip(replies, whole, strict=True):
        if "error" in reply:
            assert reply["error"]["code"] in ("upstream_unavailable", "upstream_denied", "timeout")
        elif set(reply["not_checked"]) <= set(usual["not_checked"]):
            assert gist(reply) == gist(usual)
            continue
        marked += 1
    assert marked
    slow, failed, comparison = replies
    assert slow.get("cause") is None
    assert failed.get("outcome") != "succeeded"
    if "error" not in comparison:
        assert comparison["verdict"] == "slower"
        assert [regression["seconds"] for regression in comparison["regressions"]] == [[6, 60]]
        assert comparison["reasons"] == comparison["resolved_findings"] == []


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("server", SERVERS)
async def test_a_sick_server(ask, whole, server, fault):
    cluster_id = "hasty" if fault == "slow" else "patient"
    assert_honest(await ask(sick(SERVERS[server], FAULTS[fault]), cluster_id), whole)


@pytest.mark.parametrize("cluster_id", ["no-rm", "no-history"])
async def test_a_server_that_is_down(ask, whole, cluster_id):
    assert_honest(await ask(healthy, cluster_id), whole)


@pytest.mark.parametrize("runs", ["000[12]", "000[23]"], ids=["this run", "the baseline"])
@pytest.mark.parametrize("name", REQUESTS)
async def test_one_request_that_fails(ask, whole, name, runs):
    assert_honest(await ask(sick(rf"/shs/.*_{runs}/(.*/)?{name}$", FAULTS["HTML"])), whole)


async def test_a_cause_found_without_yarn_says_so(ask):
    _, failed, comparison = await ask(healthy, "no-rm")
    assert failed["cause"]["rule"] == "executor_heap_oom"
    assert "No active ResourceManager" in failed["not_checked"][0]
    assert "No active ResourceManager" in comparison["not_checked"][0]


async def test_recorded_failures_outlive_a_list_that_they_do_not_need(ask):
    _, failed, _ = await ask(sick(r"/node/|/sql$", FAULTS["HTML"]))
    assert failed["cause"]["evidence"].startswith("[failure of stage 0] ")


async def test_many_answers_that_each_come_just_in_time_are_not_waited_for(ask):
    def dawdle(request):
        time.sleep(0.7)
        return healthy(request)

    slow, _, comparison = await ask(dawdle, "hasty")
    assert "error" in slow or "in time" in " ".join(slow["not_checked"])
    assert "in time" in comparison["error"]["message"]
