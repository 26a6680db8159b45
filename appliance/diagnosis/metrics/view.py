"""What every view of the metrics is given, and how it sorts, pages and cuts its answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import orjson

from appliance import limits
from appliance.cutting import truncated
from appliance.diagnosis.facts.rest import Row
from appliance.errors import InvalidArgument
from appliance.masking import Masker
from appliance.threads import in_thread_if
from appliance.upstream.history import SparkApi

DEFAULT_ROWS = 20
INLINE_ROWS = 50
TEXT_IN_A_LIST = 300
TEXT_IN_A_DETAIL = 3000
STATUS_SYNONYMS = {
    "success": "succeeded",
    "complete": "succeeded",
    "completed": "succeeded",
    "active": "running",
}


@dataclass(frozen=True)
class View:
    api: SparkApi
    masker: Masker
    status: str | None = None
    search: str | None = None
    sort_by: str | None = None
    offset: int = 0
    limit: int | None = None

    async def table(
        self,
        name: str,
        rows: Iterable[Row],
        order: Callable[[Row], Any],
        default_rows: int = DEFAULT_ROWS,
        text: int = TEXT_IN_A_LIST,
    ) -> Row:
        """Filters, sorts and pages. Lazy `rows` are made in a thread, if there are many."""
        rest = iter(rows)
        first = list(islice(rest, INLINE_ROWS))

        def build() -> Row:
            chosen = self._sorted(self._filtered(chain(first, rest)), order)
            return self.page(name, chosen[self.offset :], len(chosen), default_rows, text)

        return await in_thread_if(len(first) == INLINE_ROWS or bool(self.search), build)

    def page(self, name: str, rest: Sequence[Any], total: int, default_rows: int, text: int) -> Row:
        """`rest` starts at the offset."""
        shown: list[Any] = []
        room = limits.METRICS_PAGE_BYTES
        for row in rest[: self.limit or default_rows]:
            row = self.quote(row, text)
            room -= len(orjson.dumps(row))
            if shown and room < 0:
                break
            shown.append(row)
        page: Row = {"total": total, name: shown}
        if shown and (end := self.offset + len(shown)) < total:
            page["truncated"] = True
            page["next_offset"] = end
        return page

    def quote(self, value: Any, text: int = TEXT_IN_A_DETAIL) -> Any:
        """A masked copy whose texts are cut to `text` characters."""
        encoded = orjson.dumps(value)
        if not self.masker.is_clean(encoded):
            return _cut(self.masker.data(value), text)
        return _cut(value, text) if len(encoded) > text else value

    def _filtered(self, rows: Iterable[Row]) -> list[Row]:
        kept = list(rows)
        if self.status:
            kept = [row for row in kept if usual_status(row.get("status")) == self.status]
        if self.search:
            # Searching unmasked text would let a caller guess a secret letter by letter.
            needle = self.search.lower()
            kept = [row for row in kept if needle in str(self.masker.data(row)).lower()]
        return kept

    def _sorted(self, rows: list[Row], order: Callable[[Row], Any]) -> list[Row]:
        if not self.sort_by or not rows:
            return sorted(rows, key=order)
        fields = {
            name.lower(): name
            for row in rows
            for name, value in row.items()
            if isinstance(value, int | float)
        }
        wanted = self.sort_by.lstrip("-").replace("_", "").lower()
        if not (field := fields.get(wanted) or fields.get(f"{wanted}ms")):
            raise InvalidArgument(
                f"No row has a figure named {self.sort_by!r}; those that are zero are left out.",
                f"Sort by one of: {', '.join(sorted(fields.values()))}.",
            )
        return sorted(rows, key=lambda row: -row.get(field, 0))


def usual_status(status: object) -> str:
    """Jobs, stages, tasks and queries each have their own word for the same state."""
    word = str(status).strip().lower()
    return STATUS_SYNONYMS.get(word, word)


def _cut(value: Any, text: int) -> Any:
    if isinstance(value, str):
        return truncated(value, text)
    if isinstance(value, dict):
        return {key: _cut(item, text) for key, item in value.items()}
    if isinstance(value, list):
        return [_cut(item, text) for item in value]
    return value
