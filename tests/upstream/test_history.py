import asyncio
import threading

import pytest

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.errors import NotFound, UpstreamUnavailable
from appliance.upstream.answer_cache import Answer, AnswerCache
from appliance.upstream.history import HistoryServer, open_live
from appliance.upstream.http import Upstream
from tests.support.spark_api import APP_ID, ROOT, answers, attempt, spark_api, stage
from tests.support.waiting import eventually


@pytest.fixture
def server():
    with spark_api() as server:
        server.answers = answers([stage(0, 0, 10)])
        yield server


@pytest.fixture
async def upstream(server):
    upstream = Upstream(Cluster(id="h", type="history", shs_url=server.url))
    yield upstream
    await upstream.aclose()


@pytest.fixture
def history(server, upstream):
    return HistoryServer(upstream, server.url)


def asked(server, path):
    return sum(request.path == ROOT + path for request in server.requests)


async def jobs(history, attempt=None):
    return await (await history.open(APP_ID, attempt)).get("jobs")


async def test_a_finished_application_is_fetched_once(server, history):
    first, *others = await asyncio.gather(*(jobs(history) for _ in range(16)))
    assert all(other == first for other in [*others, await jobs(history)])
    assert asked(server, "/jobs") == 1


async def test_a_caller_that_leaves_does_not_cancel_the_others(server, history):
    release = threading.Event()
    server.answers["/jobs"] = lambda _: release.wait(60) and [{"jobId": 7}]
    api = await history.open(APP_ID)
    leaver, stayer = (asyncio.create_task(api.get("jobs")) for _ in range(2))
    await eventually(lambda: asked(server, "/jobs"))
    leaver.cancel()
    release.set()
    assert await stayer == [{"jobId": 7}]


@pytest.mark.parametrize("fault", [(500, "boom"), (404, "no such app"), "<html>Log in</html>"])
async def test_an_error_is_not_kept(server, history, fault):
    good, server.answers["/jobs"] = server.answers["/jobs"], fault
    with pytest.raises((UpstreamUnavailable, NotFound)):
        await jobs(history)
    server.answers["/jobs"] = good
    assert await jobs(history) == good


async def test_an_unfinished_application_is_not_kept(server, history):
    server.answers[""]["attempts"] = [attempt(completed=False)]
    await jobs(history)
    server.answers["/jobs"] = []
    assert await jobs(history) == []


async def test_a_stale_copy_of_a_finished_application_is_not_kept(server, history):
    final, server.answers["/jobs"] = server.answers["/jobs"], [{"jobId": 0, "status": "RUNNING"}]
    await jobs(history)
    server.answers["/jobs"] = final
    assert await jobs(history) == final


async def test_a_later_attempt_takes_over(server, history):
    server.answers |= {"/9/jobs": [{"jobId": 9}], "/10/jobs": [{"jobId": 10}]}
    server.answers[""]["attempts"] = [attempt(attemptId="9")]
    assert await jobs(history) == [{"jobId": 9}]
    server.answers[""]["attempts"].insert(0, attempt(attemptId="10"))
    assert await jobs(history) == [{"jobId": 10}]
    assert await jobs(history, "9") == [{"jobId": 9}]
    with pytest.raises(NotFound, match="attempt 3"):
        await jobs(history, "3")


async def test_a_named_attempt_is_looked_up_until_it_has_ended(server, history):
    for completed in (False, True, True):
        server.answers[""]["attempts"] = [attempt(completed=completed)]
        assert (await history.open(APP_ID, "1")).complete == completed
    assert asked(server, "") == 2


async def test_client_mode_is_attempt_one(server, history):
    assert await jobs(history, "1") == server.answers["/jobs"]


async def test_clusters_do_not_share_answers(server, history):
    await jobs(history)
    other = Upstream(Cluster(id="other", type="history", shs_url=server.url))
    await jobs(HistoryServer(other, server.url))
    await other.aclose()
    assert asked(server, "/jobs") == 2


async def test_a_driver_is_asked_every_time_with_the_proxys_cookie(server, upstream):
    for _ in range(2):
        await (await open_live(upstream, server.url, APP_ID)).get("jobs")
    assert asked(server, "/jobs") == 2
    assert {request.headers["Cookie"] for request in server.requests} == {f"checked_{APP_ID}=true"}


async def test_another_kind_of_server_is_an_outage_not_an_empty_list(history):
    with pytest.raises(UpstreamUnavailable, match="did not answer as Spark does"):
        await history.applications()


async def test_a_huge_answer_reads_like_a_small_one(server, history):
    rows = [{"jobId": n, "name": "é" * 200} for n in range(limits.INLINE_JSON_BYTES // 1000)]
    server.answers |= {"/jobs": rows, "/stages": "[" + " " * limits.INLINE_JSON_BYTES}
    api = await history.open(APP_ID)
    assert await api.get("jobs") == rows
    with pytest.raises(UpstreamUnavailable, match="did not answer with JSON"):
        await api.get("stages")


async def test_the_cache_keeps_to_its_bound():
    cache, made = AnswerCache(max_bytes=100), []

    async def get(key, size):
        async def produce():
            made.append(key)
            return Answer(key, size, final=True)

        assert (await cache.get(key, produce)).value == key

    for key, size in [("a", 60), ("a", 60), ("huge", 101), ("a", 60), ("b", 60), ("a", 60)]:
        await get(key, size)
    assert made == ["a", "huge", "b", "a"]
