"""An index's file. A published one is never written again, so readers take no lock."""

import sqlite3
from contextlib import closing
from pathlib import Path

from appliance import limits
from appliance.errors import Conflict

VERSION = 2
"""Of the tables, the terms and the vectors' layout. `about.maker` stays in every version."""
READABLE_VERSIONS = (1, 2)
"""The first lacks only the table `common` of keywords.py, which its next update adds."""
TOKENIZER = "porter unicode61 remove_diacritics 2"
SCHEMA = f"""
PRAGMA page_size = 32768;
PRAGMA user_version = {VERSION};
CREATE TABLE about (maker TEXT NOT NULL, space TEXT, passages INTEGER, vectors INTEGER);
CREATE TABLE files (source TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL, section TEXT, page INTEGER, line INTEGER, text TEXT NOT NULL
);
CREATE INDEX passages_by_source ON passages (source);
CREATE VIRTUAL TABLE words USING fts5(title, body, tokenize = '{TOKENIZER}');
CREATE TABLE blocks (passages BLOB NOT NULL, vectors BLOB NOT NULL);
"""


def open_published(path: Path) -> sqlite3.Connection:
    address = f"{path.as_uri()}?mode=ro&immutable=1"
    db = sqlite3.connect(address, uri=True, check_same_thread=False)
    db.execute(f"PRAGMA mmap_size = {limits.INDEX_BYTES}")
    return db


def maker_of(path: Path) -> str:
    with closing(open_published(path)) as db:
        return str(db.execute("SELECT maker FROM about").fetchone()[0])


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def check_version(db: sqlite3.Connection) -> None:
    if version_of(db) not in READABLE_VERSIONS:
        raise Conflict(
            "The index was made by a release with another format.",
            'Its maker can build it again: prepare_documents with remove=["*"].',
        )
