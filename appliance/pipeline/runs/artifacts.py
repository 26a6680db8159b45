"""One run's folder in the state folder. Every method blocks."""

import fcntl
import os
import shutil
from typing import Any

import orjson

from appliance.errors import NotFound
from appliance.masking import Masker
from appliance.pipeline.runs.pages import Page, read_page
from appliance.state.disk import disk_faults, write_atomically
from appliance.state.folder import StateFolder

FOLDER = "runs"
PLAN = "00-plan.json"
DIAGNOSIS = "98-diagnosis.json"


class Artifacts:
    def __init__(self, state: StateFolder, run_id: str) -> None:
        self._state = state
        self.folder = state.root / FOLDER / run_id

    def claim(self) -> int | None:
        """A descriptor that keeps the run to this process, or None if another has it.

        Servers on stdio come one to a client, and may share a state folder.
        """
        with disk_faults("make the run's folder"):
            descriptor = os.open(self._state.subfolder(FOLDER, self.folder.name), os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor

    def write(self, name: str, data: Any, masker: Masker) -> None:
        self.write_bytes(name, orjson.dumps(masker.data(data)))

    def write_bytes(self, name: str, content: bytes) -> None:
        with disk_faults(f"save the artifact {name}"):
            write_atomically(self.folder / name, content)

    def read(self, name: str) -> Any:
        return orjson.loads((self.folder / name).read_bytes())

    def names(self) -> list[str]:
        files = (p for p in self.folder.glob("[!.]*") if p.is_file() and not p.is_symlink())
        return sorted(file.name for file in files)

    def page(self, name: str, offset: int, masker: Masker) -> Page:
        if name not in (names := self.names()):
            choices = f"It has: {', '.join(names)}." if names else "It has none yet."
            raise NotFound(f"This run has no artifact {name!r}.", choices)
        return read_page(self.folder / name, offset, masker)

    def size(self) -> int:
        return sum(path.lstat().st_size for path in self.folder.rglob("*"))

    def remove_hidden(self) -> None:
        """What work that was cut off left unfinished."""
        for path in self.folder.glob(".*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
