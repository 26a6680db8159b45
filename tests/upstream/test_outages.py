"""An outage of one source is never taken for an application's end or absence."""

import gzip
import json
import threading
import zlib
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import spark_api
from tests.support.appliance import serve
from tests.support.resource_manager import report, resource_manager, yarn_document
from tests.support.spark_api import APP_ID
from tests.support.standin import stand_in

ON_YARN = {"cluster_id": "yarn", "app_id": APP_ID}
IN_HISTORY = {"cluster_id": "history", "app_id": APP_ID}
RUNNING = resource_manager([report(1, "RUNNING", "UNDEFINED", id=APP_ID)])
KILLED = resource_manager([report(1, "KILLED", "KILLED", id=APP_ID)])
FAILED_ATTEMPT = spark_api.answers([]) | {"/jobs": [{"jobId": 0, "status": "FAILED"}]}
DEAD_PROXY = [(404, "<html>nginx</html>"), (404, "404 page not found"), (404, "")]
RELEASE = threading.Event()


def down(request):
    return 500, "boom"


def hung(request):
    RELEASE.wait(120)


def history_with(answers):
    def handle(request):
        if request.path == "/api/v1/applications":
            return [FAILED_ATTEMPT[""]]
        return answers.get(request.path.removeprefix(spark_api.ROOT), (404, "no such app"))

    return handle


def until_killed(reply, afterwards):
    """A ResourceManager that answers a kill with `reply`, and all else then with `afterwards`."""
    kills = []

    def handle(request):
        if request.method == "PUT":
            kills.append(request)
            return reply
        return afterwards(request) if kills else RUNNING(request)

    return handle


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as stack:
        names = ("rm", "other", "history", "node", "logs")
        yield {name: stack.enter_context(stand_in(down)) for name in names}
        RELEASE.set()


@pytest.fixture
def on(servers):
    for server in servers.values():
        server.handler = down
        server.requests.clear()
    servers["rm"].handler = RUNNING
    servers["history"].handler = history_with(FAILED_ATTEMPT)
    return SimpleNamespace(**servers)


@pytest.fixture(scope="module")
async def app(tmp_path_factory, servers):
    rm, other, history, node, logs = (server.url for server in servers.values())
    documents = [
        yarn_document(rm, shs_url=history, log_server_url=logs),
        yarn_document([other, rm], "ha", url_allowlist=[f"{node}/api/*"]),
        {"kind": "Cluster", "id": "history", "type": "history", "shs_url": history},
    ]
    async with serve(tmp_path_factory.mktemp("outages"), documents) as app:
        yield app


async def test_an_ended_attempt_is_not_taken_for_a_finished_kill(app, on):
    on.rm.handler = down
    assert (await app.error("kill_application", **ON_YARN))["code"] == "upstream_unavailable"
    assert {request.method for request in on.rm.requests} == {"GET"}
    assert "another attempt" in (await app.call("get_application_status", **ON_YARN))["note"]


async def test_a_wait_outlasts_a_failover_and_an_earlier_attempt(app, on):
    phases = [RUNNING] * 2 + [down] * 4
    on.rm.handler = lambda request: (phases.pop(0) if phases else KILLED)(request)
    status = await app.call("get_application_status", **ON_YARN, wait_seconds=60)
    assert (status["outcome"], status["source"]) == ("killed", "resource_manager")


async def test_a_status_outlives_its_list_of_attempts(app, on):
    on.rm.handler = lambda request: (down if "attempts" in request.path else RUNNING)(request)
    status = await app.call("get_application_status", **ON_YARN)
    assert (status["outcome"], "attempts" in status) == ("running", False)
    assert "attempts could not be read" in status["note"]


@pytest.mark.parametrize("reply", [None, (504, "Gateway timeout")])
async def test_a_kill_whose_answer_is_lost_is_confirmed_and_not_repeated(app, on, reply):
    on.rm.handler = until_killed(reply, KILLED)
    answer = await app.call("kill_application", **ON_YARN)
    assert (answer["outcome"], answer["already_finished"]) == ("killed", False)
    assert [request.method for request in on.rm.requests].count("PUT") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "afterwards", "state"),
    [("<html>Sign in</html>", RUNNING, "still running"), ({"error": "expired"}, down, "unknown")],
)
async def test_a_gateways_own_answer_does_not_accept_a_kill(app, on, reply, afterwards, state):
    on.rm.handler = until_killed(reply, afterwards)
    message = (await app.error("kill_application", **ON_YARN))["message"]
    assert message.startswith("The kill may not have arrived")
    assert state in message


