"""Resolves what a document names outside itself: secrets, files of the folder, mounted files."""

import hashlib
import shutil
import ssl
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from appliance.config.entry import Entry
from appliance.config.kinds import FILE_SUFFIX, KINDS, secret_fields
from appliance.config.pinning import pin
from appliance.config.revision import Problem
from appliance.config.sops import is_ciphertext
from appliance.config.tree import Tree, Unreadable, read_file, stamp

_ABSENT_SECRET = "secret that is not on this machine"


@dataclass
class Findings:
    problems: list[Problem] = field(default_factory=list)
    locked: list[Problem] = field(default_factory=list)
    """Keys and secrets that this machine lacks. A pull request is checked without them."""
    absent: list[Problem] = field(default_factory=list)
    """Other files and programs that this machine lacks."""


class References:
    def __init__(self, tree: Tree, findings: Findings) -> None:
        self._tree = tree
        self._findings = findings
        self.mounts: dict[Path, Hashable] = {}
        """The stamps of the files outside the folder, which change without a commit."""
        self.fingerprints: dict[Path, str] = {}
        """What each mounted path holds. A pinned path says that in its name."""
        self._pinned: dict[Path, Path] = {}

    def resolve(self, entry: Entry, kind: str) -> dict[str, Any]:
        """The entry's data, with mounted secrets read and with paths that stay valid."""
        data = dict(entry.data)
        for name in secret_fields(kind):
            self._secret(entry, name, data)
        resolvers: dict[str, Callable[[Entry, str, Path], Path]] = {
            "ssl_ca_bundle": self._ca_bundle,
            "hadoop_conf_dir": self._folder,
            "kerberos_keytab": self._keytab,
            "spark_submit_execute_bin": self._program,
        }
        for key, resolver in resolvers.items():
            if key in KINDS[kind].model_fields and (text := entry.text(key)) is not None:
                try:
                    data[key] = str(resolver(entry, key, _path(text)))
                except Unreadable as error:
                    self._findings.problems.append(_problem(entry, key, error))
        return data

    def _secret(self, entry: Entry, name: str, data: dict[str, Any]) -> None:
        key, problems = name + FILE_SUFFIX, self._findings.problems
        value, file = data.get(name), data.pop(key, None)
        if value and (name,) not in entry.encrypted and not is_ciphertext(value):
            fix = f"encrypt the file with `sops encrypt -i`, or name a mounted file in {key}"
            problems.append(entry.problem((name,), "a secret in plain text is refused", fix))
        if isinstance(value, bool):
            data[name] = str(value).lower()
        if file is None:
            return
        if value:
            problems.append(entry.problem((key,), f"{name} is set too", "keep one of the two"))
        data[name] = _ABSENT_SECRET
        if is_ciphertext(file):
            return
        try:
            content = self._mounted_secret(entry, key, _path(str(file)))
            if content is not None:
                data[name] = _secret_text(content)
        except Unreadable as error:
            problems.append(_problem(entry, key, error))

    def _mounted_secret(self, entry: Entry, key: str, path: Path) -> bytes | None:
        if not path.is_absolute():
            raise Unreadable(
                "would be a secret in plain text inside the configuration folder",
                "mount it, and give its absolute path",
            )
        return self._mounted(entry, key, path, self._findings.locked)

    def _keytab(self, entry: Entry, key: str, path: Path) -> Path:
        self._mounted_secret(entry, key, path)
        return path

    def _ca_bundle(self, entry: Entry, key: str, path: Path) -> Path:
        """A mounted one is pinned too, since connections are kept by the bundle's path."""
        if not path.is_absolute():
            path = self._pin_file(entry, path)
        elif (content := self._mounted(entry, key, path, self._findings.absent)) is not None:
            path = pin({Path(path.name): content}) / path.name
        else:
            return path
        if not _holds_certificates(path):
            raise Unreadable("holds no certificate", "give a bundle in PEM format")
        return path

    def _folder(self, entry: Entry, key: str, path: Path) -> Path:
        missing = Unreadable("is not a folder", "a relative path starts at this file's folder")
        if path.is_absolute():
            stamps = {file: stamp(file) for file in (path, *sorted(path.glob("[!.]*")))}
            self.mounts |= stamps
            self.fingerprints[path] = repr(list(stamps.values()))
            if not path.is_dir():
                self._findings.absent.append(_problem(entry, key, missing))
            return path
        folder = self._beside(entry, path)
        if not folder.is_dir():
            raise missing
        if folder not in self._pinned:
            files = self._tree.walk(folder)
            self._pinned[folder] = pin({f.relative_to(folder): self._tree.read(f) for f in files})
        return self._pinned[folder]

    def _program(self, entry: Entry, key: str, path: Path) -> Path:
        if not path.is_absolute() and "/" in str(entry.data[key]):
            return self._pin_file(entry, path)
        if path.is_absolute():
            self.mounts[path] = stamp(path)
        if entry.data.get("is_active") is not False and not shutil.which(path):
            error = Unreadable("is not an executable file", "install it, or use the bundled client")
            self._findings.absent.append(_problem(entry, key, error))
        return path

    def _mounted(self, entry: Entry, key: str, path: Path, lacking: list[Problem]) -> bytes | None:
        self.mounts.setdefault(path, stamp(path))
        try:
            content = read_file(path)
        except Unreadable as error:
            lacking.append(_problem(entry, key, error))
            return None
        self.fingerprints[path] = hashlib.sha256(content).hexdigest()
        return content

    def _pin_file(self, entry: Entry, path: Path) -> Path:
        file = self._beside(entry, path)
        if file not in self._pinned or self._pinned[file].is_dir():
            self._pinned[file] = pin({Path(file.name): self._tree.read(file)}) / file.name
        return self._pinned[file]

    def _beside(self, entry: Entry, path: Path) -> Path:
        found = (self._tree.root / entry.file).parent / path
        self._tree.stamps.setdefault(found, stamp(found))
        self._tree.confine(found)
        return found


def _path(text: str) -> Path:
    if not text.strip() or not text.isprintable() or len(text.encode()) > 1024:
        raise Unreadable("is not a path", "give a path, or remove the key")
    if any(len(part.encode()) > 255 for part in Path(text).parts):
        raise Unreadable("has a name that is too long", "check the path")
    return Path(text)


def _problem(entry: Entry, key: str, error: Unreadable) -> Problem:
    named = "the path" if (key,) in entry.encrypted else repr(str(entry.data[key])[:200])
    return entry.problem((key,), f"{named} {error}", error.fix)


def _secret_text(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise Unreadable("is not UTF-8 text", "save it as UTF-8") from None
    if not text:
        raise Unreadable("is empty", "write the secret into it")
    return text


@lru_cache(maxsize=256)
def _holds_certificates(pinned: Path) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(pinned)
    except OSError:
        return False
    return True
