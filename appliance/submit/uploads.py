"""Agents' files. Each agent has a folder of its own, with a quota."""

import asyncio
import difflib
import hashlib
import os
import time
import unicodedata
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from appliance import limits
from appliance.errors import Conflict, InvalidArgument, NotFound, TooLarge
from appliance.state.disk import disk_faults, write_atomically
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock

# spark-submit reads these as lists, aliases, schemes, globs, escapes and variables.
RESERVED = frozenset(",#:*?[]{}%$\\\"'`<>|;&")
NAME_BYTES = 200
SPELLING_CHARACTERS = 4 * limits.UPLOAD_PATH_BYTES
"""With room for `./` and decomposed letters. A longer path is refused unread."""
PATH_HINT = "Use a relative path of letters, digits, spaces and ._-+=@(), such as jobs/etl.py."


@dataclass(frozen=True)
class Upload:
    path: str
    size: int
    sha256: str


def upload_path(path: str) -> str:
    """The one spelling of a path among an agent's uploads."""
    if len(path) > SPELLING_CHARACTERS:
        raise _too_long()
    parts = [p for p in unicodedata.normalize("NFC", path).split("/") if p not in ("", ".")]
    if path.startswith(("/", "~")) or ".." in parts or (parts and parts[0].startswith("~")):
        raise InvalidArgument("The path is absolute or leaves the upload folder.", PATH_HINT)
    if not parts or path.endswith(("/", "/.")):
        raise InvalidArgument("The path names no file.", PATH_HINT)
    name = "/".join(parts)
    if odd := next((c for c in name if c in RESERVED or not c.isprintable()), None):
        raise InvalidArgument(f"The path holds {odd!r}.", PATH_HINT)
    if any(part.startswith("-") or part != part.strip() for part in parts):
        raise InvalidArgument("A name starts with '-', or has a space at one end.", PATH_HINT)
    if (
        len(name.encode()) > limits.UPLOAD_PATH_BYTES
        or len(parts) > limits.UPLOAD_PATH_DEPTH
        or any(len(part.encode()) > NAME_BYTES for part in parts)
    ):
        raise _too_long()
    return name


def _too_long() -> InvalidArgument:
    return InvalidArgument("The path is too long or too deep.", PATH_HINT)


class Uploads:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def write(self, agent: str, path: str, content: bytes) -> Upload:
        name = upload_path(path)
        if len(content) > limits.UPLOAD_BYTES:
            raise TooLarge(
                f"The file is over {limits.UPLOAD_BYTES // limits.MB} MB.",
                "Put it on the cluster's file system and name it by its hdfs: URI.",
            )
        # Shielded, so that a caller who hangs up does not give up the turn in mid-write.
        return await asyncio.shield(self._write_in_turn(agent, name, content))

    def locate(self, agent: str, path: str) -> Path:
        """The file behind one of this agent's uploads. Touches the disk: call it in a thread."""
        name = upload_path(path)
        file = self._place(agent, name)
        if file.is_file():
            return file
        names = self.names(agent)
        similar = [known for known in names if known.endswith(f"/{name}")]
        similar = similar or difflib.get_close_matches(name, names)
        raise NotFound(
            f"You have no upload named {name!r}.",
            f"Did you mean {similar[0]!r}?" if similar else "Send it with upload_file first.",
        )

    def names(self, agent: str) -> list[str]:
        """Touches the disk: call it in a thread."""
        home = self._home(agent)
        return sorted(e.path.removeprefix(f"{home}/") for e in _entries(home) if e.is_file())

    async def prune(self) -> None:
        root = self._state.root
        for home in await asyncio.to_thread(lambda: list(root.glob("uploads/*"))):
            async with self._turn(home.name):
                await asyncio.to_thread(_remove_old, home, limits.UPLOAD_SECONDS)
        await asyncio.to_thread(_remove_old, root / "incoming", 3600)

    @asynccontextmanager
    async def _turn(self, agent: str) -> AsyncIterator[None]:
        """One change at a time: in order within this process, and in any order among several."""
        async with self._turns[agent], Lock(self._state, "uploads", agent):
            yield

    async def _write_in_turn(self, agent: str, name: str, content: bytes) -> Upload:
        async with self._turn(agent):
            return await asyncio.to_thread(self._write, agent, name, content)

    def _write(self, agent: str, name: str, content: bytes) -> Upload:
        target = self._place(agent, name)
        if target.is_dir() or any(parent.is_file() for parent in target.parents):
            raise Conflict(
                f"{name!r} would use one name for both a file and a folder.", "Pick another path."
            )
        self._check_quota(agent, target, len(content))
        with disk_faults("store the upload"):
            self._state.subfolder("uploads", agent, *name.split("/")[:-1])
            write_atomically(target, content, scratch=self._state.subfolder("incoming"))
        return Upload(name, len(content), hashlib.sha256(content).hexdigest())

    def _check_quota(self, agent: str, target: Path, size: int) -> None:
        others = [entry for entry in _entries(self._home(agent)) if entry.path != str(target)]
        used = sum(entry.stat().st_size for entry in others if entry.is_file())
        is_one_too_many = len(others) >= limits.UPLOAD_QUOTA_FILES and not target.exists()
        if used + size > limits.UPLOAD_QUOTA_BYTES or is_one_too_many:
            raise TooLarge(
                f"Your uploads would pass the quota of {limits.UPLOAD_QUOTA_BYTES // limits.MB} MB "
                f"and {limits.UPLOAD_QUOTA_FILES} files.",
                "Reuse the path of an earlier upload, or empty one by sending it with no content. "
                f"Uploads expire after {limits.UPLOAD_SECONDS // limits.DAY} days.",
            )

    def _home(self, agent: str) -> Path:
        return self._state.root.resolve() / "uploads" / agent

    def _place(self, agent: str, name: str) -> Path:
        path = self._home(agent) / name
        if Path(os.path.realpath(path)) != path:
            raise InvalidArgument(f"{name!r} passes through a symbolic link.", "Pick another path.")
        return path


def _entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """All files and folders below. Each upload walks them, and rglob is several times slower."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path)


def _remove_old(folder: Path, seconds: float) -> None:
    oldest = time.time() - seconds
    for path in sorted(folder.rglob("*"), reverse=True):
        with suppress(OSError):  # A folder that still holds something stays.
            if path.is_dir() and not path.is_symlink():
                path.rmdir()
            elif path.lstat().st_mtime < oldest:
                path.unlink()