@pytest.mark.slow
async def test_a_hung_resource_manager_is_overtaken_and_then_left_alone(app, on):
    on.other.handler = hung
    for _ in range(3):
        assert (await app.call("list_applications", cluster_id="ha"))["applications"]
    assert len(on.other.requests) == 1


@pytest.mark.slow
async def test_a_hung_cluster_does_not_close_an_allowlisted_url(app, on):
    on.rm.handler = on.other.handler = hung
    on.node.handler = lambda request: "[]"
    page = await app.call("fetch_url", url=f"{on.node.url}/api/v1/applications", timeout_seconds=20)
    assert page["body"] == "[]"


@pytest.mark.parametrize("reply", DEAD_PROXY)
async def test_a_dead_proxys_404_is_an_outage(app, on, reply):
    on.rm.handler, on.history.handler = (lambda request: reply), history_with({})
    assert (await app.error("get_application_status", **ON_YARN))["code"] == "upstream_unavailable"
    on.history.handler = lambda request: reply
    error = await app.error("get_application_status", **IN_HISTORY)
    assert error["code"] == "upstream_unavailable"


async def test_a_404_that_a_gateway_has_reworded_is_still_not_found(app, on):
    on.rm.handler = lambda r: RUNNING(r) if r.path.endswith("/apps") else DEAD_PROXY[0]
    on.history.handler = history_with({"": DEAD_PROXY[0]})
    assert (await app.error("get_application_status", **ON_YARN))["code"] == "not_found"


async def test_a_log_is_not_missing_while_the_log_server_is(app, on):
    container = APP_ID.replace("application", "container") + "_01_000001"
    link = f"{on.node.url}/node/containerlogs/{container}/etl"
    ended = report(1, id=APP_ID, amContainerLogs=link, masterNodeId="127.0.0.1:8041")
    on.rm.handler = resource_manager([ended])
    on.node.handler = gone = lambda request: (404, {"RemoteException": {"message": "not found"}})
    on.logs.handler = lambda request: DEAD_PROXY[0]
    assert (await app.error("get_application_logs", **ON_YARN))["code"] == "upstream_unavailable"
    on.logs.handler = gone
    assert (await app.error("get_application_logs", **ON_YARN))["code"] == "not_found"


@pytest.mark.parametrize("path", ["jobs", "stages", "environment"])
@pytest.mark.parametrize("reply", [{"error": "session expired"}, "null", ["denied"]])
async def test_a_gateways_own_json_is_not_read_as_sparks(app, on, path, reply):
    unfinished = {"id": APP_ID, "attempts": [spark_api.attempt(completed=False)]}
    on.history.handler = history_with({"": unfinished, f"/{path}": reply})
    error = await app.error("fetch_spark_metrics", **IN_HISTORY, path=path)
    assert error["message"].endswith("did not answer as Spark does.")


async def test_a_list_of_one_may_be_written_as_that_one(app, on):
    on.rm.handler = lambda request: {"apps": {"app": report(1)}}
    listing = await app.call("list_applications", cluster_id="yarn", state="succeeded")
    assert [found["name"] for found in listing["applications"]] == ["job 1"]


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
async def test_a_compressed_answer_is_read_whole_or_not_at_all(app, on, coding, pack):
    packed = pack(b" " * 3_000_000 + json.dumps({"clusterMetrics": {"totalMB": 7}}).encode())
    question = {"cluster_id": "yarn", "section": "metrics"}
    on.rm.handler = lambda request: (200, packed, {"Content-Encoding": coding})
    assert await app.call("fetch_cluster_env", **question) == {"metrics": {"totalMB": 7}}
    on.rm.handler = lambda request: (200, packed[:-9], {"Content-Encoding": coding})
    assert "broke off" in (await app.error("fetch_cluster_env", **question))["message"]


async def test_no_more_is_inflated_than_was_asked_for(app, on):
    def peak_kb():
        status = Path(f"/proc/{app.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0])

    bomb, before = gzip.compress(b" " * 80_000_000), peak_kb()
    on.rm.handler = lambda request: (200, bomb, {"Content-Encoding": "gzip"})
    page = await app.call("fetch_url", url=f"{on.rm.url}/ws/v1/cluster/apps", max_bytes=10)
    assert page["truncated"]
    assert peak_kb() - before < 30_000
