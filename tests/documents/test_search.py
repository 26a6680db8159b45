import asyncio
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.documents.index.file import SCHEMA
from appliance.documents.index.terms import indexed, phrases
from tests.documents.samples import CHINESE, NOTES, RUNBOOK, prepare, search, token, upload


@pytest.fixture(scope="module")
async def runbook(app):
    async with app.agent(token("maker")) as maker:
        return await prepare(maker, {"ops/runbook.md": RUNBOOK, "手册.md": CHINESE}, index="Ops")


async def test_with_no_model_it_is_keyword_only_and_says_so(app, runbook):
    step = runbook["steps"][1]
    assert (step["result"]["search"], step["result"]["vectors"]) == ("keyword", 0)
    assert "keyword-only" in step["note"]
    async with app.agent(token("reader")) as reader:
        answer = await reader.call("search_documents", index="ops", query="renewing keystores")
    assert answer == {
        "matches": [
            {
                "source": "ops/runbook.md",
                "section": "Runbook > Certificates",
                "line": 18,
                "text": "Renew the keystore each spring, before it expires.",
                "score": 1,
            }
        ],
        "search": "keyword",
        "note": "Keyword-only: no embedding model is configured.",
    }


@pytest.mark.parametrize(
    ("query", "section"),
    [
        ("What do I do when a container is killed?", "Executor lost"),
        ("spark.executor.memoryOverhead", "Executor lost"),
        ("memory overhead", "Executor lost"),
        ('"exit code" AND (137 NOT* ^ -x:', "Executor lost"),
        ("１３７", "Executor lost"),
        ("late partition", "Late partitions"),
        ("倾斜", "数据倾斜"),
        ("盐", "数据倾斜"),
        ("任务很慢怎么办？", "数据倾斜"),
        ("扩容", "磁盘已满"),
        ("nodemanager", "磁盘已满"),
        ("outofmemoryerror怎么处理", "磁盘已满"),
    ],
)
async def test_the_right_passage_comes_first(app, runbook, query, section):
    assert (await search(app, "ops", query))[0]["section"].endswith(section)


@pytest.mark.parametrize("query", ["what is the zeppelin", "斜倾", "?!*", '"', "🙂"])
async def test_what_is_not_there_is_not_found(app, runbook, query):
    assert await search(app, "ops", query) == []


@given(st.text() | st.text("aB1_.-\"'*:^() 数据ーกั\u0345", max_size=12))
def test_any_text_is_a_valid_query_that_finds_itself(text):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        db.execute("INSERT INTO words VALUES ('', ?)", (indexed(text),))
        if expression := " OR ".join(phrases(text)):
            found = db.execute("SELECT 1 FROM words WHERE words MATCH ?", (expression,)).fetchall()
            assert found or not any(c.isascii() and c.isalnum() for c in text)


async def test_only_the_maker_updates_and_only_some_scopes_search(app, runbook):
    await upload(app, {"mine.txt": NOTES})
    error = await app.error(
        "prepare_documents", paths=["mine.txt"], task="knowledge_base", index="OPS"
    )
    assert error["code"] == "forbidden"
    async with app.agent(token("watcher")) as watcher:
        assert (await watcher.error("search_documents", index="ops", query="a"))[
            "code"
        ] == "forbidden"


async def test_the_default_name_is_stated_and_an_unknown_one_lists_the_known(app, runbook):
    await upload(app, {"mine.txt": NOTES})
    started = await app.call("prepare_documents", paths=["mine.txt"], task="knowledge_base")
    run = await app.call("get_run", run_id=started["run_id"], wait_seconds=300)
    assert started["index"] == run["steps"][1]["result"]["index"] == "operator"
    assert await search(app, "operator", "backfill")
    error = await app.error("search_documents", index="opz", query="backfill")
    assert error["hint"].startswith("There are: ops, operator")


@pytest.mark.slow
async def test_an_update_replaces_changed_files_and_keeps_the_rest(app):
    async def sources(query):
        return sorted(match["source"] for match in await search(app, "u", query))

    await prepare(app, {"a.txt": "apple", "b.txt": "banana", "c.txt": "cherry"}, index="u")
    run = await prepare(app, {"a.txt": "apricot", "b.txt": "banana", "c.txt": b"\xff"}, index="u")
    assert {"replaced": 1, "unchanged": 1}.items() <= run["steps"][1]["result"].items()
    assert run["steps"][1]["warnings"] == ["Skipped files keep their old passages: c.txt."]
    assert await sources("apple") == []
    assert await sources("apricot banana cherry") == ["a.txt", "b.txt", "c.txt"]

    await prepare(app, {"a.txt": "avocado"}, index="u", remove=["typo.txt"], status="failed")
    assert await sources("avocado") == []
    await prepare(app, {}, index="u", remove=["b.txt"])
    assert await sources("apricot banana") == ["a.txt"]
    await prepare(app, {}, index="u", remove=["*"])
    assert (await app.error("search_documents", index="u", query="a"))["code"] == "not_found"


@pytest.mark.slow
async def test_updates_at_once_both_count_and_a_search_sees_whole_versions(app):
    def version(word):
        return "".join(f"# {n}\n{word} text\n" for n in range(40))

    await prepare(app, {"v.md": version("old")}, index="busy")
    updates = asyncio.gather(
        prepare(app, {"v.md": version("new")}, index="busy"),
        prepare(app, {"w.txt": "walnut"}, index="busy"),
    )
    while not updates.done():
        texts = [match["text"] for match in await search(app, "busy", "text", limit=50)]
        assert texts in (["old text"] * 40, ["new text"] * 40)
    await updates
    assert await search(app, "busy", "new")
    assert await search(app, "busy", "walnut")


@pytest.mark.slow
async def test_an_index_of_another_format_is_refused_until_it_is_built_again(app):
    await prepare(app, {"a.txt": "apple"}, index="future")
    with closing(sqlite3.connect(app.state / "indexes" / "future.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert (await app.error("search_documents", index="future", query="a"))["code"] == "conflict"
    await prepare(app, {"a.txt": "apple"}, index="future", remove=["*"])
    assert await search(app, "future", "apple")
