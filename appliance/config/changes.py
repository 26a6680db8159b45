"""What differs between two versions of the documents, field by field, with secrets masked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from appliance.config.entry import Entry
from appliance.config.key_paths import KeyPath, leaves
from appliance.config.kinds import KINDS, known_keys, secret_fields
from appliance.masking import MASK, Masker
from appliance.masking.names import is_secret_name

Action = Literal["added", "removed", "changed"]
Key = tuple[str, ...]


@dataclass(frozen=True)
class FieldChange:
    """None stands for a key that is not set."""

    key: Key
    before: Any
    after: Any

    @property
    def name(self) -> str:
        return ".".join(self.key)


@dataclass(frozen=True)
class Change:
    kind: str
    """A kind of document, or File for whatever cannot be told apart by document."""
    id: str | None
    action: Action
    cluster: str | None = None
    fields: tuple[FieldChange, ...] = ()


@dataclass(frozen=True)
class _Value:
    clear: Any = None
    encrypted: bool = False


def action(existed: bool, exists: bool) -> Action:
    return "changed" if existed and exists else "added" if exists else "removed"


def is_identified(entry: Entry) -> bool:
    return entry.kind == "Defaults" or (entry.kind in KINDS and entry.id is not None)


def compare(before: Iterable[Entry], after: Iterable[Entry]) -> list[Change]:
    """A document that only moved to another file, or was only encrypted, has not changed."""
    old, new, masker = _index(before), _index(after), Masker(())
    changes = []
    for identity in new | old:
        kind, id_, cluster = identity
        was, now = old.get(identity, {}), new.get(identity, {})
        pairs = ((key, was.get(key, _Value()), now.get(key, _Value())) for key in now | was)
        fields = tuple(
            FieldChange(key, *_shown(kind, key, first, second, masker))
            for key, first, second in pairs
            if first.clear != second.clear
        )
        done = action(identity in old, identity in new)
        if fields or done != "changed":
            changes.append(Change(kind, id_, done, cluster, fields))
    return changes


def _index(entries: Iterable[Entry]) -> dict[tuple[str, str | None, str | None], dict[Key, _Value]]:
    index: dict[tuple[str, str | None, str | None], dict[Key, _Value]] = defaultdict(dict)
    for entry in filter(is_identified, entries):
        data = {key: value for key, value in entry.data.items() if key not in ("kind", "id")}
        index[str(entry.kind), entry.id, entry.cluster].update(_flatten(entry, data, (), ()))
    return dict(index)


def _flatten(entry: Entry, value: Any, key: Key, path: KeyPath) -> Iterator[tuple[Key, _Value]]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _flatten(entry, child, (*key, name), (*path, name))
    elif key == ("columns",) and _are_named(entry, value):
        for position, column in enumerate(value):
            yield from _flatten(entry, column, (*key, column["name"]), (*path, position))
    else:
        hidden = any(at in entry.encrypted or at in entry.locked for at, _ in leaves(value, path))
        yield key, _Value(value, hidden)


def _are_named(entry: Entry, columns: Any) -> bool:
    return isinstance(columns, list) and all(
        isinstance(column, dict)
        and isinstance(column.get("name"), str)
        and ("columns", position, "name") not in entry.encrypted
        for position, column in enumerate(columns)
    )


def _shown(kind: str, key: Key, old: _Value, new: _Value, masker: Masker) -> list[Any]:
    is_secret = (
        old.encrypted
        or new.encrypted
        or key[0] in (*secret_fields(kind), "token_hashes")
        or key[0] not in known_keys(kind)  # It may be a misspelt secret.
        or (len(key) > 1 and is_secret_name(key[-1]))
    )
    return [
        None if value is None else MASK if is_secret else masker.data(value)
        for value in (old.clear, new.clear)
    ]
