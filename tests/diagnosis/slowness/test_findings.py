"""Runs that are too large, too old or too broken to make for real."""

import json

import pytest

from appliance.diagnosis.budget import fitted
from appliance.diagnosis.report import Diagnosis, Finding, Fix
from tests.support.spark_api import answers, at, attempt, executor, quantiles, stage

GIB = 2**30
HOT = quantiles((1000, 1000, 10**5), (60_000, 9 * 10**6, 10**9))
SPILL = {"memoryBytesSpilled": 8 * GIB, "diskBytesSpilled": GIB}


def skewed(stage_id, start):
    return stage(stage_id, start, start + 60, executorRunTime=67_000, shuffleReadBytes=GIB)


async def test_findings_are_ranked_by_cost_and_repeats_merged(given):
    stages = [stage(n, 10 * n, 10 * n + 10, **SPILL) for n in range(3)] + [skewed(3, 30)]
    job = given(answers(stages, 90) | {"/stages/3/0/taskSummary": HOT})
    skew, spill = (await job.diagnosis())["findings"]
    assert (skew["rule"], skew["cost_seconds"]) == ("data_skew", 59)
    assert skew["evidence"].startswith("In stage 3 (count at report.py:13): ")
    assert (spill["rule"], spill["cost_seconds"]) == ("spill", 15)
    assert spill["evidence"].endswith("Also in stages 1, 2.")


async def test_one_hot_task_among_500_stages_takes_a_dozen_requests(given):
    stages = [stage(n, n, n + 1) for n in range(500)] + [skewed(500, 500)]
    job = given(answers(stages, 560) | {"/stages/500/0/taskSummary": HOT})
    diagnosis = await job.diagnosis()
    assert [finding["rule"] for finding in diagnosis["findings"]] == ["data_skew"]
    assert any("Skew in 497 lesser stages" in note for note in diagnosis["not_checked"])
    assert len(job.requests) <= 12


async def test_a_spark_2_server_still_shows_skew(given):
    stages = [stage(n, n, n + 1) for n in range(6)] + [skewed(6, 6)]
    for row in stages:
        del row["jvmGcTime"]
    old = answers(stages, 66) | {"/stages/6/0/taskSummary": HOT}
    del old["/sql"]
    job = given(old)
    diagnosis = await job.diagnosis()
    assert [finding["rule"] for finding in diagnosis["findings"]] == ["data_skew"]
    assert any("no SQL API" in note for note in diagnosis["not_checked"])
    assert "Spark 3" in (await job.refusal("sql"))["message"]


async def test_without_stage_gc_times_the_executors_tell(given):
    row = stage(0, 0, 100)
    del row["jvmGcTime"]
    workers = [executor(name, totalGCTime=120_000, totalDuration=400_000) for name in "12"]
    findings = await given(answers([row]) | {"/allexecutors": workers}).findings()
    assert "30%" in findings["gc_pressure"]["evidence"]


async def test_a_fix_stays_within_the_clusters_policy(given):
    findings = await given(answers([stage(0, 0, 100, jvmGcTime=400_000)])).findings()
    option, size = findings["gc_pressure"]["fix"]["args"]
    assert option == "--executor-memory"
    assert 8192 < int(size.removesuffix("m")) <= 10240 / 1.1


@pytest.mark.parametrize(("peak_gib", "args"), [(1, None), (3, ["--executor-memory", "9280m"])])
async def test_more_heap_is_asked_for_only_where_it_was_used(given, peak_gib, args):
    workers = [executor(n, peakMemoryMetrics={"JVMHeapMemory": peak_gib * 2**30}) for n in "12"]
    served = answers([stage(0, 0, 200, jvmGcTime=400_000)], 200) | {"/allexecutors": workers}
    fix = (await given(served).findings())["gc_pressure"]["fix"]
    assert fix.get("args") == args
    assert ("more will not help" in fix["advice"]) == (args is None)


