"""The folder as it was before a pull request."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from appliance.config.changes import Change
from appliance.config.entry import Entry
from appliance.config.file_changes import Versions, describe, holds_documents
from appliance.config.git import GitError
from appliance.config.history import locate, read_blobs
from appliance.config.key_paths import KeyPath, key_name, leaves
from appliance.config.loader import DOCUMENTS, RULES
from appliance.config.reader import read
from appliance.config.revision import ConfigError, Problem
from appliance.config.sops import EDIT_WITH_SOPS
from appliance.config.tree import YAML_SUFFIXES, Tree, Unreadable
from appliance.config.yaml_text import parse

_LINK_MODE = "120000"


@dataclass(frozen=True)
class Baseline:
    folder: Path
    files: dict[str, bytes]
    links: frozenset[str]

    @classmethod
    async def at(cls, folder: Path, ref: str) -> Self:
        """Where the checkout parted from `ref`: what was merged there since is not this change."""
        git, prefix = await locate(folder)
        commit = await git.commit(ref)
        if not commit:
            raise GitError(f"this checkout has no {ref}: fetch it, in CI with the full history")
        with suppress(GitError):
            commit = await git.text("merge-base", commit, "HEAD")
        prefix = f"{prefix}/" if prefix else ""
        paths = (prefix + DOCUMENTS, prefix + RULES)
        blobs, links = {}, set()
        for line in (await git.text("ls-tree", "-rz", commit, "--", *paths)).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            mode, _, blob = details.split()
            name = path.removeprefix(prefix)
            if mode == _LINK_MODE:
                links.add(name)
            elif "/." not in name:
                blobs[name] = blob
        contents = await read_blobs(git, list(blobs.values()))
        return cls(folder, {name: contents[blob] for name, blob in blobs.items()}, frozenset(links))

    @property
    def entries(self) -> list[Entry]:
        files = filter(holds_documents, self.files)
        return [e for file in files for e in read(file, self.files[file], decrypt=False).entries]

    def changes(self) -> list[Change]:
        tree, now = Tree(self.folder), {}
        for path in (*tree.walk(tree.root / DOCUMENTS), *tree.walk(tree.root / RULES)):
            name = path.relative_to(tree.root)
            if self.links.isdisjoint(map(str, (name, *name.parents))):
                with suppress(Unreadable):  # The loader reports it, if it matters.
                    now[str(name)] = tree.read(path)
        pairs = {name: Versions(self.files.get(name), now.get(name)) for name in now | self.files}
        return describe({name: pair for name, pair in pairs.items() if pair.before != pair.after})

    def hand_edits(self, files: dict[str, bytes]) -> Iterator[Problem]:
        """sops writes a new MAC with every change. Files are paired by it, as they may be moved."""
        originals = [_Sealed.of(*file) for file in self.files.items()]
        by_mac = {original.mac: original for original in originals if original}
        for name, content in files.items():
            sealed = _Sealed.of(name, content)
            if sealed and sealed.mac in by_mac and (place := sealed.differs(by_mac[sealed.mac])):
                message = "edited by hand: the values changed but the sops MAC did not"
                yield Problem(message, name, *place, EDIT_WITH_SOPS)


@dataclass(frozen=True)
class _Sealed:
    mac: str
    values: list[tuple[KeyPath, Any]]
    """In order, since the MAC depends on it."""
    lines: list[int]

    @classmethod
    def of(cls, name: str, content: bytes) -> Self | None:
        try:
            documents = parse(content, name) if name.lower().endswith(YAML_SUFFIXES) else []
        except ConfigError:
            return None
        mac, values, lines = None, [], []
        for document in documents:
            for path, value in leaves(document.data):
                if path == ("sops", "mac"):
                    mac = str(value)
                # `sops updatekeys` rewrites the rest of its section, and keeps the MAC.
                elif path[:1] != ("sops",) or path == ("sops", "lastmodified"):
                    values.append((path, value))
                    lines.append(document.lines.get(path, document.lines[()]))
        return cls(mac, values, lines) if mac else None

    def differs(self, original: Self) -> tuple[int, str] | None:
        """The line and the key of the first difference."""
        for line, own, other in zip(self.lines, self.values, original.values, strict=False):
            if own != other:
                was_removed = all(path != other[0] for path, _ in self.values)
                return line, key_name(other[0] if was_removed else own[0])
        return None if len(self.values) == len(original.values) else (1, "")
