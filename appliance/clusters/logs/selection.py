"""From the end of a log file to the masked lines that a query asks for."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

import orjson

from appliance import limits
from appliance.clusters.logs.filters import parse_filter
from appliance.clusters.logs.query import LogFile, LogQuery
from appliance.masking import Masker
from appliance.threads import in_thread_if
from appliance.upstream.logs.tail import Tail

ReadTail = Callable[[int], Awaitable[Tail]]
"""Reads up to that many bytes from the end of one file."""

# A secret that begins before a tail cannot be recognised, so the start of a tail is never shown.
MARGIN = 8 * limits.KB
USUAL_LINE = 200
INLINE_BYTES = 32 * limits.KB
GAP = b"\n[...]\n"


@dataclass(frozen=True)
class Excerpt:
    text: bytes
    lines: int
    left_out: bool
    """Whether the tail held more than fitted."""
    shortened: bool = False
    """Whether the one line or record shown is itself cut."""


async def select(file: LogFile, read_tail: ReadTail, query: LogQuery, masker: Masker) -> LogFile:
    """Returns `file` with its text, and with what is known about the rest."""
    for window in windows(query):
        tail = await read_tail(window)
        excerpt = await in_thread_if(len(tail.data) > INLINE_BYTES, _excerpt, tail, query, masker)
        if tail.whole or excerpt.left_out:
            break
    more = _how_to_get_more(excerpt, tail, query)
    return file.model_copy(
        update={
            "source": tail.source or file.source,
            "size": tail.size,
            "lines": excerpt.lines,
            "truncated": more is not None,
            "more": more,
            "text": excerpt.text.decode(errors="ignore"),
        }
    )


def windows(query: LogQuery) -> list[int]:
    """How much to read: a guess, then more in case the lines turn out to be long."""
    furthest = max(query.search_bytes, query.max_bytes)
    if parse_filter(query.filter):
        return [furthest + MARGIN]
    guess = min(query.tail_lines * USUAL_LINE, query.max_bytes) + query.skip_lines * USUAL_LINE
    enough = furthest if query.skip_lines else query.max_bytes
    return sorted({min(guess, enough) + 2 * MARGIN, enough + 2 * MARGIN})


def _excerpt(tail: Tail, query: LogQuery, masker: Masker) -> Excerpt:
    # Masking comes before the filter too, or patterns could spell a secret out.
    log = _masked(tail.data, masker)
    start = 0 if tail.whole else log.find(b"\n", MARGIN, -1) + 1 or MARGIN
    if start >= len(log):
        return Excerpt(b"", 0, left_out=False)
    if wanted := parse_filter(query.filter):
        return _last_records(wanted.newest_first(log, start), query)
    return _last_lines(log[start:].removesuffix(b"\n"), query)


def _masked(log: bytes, masker: Masker) -> bytes:
    """Valid UTF-8 with plain line ends. Most logs are that already, and copying them is slow."""
    if log.isascii() and b"\r" not in log and masker.is_clean(log):
        return log
    text = log.decode("utf-8-sig", errors="replace")
    return masker.text(text).replace("\r\n", "\n").encode()


def _last_lines(log: bytes, query: LogQuery) -> Excerpt:
    lines = log.rsplit(b"\n", query.tail_lines + query.skip_lines)
    del lines[max(len(lines) - query.skip_lines, 0) :]
    kept = lines[-query.tail_lines :]
    text = b"\n".join(kept)
    if _weight(text) <= query.max_bytes:
        return Excerpt(text, len(kept), left_out=len(kept) < len(lines))
    text = _fit(text, query.max_bytes, lambda size: text[-size:])
    _, newline, whole_lines = text.partition(b"\n")
    text = whole_lines if newline else text
    return Excerpt(text, text.count(b"\n") + 1, left_out=True, shortened=not newline)


def _last_records(newest_first: Iterable[bytes], query: LogQuery) -> Excerpt:
    """Whole records only. The newest one is shown even if it has more than `tail_lines` lines."""
    kept: list[bytes] = []
    skipped = lines = weight = 0
    left_out = False
    for record in newest_first:
        height = record.count(b"\n") + 1
        if skipped < query.skip_lines:
            skipped += height
            continue
        weight += _weight(record + b"\n")
        if kept and (lines + height > query.tail_lines or weight > query.max_bytes):
            left_out = True
            break
        kept.append(record)
        lines += height
    text = b"\n".join(reversed(kept))
    if _weight(text) <= query.max_bytes:
        return Excerpt(text, lines, left_out)
    # A trace names its exception first and its root cause last.
    text = _fit(text, query.max_bytes, lambda size: text[: size // 2] + GAP + text[-size // 2 :])
    return Excerpt(text, lines, left_out=True, shortened=True)


def _weight(text: bytes) -> int:
    """The size in an answer, where control characters take up to six bytes."""
    return len(orjson.dumps(text.decode(errors="ignore"))) - 2


def _fit(text: bytes, max_bytes: int, cut: Callable[[int], bytes]) -> bytes:
    size = min(len(text), max_bytes)
    while size > 1 and (weight := _weight(cut(size))) > max_bytes:
        size = max(size * max_bytes // weight, 1)
    return cut(size)


def _how_to_get_more(excerpt: Excerpt, tail: Tail, query: LogQuery) -> str | None:
    earlier = f"skip_lines={query.skip_lines + excerpt.lines}"
    if excerpt.shortened:
        return (
            f"One entry is longer than max_bytes: raise that, or pass {earlier} for earlier ones."
        )
    has_searched = query.skip_lines or parse_filter(query.filter)
    if excerpt.left_out or not (tail.whole or has_searched):
        return f"For earlier lines pass {earlier}, or narrow with filter."
    if tail.whole:
        return None
    searched = f"Only the last {len(tail.data) / limits.MB:.1f} MB were read"
    if query.search_bytes < limits.LOG_SEARCH_BYTES:
        return f"{searched}: raise search_mb."
    return f"{searched}, which is the limit; `yarn logs` downloads whole files."
