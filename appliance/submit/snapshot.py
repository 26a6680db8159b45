"""A launch's private copies of its files, which later uploads cannot change."""

import asyncio
import re
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock
from appliance.submit.job import Job, JobFile

FOLDER = "submissions"
ABANDONED_SECONDS = 2 * 3600
"""Longer than a client can outlive the appliance that started it."""


def folder_of(state: StateFolder, launch_id: str) -> Path:
    return state.root / FOLDER / launch_id


def places(job: Job, folder: Path) -> dict[Path, Path]:
    """Where each local file's copy goes. Files keep their names, by which the job finds them."""
    copies: dict[Path, Path] = {}
    for file in job.files:
        if isinstance(file.location, Path) and file.location not in copies:
            copies[file.location] = folder / "files" / str(len(copies)) / _name(file)
    return copies


def with_copies(job: Job, copies: dict[Path, Path]) -> Job:
    return job.relocated(
        lambda file: copies[file.location] if isinstance(file.location, Path) else file.location
    )


@asynccontextmanager
async def taken(
    state: StateFolder, launch_id: str, copies: dict[Path, Path]
) -> AsyncIterator[None]:
    """The launch's folder, with the copies in it."""
    cancelled = False
    async with Lock(state, FOLDER, launch_id):
        try:
            with disk_faults("copy the job's files"):
                await asyncio.to_thread(state.subfolder, FOLDER, launch_id)
                await asyncio.to_thread(_copy, copies)
            yield
        except asyncio.CancelledError:
            cancelled = True  # The client outlives the appliance, and still needs its files.
            raise
        finally:
            if not cancelled:
                folder = folder_of(state, launch_id)
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def remove_abandoned(state: StateFolder) -> None:
    """The folders of appliances that ended in mid-submission. It blocks."""
    for folder in (state.root / FOLDER).glob("*"):
        lock = Lock(state, FOLDER, folder.name)
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - ABANDONED_SECONDS and lock.try_acquire():
                shutil.rmtree(folder, ignore_errors=True)
                lock.release()


def _copy(copies: dict[Path, Path]) -> None:
    for source, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)


def _name(file: JobFile) -> str:
    name = Path(file.location).name
    if file.role is None or file.is_jar:
        # Nothing refers to these by name, and Spark mixes up paths and URIs that need escaping.
        return re.sub(r"[^\w.+-]", "_", name, flags=re.ASCII)
    return name
