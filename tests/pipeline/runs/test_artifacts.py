"""What is shown and kept of a run."""

import json
import sqlite3
from contextlib import closing

import pytest

from appliance import limits
from tests.pipeline.runs.calls import ended, plan, start
from tests.pipeline.runs.staged import STEPS
from tests.support.appliance import serve
from tests.support.waiting import eventually

SECRET = "planted-cluster-password"


async def test_a_large_preview_is_cut_and_its_artifact_is_paged_and_masked(tmp_path, stage):
    (tmp_path / "password").write_text(SECRET)
    auth = {"auth_type": "basic", "auth_username": "u"}
    documents = stage.documents(**auth, auth_password_file=str(tmp_path / "password"))
    rows = [[number, f"{'订单' * 25} {SECRET}"] for number in range(1000)]
    masked = [[number, f"{'订单' * 25} ***"] for number in range(1000)]
    async with serve(tmp_path, documents) as app:
        driver = await stage.driver(app, await start(app, await plan(app, "prod", STEPS)))
        driver.succeed({"columns": ["id", "note"], "rows": rows})
        run = await ended(app, driver.run_id)
        assert len(json.dumps(run, ensure_ascii=False).encode()) < limits.RUN_DETAIL_BYTES + 2000
        preview = run["steps"][0]["preview"]
        assert preview["truncated"]
        assert masked[:100] == preview["rows"][:100]
        assert "01-q.json" in run["steps"][0]["cut"]

        async def page(name, offset=0):
            answer = await app.call("get_run", run_id=driver.run_id, artifact=name, offset=offset)
            return answer["artifact"]

        pages = [await page("01-q.json")]
        while "next_offset" in pages[-1]:
            pages.append(await page("01-q.json", pages[-1]["next_offset"]))
        assert len(pages) == 3
        assert json.loads("".join(each["text"] for each in pages))["preview"]["rows"] == masked
        assert (await page("00-plan.json"))["content"]["datasets"] == ["source", "target"]

        folder = app.state / "runs" / driver.run_id
        assert SECRET not in (folder / "01-q.json").read_text()
        (folder / "link").symlink_to(tmp_path / "password")
        for name in ("../../appliance.db", str(tmp_path / "password"), "link", "", ".", "a\0b"):
            refusal = await app.error("get_run", run_id=driver.run_id, artifact=name)
            assert (refusal["code"], "01-q.json" in refusal["hint"]) == ("not_found", True)


@pytest.mark.slow
async def test_rejected_rows_stay_json_whatever_looks_like_a_secret_in_them(tmp_path, stage):
    rows = [{"note": 'say password="open', "id": 1}, {"note": "token:", "id": 2}, {"pwd": 31}]
    step = {"id": "c", "tool": "data_cleaning", "input": "source", "trim": ["note"]}
    async with serve(tmp_path, stage.documents()) as app:
        driver = await stage.driver(app, await start(app, await plan(app, "prod", [step])))
        (rejects := driver.folder / "rejects/c").mkdir(parents=True)
        (rejects / "part-0").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        driver.step("c")
        driver.sign_off()
        driver.end()
        await ended(app, driver.run_id)
        page = await app.call("get_run", run_id=driver.run_id, artifact="01-c.rejects.jsonl")
    assert list(map(json.loads, page["artifact"]["text"].splitlines())) == [
        {"note": 'say password="***', "id": 1},
        rows[1],
        {"pwd": "***"},
    ]


@pytest.mark.slow
async def test_old_and_large_runs_go_but_a_ledger_stays_while_a_run_shares_it(tmp_path, stage):
    async with serve(tmp_path, stage.documents()) as app:
        plan_id = await plan(app, "prod", STEPS)

        async def finished(**options):
            driver = await stage.driver(app, await start(app, plan_id, **options))
            driver.succeed()
            await ended(app, driver.run_id)
            return driver

        old, large = await finished(), await finished()
        kept = await finished(resume_run_id=old.run_id)
        going = await stage.driver(app, await start(app, plan_id))
    with (large.folder / "rejected").open("wb") as sparse:
        sparse.truncate(limits.KEPT_WORK_DIR_BYTES + 1)
    with closing(sqlite3.connect(app.state / "appliance.db")) as db, db:
        db.execute("UPDATE plans SET used = used - ?", [limits.KEPT_PLAN_SECONDS])
        ages = {old: limits.KEPT_RUN_SECONDS, large: limits.DAY, kept: 2 * limits.DAY}
        for driver, age in ages.items():
            db.execute("UPDATE runs SET ended = ended - ? WHERE id = ?", [age, driver.run_id])

    async with serve(tmp_path, stage.documents()) as app:
        left = {kept.run_id, going.run_id}
        await eventually(lambda: {each.name for each in (app.state / "runs").iterdir()} == left)
        assert {each.name for each in (stage.work_dir / "runs").iterdir()} == left
        assert (old.ledger.exists(), large.ledger.exists()) == (True, False)
        assert (await app.error("get_run", run_id=old.run_id))["code"] == "not_found"
        assert (await app.error("run_plan", plan_id=plan_id))["code"] == "not_found"
        assert (await ended(app, kept.run_id))["status"] == "succeeded"
