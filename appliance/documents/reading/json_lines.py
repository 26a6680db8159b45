"""JSON Lines, as one part per record with each value after its field's name."""

import json
import re
from collections.abc import Iterator
from typing import Any

from appliance.documents.passage import Passage
from appliance.documents.reading.text import Unreadable, cleaned, decode

DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
"""Numbers stay as they are written, also long ids and the NaN that Python writes."""
ARRAY = re.compile(r"\s*\[[ \t]*\n")


def read(content: bytes, warnings: list[str]) -> Iterator[Passage]:
    broken: list[int] = []
    records = 0
    text = decode(content)
    if ARRAY.match(text):
        raise Unreadable(
            "It is one JSON array, not JSON Lines. Put each record on a line of its own."
        )
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = DECODER.decode(line)
        except (ValueError, RecursionError):
            broken.append(number)
            continue
        records += isinstance(record, dict | list)
        if isinstance(record, dict) and record.keys() == {"text"}:
            record = record["text"]
        fields = "\n".join(_fields("", record)).encode(errors="replace")  # Halves of an emoji.
        yield Passage(cleaned(fields.decode()), line=number)
    if broken and not records:
        raise Unreadable(f"It is not JSON Lines: line {broken[0]} is not one whole JSON value.")
    if broken:
        shown = ", ".join(map(str, broken[:10]))
        warnings.append(f"Lines that are not JSON were left out: {len(broken)}, such as {shown}.")


def _fields(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(name, inner)
    elif value is not None and value != "":
        text = value if isinstance(value, str) else json.dumps(value)
        yield f"{name}: {text}" if name else text