async def test_a_partial_answer_says_so_and_is_not_kept(given):
    served = answers([skewed(0, 0)], 60) | {"/stages/0/0/taskSummary": (500, "boom")}
    job = given(served)
    note = (await job.diagnosis())["not_checked"][-1]
    assert note.startswith("Skew and stragglers: ")
    assert note.endswith("/taskSummary answered 500: boom")
    served["/stages/0/0/taskSummary"] = HOT
    assert "data_skew" in await job.findings()


def test_shortening_one_answer_leaves_the_next_one_whole():
    advice = "Salt the hot key. " * 20
    kept = Finding(rule="data_skew", severity="warning", evidence="hot", fix=Fix(advice=advice))
    notes = [f"{n} " + "x" * 250 for n in range(20)]
    answer = fitted(Diagnosis(outcome="unknown", cause=None, findings=[kept], not_checked=notes))
    assert len(answer.findings[0].fix.advice) < len(advice)
    assert (kept.fix.advice, answer.findings[0].summary) == (advice, None)


@pytest.mark.parametrize(("idle", "severity"), [(50, "info"), (70, "warning"), (400, "critical")])
async def test_driver_time_is_graded_by_what_it_cost(given, idle, severity):
    findings = await given(answers([stage(0, idle, idle + 10)], idle + 10)).findings()
    assert findings["driver_time"]["severity"] == severity


async def test_stages_that_spark_dropped_are_not_driver_time(given):
    served = answers([stage(2000, 900, 1000)], 1000)
    served["/jobs"][0]["jobId"] = 700
    diagnosis = await given(served).diagnosis()
    assert diagnosis["findings"] == []
    assert any("Stages before 2000" in note for note in diagnosis["not_checked"])


async def test_a_killed_drivers_time_stops_at_its_last_event(given):
    served = answers([stage(0, 0, 10), stage(1, 10, 0, status="ACTIVE", completionTime=None)])
    served["/stages"][0]["executorRunTime"] = 0
    served[""]["attempts"] = [attempt(completed=False, lastUpdated=at(10**7))]
    diagnosis = await given(served).diagnosis()
    assert diagnosis["profile"]["seconds"] == 10
    assert diagnosis["findings"] == []


async def test_the_profile_follows_the_longer_of_two_branches(given):
    branches = [stage(0, 10, 30, tasks=2), stage(1, 10, 50, tasks=2), stage(2, 50, 100, tasks=80)]
    profile = (await given(answers(branches)).diagnosis())["profile"]
    assert profile["critical_path"] == {
        "stages": 2,
        "seconds_with_unlimited_cores": 10 + 40 + 5,
        "longest": [
            "stage 2 (count at report.py:12): 50.0 s",
            "stage 1 (count at report.py:11): 40.0 s",
        ],
    }
    assert profile["estimated_seconds_by_executors"] == {"1": 150, "4": 75, "8": 62.5}
    assert profile["wasted_core_hours"] == round((800 - 40 - 80 - 400) / 3600, 3)


async def test_an_application_with_everything_wrong_fits_4_kb(given):
    name = "save at " + "x" * 70 + " password=" + "hunter2" * 20
    wrong = SPILL | {"name": name, "jvmGcTime": 400_000, "shuffleWriteBytes": 90 * GIB}
    wrong |= {"numFailedTasks": 9, "resultSize": GIB, "shuffleFetchWaitTime": 400_000}
    wrong |= {"shuffleWriteTime": 4 * 10**11, "attemptId": 1, "inputBytes": 9 * GIB}
    stages = [stage(n, 1000 + 100 * n, 1100 + 100 * n, **wrong) for n in range(9)]
    diagnosis = await given(answers(stages, 1900)).diagnosis()
    text = json.dumps(diagnosis, separators=(",", ":"), ensure_ascii=False)
    assert len(text.encode()) <= 4096
    assert len(diagnosis["findings"]) >= 4
    assert diagnosis["findings_omitted"]
    assert "hunter" not in text
