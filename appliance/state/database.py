"""The one SQLite file. Its schema version is the number of migrations applied."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from appliance.errors import Conflict
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock

T = TypeVar("T")
MIGRATIONS = Path(__file__).with_name("migrations")


class Database:
    """Opened on first use, and used from one thread, so the event loop never waits on a disk."""

    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")

    async def execute(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return await self.transaction(lambda db: db.execute(sql, parameters).fetchall())

    async def transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            with self._connection as db:
                db.execute("BEGIN IMMEDIATE")
                return work(db)

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        path = self._state.subfolder() / "appliance.db"
        path.touch(mode=0o600)
        db = sqlite3.connect(path, timeout=30, isolation_level=None)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        with Lock(self._state, "schema"):
            db.execute("PRAGMA journal_mode = WAL")
            _migrate(db)
        return db


def _migrate(db: sqlite3.Connection) -> None:
    scripts = sorted(MIGRATIONS.glob("*.sql"))
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(scripts):
        raise Conflict(
            "The state folder was written by a newer release.",
            "Run that release, or give this one another --state folder.",
        )
    for number, script in enumerate(scripts[version:], version + 1):
        sql = script.read_text(encoding="utf-8")
        db.executescript(f"BEGIN IMMEDIATE; {sql}; PRAGMA user_version = {number}; COMMIT")
