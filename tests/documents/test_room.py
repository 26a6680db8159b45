"""A full disk, and the limits on indexes: a run that meets one says so and changes nothing."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager

import psutil
import pytest

from appliance import limits
from tests.documents.samples import prepare, search, token, upload
from tests.support.appliance import serve
from tests.support.models import embeddings, model
from tests.support.standin import stand_in

pytestmark = pytest.mark.slow
ROOM = 2 * limits.MB


@pytest.fixture
async def index(app):
    """`ops`, which the test must leave as it was."""
    await prepare(app, {"a.txt": "apple"}, index="ops")
    yield (file := app.state / "indexes" / "ops.db")
    assert [match["text"] for match in await search(app, "ops", "apple banana")] == ["apple"]
    shutil.rmtree(file.parent)


@contextmanager
def nearly_full_disk(app, room=ROOM):
    process = psutil.Process(app.process.pid)
    process.rlimit(psutil.RLIMIT_FSIZE, (room, psutil.RLIM_INFINITY))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))


async def failure(app, **arguments):
    started = await app.call("prepare_documents", **arguments)
    run = await app.call("get_run", run_id=started["run_id"], wait_seconds=300)
    assert run["status"] == "failed", run
    assert {file.name for file in (app.state / "runs" / run["run_id"]).iterdir()} <= {
        "01-read.json"
    }
    return run["error"]


async def update(app):
    await upload(app, {"b.txt": "banana"})
    return await failure(app, paths=["b.txt"], task="knowledge_base", index="ops")


@pytest.mark.parametrize(
    ("task", "files", "step"),
    [
        ("knowledge_base", 1, "read"),
        ("knowledge_base", 2, "knowledge_base"),
        ("training_data", 2, "training_data"),
    ],
)
async def test_a_full_disk_fails_the_run_and_skips_no_file(app, index, task, files, step):
    lines = [f"Line {number}: {'banana ' * 100}\n\n" for number in range(ROOM // 600)]
    documents = {f"{n}.txt": "".join(lines[n::files]) for n in range(files)} | {"b.txt": "banana"}
    await upload(app, documents)
    anew = {"index": "ops", "remove": ["*"]} if task == "knowledge_base" else {}
    with nearly_full_disk(app):
        error = await failure(app, paths=list(documents), task=task, **anew)
    assert (error["code"], error["step"]) == ("upstream_unavailable", step)
    assert "disk" in error["hint"]


async def test_an_update_that_cannot_be_recorded_is_not_made(tmp_path):
    with stand_in(embeddings) as endpoint:
        async with serve(tmp_path, [model("e", endpoint, "embedding")]) as app:
            with ExitStack() as disk:

                def fill_the_disk(request):  # The worker is running by now, and keeps its room.
                    endpoint.handler = embeddings
                    disk.enter_context(nearly_full_disk(app, room=0))
                    return embeddings(request)

                endpoint.handler = fill_the_disk
                error = await update(app)
            assert "could not save the artifact" in error["message"]
            missing = await app.error("search_documents", index="ops", query="banana")
            assert missing["code"] == "not_found"


async def test_an_agent_has_so_many_indexes_until_it_deletes_one(app, index):
    for number in range(limits.AGENT_INDEXES - 2):
        shutil.copy(index, index.with_stem(f"copy-{number}"))
    arguments = {"paths": ["a.txt"], "task": "knowledge_base"}
    rivals = [await app.call("prepare_documents", **arguments, index=name) for name in "xy"]
    runs = [await app.call("get_run", run_id=r["run_id"], wait_seconds=300) for r in rivals]
    assert sorted(run["status"] for run in runs) == ["failed", "succeeded"]
    assert (await app.error("prepare_documents", **arguments, index="z"))["code"] == "too_large"
    async with app.agent(token("maker")) as other:
        await prepare(other, {"c.txt": "cherry"}, index="theirs")
    await prepare(app, {}, index="copy-0", remove=["*"])
    await prepare(app, {"a.txt": "apple"}, index="z")


async def test_all_indexes_share_one_room(app, index):
    large = shutil.copy(index, index.with_stem("large"))
    os.truncate(large, limits.ALL_INDEX_BYTES - 1)
    error = await update(app)
    assert (error["code"], "room for indexes" in error["message"]) == ("too_large", True)


def fill(index, rows, value):
    with closing(sqlite3.connect(index)) as db, db:
        insert = f"INSERT INTO passages (source, text) VALUES ('filler', {value})"
        db.executemany(insert, [()] * rows)


async def test_an_index_holds_so_many_passages(app, index):
    fill(index, limits.DOCUMENT_PASSAGES - 1, "''")
    error = await update(app)
    assert (error["code"], error["message"]) == ("too_large", "An index holds 100,000 passages.")


@pytest.mark.matrix
async def test_an_index_holds_so_many_bytes(app, index):
    fill(index, limits.INDEX_BYTES // limits.MB, f"zeroblob({limits.MB})")
    error = await update(app)
    assert (error["code"], error["message"]) == ("too_large", "An index holds 1024 MB.")
