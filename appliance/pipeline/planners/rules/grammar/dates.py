"""Days, months, quarters and years of the calendar, whose larger parts may be left out."""

import re
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date

from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.numbers import whole_number
from appliance.pipeline.planners.rules.phrases import Unclear

YEAR = r"((?:19|20)[0-9]{2})"
_ISO = re.compile(rf"""['"“]?{YEAR}(?:([-/.])([0-9]{{1,2}})(?:\2([0-9]{{1,2}}))?)['"”]?""")
_COMPACT = re.compile(rf"""['"]?{YEAR}([01][0-9])([0-3][0-9])['"]?""")
_YEAR_LAST = re.compile(rf"([0-9]{{1,2}})([-/.])([0-9]{{1,2}})\2{YEAR}")
_YEAR = re.compile(YEAR)
_TRAILING_YEAR = re.compile(rf"(?:,\s*|of\s+)?{YEAR}", re.I)
_DAY = re.compile(r"([0-9]{1,2})(?:st|nd|rd|th)?", re.I)


@dataclass(frozen=True)
class Written:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    months: int = 1
    """Three for a quarter, six for a half."""

    def days(self) -> tuple[date, date]:
        year, month = self.year or 0, self.month
        try:
            if month is None:
                return date(year, 1, 1), date(year, 12, 31)
            if self.day is not None:
                return date(year, month, self.day), date(year, month, self.day)
            last = month + self.months - 1
            return date(year, month, 1), date(year, last, monthrange(year, last)[1])
        except ValueError:
            raise Unclear("The calendar has no such date. Which is meant (YYYY-MM-DD)?") from None

    def latest_by(self, day: date) -> "Written":
        """Without a year, it is the last one that had begun by that day."""
        is_ahead = (self.month or 1, self.day or 1) > (day.month, day.day)
        return replace(self, year=self.year or day.year - is_ahead)


def written(cursor: Cursor, bare_year: bool) -> Written | None:
    return _in_digits(cursor) or _in_english(cursor) or _year_first(cursor, bare_year)


@backtracks
def day_alone(cursor: Cursor) -> int | None:
    """The end of "March 1 to 5"."""
    found = cursor.match(_DAY)
    is_day = cursor.literal("日", "号") or not cursor.sees("unit")
    return int(found[1]) if found and is_day else None


def trailing_year(cursor: Cursor) -> int | None:
    return int(found[1]) if (found := cursor.match(_TRAILING_YEAR)) else _relative_year(cursor)


def _in_digits(cursor: Cursor) -> Written | None:
    if found := cursor.match(_ISO):
        return Written(int(found[1]), int(found[3]), int(found[4]) if found[4] else None)
    if found := cursor.match(_COMPACT):
        return Written(*map(int, found.groups()))
    if not (found := cursor.match(_YEAR_LAST)):
        return None
    year, (low, high) = int(found[4]), sorted([int(found[1]), int(found[3])])
    if low != high <= 12:
        readings = [f"{year}-{low:02}-{high:02}", f"{year}-{high:02}-{low:02}"]
        raise Unclear(f"Which day is {found[0]}?", readings)
    return Written(year, low, high)


@backtracks
def _in_english(cursor: Cursor) -> Written | None:
    if part := _part_of_year(cursor):
        return replace(part, year=trailing_year(cursor))
    is_led = cursor.take("month_of") or cursor.follows("during", "bound", "to", "and")
    if day := cursor.match(_DAY):
        cursor.take("of")
    if not (month := cursor.take("month")):
        return None
    is_verb = cursor.text_from(cursor.at - 1) == "may" and not is_led
    day = day or cursor.match(_DAY)
    year = trailing_year(cursor)
    if is_verb and not (day or year):
        return None
    return Written(year, int(month), int(day[1]) if day else None)


def _part_of_year(cursor: Cursor) -> Written | None:
    for kind, months in (("quarter", 3), ("half", 6)):
        if number := cursor.take(kind):
            return Written(month=months * (int(number) - 1) + 1, months=months)
    return None


@backtracks
def _year_first(cursor: Cursor, bare_year: bool) -> Written | None:
    year = int(found[1]) if (found := cursor.match(_YEAR)) else _relative_year(cursor)
    is_marked = bool(found) and cursor.literal("年")
    if part := _part_of_year(cursor):
        return replace(part, year=year)
    if month := _counted(cursor, "月"):
        cursor.literal("份")
        return Written(year, month, _counted(cursor, "日", "号"))
    return Written(year) if found and (is_marked or bare_year) else None


@backtracks
def _relative_year(cursor: Cursor) -> int | None:
    cursor.take("of")
    which = cursor.take("relative")
    return cursor.today.year - (which == "last") if which and cursor.take("unit", "year") else None


@backtracks
def _counted(cursor: Cursor, *units: str) -> int | None:
    count = whole_number(cursor)
    return count if cursor.literal(*units) else None
