"""Crashes, outages, reloads and a full disk in the middle of a run."""

import asyncio
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.pipeline.runs.calls import ended, plan, reload, start, statuses, until
from tests.pipeline.runs.staged import STEPS
from tests.support.appliance import serve, serve_stdio
from tests.support.local import HOST
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def begin(app, stage):
    return await stage.driver(app, await start(app, await plan(app, "prod", STEPS)))


async def test_an_application_whose_submission_a_crash_cut_off_is_found(tmp_path, stage):
    stage.behave("gate")
    async with serve(tmp_path, stage.documents()) as app:
        run_id = await start(app, await plan(app, "prod", STEPS))
        await eventually(stage.launches)
        app.process.kill()
    async with serve(tmp_path, stage.documents()) as app:
        assert (await app.call("get_run", run_id=run_id))["status"] == "queued"
        stage.open_gate()
        (await stage.driver(app, run_id)).succeed()
        assert (await ended(app, run_id))["status"] == "succeeded"
    assert len(stage.launches()) == 1


async def test_a_run_that_had_not_been_submitted_starts_after_the_restart(tmp_path, stage):
    stage.behave("gate")
    async with serve(tmp_path, stage.documents(), args=["--max-submissions", "1"]) as app:
        plan_id = await plan(app, "prod", STEPS)
        run_ids = [await start(app, plan_id), await start(app, plan_id)]
        await eventually(stage.launches)
        app.process.kill()
    stage.open_gate()
    async with serve(tmp_path, stage.documents()) as app:
        for run_id in run_ids:
            (await stage.driver(app, run_id)).succeed()
            assert (await ended(app, run_id))["status"] == "succeeded"
    assert len(stage.applications()) == 2


async def test_an_outage_is_never_a_final_status(tmp_path, stage):
    async with serve(tmp_path, stage.documents(shs_url=stage.url)) as app:
        driver = await begin(app, stage)
        # The History Server knows only a first attempt, which failed.
        attempt = {"attemptId": "1", "completed": True, "exitCode": 1}
        stage.history, stage.is_up = {"id": driver.app_id, "attempts": [attempt]}, False
        run = await until(app, driver.run_id, lambda run: "out of date" in run.get("note", ""))
        assert run["status"] in ("queued", "running")
        driver.succeed()
        stage.is_up = True
        run = await ended(app, driver.run_id)
    assert (run["status"], run.get("note")) == ("succeeded", None)


async def test_the_time_limit_holds_after_a_day_of_downtime_but_spares_a_success(tmp_path, stage):
    async with serve(tmp_path, stage.documents()) as app:
        late, done = await begin(app, stage), await begin(app, stage)
        app.process.kill()
    done.succeed()
    with closing(sqlite3.connect(app.state / "appliance.db")) as db, db:
        db.execute("UPDATE runs SET body = json_set(body, '$.created', unixepoch() - 86400)")
    async with serve(tmp_path, stage.documents()) as app:
        await eventually(lambda: stage.state(late.app_id)[0] == "KILLED")
        assert (await ended(app, done.run_id))["status"] == "succeeded"
        assert (await ended(app, late.run_id))["error"]["code"] == "timeout"


async def test_a_run_outlives_reloads_that_move_or_remove_its_cluster(tmp_path, stage):
    async with serve(tmp_path, stage.documents()) as app:
        first, second = await begin(app, stage), await begin(app, stage)
        await reload(app, stage.documents(work_dir=(tmp_path / "elsewhere").as_uri()))
        first.step("q")
        await until(app, first.run_id, lambda run: statuses(run)[0] == "succeeded")
        await reload(app, [HOST])
        first.succeed()
        assert (await ended(app, first.run_id))["status"] == "succeeded"
    async with serve(tmp_path, [HOST]) as app:
        second.succeed()
        await until(app, second.run_id, lambda run: "was removed" in run.get("note", ""))
        await reload(app, stage.documents())
        assert (await ended(app, second.run_id))["status"] == "succeeded"


async def test_a_full_disk_refuses_new_runs_and_delays_the_one_under_way(tmp_path, stage):
    async with serve(tmp_path, stage.documents()) as app:
        plan_id = await plan(app, "prod", STEPS)
        driver = await stage.driver(app, await start(app, plan_id))
        process = psutil.Process(app.process.pid)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
        try:
            assert "disk" in (await app.error("run_plan", plan_id=plan_id))["hint"]
            driver.succeed()
            run = await until(app, driver.run_id, lambda run: "artifact" in run.get("note", ""))
            assert run["status"] in ("queued", "running")
        finally:
            process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
        assert statuses(await ended(app, driver.run_id)) == ["succeeded", "succeeded"]
    assert len(stage.launches()) == 1


async def test_two_servers_may_share_a_state_folder(tmp_path, stage):
    async with serve(tmp_path, stage.documents()) as app:
        driver = await stage.driver(app, await start(app, await plan(app, "prod", STEPS[:1])))
        plan_id = await plan(app, "prod", STEPS)
        async with serve_stdio(tmp_path, app.config) as other:
            both = (start(server, plan_id, idempotency_key="k") for server in (app, other))
            assert len(set(await asyncio.gather(*both))) == 1
            assert (await other.call("cancel_run", run_id=driver.run_id))["status"] == "cancelled"
        assert (await ended(app, driver.run_id))["status"] == "cancelled"
        assert f"Run {driver.run_id} of operator: cancelled" in app.output.read_text()
