"""What people may call a dataset, a column or a value, and what a column's name suggests."""

import re
from collections.abc import Iterator
from functools import lru_cache

from appliance.config.data_type import INTEGERS
from appliance.config.dataset import Column, Dataset
from appliance.pipeline.planners.rules.phrases import Bare
from appliance.pipeline.planners.rules.words import Key, Sentence, is_han, spellings

_JOINT = re.compile(r"[_.-]+|(?<=[a-z])(?=[A-Z])")
_LISTED = re.compile(r"(?:[:：(（]|\bone of\b|\be\.g\.|\bsuch as\b)\s*([^:：()（）.。]+)", re.I)
_LIST_JOINT = re.compile(r"\s*(?:,? or |,? and |[,|/、，或])\s*")
_FIRM_JOINT = re.compile(r"\s*[|;]\s*(?:or |and )?")
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'([^']+)'|“([^”]+)”)(?!\w)""")
_PLAIN = re.compile(r"[\w-]+")
_NAME = re.compile(r"[A-Z][\w-]*(?:,? (?:and |& |of )?[A-Z][\w-]*)*")
_AND = re.compile(r",? (?:and|&) ")


@lru_cache(maxsize=16384)
def parts_of(name: str) -> Key:
    return Sentence(_JOINT.sub(" ", name)).stems


@lru_cache(maxsize=16384)
def keys_of(name: str) -> tuple[Key, ...]:
    """As it is written, and as separate words."""
    return tuple(key for key in dict.fromkeys([Sentence(name).stems, parts_of(name)]) if key)


@lru_cache(maxsize=16384)
def _translated(key: Key) -> tuple[Key, ...]:
    words = spellings()["translation"].get(key[0], []) if key else []
    is_plain = key[1:] in ((), ("id",))
    return tuple((*parts_of(word), *key[1:]) for word in words if is_plain)


def dataset_names(dataset: Dataset) -> Iterator[tuple[Key, int]]:
    """Each with its rank: 0 is declared, and beats 1, which is derived."""
    for name in (dataset.id, *dataset.aliases, dataset.table or ""):
        yield from ((key, 0) for key in keys_of(name))
    parts = parts_of(dataset.id)
    yield from ((key, 1) for key in _translated(parts))
    if len(parts) == 1 and not is_han(parts[0]):
        yield (parts[0].removesuffix("e") + "ed",), 1  # Customers who "ordered".


def column_names(dataset: Dataset, column: Column) -> Iterator[tuple[Key, int]]:
    for name in (column.name, *column.aliases):
        yield from ((key, 0) for key in keys_of(name))
    parts = short = parts_of(column.name)
    if len(parts) > 1 and parts[0] in ("is", *parts_of(dataset.id)[-1:]):
        short = parts[1:]
        yield short, 1
    if len(parts) > 1 and parts[-1] in spellings()["column"]["unit"]:
        yield parts[:-1], 1
    plain = {parts, short, *map(parts_of, column.aliases)}
    yield from ((key, 1) for name in plain for key in _translated(name))


def entity_names(column: Column) -> Iterator[Key]:
    """A product_id stands for a product."""
    parts = parts_of(column.name)
    if len(parts) > 1 and parts[-1] == "id":
        yield parts[:-1]
        yield from _translated(parts[:-1])


def event_names(column: Column) -> Iterator[Key]:
    """A ship_date tells when something "shipped"."""
    endings = spellings()["column"]["time"]
    for name in (column.name, *column.aliases):
        parts = parts_of(name)
        cut = 2 if "".join(parts[-2:]) in endings and is_han(name[-1]) else 1
        if len(parts) > cut and "".join(parts[-cut:]) in endings:
            *head, verb = parts[:-cut]
            forms = (verb, verb.removesuffix("e") + "ed", verb + verb[-1] + "ed")
            yield from ((*head, form) for form in forms)
            yield from map(parts_of, spellings()["event"].get(verb, []))


