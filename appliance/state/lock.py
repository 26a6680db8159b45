"""Locks that hold over all the processes that share a state folder, as servers on stdio do."""

import asyncio
import fcntl
import hashlib
import os
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path

from appliance import limits
from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder

FOLDER = "locks"
POLL_SECONDS = 0.05


class Lock:
    """One attempt to hold a name. The kernel frees the name when its holder dies.

    Enter it with `with` in a thread, and with `async with` on the event loop.
    """

    def __init__(self, state: StateFolder, *name: str) -> None:
        self._state = state
        self._name = hashlib.sha256(repr(name).encode()).hexdigest()
        self._file: FileIO | None = None

    def try_acquire(self) -> bool:
        """Touches the disk: call it in a thread."""
        with disk_faults("take a lock in the state folder"):
            self._file = _take(self._state.subfolder(FOLDER) / self._name)
        return self._file is not None

    def release(self) -> None:
        """Does nothing unless the name is held."""
        file, self._file = self._file, None
        if file:
            _give_up(file)

    def __enter__(self) -> None:
        while not self.try_acquire():
            time.sleep(POLL_SECONDS)

    def __exit__(self, *_: object) -> None:
        self.release()

    async def __aenter__(self) -> None:
        while not await asyncio.to_thread(self.try_acquire):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)

    async def __aexit__(self, *_: object) -> None:
        self.release()


def remove_stale_locks(state: StateFolder) -> None:
    """The empty files of holders that were killed. It blocks."""
    for path in (state.root / FOLDER).glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - limits.DAY and (file := _take(path)):
                _give_up(file)


def _take(path: Path) -> FileIO | None:
    file = path.open("ab", buffering=0)
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The last holder may have removed this file since it was opened.
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
    file.close()
    return None


def _give_up(file: FileIO) -> None:
    with file, suppress(OSError):
        Path(file.name).unlink()
