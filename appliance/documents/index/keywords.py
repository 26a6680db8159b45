"""Ranks passages by BM25.

SQLite scores every passage that holds any word of a query, so the words that most passages hold
take nearly all of its time. A passage's score is a sum over the words, and an index never changes:
their shares are therefore worked out once, when it is made.
"""

import sqlite3
import struct
from contextlib import closing

from appliance.documents.index.file import TOKENIZER, version_of
from appliance.documents.index.terms import phrases

SCORES = "SELECT rowid, bm25(words, 2, 1) AS score FROM words WHERE words MATCH ?"
"""The best is the lowest."""
SHARE = struct.Struct("<qf")
"""A passage, and a word's share of its score."""
COMMON_FRACTION = 0.1
COMMON_PASSAGES = 500


def score_common_words(db: sqlite3.Connection, passages: int) -> None:
    db.execute("DROP TABLE IF EXISTS common")
    db.execute("CREATE TABLE common (stem TEXT PRIMARY KEY, shares BLOB NOT NULL)")
    db.execute("CREATE VIRTUAL TABLE temp.stems USING fts5vocab(main, words, row)")
    least = max(COMMON_PASSAGES, passages * COMMON_FRACTION)
    common = {stem for (stem,) in db.execute("SELECT term FROM stems WHERE doc >= ?", (least,))}
    # A query is stemmed too, and not every stem is its own: `databas` is found by `database`.
    words = [f'"{stem}{ending}"' for stem in sorted(common) for ending in ("", "e")]
    for stem, word in {stem: word for word, stem in _stems(words).items()}.items():
        if stem in common:
            shares = b"".join(SHARE.pack(*row) for row in db.execute(SCORES, (word,)))
            db.execute("INSERT INTO common VALUES (?, ?)", (stem, shares))


def best_matches(db: sqlite3.Connection, query: str, count: int) -> list[int]:
    wanted = phrases(query)
    stored = _stored_shares(db, wanted)
    others = " OR ".join(phrase for phrase in wanted if phrase not in stored)
    if not stored:
        best = f"{SCORES} ORDER BY score, rowid LIMIT ?"
        return [id_ for id_, _ in db.execute(best, (others, count))] if others else []
    rest = [SHARE.pack(*row) for row in db.execute(SCORES, (others,))] if others else []
    return _lowest_sums(b"".join([*stored.values(), *rest]), count)


def _stored_shares(db: sqlite3.Connection, wanted: list[str]) -> dict[str, bytes]:
    if version_of(db) < 2 or not db.execute("SELECT 1 FROM common").fetchone():
        return {}
    stems = _stems([phrase for phrase in wanted if not phrase.endswith("*")])
    return {
        phrase: shares
        for phrase, stem in stems.items()
        for (shares,) in db.execute("SELECT shares FROM common WHERE stem = ?", (stem,))
    }


def _stems(wanted: list[str]) -> dict[str, str]:
    """The stem of each phrase that is one word, by the index's own tokenizer."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE asked USING fts5(phrase, tokenize = '{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE found USING fts5vocab(asked, instance)")
        db.executemany("INSERT INTO asked (rowid, phrase) VALUES (?, ?)", enumerate(wanted))
        rows = db.execute("SELECT doc, term FROM found GROUP BY doc HAVING count(*) = 1")
        return {wanted[number]: stem for number, stem in rows}


def _lowest_sums(packed: bytes, count: int) -> list[int]:
    import numpy as np  # A small index needs no numpy.

    shares = np.frombuffer(packed, [("passage", "<i8"), ("score", "<f4")])
    ids, places = np.unique(shares["passage"], return_inverse=True)
    sums = np.bincount(places, shares["score"])
    return [int(id_) for id_ in ids[np.argsort(sums, kind="stable")[:count]]]
