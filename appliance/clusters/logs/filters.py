"""Finds the records that a `filter` argument asks for."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import re2

from appliance import limits
from appliance.clusters.logs.records import entry_around, level, record_starts
from appliance.errors import InvalidArgument

BLOCK_BYTES = 256 * limits.KB
ERRORS = (b"ERROR", b"SEVERE", b"FATAL", b"CRITICAL")
UNCAUGHT = r"^Traceback \(most|^Exception in thread "
NAMED = {
    "error": (rf"\b(?:ERROR|SEVERE|FATAL|CRITICAL)\b|{UNCAUGHT}", ERRORS),
    "warn": (r"\bWARN(?:ING)?\b", (b"WARN", b"WARNING")),
    "exception": (rf'Exception|\wError(?::|$)|^\s+at \S+\(|"stacktrace":|{UNCAUGHT}', ()),
}


@dataclass(frozen=True)
class Filter:
    pattern: Any
    levels: tuple[bytes, ...]
    """When given, a record that states another level is left out, whatever its message says."""

    def newest_first(self, log: bytes, floor: int = 0) -> Iterator[bytes]:
        """The matching records from `floor` on, searched only as far back as they are taken."""
        end = len(log)
        while end > floor:
            start, _ = entry_around(log, max(end - BLOCK_BYTES, floor), floor)
            yield from reversed(list(self._records(log[start:end])))
            end = start

    def _records(self, log: bytes) -> Iterator[bytes]:
        """Splitting is slow, so only the entries that hold a match are split."""
        bounds = [0]
        found = self.pattern.search(log)
        while found and found.start() < len(log):
            if found.start() >= bounds[-1]:
                first, last = entry_around(log, found.start(), bounds[-1])
                bounds = [*(first + start for start in record_starts(log[first:last])), last]
            index = bisect_right(bounds, found.start())
            start, end = bounds[index - 1], bounds[index]
            if not self.levels or level(log, start) in (None, *self.levels):
                yield log[start:end].removesuffix(b"\n")
            found = self.pattern.search(log, end)


@lru_cache(maxsize=32)
def parse_filter(text: str) -> Filter | None:
    """None stands for every line."""
    name = text.strip().lower()
    if name in ("all", ""):
        return None
    pattern, levels = NAMED.get(name, (text, ()))
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.never_nl = True  # A match stays on its line, which keeps the search linear.
    try:
        return Filter(re2.compile(b"(?m)" + pattern.encode(errors="replace"), options), levels)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").partition(":")[0]
        raise InvalidArgument(
            f"filter is not a valid pattern: {reason}.",
            "Use ERROR, WARN, Exception, all, or RE2 syntax (no lookaround or backreferences).",
        ) from None
