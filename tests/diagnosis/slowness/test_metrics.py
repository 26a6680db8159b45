import json

import pytest

from appliance import limits
from tests.support.spark_api import answers, at, attempt, executor, stage


@pytest.mark.parametrize(
    "path", ["logs", "../../version", "stages/1/../../logs", "jobs?status=failed", "stages/٣"]
)
async def test_an_unknown_path_is_refused_before_any_request(given, path):
    job = given(answers([]))
    assert (await job.refusal(path))["code"] == "invalid_argument"
    assert job.requests == []


async def test_the_latest_attempt_is_the_default(given):
    served = answers([]) | {"/1/jobs": [{"jobId": 1}], "/2/jobs": [{"jobId": 2}]}
    served[""]["attempts"] = [attempt(attemptId="2"), attempt(attemptId="1", completed=False)]
    job = given(served)
    latest, first = await job.metrics("jobs"), await job.metrics("jobs", attempt=1)
    assert (latest["attempt"], latest["jobs"]) == ("2", [{"jobId": 2}])
    assert first["jobs"] == [{"jobId": 1}]
    assert "note" in first
    assert "note" not in latest


async def test_an_outage_is_not_an_empty_list(given):
    job = given(answers([]) | {"/stages": (500, "boom"), "/sql": (500, "boom")})
    for path in ("stages", "stages/1", "sql"):
        assert (await job.refusal(path))["code"] == "upstream_unavailable"


async def test_a_secret_is_masked_before_its_text_is_cut_or_searched(given):
    reason = "x" * 270 + " jdbc:mysql://app:hunter2hunter2@db/sales " + "y" * 500
    job = given(answers([stage(0, 0, 9), stage(1, 0, 1, status="FAILED", failureReason=reason)]))
    failed, _ = (await job.metrics("stages"))["stages"]
    assert "hunter" not in failed["failureReason"]
    assert failed["failureReason"].endswith("more characters]")
    assert (await job.metrics("stages", search="hunter"))["total"] == 0
    assert (await job.metrics("stages", search="MYSQL"))["total"] == 1


async def test_a_call_site_is_named_without_its_folders(given):
    site = "collect at /data/appcache/container_1_0001_01_000001/job.py:5"
    job = given(answers([stage(0, 0, 1, name=site, description="Load at /data/in")]))
    (row,) = (await job.metrics("stages"))["stages"]
    assert (row["name"], row["description"]) == ("collect at job.py:5", "Load at /data/in")


async def test_a_page_is_bounded_in_bytes(given):
    job = given(answers([stage(n, 0, 1, description="d" * 300) for n in range(1000)]))
    page = await job.metrics("stages", limit=1000)
    assert len(json.dumps(page["stages"], separators=(",", ":"))) < limits.METRICS_PAGE_BYTES * 1.01
    assert page["truncated"]
    assert page["next_offset"] == len(page["stages"])


async def test_failed_tasks_are_found_where_the_server_ignores_the_filter(given):
    tasks = [{"taskId": n, "status": "FAILED" if n == 7 else "SUCCESS"} for n in range(9)]
    served = answers([stage(0, 0, 1, numFailedTasks=1)])
    served["/stages/0/0/taskList"] = lambda request: tasks[: int(request.query["length"])]
    answer = await given(served).metrics("stages/0")
    assert [task["taskId"] for task in answer["failed_tasks"]] == [7]


async def test_the_timeline_counts_the_dead(given):
    lost = executor("1", isActive=False, removeTime=at(50), removeReason="Exit code 52")
    listed = [executor("2", addTime=at(60)), lost, executor("driver", 0)]
    job = given(answers([]) | {"/allexecutors": listed})
    events = (await job.metrics("timeline"))["timeline"]
    assert [(e["executors"], e["cores"]) for e in events][-3:] == [(1, 4), (0, 0), (1, 4)]
    assert events[-2]["removeReason"] == "Exit code 52"
    assert [row["id"] for row in (await job.metrics("executors", status="dead"))["executors"]] == [
        "1"
    ]
