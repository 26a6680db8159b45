"""Validates an entry, and words each fault as a place, a cause and the likely fix."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from appliance.config.entry import Entry
from appliance.config.fields import Document
from appliance.config.key_paths import KeyPath, leaves
from appliance.config.kinds import KINDS, known_keys
from appliance.config.revision import Problem
from appliance.config.sops import is_ciphertext

_FIXES = {
    "missing": "add it",
    "bool": "write true or false",
    "int": "write a whole number, without a unit",
    "float": "write a number with a decimal point, without a unit",
    "tuple": "write a list, such as [a, b]",
    "frozen": "write a list, such as [a, b]",
    "dict": "write `key: value` lines under it",
    "model": "write `key: value` lines under it",
    "string_type": "write one value, in quotes if need be",
    "string_pattern_mismatch": "use letters, digits, '_', '.' and '-'",
    "datetime": "write a date such as 2030-01-31, or 2030-01-31T18:00:00Z",
}


def suggest(word: object, choices: Iterable[str]) -> str:
    choices = sorted(choices)
    if close := get_close_matches(str(word)[:100].lower(), [c.lower() for c in choices], n=1):
        return f"did you mean {next(c for c in choices if c.lower() == close[0])}?"
    return f"use one of: {', '.join(choices[:40])}" if choices else "remove it"


def validate(
    entry: Entry, kind: str, data: dict[str, Any]
) -> tuple[Document | None, list[Problem]]:
    """Values that are still encrypted are passed over, and may leave neither result."""
    fields = KINDS[kind].model_fields
    # A key with nothing after it is unset; but an agent's emptied `clusters:` must not mean all.
    data = {
        key: _readable(key, value)
        for key, value in data.items()
        if value is not None or key not in fields or kind == "Agent"
    }
    try:
        return KINDS[kind].model_validate(data | {"kind": kind}), []
    except ValidationError as error:
        has_ciphertext = any(is_ciphertext(value) for _, value in leaves(data))
        faults = [fault for fault in error.errors() if not (has_ciphertext and _is_locked(fault))]
    problems = [problem for fault in faults for problem in _problems(entry, kind, fault)]
    unknown = {fault["loc"] for fault in faults if fault["type"] == "extra_forbidden"}
    if faults and len(unknown) == len(faults) and all(len(path) == 1 for path in unknown):
        # Checks across fields run only once the fields pass. A misspelt key explains a missing one.
        _, more = validate(entry, kind, {k: v for k, v in data.items() if (k,) not in unknown})
        meant = {problem.fix for problem in problems}
        problems += [problem for problem in more if f"did you mean {problem.key}?" not in meant]
    return None, problems


def _readable(key: str, value: Any) -> Any:
    """Stands in for an encrypted URL, so that the checks across fields still run."""
    if key.endswith("_url") and isinstance(value, list):
        return [_readable(key, item) for item in value]
    return "https://encrypted.invalid" if key.endswith("_url") and is_ciphertext(value) else value


def _is_locked(fault: ErrorDetails) -> bool:
    if fault["type"] in ("extra_forbidden", "missing"):
        return False
    return bool(fault["loc"]) and "ENC[" in str(fault["input"]).upper()


def _problems(entry: Entry, kind: str, fault: ErrorDetails) -> Iterator[Problem]:
    if fault["loc"]:
        yield _in_a_field(entry, kind, fault)
        return
    # A check across fields is placed at the field that it misses, else at the first it names.
    for message in fault["msg"].removeprefix("Value error, ").split("; "):
        named = [word for word in re.findall(r"\w+", message) if word in KINDS[kind].model_fields]
        needed = re.search(r"needs (\w+)$", message)
        path = (needed[1],) if needed else tuple(named[:1])
        yield entry.problem(path, message, "add it" if needed else None)


def _in_a_field(entry: Entry, kind: str, fault: ErrorDetails) -> Problem:
    # Unions and validators add labels of their own to the location.
    path: KeyPath = tuple(p for p in fault["loc"] if not re.match(r"function-|\[key]", str(p)))
    code = fault["type"]
    if code == "extra_forbidden":
        keys = known_keys(kind) if len(path) == 1 else _keys_at(KINDS[kind], path[:-1])
        return entry.problem(path, "unknown key", suggest(path[-1], keys))
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if code == "literal_error":
        choices = re.findall(r"'([^']*)'", fault["ctx"]["expected"])
        return entry.problem(path, message, suggest(fault["input"], choices))
    if code == "missing":
        message = "is required"
    return entry.problem(path, message, _FIXES.get(code) or _FIXES.get(code.partition("_")[0]))


def _keys_at(model: type[BaseModel], path: KeyPath) -> list[str]:
    for key in path:
        if isinstance(key, str) and key in model.model_fields:
            model = next(_models(model.model_fields[key].annotation), model)
    return list(model.model_fields)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
