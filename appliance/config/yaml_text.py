"""YAML as plain values that remember their lines, read in bounded time and memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from appliance import limits
from appliance.config.key_paths import KeyPath, key_name
from appliance.config.revision import ConfigError, Problem

_WORDS = {"": None, "~": None} | {
    spell(word): value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spell in (str.lower, str.title, str.upper)
}
_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,40}(?<!_)")
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_CORE_TAG = "tag:yaml.org,2002:"
_TAGS = {None} | {_CORE_TAG + t for t in ("str", "int", "float", "bool", "null", "seq", "map")}


@dataclass(frozen=True)
class Parsed:
    data: Any
    lines: dict[KeyPath, int]


@dataclass(frozen=True)
class _Anchored:
    value: Any
    values: int
    characters: int
    height: int


def parse(content: bytes, file: str, *, keep_spelling: bool = True) -> list[Parsed]:
    """Every document of a file. With `keep_spelling`, `007` and `1.10` stay text.

    Whether they are a password or a limit is then for the field's type to decide.
    """
    # YAML allows a tab at the end of a line, but the parser does not. The C one is not used
    # because it cannot read a URL between brackets.
    content = b"".join(map(_without_final_tabs, content.splitlines(keepends=True)))
    try:
        return _Builder(YAML(typ="safe", pure=True).parse(content), file, keep_spelling).documents()
    except MarkedYAMLError as error:
        # The library's own text quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1
        opened = error.context_mark.line + 1 if error.context_mark else line
        context = f", {error.context} from line {opened}" if error.context else ""
        fix = "replace tabs with spaces, close brackets and quotes, and quote text that holds ': '"
        if "\N{NO-BREAK SPACE}".encode() in b"".join(content.splitlines()[max(0, line - 2) : line]):
            fix = "replace the no-break space, on this line or the one before, with a plain one"
        raise ConfigError(
            [Problem(f"invalid YAML: {error.problem}{context}", file, line, fix=fix)]
        ) from None
    except YAMLError as error:
        line = content[: getattr(error, "position", 0)].count(b"\n") + 1
        message = "not UTF-8 text, or holds a control character"
        raise ConfigError([Problem(message, file, line, fix="save it as UTF-8")]) from None
    except (ValueError, OverflowError, AssertionError):
        message = "invalid YAML: an escape is no character, or the %YAML version is unknown"
        raise ConfigError([Problem(message, file, fix="write the text itself")]) from None


def _without_final_tabs(line: bytes) -> bytes:
    text = line.rstrip(b"\r\n")
    return text.rstrip(b" \t") + line[len(text) :] if b"\t" in text else line


def _joined(text: str) -> str:
    """JSON writes some characters as two escapes. Half of such a pair raises ValueError."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


class _Builder:
    """Works on the parser's events, and so can refuse a file before building any of it."""

    def __init__(self, stream: Iterator[Any], file: str, keep_spelling: bool) -> None:
        self._stream = stream
        self._file = file
        self._keep_spelling = keep_spelling
        self._anchors: dict[str, _Anchored] = {}
        self._lines: dict[KeyPath, int] = {}
        self._problems: list[Problem] = []
        self._values = self._characters = self._aliased = self._deepest = 0

    def documents(self) -> list[Parsed]:
        found = []
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                self._anchors, self._lines = {}, {}
                found.append(Parsed(self._value(next(self._stream), ()), self._lines))
        if self._problems:
            raise ConfigError(self._problems)
        return found

    def _value(self, event: Any, path: KeyPath) -> Any:
        self._lines.setdefault(path, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            return self._alias(event, path)
        if event.tag not in _TAGS:
            self._refuse(
                event, path, "YAML tags are not supported", "quote text that starts with !"
            )
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._reach(event, path, len(path))
        self._values += 1
        value: Any
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(path)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*path, i)) for i, item in enumerate(self._children())]
        else:
            self._characters += len(event.value)
            value = self._scalar(event)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(
                value,
                self._values - values,
                self._characters - characters,
                self._deepest - len(path),
            )
        self._deepest = max(self._deepest, deepest)
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key in self._children():
            if not isinstance(key, events.ScalarEvent):
                self._refuse(key, path, "a key must be text", "quote a value that starts with {{")
            key.value = _joined(key.value)
            here, line = (*path, key.value), key.start_mark.line + 1
            if key.value in own:
                message = f"duplicate key, first set on line {self._lines[here]}"
                self._problems.append(
                    Problem(message, self._file, line, key_name(here), "keep one of the two")
                )
            self._lines[here] = line
            self._characters += len(key.value)
            own[key.value] = self._value(next(self._stream), here)
            if key.value == "<<":
                own["<<"] = self._merged(key, here, own["<<"])
        inherited: dict[str, Any] = own.pop("<<", {})
        return inherited | own

    def _merged(self, event: Any, path: KeyPath, value: Any) -> dict[str, Any]:
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            self._refuse(event, path, "only maps can be merged", "write <<: *anchor")
        return {key: item for source in reversed(sources) for key, item in source.items()}

    def _scalar(self, event: Any) -> Any:
        text: str = event.value
        if event.style or event.tag == f"{_CORE_TAG}str":
            return _joined(text)
        if text in _WORDS:
            return _WORDS[text]
        number: float
        if _INTEGER.fullmatch(text):
            number = int(text.replace("_", ""))
        elif _DECIMAL.fullmatch(text):
            number = float(text)
        else:
            return text
        return text if self._keep_spelling and str(number) != text else number

    def _alias(self, event: Any, path: KeyPath) -> Any:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            fix = "define the &anchor earlier in this document, or quote text that starts with *"
            self._refuse(event, path, "the alias names no complete anchor", fix)
        self._reach(event, path, len(path) + anchored.height)
        self._values += anchored.values
        self._aliased += anchored.values
        self._characters += anchored.characters
        too_long = self._characters > 4 * limits.CONFIG_FILE_BYTES
        if too_long or self._aliased > limits.CONFIG_ALIAS_VALUES:
            self._refuse(event, path, "aliases expand too far", "share settings through Defaults")
        return anchored.value

    def _reach(self, event: Any, path: KeyPath, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > limits.CONFIG_NESTING:
            message = f"nested more than {limits.CONFIG_NESTING} levels deep"
            self._refuse(event, path[:1], message, "flatten it")

    def _refuse(self, event: Any, path: KeyPath, message: str, fix: str) -> NoReturn:
        problem = Problem(message, self._file, event.start_mark.line + 1, key_name(path), fix)
        raise ConfigError([*self._problems, problem])
