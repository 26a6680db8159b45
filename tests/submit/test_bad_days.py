"""Timeouts, crashes, outages and limits: nothing is lost, and nothing is submitted twice."""

import asyncio
import os
import re
import signal
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from appliance.clusters.yarn import YarnBackend
from appliance.config.cluster import Cluster
from appliance.state.folder import StateFolder
from tests.support.appliance import serve, write_config
from tests.support.local import alive
from tests.support.standin import stand_in
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
JOB = "hdfs:///jobs/etl.py"


def request(*args, **arguments):
    return {"cluster_id": "prod", "args": list(args), **arguments}


def recorded(app):
    with closing(sqlite3.connect(app.state / "appliance.db")) as database:
        return [app_id for (app_id,) in database.execute("SELECT app_id FROM submissions")]


async def begin(app, scripted, call):
    """Leaves the submission waiting at its gate."""
    launched = len(scripted.launches())
    error = await app.error("spark_submit", **call, timeout_seconds=0.05)
    assert error["code"] == "timeout"
    await eventually(lambda: len(scripted.launches()) > launched)
    return error


async def test_a_timeout_names_the_key_and_the_job_keeps_its_files(tmp_path, scripted):
    async with serve(tmp_path, [scripted.document()]) as app:
        await app.call("upload_file", path="job.py", content="first")
        error = await begin(app, scripted, request("job.py", "gate"))
        await app.call("upload_file", path="job.py", content="second")
        scripted.open_gate()
        key = re.search(r"idempotency_key='(.+?)'", error["hint"])[1]
        answer = await app.call("spark_submit", **request("job.py", "gate", idempotency_key=key))
    (application,) = scripted.applications()
    assert (application["id"], application["script"]) == (answer["app_id"], "first")


async def test_neither_a_disconnect_nor_a_shutdown_loses_the_application(tmp_path, scripted):
    call = request(JOB, "gate", idempotency_key="k")
    async with serve(tmp_path, [scripted.document()], connect=False) as app:
        async with app.agent() as agent:
            waiting = asyncio.create_task(agent.call("spark_submit", **call))
            await eventually(scripted.launches)
            waiting.cancel()
        app.process.terminate()
        scripted.open_gate()
        await eventually(lambda: app.process.poll() is not None)
    scripted.is_up = False
    async with serve(tmp_path, [scripted.document()]) as app:
        answer = await app.call("spark_submit", **call)
    assert [application["id"] for application in scripted.applications()] == [answer["app_id"]]


async def test_after_sigkill_the_orphaned_client_is_awaited_and_recorded(tmp_path, scripted):
    call = request(JOB, "gate", idempotency_key="k")
    async with serve(tmp_path, [scripted.document()]) as app:
        await begin(app, scripted, call)
        await begin(app, scripted, request(JOB, "gate"))
        app.process.kill()
    async with serve(tmp_path, [scripted.document()]) as app:
        assert (await app.error("spark_submit", **call, timeout_seconds=0.5))["code"] == "timeout"
        scripted.open_gate()
        answer = await app.call("spark_submit", **call)
        await eventually(lambda: all(recorded(app)))
    assert answer["replayed"]
    assert answer["app_id"].endswith(f"_{scripted.launches()[0]['pid']}")
    assert sorted(recorded(app)) == sorted(a["id"] for a in scripted.applications())
    assert len(scripted.launches()) == 2


async def test_a_hung_client_does_not_outlive_its_timeout_by_a_crash(tmp_path, scripted):
    async with serve(tmp_path, [scripted.document()]) as app:
        await begin(app, scripted, request(JOB, "gate"))
        app.process.kill()
    orphan = psutil.Process(scripted.launches()[0]["pid"])
    hasty = scripted.document(submit_policy={"client_timeout_seconds": 0.5})
    async with serve(tmp_path, [hasty], connect=False):
        await eventually(lambda: not alive(orphan))


