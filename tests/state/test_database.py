import asyncio
import sqlite3

import pytest

from appliance.errors import Conflict
from appliance.state.database import MIGRATIONS, Database
from appliance.state.folder import StateFolder


async def test_a_failed_transaction_changes_nothing_and_a_restart_keeps_the_rest(tmp_path):
    database = Database(StateFolder(tmp_path))
    await database.execute("CREATE TABLE notes (text UNIQUE)")
    await database.execute("INSERT INTO notes VALUES (?)", "kept")
    with pytest.raises(sqlite3.IntegrityError):
        await database.transaction(
            lambda db: db.executemany("INSERT INTO notes VALUES (?)", [["lost"], ["kept"]])
        )
    reopened = Database(StateFolder(tmp_path))
    assert [row["text"] for row in await reopened.execute("SELECT * FROM notes")] == ["kept"]
    ((version,),) = await reopened.execute("PRAGMA user_version")
    assert version == len(list(MIGRATIONS.glob("*.sql")))


async def test_a_newer_releases_file_is_left_alone(tmp_path):
    await Database(StateFolder(tmp_path)).execute("PRAGMA user_version = 999")
    with pytest.raises(Conflict, match="newer release"):
        await Database(StateFolder(tmp_path)).execute("SELECT 1")


async def test_several_appliances_may_open_a_new_folder_at_once(tmp_path):
    databases = [Database(StateFolder(tmp_path)) for _ in range(4)]
    assert await asyncio.gather(*(d.execute("SELECT * FROM runs") for d in databases)) == [[]] * 4
