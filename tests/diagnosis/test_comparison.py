"""Pairs of runs whose times must be exact, which real ones never are."""

import json

import pytest

from tests.support.appliance import serve
from tests.support.spark_api import CONF, answers, stage
from tests.support.standin import stand_in

GIB = 2**30
PER_RUN = {
    "spark.app.id": "again",
    "spark.org.apache.spark.deploy.yarn.AmIpFilter.param.PROXY_URI_BASES": "http://rm/proxy/again",
}


def step(stage_id, start, end, name, **fields):
    return stage(stage_id, start, end, name=name, **fields)


def read(stage_id, start, end, line=10, size=GIB):
    return step(stage_id, start, end, f"count at job.py:{line}", inputBytes=size, inputRecords=size)


def loop(seconds, conf):
    stages = [step(n, n * seconds, (n + 1) * seconds, "first at job.py:7") for n in range(300)]
    return answers(stages, 300 * seconds, conf)


RUNS = {
    "usual": answers([read(0, 0, 10), step(1, 10, 20, "save at job.py:20")], 20),
    "again": answers([read(0, 0, 10), step(1, 10, 21, "save at job.py:20")], 21, CONF | PER_RUN),
    "grown": answers(
        [
            step(0, 0, 5, "take at job.py:3"),
            read(1, 5, 65, line=14, size=6 * GIB),
            step(2, 65, 75, "save at job.py:24"),
        ],
        75,
        CONF | {"spark.executor.memory": "2g", "spark.hadoop.fs.s3a.secret.key": "hunter2hunter2"},
    ),
    "quick-loop": loop(1, CONF),
    "slow-loop": loop(3, CONF | {f"spark.team.setting{n}": "x" * 200 for n in range(200)}),
}


def history(request):
    app_id, slash, path = request.path.removeprefix("/api/v1/applications/").partition("/")
    if app_id not in RUNS:
        return 404, "no such app"
    return RUNS[app_id].get(slash + path, (404, "")) if path else RUNS[app_id][""] | {"id": app_id}


@pytest.fixture(scope="module")
async def app(tmp_path_factory):
    with stand_in(history) as server:
        cluster = {"kind": "Cluster", "id": "shs", "type": "history", "shs_url": server.url}
        async with serve(tmp_path_factory.mktemp("comparison"), [cluster]) as app:
            yield app


async def compare(app, app_id, baseline):
    return await app.call(
        "compare_applications", cluster_id="shs", app_id=app_id, baseline_app_id=baseline
    )


async def test_noise_is_no_regression(app):
    comparison = await compare(app, "again", "usual")
    assert comparison["verdict"] == "similar"
    assert comparison["regressions"] == comparison["reasons"] == []
    assert comparison["changed_settings"] == {}


async def test_stages_are_matched_although_ids_and_lines_moved(app):
    comparison = await compare(app, "grown", "usual")
    grown, added = comparison["regressions"]
    assert grown == {
        "where": "stage 1 (count at job.py:14)",
        "baseline": "stage 0 (count at job.py:10)",
        "seconds": [10, 60],
        "why": ["input grew from 1 GiB to 6 GiB (6x)"],
    }
    assert (added["where"], added["seconds"]) == ("stage 0 (take at job.py:3)", [0, 5])
    assert comparison["changed_settings"] == {
        "spark.executor.memory": ["4g", "2g"],
        "spark.hadoop.fs.s3a.secret.key": [None, "***"],
    }
    assert (await compare(app, "usual", "grown"))["verdict"] == "faster"


async def test_a_loop_is_one_regression_and_the_answer_stays_small(app):
    comparison = await compare(app, "slow-loop", "quick-loop")
    (regression,) = comparison["regressions"]
    assert (regression["seconds"], regression["also"]) == (
        [300, 900],
        "299 more from the same line",
    )
    assert "more changed_settings" in comparison["omitted"]
    assert len(json.dumps(comparison, separators=(",", ":"), ensure_ascii=False).encode()) <= 4096


@pytest.mark.parametrize(("baseline", "code"), [("usual", "invalid_argument"), ("no", "not_found")])
async def test_a_baseline_that_cannot_serve(app, baseline, code):
    arguments = {"cluster_id": "shs", "app_id": "usual", "baseline_app_id": baseline}
    assert (await app.error("compare_applications", **arguments))["code"] == code