def described_values(column: Column) -> list[str]:
    """The values that a description lists, as in "State: open, closed or merged".

    One with a comma or "and" in it is quoted, or else the list is parted by | or ;.
    """
    text = (column.description or "").rstrip(".。")
    listed = _LISTED.search(text)
    text = listed[1] if listed else text
    values = _FIRM_JOINT.split(text)
    quoted = []
    if not listed or not _is_list(values):
        text = text.partition(";")[0] if listed else text
        quoted = [match[0][1:-1] for match in _QUOTED.finditer(text)]
        values = _LIST_JOINT.split(_QUOTED.sub("etc", text))
    if not _is_list(values) or (not listed and any(" " in one.strip() for one in values)):
        return []
    return [value for value in (*quoted, *map(str.strip, values)) if value != "etc"]


def _is_list(values: list[str]) -> bool:
    is_value = (_PLAIN.fullmatch(one.strip()) or _NAME.fullmatch(one.strip()) for one in values)
    return len(values) > 1 and all(is_value)


def listed_values(column: Column) -> dict[str, str]:
    """What is stored, by each word for it."""
    values = {word: stored for stored, words in column.meanings.items() for word in words}
    if column.type != "string":
        return values
    if not column.meanings:
        return {word: Bare(word) for word in described_values(column)}
    return {stored: stored for stored in column.meanings} | values


def value_keys(word: str) -> set[Key]:
    """People write "A, B and C" with or without commas, and with &."""
    forms = {word}
    if _AND.search(word):
        forms |= {_AND.sub(joint, word) for joint in (" and ", ", and ", " & ")}
    forms |= {form.replace(", ", " ") for form in forms}
    return {key for form in forms for key in keys_of(form)}


def suggests(holder: Column | Dataset, meaning: str) -> bool:
    """Whether its name or an alias ends in such a word of the vocabulary's `column` table."""
    name = holder.name if isinstance(holder, Column) else holder.id
    endings = [parts_of(word) for word in spellings()["column"][meaning]]
    names = [parts_of(text) for text in (name, *holder.aliases)]
    if {"avg", "average", "per", "unit", "max", "min"} & {*names[0][:-1]} and meaning != "key":
        return False
    return any(parts[-len(ending) :] == ending for parts in names for ending in endings)


def mentions(column: Column, meaning: str) -> bool:
    """Whether any part of its name is such a word."""
    words = {parts_of(word) for word in spellings()["column"][meaning]}
    return any((part,) in words for part in parts_of(column.name))


def is_number(column: Column) -> bool:
    return column.type.partition("(")[0] in (*INTEGERS, "float", "double", "decimal")


def is_magnitude(column: Column) -> bool:
    """A number that is worth summing or ranking by, unlike an id."""
    is_key = parts_of(column.name)[-1:] in [(word,) for word in spellings()["column"]["key"]]
    return is_number(column) and not is_key and not is_time(column)


def is_additive(column: Column) -> bool:
    return is_magnitude(column) and (suggests(column, "money") or suggests(column, "quantity"))


def adds_up(column: Column) -> bool:
    return is_additive(column) or mentions(column, "extent")


def is_ordered(column: Column) -> bool:
    return is_magnitude(column) or is_time(column)


def is_time(column: Column) -> bool:
    if column.type.startswith(("date", "timestamp")):
        return True
    ending = "".join(parts_of(column.name)[-1:])
    if column.type in ("int", "bigint"):
        return ending in ("dt", "ds", "date")
    return column.type == "string" and ending in ("dt", "ds", "date", "at")


def own_key(dataset: Dataset) -> Column | None:
    """The column that tells its rows apart, going by names."""
    thing = parts_of(dataset.id)[-1:]
    keys = (c for c in dataset.permitted_columns if parts_of(c.name) in ((*thing, "id"), ("id",)))
    return next(keys, None)
