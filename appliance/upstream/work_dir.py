"""A cluster's work_dir, where the appliance and its jobs exchange files."""

import asyncio
import os
import shutil
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.errors import InvalidArgument, NotFound, TooLarge
from appliance.state.disk import disk_faults, write_atomically
from appliance.upstream.http import Upstream
from appliance.upstream.webhdfs import WebHdfs


@dataclass(frozen=True)
class Entry:
    name: str
    is_folder: bool
    size: int
    modified: float
    """Seconds since the epoch."""


class WorkDir(ABC):
    """Paths are relative to it, with forward slashes. Making one does no I/O."""

    @abstractmethod
    def uri(self, path: str) -> str:
        """How a job names this path."""

    @abstractmethod
    async def write(self, path: str, content: bytes | Path) -> None:
        """Replaces the file, and makes the folders above it."""

    @abstractmethod
    async def read(self, path: str, max_bytes: int = limits.UPLOAD_BYTES) -> bytes:
        """Raises NotFound or TooLarge."""

    @abstractmethod
    async def list(self, path: str) -> list[Entry]:
        """By name. A missing folder is empty."""

    @abstractmethod
    async def delete(self, path: str) -> None:
        """Removes a file or a whole folder, if it is there."""


class FolderWorkDir(WorkDir):
    def __init__(self, root: Path) -> None:
        self.root = root

    def uri(self, path: str) -> str:
        return f"file://{self.root / _inside(path)}"

    async def write(self, path: str, content: bytes | Path) -> None:
        def write() -> None:
            target = self._place(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, content.read_bytes() if isinstance(content, Path) else content)

        with disk_faults(f"write {path} in work_dir"):
            await asyncio.to_thread(write)

    async def read(self, path: str, max_bytes: int = limits.UPLOAD_BYTES) -> bytes:
        def read() -> bytes:
            if not (source := self._place(path)).is_file():
                raise _missing(path)
            if source.stat().st_size > max_bytes:
                raise _too_large(path, max_bytes)
            return source.read_bytes()

        with disk_faults(f"read {path} in work_dir"):
            return await asyncio.to_thread(read)

    async def list(self, path: str) -> list[Entry]:
        def entries() -> Iterator[Entry]:
            for child in sorted(self._place(path).glob("*")):
                with suppress(FileNotFoundError):  # A running job renames its drafts.
                    status = child.lstat()
                    is_folder = stat.S_ISDIR(status.st_mode)
                    yield Entry(child.name, is_folder, status.st_size, status.st_mtime)

        with disk_faults(f"list {path} in work_dir"):
            return await asyncio.to_thread(list, entries())

    async def delete(self, path: str) -> None:
        def delete() -> None:
            if (target := self._place(path)).is_dir():
                shutil.rmtree(target)
            else:
                target.unlink(missing_ok=True)

        with disk_faults(f"delete {path} in work_dir"):
            await asyncio.to_thread(delete)

    def _place(self, path: str) -> Path:
        """Jobs write here too, and a link of theirs must not lead to the appliance's files."""
        place = self.root.resolve() / _inside(path)
        if Path(os.path.realpath(place)) != place:
            raise InvalidArgument(f"{path} in work_dir is a symbolic link.", "Remove the link.")
        return place


class HdfsWorkDir(WorkDir):
    def __init__(self, root: str, hdfs: WebHdfs) -> None:
        self._root = root.rstrip("/")
        self._hdfs = hdfs

    def uri(self, path: str) -> str:
        return f"{self._root}/{_inside(path)}"

    async def write(self, path: str, content: bytes | Path) -> None:
        await self._hdfs.create(self.uri(path), content)

    async def read(self, path: str, max_bytes: int = limits.UPLOAD_BYTES) -> bytes:
        content = await self._hdfs.open(self.uri(path), max_bytes + 1)
        if content is None:
            raise _missing(path)
        if len(content) > max_bytes:
            raise _too_large(path, max_bytes)
        return content

    async def list(self, path: str) -> list[Entry]:
        return [
            Entry(
                s["pathSuffix"], s["type"] == "DIRECTORY", s["length"], s["modificationTime"] / 1e3
            )
            for s in await self._hdfs.list_status(self.uri(path))
        ]

    async def delete(self, path: str) -> None:
        await self._hdfs.delete(self.uri(path))


class MissingWorkDir(WorkDir):
    """Lets a cluster without a work_dir do everything that needs none."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def uri(self, path: str) -> str:
        self._refuse()

    async def write(self, path: str, content: bytes | Path) -> None:
        self._refuse()

    async def read(self, path: str, max_bytes: int = limits.UPLOAD_BYTES) -> bytes:
        self._refuse()

    async def list(self, path: str) -> list[Entry]:
        self._refuse()

    async def delete(self, path: str) -> None:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise InvalidArgument(
            f"Cluster {self._cluster.id} has no work_dir.", "Ask the platform team to set one."
        )


def open_work_dir(cluster: Cluster, upstream: Upstream) -> WorkDir:
    """As in Hadoop, a bare path is on the cluster's own file system."""
    location = cluster.work_dir
    if not location:
        return MissingWorkDir(cluster)
    if location.startswith("file:") or (cluster.type == "local" and location.startswith("/")):
        return FolderWorkDir(Path("/", location.removeprefix("file:").lstrip("/")))
    root = f"hdfs://{location}" if location.startswith("/") else location
    return HdfsWorkDir(root, WebHdfs(cluster, upstream))


def _inside(path: str) -> str:
    if any(part in ("", ".", "..") for part in path.split("/")) or "\0" in path:
        raise InvalidArgument(f"{path!r} is not a path inside work_dir.", "Use a relative path.")
    return path


def _missing(path: str) -> NotFound:
    return NotFound(f"There is no {path} in work_dir.", "It was never written, or it has expired.")


def _too_large(path: str, max_bytes: int) -> TooLarge:
    return TooLarge(f"{path} in work_dir is over {max_bytes} bytes.", "Read it with a job instead.")
