"""Checks between documents. They read entries, so that a fault elsewhere does not hide them."""

from collections.abc import Iterator, Sequence
from typing import Any

from appliance.config.agent import ALL_CLUSTERS, OPERATOR
from appliance.config.entry import Entry
from appliance.config.key_paths import KeyPath, leaves
from appliance.config.kinds import FILE_SUFFIX, secret_fields
from appliance.config.revision import Problem
from appliance.config.sops import is_ciphertext
from appliance.config.validation import suggest


def cross_check(entries: Sequence[Entry], *, complete: bool) -> Iterator[Problem]:
    """Unless every id could be read, a reference may name a document that was not."""
    yield from _duplicates(entries)
    if complete:
        yield from _dangling(entries, "Agent", "clusters", "Cluster")
        yield from _dangling(entries, "Dataset", "cluster", "Cluster")
        yield from _dangling(entries, "Model", "fallback", "Model")
    yield from _fallback_loops(entries)


def host_execution_beside_secrets(runner: Entry, entries: Sequence[Entry]) -> Iterator[Problem]:
    holder = next((entry for entry in entries if _holds_secrets(entry)), None)
    if holder:
        yield runner.problem(
            ("allow_host_execution",),
            f"agents' code could read the secrets of {holder.file}",
            "remove allow_host_execution, or serve this cluster from a folder without secrets",
        )


def _holds_secrets(entry: Entry) -> bool:
    names = secret_fields(entry.kind or "")
    keys = (*names, *(name + FILE_SUFFIX for name in names), "kerberos_keytab")
    return bool(entry.encrypted) or any(entry.data.get(key) for key in keys)


def _readable(entry: Entry, key: str) -> Iterator[tuple[KeyPath, str]]:
    for path, value in leaves(entry.data.get(key), (key,)):
        if value is not None and not is_ciphertext(value):
            yield path, str(value)


def _claims(entry: Entry) -> Iterator[tuple[KeyPath, Any, str]]:
    """What only one document may hold: the key, its identity, and a name for it."""
    if entry.kind == "Defaults":
        for path, _ in leaves(entry.data):
            setting = tuple(part for part in path if isinstance(part, str))
            if setting != ("kind",):
                yield setting, ("Defaults", setting), "default"
    elif entry.kind == "Dataset" and entry.id:
        # Spark's table names ignore case, and each cluster has a catalog of its own.
        yield ("id",), (entry.text("cluster") or id(entry), entry.id.lower(), None), "Dataset id"
    elif entry.id:
        yield ("id",), (entry.kind, entry.id), f"{entry.kind} id {entry.id!r}"
    if entry.kind == "Agent":
        for path, value in _readable(entry, "token_hashes"):
            yield path, ("token", value.lower().removeprefix("sha256:")), "token hash"


def _duplicates(entries: Sequence[Entry]) -> Iterator[Problem]:
    seen: dict[Any, tuple[Entry, KeyPath]] = {}
    for entry in entries:
        for path, identity, name in _claims(entry):
            first, first_path = seen.setdefault(identity, (entry, path))
            if first is not entry:
                message = f"duplicate {name}, first set at {first.file}:{first.line(first_path)}"
                yield entry.problem(path, message, "change or remove one of the two")
        if entry.kind == "Agent" and entry.id == OPERATOR.id:
            message = f"{OPERATOR.id} is the holder of AGENT_TOKEN"
            yield entry.problem(("id",), message, "choose another id")


def _dangling(entries: Sequence[Entry], kind: str, key: str, target: str) -> Iterator[Problem]:
    ids = {entry.id for entry in entries if entry.kind == target and entry.id}
    for entry in (entry for entry in entries if entry.kind == kind):
        for path, value in _readable(entry, key):
            if value not in ids and (kind, value) != ("Agent", ALL_CLUSTERS):
                yield entry.problem(path, f"there is no {target} {value!r}", suggest(value, ids))


def _fallback_loops(entries: Sequence[Entry]) -> Iterator[Problem]:
    models = {entry.id: entry for entry in entries if entry.kind == "Model" and entry.id}
    for start, entry in models.items():
        passed: set[str] = set()
        current = entry.text("fallback")
        while current and current in models and current not in passed:
            passed.add(current)
            current = models[current].text("fallback")
        if start in passed:
            yield entry.problem(("fallback",), "falls back to itself in the end", "break the loop")
