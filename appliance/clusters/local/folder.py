"""A job's folder is all there is to know about it, so no restart or reload can lose one.

A job in a container can write only to its workspace. Nothing in there is trusted.
"""

import fcntl
import json
import os
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from appliance import limits
from appliance.state.disk import write_atomically
from appliance.submit.runner import Workspace

Stream = Literal["stdout", "stderr"]
END_BYTES = 512


@dataclass(frozen=True)
class Start:
    name: str
    mode: str
    tags: list[str]
    ui_port: int
    time: float


@dataclass(frozen=True)
class End:
    exit_code: int
    time: float
    size: int
    killed: bool
    over_limit: str | None


class JobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.app_id = path.name
        self.workspace = Workspace(path)
        self.lock = path / "lock"
        """Held by the job's keeper for as long as it lives."""
        self.kill_request = path / "kill"
        self.output_lost = path / "output-lost"
        """An empty file, for which even a full disk has room."""
        self._end_draft = path / "end.draft"

    def log_parts(self, stream: Stream) -> tuple[Path, Path]:
        """The rotated part, then the current one."""
        return self.path / f"{stream}.1", self.path / stream

    def write_start(self, start: Start) -> None:
        """Also sets room aside for the end, by when the job may have filled the disk."""
        self._end_draft.write_bytes(b" " * END_BYTES)
        write_atomically(self._record(Start), json.dumps(asdict(start)).encode())

    def write_end(self, end: End) -> None:
        with self._end_draft.open("r+b", buffering=0) as file:
            file.write(json.dumps(asdict(end)).encode())
            os.fsync(file.fileno())
        self._end_draft.replace(self._record(End))

    def start(self) -> Start:
        return Start(**json.loads(self._record(Start).read_bytes()))

    def end(self) -> End | None:
        try:
            return End(**json.loads(self._record(End).read_bytes()))
        except FileNotFoundError:
            return None

    def is_running(self) -> bool:
        if self._record(End).exists():
            return False
        try:
            with self.lock.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def size(self) -> int:
        """Bytes on disk. Unlike os.walk, du takes a tree of any depth; it follows no link."""
        listing = subprocess.run(["du", "-skx", self.path], capture_output=True).stdout
        return int(listing.partition(b"\t")[0] or 0) * limits.KB

    @property
    def event_log_names(self) -> tuple[str, str]:
        """What Spark calls the event log once it is closed, and until then."""
        return self.app_id, f"{self.app_id}.inprogress"

    def has_spark_context(self) -> bool:
        """Whether a job that is still running has got as far as starting Spark."""
        return any(os.path.lexists(self.workspace.events / n) for n in self.event_log_names)

    def _record(self, kind: type[Start | End]) -> Path:
        return self.path / f"{kind.__name__.lower()}.json"


def remove_tree(path: Path) -> None:
    """Whatever a job left there: links, locked folders, or more levels than shutil can take."""
    if subprocess.run(["rm", "-rf", path], capture_output=True).returncode:
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, path], capture_output=True)
