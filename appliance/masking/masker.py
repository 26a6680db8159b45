"""Replaces what the finders report. Mask before cutting: half a secret is not recognized."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import Any

import orjson

from appliance.masking.assignments import assigned_secrets
from appliance.masking.configured import ConfiguredValues, encode
from appliance.masking.names import (
    WORDS,
    holds_secrets,
    is_secret_member,
    is_secret_name,
    is_secret_value,
)
from appliance.masking.scanning import Span, any_of, scanner
from appliance.masking.shapes import ENCODED_LOGIN, SIGNS, shaped_secrets

MASK = "***"
PASSES = 3

_MASK = MASK.encode()
_LINE_CONTENT = re.compile(rb"\S(?:[^\r\n]*\S)?")
_FIELD_NAME = re.compile(r"[a-z_]+")
_AMOUNT = re.compile(r"-?\d+\.\d+")
_ENCODED_LOGIN = scanner(ENCODED_LOGIN)
_SETTING_NAME = re.compile(r"[\w.-]+")


class Masker:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._configured = ConfiguredValues(secrets)
        signs = (f"(?i:{WORDS})|{SIGNS}".encode(), any_of(self._configured.signs))
        self._signs = scanner(b"|".join(filter(None, signs)))

    def is_clean(self, serialized_json: bytes) -> bool:
        """True only if `data` would change nothing in the value that this JSON holds."""
        return self._signs.search(serialized_json) is None

    def text(self, text: str) -> str:
        """The text with as many lines as before."""
        raw = encode(text)
        if self.is_clean(raw):
            return text
        if (masked := self._once(raw)) == raw:
            return text
        return _rewritten(masked, _masked_lines(masked), self._settled).decode(
            errors="surrogatepass"
        )

    def data(self, value: Any) -> Any:
        """JSON-like data, masked. The original is left as it is."""
        return self._walk(value, in_list=False)

    def _once(self, text: bytes) -> bytes:
        spans = chain(self._configured.find(text), assigned_secrets(text), shaped_secrets(text))
        return _rewritten(text, _merged(spans), partial(_LINE_CONTENT.sub, _MASK))

    def _settled(self, line: bytes) -> bytes:
        """Removing a secret that holds a quote or a space can join its neighbours into another."""
        for _ in range(PASSES):
            line, previous = self._once(line), line
            if line == previous:
                break
        return line

    def _walk(self, value: Any, *, in_list: bool) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return self._entries(value)
        if isinstance(value, list | tuple):
            return self._items(value, in_list=in_list)
        return value

    def _entries(self, entries: Mapping[Any, Any], label: Any = None) -> dict[Any, Any]:
        """`label` names what is under the key `value`."""
        label = label or next(filter(None, map(entries.get, ("name", "key", "Name", "Key"))), None)
        is_manifest = entries.get("kind") == "Secret"
        masked = {}
        for key, value in entries.items():
            if is_manifest and key in ("data", "stringData"):
                value = _members_masked(value, lambda _: True)
            elif key == "auth" and _is_encoded_login(value):
                value = MASK
            masked[self._key(key)] = self._named(label if key in ("value", "Value") else key, value)
        return masked

    def _key(self, key: Any) -> Any:
        """A result keeps its field names even if someone's password is `status`."""
        return self.text(key) if isinstance(key, str) and not _FIELD_NAME.fullmatch(key) else key

    def _items(self, items: Sequence[Any], *, in_list: bool) -> list[Any]:
        if _is_setting(items, in_list=in_list):
            return [self.text(items[0]), self._named(items[0], items[1])]
        return [self._item(*neighbours) for neighbours in pairwise([None, *items])]

    def _item(self, previous: Any, item: Any) -> Any:
        """In a command's arguments a value is a whole item, or all that follows the item's `=`."""
        if isinstance(item, dict | list) and not _starts_with(previous, "-"):
            return item if self._is_clean_row(item) else self._walk(item, in_list=True)
        if _starts_with(previous, "-") and not _starts_with(item, "--"):
            item = self._named(previous, item)
        else:
            item = self._walk(item, in_list=True)
        if _starts_with(previous, "-") or _starts_with(item, "-"):
            name, equals, value = str(item).partition("=")
            if equals and self._names_a_secret(name) and is_secret_value(name, value):
                return f"{name}={MASK}"
        return item

    def _is_clean_row(self, row: Any) -> bool:
        """One look at its JSON is many times quicker than one at each of its strings."""
        try:
            return self.is_clean(orjson.dumps(row))
        except TypeError:
            return False

    def _named(self, name: Any, value: Any) -> Any:
        if not self._names_a_secret(name):
            return self._walk(value, in_list=False)
        if isinstance(value, Mapping):
            members = _members_masked(value, is_secret_member) if holds_secrets(name) else value
            return self._entries(members, name)
        if isinstance(value, list | tuple):
            return [self._named(name, item) for item in value]
        return MASK if is_secret_value(name, str(value)) else self._walk(value, in_list=False)

    def _names_a_secret(self, name: Any) -> bool:
        if not isinstance(name, str) or self.is_clean(encode(name)):
            return False
        return _SETTING_NAME.fullmatch(name) is not None and is_secret_name(name)


def secrets_in(text: str) -> list[str]:
    """The values that their name or their shape gives away."""
    raw = encode(text)
    spans = chain(assigned_secrets(raw), shaped_secrets(raw))
    return [raw[start:end].decode(errors="replace") for start, end in spans]


def _members_masked(value: Any, is_secret: Callable[[str], bool], key: str = "") -> Any:
    """Each string at any depth is judged by the key nearest to it."""
    if isinstance(value, Mapping):
        return {name: _members_masked(item, is_secret, str(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_members_masked(item, is_secret, key) for item in value]
    is_hidden = isinstance(value, str) and is_secret(key) and is_secret_value(key, value)
    return MASK if is_hidden else value


def _is_encoded_login(value: Any) -> bool:
    return isinstance(value, str) and _ENCODED_LOGIN.fullmatch(encode(value)) is not None


def _is_setting(items: Sequence[Any], *, in_list: bool) -> bool:
    """Two column names are no [key, value] pair, and nor is a row with a word and its count."""
    if len(items) != 2 or not isinstance(items[0], str):
        return False
    is_text = isinstance(items[1], str) and not _AMOUNT.fullmatch(items[1])
    return "." in items[0] or (in_list and is_text)


def _starts_with(item: Any, prefix: str) -> bool:
    return isinstance(item, str) and item.startswith(prefix)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _masked_lines(text: bytes) -> Iterator[Span]:
    end = 0
    while (mask := text.find(_MASK, end)) >= 0:
        newline = text.find(b"\n", mask)
        end = newline if newline >= 0 else len(text)
        yield text.rfind(b"\n", 0, mask) + 1, end


def _rewritten(text: bytes, spans: Iterable[Span], rewrite: Callable[[bytes], bytes]) -> bytes:
    parts: list[bytes | memoryview] = []
    whole, position = memoryview(text), 0
    for start, end in spans:
        parts += whole[position:start], rewrite(text[start:end])
        position = end
    return b"".join([*parts, whole[position:]])
