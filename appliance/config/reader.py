"""Turns a file's bytes into entries, decrypting each version of a file once."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from appliance.config import sops
from appliance.config.entry import Entry
from appliance.config.key_paths import leaves
from appliance.config.revision import ConfigError, Problem
from appliance.config.yaml_text import Parsed, parse


@dataclass(frozen=True)
class Reading:
    entries: tuple[Entry, ...] = ()
    problems: tuple[Problem, ...] = ()
    locked: Problem | None = None
    """Why the file could not be decrypted; its entries then hold ciphertext."""


class Reader:
    """Remembers the files of the last call only, so that withdrawn secrets do not linger."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, bytes], Reading] = {}

    def read_all(self, files: dict[str, bytes]) -> dict[str, Reading]:
        keys = {file: (file, hashlib.sha256(content).digest()) for file, content in files.items()}
        changed = [file for file, key in keys.items() if key not in self._known]
        fresh = dict(zip(changed, read_many((f, files[f]) for f in changed), strict=True))
        readings = {file: fresh.get(file) or self._known[key] for file, key in keys.items()}
        self._known = {keys[file]: found for file, found in readings.items() if not found.locked}
        return readings


def read_many(files: Iterable[tuple[str, bytes]]) -> list[Reading]:
    # Each sops process takes about 40 MB.
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(lambda file: read(*file), files))


def read(file: str, content: bytes, *, decrypt: bool = True) -> Reading:
    try:
        stored = _documents(file, content)
        sealed = next((document for document in stored if "sops" in document.data), None)
        if sealed is None:
            return _plain(file, stored)
        return _sealed(file, content if decrypt else None, stored, sealed)
    except ConfigError as error:
        return Reading(problems=error.problems)


def _documents(file: str, content: bytes) -> list[Parsed]:
    parsed = parse(content, file, keep_spelling=not file.startswith("rules/"))
    documents = [document for document in parsed if document.data is not None]
    fix = "write `key: value` lines, and part several documents with ---"
    if stray := [document for document in documents if not isinstance(document.data, dict)]:
        raise ConfigError(
            Problem("a document must be a map", file, d.lines[()], fix=fix) for d in stray
        )
    return documents


def _plain(file: str, documents: list[Parsed]) -> Reading:
    entries = tuple(Entry(file, found.data, found.lines) for found in documents if found.data)
    fix = "ciphertext cannot be copied between files: write the value, then run `sops encrypt -i`"
    problems = tuple(
        entry.problem(path, "encrypted, but the file has no sops section", fix)
        for entry in entries
        for path in sorted(entry.locked, key=entry.line)
    )
    return Reading(entries, problems)


def _sealed(file: str, content: bytes | None, stored: list[Parsed], sealed: Parsed) -> Reading:
    clusters = {Entry(file, found.data, found.lines).cluster for found in stored if found.data}
    cluster = clusters.pop() if len(clusters) == 1 else None

    def at_metadata(message: str, fix: str) -> Problem:
        return Problem(message, file, sealed.lines.get(("sops",)), "sops", fix, cluster)

    for document in stored:
        metadata = document.data.pop("sops", None)
        if not isinstance(metadata, dict) or "mac" not in metadata:
            message = "a document of this sops file has no MAC"
            raise ConfigError([at_metadata(message, sops.EDIT_WITH_SOPS)])
        if metadata.get("mac_only_encrypted"):
            message = "mac_only_encrypted lets anyone redirect a URL beside a valid secret"
            fix = "remove it from .sops.yaml, then decrypt the file and encrypt it again"
            raise ConfigError([at_metadata(message, fix)])

    stored = [document for document in stored if document.data]
    opened, locked, problems = stored, None, []
    try:
        if content:
            opened = [found for found in _documents(file, sops.decrypt(content)) if found.data]
    except sops.Locked as error:
        locked = at_metadata(str(error), error.fix)
    except sops.SopsError as error:
        problems.append(at_metadata(str(error), error.fix))
    entries = tuple(
        # The lines are those of the file as it is stored, which is the one that people open.
        Entry(
            file,
            clear.data,
            document.lines,
            frozenset(path for path, value in leaves(document.data) if sops.is_ciphertext(value)),
        )
        for document, clear in zip(stored, opened, strict=True)
    )
    return Reading(entries, tuple(problems), locked)
