"""What is kept of a job, with a shell script in the place of spark-submit."""

import json
import os
import time

import psutil
import pytest

from appliance import limits
from tests.support.appliance import serve
from tests.support.local import HOST, alive, history_servers, job_processes, working_in
from tests.support.waiting import eventually

# It runs the job's file as a shell script, with the event log's path in $EVENT_LOG.
SPARK_SUBMIT = """#!/bin/sh
for last; do :; done
EVENT_LOG="../events/$(basename "$(dirname "$PWD")")" exec sh "$last"
"""
STARTED = 'touch "$EVENT_LOG.inprogress"\n'


def cluster(folder):
    program = folder / "spark-submit"
    program.write_text(SPARK_SUBMIT)
    program.chmod(0o755)
    return {**HOST, "spark_submit_execute_bin": str(program), "rate_limit_per_min": 0}


@pytest.fixture(scope="module")
async def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keeping")
    async with serve(folder, [cluster(folder)]) as app:
        yield app


async def run(app, script):
    job = {"cluster_id": "local", "app_id": await app.submit("local", script)}
    return job, await app.wait(**job)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "outcome", "exit_code", "diagnostics"),
    [
        ("echo Traceback", "succeeded", 0, None),
        ("echo no input; exit 3", "failed", 3, "code 3.\nno input"),
        ("kill -9 $$", "failed", 137, "a lack of memory."),
        (
            r"""printf 'Exception in thread "main" a.Boom: why\n\tat a.B.c(B.java:1)\n"""
            r"""27/01/01 10:00:00 INFO Hook: done\n' >&2; exit 1""",
            "failed",
            1,
            "a.Boom: why\n\tat a.B.c(B.java:1)",
        ),
    ],
)
async def test_the_exit_decides_the_outcome(app, script, outcome, exit_code, diagnostics):
    _, status = await run(app, script)
    assert (status["outcome"], status["exit_code"]) == (outcome, exit_code)
    if diagnostics:
        assert status["diagnostics"].endswith(diagnostics)
    else:
        assert "diagnostics" not in status


@pytest.mark.slow
async def test_a_flood_of_output_keeps_its_end_and_stays_bounded(app):
    job, _ = await run(
        app, f"yes {'x' * 99} | head -c {3 * limits.LOCAL_LOG_BYTES}; echo; echo end"
    )
    logs = await app.call("get_application_logs", **job, tail_lines=1)
    (stdout,) = [file for file in logs["files"] if file["stream"] == "stdout"]
    assert stdout["text"] == "end"
    kept = (app.state / "local/local/jobs" / job["app_id"]).glob("stdout*")
    assert sum(part.stat().st_size for part in kept) < 2 * limits.LOCAL_LOG_BYTES + limits.MB


@pytest.mark.slow
async def test_what_a_job_leaves_running_ends_with_it(app):
    job, status = await run(app, "sleep 900 &")
    assert status["outcome"] == "succeeded"
    await eventually(lambda: not job_processes(app, job["app_id"]))


@pytest.mark.slow
async def test_a_link_in_place_of_the_event_log_is_not_followed(app, tmp_path):
    (tmp_path / "private").write_text("not an event log")
    job, _ = await run(app, f'ln -s {tmp_path}/private "$EVENT_LOG"')
    assert (await app.error("fetch_spark_metrics", **job))["code"] == "not_found"
    assert not list((app.state / "local/local/event-logs").glob(f"{job['app_id']}*"))


@pytest.mark.slow
async def test_a_job_whose_keeper_is_killed_ends_as_unknown(app):
    app_id = await app.submit("local", STARTED + "exec sleep 900")
    (keeper,) = [p for p in job_processes(app, app_id) if p.ppid() == app.process.pid]
    keeper.kill()
    status = await app.wait("local", app_id)
    assert status["outcome"] == "unknown"
    assert "not recorded" in status["note"]
    await eventually(lambda: not job_processes(app, app_id))


@pytest.mark.slow
async def test_output_that_the_disk_refuses_is_noted_and_the_outcome_is_kept(app, tmp_path):
    script = f"until [ -e {tmp_path}/full ]; do sleep 0.05; done; seq 100000; exit 3"
    job = {"cluster_id": "local", "app_id": await app.submit("local", STARTED + script)}
    (keeper,) = [p for p in job_processes(app, job["app_id"]) if p.ppid() == app.process.pid]
    keeper.rlimit(psutil.RLIMIT_FSIZE, (limits.KB, limits.KB))
    (tmp_path / "full").touch()
    assert (await app.wait(**job))["exit_code"] == 3
    logs = await app.call("get_application_logs", **job)
    assert logs["partial"]
    assert "output is missing" in logs["note"]


@pytest.mark.slow
async def test_old_jobs_are_removed_and_running_ones_never(app, tmp_path):
    (tmp_path / "theirs").write_text("kept")
    old, _ = await run(app, f"ln -s {tmp_path} link; mkdir -p locked/in; chmod 0 locked")
    running = {"cluster_id": "local", "app_id": await app.submit("local", STARTED + "sleep 900")}
    jobs, long_ago = app.state / "local/local/jobs", time.time() - limits.LOCAL_KEPT_SECONDS - 1
    record = jobs / old["app_id"] / "end.json"
    record.write_text(json.dumps({**json.loads(record.read_text()), "time": long_ago}))
    os.utime(jobs / running["app_id"], (long_ago, long_ago))

    await run(app, "true")
    assert (await app.error("get_application_status", **old))["code"] == "not_found"
    assert not record.parent.exists()
    assert (tmp_path / "theirs").read_text() == "kept"
    assert (await app.call("kill_application", **running))["outcome"] == "killed"


@pytest.mark.slow
async def test_the_history_server_ends_when_the_appliance_is_killed(tmp_path):
    async with serve(tmp_path, [cluster(tmp_path)], connect=False) as app:
        async with app.agent() as agent:
            assert not history_servers(app)
            await run(agent, "true")
        (server,) = history_servers(app)
        app.process.kill()
        await eventually(lambda: not alive(server) and not working_in(app.state))


@pytest.mark.parametrize("app_id", ["local-1700000000000", "application_1_0001", "x..y"])
async def test_an_unknown_application_is_not_found(app, app_id):
    for tool in ("get_application_status", "get_application_logs", "kill_application"):
        assert (await app.error(tool, cluster_id="local", app_id=app_id))["code"] == "not_found"
