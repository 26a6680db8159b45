"""A YAML document before validation, which knows where each of its keys was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from appliance.config.key_paths import KeyPath, key_name, leaves
from appliance.config.revision import Problem
from appliance.config.sops import is_ciphertext


@dataclass(frozen=True)
class Entry:
    file: str
    data: dict[str, Any] = field(repr=False)
    lines: Mapping[KeyPath, int]
    encrypted: frozenset[KeyPath] = frozenset()
    """The values that are encrypted in the file."""

    @cached_property
    def locked(self) -> frozenset[KeyPath]:
        """The values that are encrypted still, for want of the key."""
        return frozenset(path for path, value in leaves(self.data) if is_ciphertext(value))

    @cached_property
    def kind(self) -> str | None:
        kind = self.text("kind")
        return kind and kind.strip().capitalize()

    @property
    def id(self) -> str | None:
        return self.text("id")

    @property
    def cluster(self) -> str | None:
        return self.id if self.kind == "Cluster" else self.text("cluster")

    def text(self, key: str) -> str | None:
        value = self.data.get(key)
        return (
            str(value)
            if isinstance(value, str | int | float) and not is_ciphertext(value)
            else None
        )

    def line(self, path: KeyPath = ()) -> int:
        """The line of a key, else of the nearest thing that holds it."""
        return self.lines[path] if path in self.lines else self.line(path[:-1])

    def problem(self, path: KeyPath, message: str, fix: str | None = None) -> Problem:
        return Problem(
            message, self.file, self.line(path), key_name(path) or None, fix, self.cluster
        )
