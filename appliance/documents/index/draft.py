"""The next version of an index, made aside and then put in its place. Runs in a worker."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from appliance import limits
from appliance.documents.index.file import SCHEMA, VERSION, check_version
from appliance.documents.index.keywords import score_common_words
from appliance.documents.index.terms import indexed
from appliance.documents.passage import read_passages, titled
from appliance.errors import NotFound, TooLarge

MAKE_ROOM = "Use another index, or take files out with remove."
BLOCK_ROWS = 256
DRAFT_SCHEMA = """
CREATE TABLE vectors (passage INTEGER PRIMARY KEY, data BLOB NOT NULL);
-- New vectors wait here until all are made, so that a model that fails half-way leaves none.
CREATE TABLE fresh (passage INTEGER PRIMARY KEY, data BLOB NOT NULL);
"""


def begin(
    draft: str, index: str, maker: str, documents: list[dict[str, Any]], remove: list[str]
) -> dict[str, Any]:
    is_new = "*" in remove or not Path(index).exists()
    if not is_new:
        shutil.copyfile(index, draft)
    with _writing(draft) as db:
        if is_new:
            db.executescript(SCHEMA)
            db.execute("INSERT INTO about (maker) VALUES (?)", (maker,))
        check_version(db)
        db.executescript(DRAFT_SCHEMA)
        _unpack_blocks(db)
        digests = dict(db.execute("SELECT source, digest FROM files"))
        for source in () if "*" in remove else remove:
            if source not in digests:
                raise NotFound(f"The index has no file {source!r}.", "Name it as a match does.")
            _remove(db, source)
        kept = dict(db.execute("SELECT source, digest FROM files"))
        changed = [d for d in documents if kept.get(d["source"]) != d["digest"]]
        for document in changed:
            _remove(db, document["source"])
            _add(db, document)
        if _count(db, "passages") > limits.DOCUMENT_PASSAGES:
            raise TooLarge(f"An index holds {limits.DOCUMENT_PASSAGES:,} passages.", MAKE_ROOM)
        replaced = sum(document["source"] in kept for document in changed)
        changes = {
            "added": len(changed) - replaced,
            "replaced": replaced,
            "unchanged": len(documents) - len(changed),
            "removed": len(digests) - len(kept),
        }
        (space,) = db.execute("SELECT space FROM about").fetchone()
        return {"changes": changes, "space": space and orjson.loads(space), "kept": list(kept)}


def texts_after(draft: str, passage: int, count: int, all_again: bool) -> list[tuple[int, str]]:
    """The next passages that need a vector."""
    with _writing(draft) as db:
        rows = db.execute(
            "SELECT id, section, text FROM passages WHERE id > ?"
            " AND (? OR id NOT IN (SELECT passage FROM vectors)) ORDER BY id LIMIT ?",
            (passage, all_again, count),
        )
        return [(id_, titled(section, text)) for id_, section, text in rows]


def add_vectors(draft: str, passages: list[int], vectors: list[list[float]]) -> None:
    from appliance.documents.index.vectors import packed  # Keywords alone need no numpy.

    with _writing(draft) as db:
        db.executemany(
            "INSERT INTO fresh VALUES (?, ?)", zip(passages, map(packed, vectors), strict=True)
        )


def settle_vectors(draft: str, space: dict[str, Any] | None, all_again: bool) -> None:
    """Keeps the fresh vectors as those of `space`, or drops them if there is none."""
    with _writing(draft) as db:
        if space and all_again:
            db.execute("DELETE FROM vectors")
            db.execute("UPDATE about SET space = ?", (orjson.dumps(space).decode(),))
        if space:
            db.execute("INSERT INTO vectors SELECT * FROM fresh")
        db.execute("DELETE FROM fresh")


def finish(draft: str, output: str) -> dict[str, int]:
    with _writing(draft) as db:
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
        totals = {table: _count(db, table) for table in ("files", "passages", "vectors")}
        db.execute("UPDATE about SET passages = :passages, vectors = :vectors", totals)
        score_common_words(db, totals["passages"])
        _pack_blocks(db)
        db.executescript(f"DROP TABLE vectors; DROP TABLE fresh; PRAGMA user_version = {VERSION}")
        db.execute("VACUUM INTO ?", (output,))
    with Path(output).open("rb") as file:
        os.fsync(file.fileno())
    if Path(output).stat().st_size > limits.INDEX_BYTES:
        raise TooLarge(f"An index holds {limits.INDEX_BYTES // limits.MB} MB.", MAKE_ROOM)
    return totals


@contextmanager
def _writing(draft: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(draft)) as db, db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        yield db


def _add(db: sqlite3.Connection, document: dict[str, Any]) -> None:
    source = document["source"]
    db.execute("INSERT INTO files VALUES (?, ?)", (source, document["digest"]))
    name = str(Path(source).with_suffix(""))
    for passage in read_passages(document["file"]):
        row = (source, passage.section, passage.page, passage.line, passage.text)
        id_ = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        words = (id_, indexed(f"{name} {passage.section or ''}"), indexed(passage.text))
        db.execute("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", words)


def _remove(db: sqlite3.Connection, source: str) -> None:
    for table in ("words", "vectors"):
        its_passages = "SELECT id FROM passages WHERE source = ?"
        db.execute(f"DELETE FROM {table} WHERE rowid IN ({its_passages})", (source,))
    db.execute("DELETE FROM passages WHERE source = ?", (source,))
    db.execute("DELETE FROM files WHERE source = ?", (source,))


def _pack_blocks(db: sqlite3.Connection) -> None:
    """A search reads every vector, and a few large rows are read much faster than many small."""
    cursor = db.execute("SELECT passage, data FROM vectors")
    while rows := cursor.fetchmany(BLOCK_ROWS):
        ids, vectors = zip(*rows, strict=True)
        db.execute("INSERT INTO blocks VALUES (?, ?)", (orjson.dumps(ids), b"".join(vectors)))


def _unpack_blocks(db: sqlite3.Connection) -> None:
    for passages, block in db.execute("SELECT passages, vectors FROM blocks"):
        ids = orjson.loads(passages)
        size = len(block) // len(ids)
        rows = ((id_, block[row * size : (row + 1) * size]) for row, id_ in enumerate(ids))
        db.executemany("INSERT INTO vectors VALUES (?, ?)", rows)
    db.execute("DELETE FROM blocks")


def _count(db: sqlite3.Connection, table: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])