async def test_a_key_that_died_with_its_client_is_used_once_yarn_confirms_it(tmp_path, scripted):
    call = request(JOB, "gate", idempotency_key="k")
    async with serve(tmp_path, [scripted.document()]) as app:
        await begin(app, scripted, call)
        app.process.kill()
        os.kill(scripted.launches()[0]["pid"], signal.SIGKILL)
    scripted.open_gate()
    scripted.is_up = False
    async with serve(tmp_path, [scripted.document()]) as app:
        assert (await app.error("spark_submit", **call))["code"] == "upstream_unavailable"
        assert len(scripted.launches()) == 1
        scripted.is_up = True
        answer = await app.call("spark_submit", **call)
    assert [application["id"] for application in scripted.applications()] == [answer["app_id"]]


async def test_the_rate_limit_counts_only_launches_and_outlives_a_reload(tmp_path, scripted):
    limited = scripted.document(rate_limit_per_min=2)
    first = request(JOB, idempotency_key="k")
    async with serve(tmp_path, [limited, {**limited, "id": "other"}]) as app:
        await app.call("spark_submit", **first)
        await app.call("spark_submit", **first)
        await app.call("spark_submit", **request(JOB, dry_run=True))
        await app.error("spark_submit", **request("missing.py"))
        await app.call("spark_submit", **request(JOB))
        await app.call("spark_submit", cluster_id="other", args=[JOB])
        write_config(app.config, [{**limited, "name": "Renamed"}])

        async def reloaded():
            return "Renamed" in str(await app.call("list_clusters"))

        await eventually(reloaded)
        error = await app.error("spark_submit", **request(JOB))
        assert error["code"] == "rate_limited"
        assert re.search(r"\d+ s", error["hint"])
        assert (await app.call("spark_submit", **first))["replayed"]
    assert len(scripted.launches()) == 3


async def test_clients_are_limited_and_one_cluster_cannot_take_them_all(tmp_path, scripted):
    documents = [scripted.document(id=name) for name in ("prod", "second", "third")]
    async with serve(tmp_path, documents, args=["--max-submissions", "2"]) as app:

        async def queue(cluster_id):
            await app.error(
                "spark_submit", cluster_id=cluster_id, args=[JOB, "gate"], timeout_seconds=0.3
            )

        await asyncio.gather(queue("prod"), queue("prod"), queue("prod"))
        assert (await app.call("spark_submit", cluster_id="second", args=[JOB]))["app_id"]
        await queue("second")
        await eventually(lambda: len(scripted.launches()) >= 3)
        await queue("third")
        assert len(scripted.launches()) == 3
        scripted.open_gate()
        await eventually(lambda: len(scripted.applications()) == 6)


async def test_a_binary_that_has_gone_is_reported_at_use(tmp_path, scripted):
    async with serve(tmp_path, [scripted.document()]) as app:
        scripted.binary.unlink()
        error = await app.error("spark_submit", **request(JOB))
    assert "spark_submit_execute_bin" in error["hint"]


async def test_staged_jars_stay_while_their_job_may_need_them(tmp_path):
    ages = {
        "appliance-ended": 1,
        "appliance-live": 1,
        "appliance-new": 1000 * time.time(),
        "own": 1,
    }
    entries = [
        {"pathSuffix": name, "type": "DIRECTORY", "length": 0, "modificationTime": modified}
        for name, modified in ages.items()
    ]
    answers = {
        "LISTSTATUS": {"FileStatuses": {"FileStatus": entries}},
        "DELETE": {"boolean": True},
        None: {"apps": {"app": [{"id": "application_1_1", "applicationTags": "a,appliance-live"}]}},
    }
    with stand_in(lambda asked: answers[asked.query.get("op")]) as server:
        cluster = Cluster(id="prod", rm_url=server.url, webhdfs_url=server.url, work_dir="/work")
        await YarnBackend(cluster, StateFolder(tmp_path)).launcher.tidy()
    deleted = [asked.path for asked in server.requests if asked.method == "DELETE"]
    assert deleted == ["/webhdfs/v1/work/staged/appliance-ended"]
