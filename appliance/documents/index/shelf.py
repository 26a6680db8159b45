"""The folder of all indexes: their names, their makers and their room. Every method blocks."""

import difflib
import sqlite3
import unicodedata
from pathlib import Path

from appliance import limits
from appliance.documents.index.file import maker_of, open_published
from appliance.errors import Forbidden, InvalidArgument, NotFound, TooLarge
from appliance.state.disk import disk_faults
from appliance.state.folder import StateFolder
from appliance.state.lock import Lock

FOLDER = "indexes"
NAME_BYTES = 200
NAMES_SHOWN = 30
DELETE_ONE = 'Delete an index of yours: prepare_documents with paths=[] and remove=["*"].'


def index_name(text: str) -> str:
    """The one spelling of a name."""
    name = unicodedata.normalize("NFKC", text).strip().lower()
    is_plain = all(c.isalnum() or c in " ._-" for c in name) and not name.startswith(".")
    if not name or not is_plain or len(name.encode()) > NAME_BYTES:
        raise InvalidArgument(
            "That is not an index's name.", "Use a short name of letters, digits and ._-"
        )
    return name


class Shelf:
    def __init__(self, state: StateFolder) -> None:
        self._state = state

    def path(self, name: str) -> Path:
        return self._state.root / FOLDER / f"{name}.db"

    def open(self, name: str) -> sqlite3.Connection:
        """The connection keeps this version, whatever replaces it."""
        if self.path(name).exists():
            return open_published(self.path(name))
        names = difflib.get_close_matches(name, [p.stem for p in self._all()], NAMES_SHOWN, 0)
        raise NotFound(
            f"There is no index {name!r}.",
            f"There are: {', '.join(names)}."
            if names
            else "None exists yet: make one with prepare_documents and task=knowledge_base.",
        )

    def check_may_write(self, name: str, agent: str) -> None:
        if self.path(name).exists():
            if maker_of(self.path(name)) != agent:
                raise Forbidden(
                    f"Index {name!r} was made by another agent, and only its maker may update it.",
                    "Give another name in index.",
                )
        elif sum(maker_of(path) == agent for path in self._all()) >= limits.AGENT_INDEXES:
            raise TooLarge(f"You have {limits.AGENT_INDEXES} indexes already.", DELETE_ONE)

    def lock(self, name: str) -> Lock:
        """Keeps an index to one update at a time."""
        return Lock(self._state, "index", name)

    def put(self, name: str, agent: str, version: Path | None) -> None:
        """None deletes the index."""
        # With the lock, updates of two indexes cannot both take the last of the room.
        with disk_faults("store the index"), Lock(self._state, FOLDER):
            if version is None:
                self.path(name).unlink(missing_ok=True)
                return
            self.check_may_write(name, agent)
            others = (path for path in self._all() if path != self.path(name))
            if sum(path.stat().st_size for path in (version, *others)) > limits.ALL_INDEX_BYTES:
                raise TooLarge("The appliance's room for indexes is full.", DELETE_ONE)
            self._state.subfolder(FOLDER)
            version.replace(self.path(name))

    def _all(self) -> list[Path]:
        return sorted((self._state.root / FOLDER).glob("*.db"))
