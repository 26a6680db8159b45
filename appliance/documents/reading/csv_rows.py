"""A table, as one part per row with each value after its column's name."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from statistics import median_high

from appliance import limits
from appliance.documents.passage import Passage
from appliance.documents.reading.text import Unreadable, decode

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 50
EXCEL_HINT = re.compile(r"\Asep=.\n")

Row = tuple[int, list[str]]


def read(content: bytes, warnings: list[str]) -> Iterator[Passage]:
    csv.field_size_limit(limits.DOCUMENT_TEXT_BYTES)
    text = EXCEL_HINT.sub("\n", decode(content))
    rows = _rows(text, max(DELIMITERS, key=lambda delimiter: _fit(text, delimiter)))
    first = list(islice(rows, SAMPLE_ROWS))
    if len(first) < 2:
        raise Unreadable("It has no row under its header.")
    # Titles and notes above the header fill few cells, and are text like any other.
    usual = median_high(_filled(cells) for _, cells in first)
    at = next(number for number, (_, cells) in enumerate(first) if _is_header(cells, usual))
    yield from (Passage(" ".join(filter(None, cells)), line=line) for line, cells in first[:at])
    header = first[at][1]
    for line, cells in chain(first[at + 1 :], rows):
        if cells != header:
            fields = (f"{n}: {v}" if n else v for n, v in zip_longest(header, cells) if v)
            yield Passage("\n".join(fields), line=line)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(f"The row at line {line} has a stray quote ({error}).") from None


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows have the same number of cells, and that number."""
    widths: Counter[int] = Counter()
    with suppress(Unreadable):
        for _, cells in islice(_rows(text, delimiter), SAMPLE_ROWS):
            widths[len(cells)] += 1
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _is_header(cells: list[str], usual: int) -> bool:
    """pandas gives its column of row numbers no name, which may leave only one."""
    return _filled(cells) > usual / 2 or (len(cells) == 2 and not cells[0])


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))
