"""The stored scores of common words give the ranking that SQLite alone gives."""

import random
import sqlite3
from contextlib import closing

import pytest

from appliance.documents.index import draft
from appliance.documents.index.keywords import COMMON_PASSAGES, best_matches
from appliance.documents.index.terms import phrases
from appliance.documents.passage import Passage, write_lines

WORDS = ["spark", "failed", "database", "数据", "queue", "memory", "café"]
WORDS += [f"rare{number}" for number in range(20)]
QUERIES = [
    "spark",
    "databases fail failing",
    "rare3 queue",
    "spark.failed rare9",
    "数",
    "数据 cafe",
]
QUERIES += ["rare1", "nothing", "?"]


def updated(index, name, seed):
    chance, folder = random.Random(seed), index.parent
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    texts = (chance.choices(WORDS, weights, k=chance.randrange(3, 20)) for _ in range(2000))
    write_lines(folder / "passages", (Passage(" ".join(text)) for text in texts))
    document = {"source": "a.txt", "file": folder / "passages", "digest": seed}
    draft.begin(folder / f"{name}.draft", index, "maker", [document], [])
    draft.finish(folder / f"{name}.draft", str(folder / name))
    return folder / name


def assert_ranks_as_sqlite_does(index):
    plain = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 2, 1), rowid LIMIT 50"
    with closing(sqlite3.connect(index)) as db:
        for query in QUERIES:
            expression = " OR ".join(phrases(query))
            expected = [id_ for (id_,) in db.execute(plain, (expression,))] if expression else []
            assert best_matches(db, query, 50) == expected, query


@pytest.mark.parametrize("first_format", [False, True])
def test_an_index_of_either_format_ranks_alike_and_is_updated(tmp_path, first_format):
    index = updated(tmp_path / "none", "old", seed=1)
    if first_format:
        with closing(sqlite3.connect(index)) as db:
            db.executescript("DROP TABLE common; PRAGMA user_version = 1")
    assert_ranks_as_sqlite_does(index)
    assert_ranks_as_sqlite_does(index := updated(index, "new", seed=2))
    with closing(sqlite3.connect(index)) as db:
        stored = dict(db.execute("SELECT stem, length(shares) FROM common"))
        assert db.execute("PRAGMA user_version").fetchone() == (2,)
    assert {"spark", "fail", "databas", "数据"} <= stored.keys()
    assert "rare19" not in stored
    assert min(stored.values()) >= COMMON_PASSAGES
