"""Two appliances on one state folder, as two MCP clients start them on a laptop."""

import asyncio
import os
import threading

import pytest

from tests.submit.scripted_client import scripted_cluster
from tests.submit.test_bad_days import JOB, begin, recorded, request
from tests.support.appliance import serve, serve_stdio
from tests.support.standin import stand_in
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def test_a_key_submits_once_whichever_appliance_is_asked(tmp_path, scripted):
    documents = [scripted.document()]
    async with serve_stdio(tmp_path, documents) as one, serve_stdio(tmp_path, documents) as other:
        for key in "abcd":
            call = request(JOB, idempotency_key=key)
            answers = await asyncio.gather(*(a.call("spark_submit", **call) for a in (one, other)))
            assert {answer["app_id"] for answer in answers} == {scripted.applications()[-1]["id"]}
    assert len(scripted.launches()) == 4


async def test_a_second_appliance_leaves_the_first_ones_submissions_alone(tmp_path):
    """One is staging its jar, and the other waits for the only slot."""
    stored = threading.Event()

    def hdfs(asked):
        if asked.query.get("op") == "LISTSTATUS":
            return {"FileStatuses": {"FileStatus": []}}
        if asked.query.get("op") == "CREATE":
            return 307, "", {"Location": f"{namenode.url}/data"}
        return stored.wait(60) and (201, "")

    calls = [request(name, idempotency_key=name) for name in ("app.jar", "job.py")]
    with scripted_cluster(tmp_path / "scripted") as cluster, stand_in(hdfs) as namenode:
        documents = [cluster.document(work_dir="hdfs:///work", webhdfs_url=namenode.url)]
        async with serve(tmp_path, documents, args=["--max-submissions", "1"]) as first:
            folders = first.state / "submissions"
            for number, call in enumerate(calls, 1):
                await first.call("upload_file", path=call["args"][0], content="kept")
                await first.error("spark_submit", **call, timeout_seconds=0.05)
                await eventually(lambda n=number: len(list(folders.glob("*/files/0/*"))) == n)
            (abandoned := folders / "appliance-abandoned").mkdir()
            for folder in folders.iterdir():
                os.utime(folder, (1, 1))

            async with serve(tmp_path, documents) as second:
                await eventually(lambda: not abandoned.exists())
                for call in calls:
                    error = await second.error("spark_submit", **call, timeout_seconds=0.3)
                    assert error["code"] == "timeout"
                stored.set()
                answers = [await second.call("spark_submit", **call) for call in calls]
        jar, script = cluster.applications()
    assert [answer["app_id"] for answer in answers] == recorded(first) == [jar["id"], script["id"]]
    assert script["script"] == "kept"


async def test_one_appliance_finishes_what_a_killed_one_began(tmp_path, scripted):
    call, documents = request(JOB, "gate", idempotency_key="k"), [scripted.document()]
    async with serve(tmp_path, documents) as first, serve(tmp_path, documents) as second:
        await begin(first, scripted, call)
        await second.error("spark_submit", **call, timeout_seconds=0.05)
        first.process.kill()
        scripted.open_gate()
        answer = await second.call("spark_submit", **call)
    assert [application["id"] for application in scripted.applications()] == [answer["app_id"]]
