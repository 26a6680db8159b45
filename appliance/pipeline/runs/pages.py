"""An artifact in pages, masked value by value: masking its JSON as plain text could break it."""

import codecs
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import orjson

from appliance import limits
from appliance.errors import InvalidArgument
from appliance.masking import MASK, Masker

LONGEST_LINE = limits.RESULT_BYTES // 4


@dataclass(frozen=True)
class Page:
    size: int
    content: Any = None
    """A JSON artifact that fits one page."""
    text: str | None = None
    next_offset: int | None = None


def read_page(file: Path, offset: int, masker: Masker) -> Page:
    """Blocks. The file was masked when it was written, but there may be new secrets by now."""
    if file.suffix == ".jsonl":
        with file.open("rb") as lines:
            return _page_of_lines(lines, offset, masker)
    whole = masked_json(file.read_bytes(), masker)
    if not offset and len(whole) <= limits.ARTIFACT_PAGE_BYTES:
        return Page(len(whole), content=orjson.loads(whole))
    _check_offset(offset, len(whole))
    return _page(whole[offset : offset + limits.ARTIFACT_PAGE_BYTES], offset, len(whole))


def masked_lines(lines: bytes, masker: Masker) -> bytes:
    return b"\n".join(masked_json(line, masker) for line in lines.split(b"\n"))


def masked_json(encoded: bytes, masker: Masker) -> bytes:
    """Numbers keep their digits. What is not JSON, such as a part of a line, is masked as text."""
    if masker.is_clean(encoded):
        return encoded

    def number(digits: str) -> orjson.Fragment | str:
        return orjson.Fragment(digits) if masker.text(digits) == digits else MASK

    text = encoded.decode(errors="replace")
    try:
        return orjson.dumps(masker.data(json.loads(text, parse_int=number, parse_float=number)))
    except (ValueError, orjson.JSONEncodeError, RecursionError):
        return masker.text(text).encode()


def _page_of_lines(lines: IO[bytes], offset: int, masker: Masker) -> Page:
    _check_offset(offset, size := lines.seek(0, io.SEEK_END))
    offset = lines.seek(_line_start(lines, offset) if offset < size else size)
    chunk = lines.read(limits.ARTIFACT_PAGE_BYTES)
    if not chunk.endswith(b"\n"):
        chunk += lines.readline(LONGEST_LINE)
    page = _page(chunk, offset, size)
    text = masked_lines((page.text or "").encode(), masker).decode()
    return Page(size, text=text, next_offset=page.next_offset)


def _line_start(lines: IO[bytes], offset: int) -> int:
    """A page that began inside a secret would show its rest. Only an endless line is entered."""
    first = lines.seek(max(offset - LONGEST_LINE // 2, 0))
    newline = lines.read(offset - first).rfind(b"\n")
    return offset if first and newline < 0 else first + newline + 1


def _page(chunk: bytes, offset: int, size: int) -> Page:
    """A character that the chunk cuts in two is left to the next page."""
    text, used = codecs.utf_8_decode(chunk, "replace", offset + len(chunk) == size)
    return Page(size, text=text, next_offset=offset + used if offset + used < size else None)


def _check_offset(offset: int, size: int) -> None:
    if offset > size:
        raise InvalidArgument(
            f"The artifact has {size} bytes.", "Pass the last page's next_offset."
        )
