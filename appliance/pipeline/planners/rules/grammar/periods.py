"""Periods: yesterday, the last 7 days, since March, 3月1日到10日. They become fixed days."""

import re
from calendar import monthrange
from dataclasses import replace
from datetime import date, timedelta

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar import dates
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.dates import Written
from appliance.pipeline.planners.rules.grammar.nouns import event, time_column
from appliance.pipeline.planners.rules.grammar.numbers import whole_number
from appliance.pipeline.planners.rules.phrases import Marker, Noun, Period, Unclear

Days = tuple[date, date]
DAY = timedelta(1)
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MOST_UNITS = {"day": 36_500, "week": 5_200, "month": 1_200, "quarter": 400, "year": 100}
_SHORT_DAYS = re.compile(r"([1-9][0-9]{0,3})d", re.I)


@backtracks
def dated(cursor: Cursor) -> Period | None:
    """A period, with the column that it is about if the request says."""
    is_bracketed = cursor.literal("(")
    ref = None if _is_listed(cursor) else time_column(cursor)
    if ref:
        cursor.skip("is")
        cursor.take("comparison", "=")
    start = cursor.at
    if not (found := period(cursor, bare_year=bool(ref))):
        return None
    if not ref and cursor.sentence.is_chinese:
        ref = event(cursor)
    if ref and naming.mentions(ref.column, "ahead") and _lacks_year(cursor, start):
        raise Unclear(f"{ref} may lie in the future. Of which year?")
    return replace(found, ref=ref) if not is_bracketed or cursor.literal(")") else None


def _lacks_year(cursor: Cursor, start: int) -> bool:
    kinds = {kind for known in cursor.words.known[start : cursor.at] for kind in known}
    text = cursor.text_from(start)
    is_written = bool(kinds & {"month", "quarter", "half"} or re.search("[0-9]月", text))
    return is_written and not ("relative" in kinds or re.search(dates.YEAR, text))


def _is_listed(cursor: Cursor) -> bool:
    """In "the id and dt of yesterday's orders", dt is a column to show."""
    earlier = [phrase for phrase in cursor.phrases if not isinstance(phrase, Marker)]
    is_after_column = any(isinstance(p, Noun) and not p.dataset for p in earlier[-1:])
    is_in_list = is_after_column and cursor.follows("and", "comma")
    is_owned = cursor.peek(lambda c: time_column(c) and c.sees("of"))
    if is_in_list and not is_owned and cursor.peek(lambda c: time_column(c) and period(c)):
        raise Unclear(
            "Is the date a column to show, or a condition? Begin a condition with “where”."
        )
    return bool(is_owned) and not cursor.follows("with")


@backtracks
def period(cursor: Cursor, bare_year: bool = False) -> Period | None:
    start = cursor.at
    bound = cursor.take("bound")
    lead = None if bound else cursor.take("during")
    bare_year = bare_year or bool(bound) or lead not in (None, "over")
    if not (opening := _span(cursor, bare_year)):
        return None
    closing = None if bound and bound != ">=" else _closing(cursor, opening, lead == "between")
    if lead == "between" and not closing:
        return None
    first, last = _range(cursor, opening, closing) if closing else _days(cursor, opening)
    bound = None if closing else bound or _bound_after(cursor)
    cursor.take("during_after")
    found = {
        None: Period(first, last),
        ">=": Period(first, None),
        ">": Period(last + DAY, None),
        "<": Period(None, first - DAY),
        "<=": Period(None, last),
    }[bound]
    cursor.notes.append(f"“{cursor.text_from(start)}” means {_described(found)}.")
    return found


@backtracks
def _bound_after(cursor: Cursor) -> str | None:
    """In 昨天前5个, 前 means top."""
    is_limit = cursor.sees("limit")
    bound = cursor.take("bound_after")
    is_counted = cursor.peek(lambda c: not dates.written(c, bare_year=False) and whole_number(c))
    return None if is_limit and is_counted else bound


def _described(found: Period) -> str:
    if found.first and found.last:
        is_day = found.first == found.last
        return str(found.first) if is_day else f"{found.first} to {found.last}, both included"
    return f"{found.first} and later" if found.first else f"{found.last} and earlier"


@backtracks
def _closing(cursor: Cursor, opening: Written | Days, is_between: bool) -> Written | Days | None:
    with_and = not cursor.take("to")
    if with_and and not cursor.take("and"):
        return None
    found = _span(cursor, bare_year=True)
    if not found and isinstance(opening, Written) and opening.day:
        day = dates.day_alone(cursor)
        found = Written(dates.trailing_year(cursor), opening.month, day) if day else None
    return None if with_and and not (is_between or cursor.sees("between_after")) else found


def _range(cursor: Cursor, opening: Written | Days, closing: Written | Days) -> Days:
    if isinstance(opening, Written) and isinstance(closing, Written) and not closing.year:
        if not opening.month:
            raise Unclear("In which year does the period end?")
        opening = opening.latest_by(cursor.today)
        wraps = (closing.month or 0) < (opening.month or 0)
        closing = replace(closing, year=(opening.year or 0) + wraps)
    last = _days(cursor, closing)[1]
    first = (opening.latest_by(last).days() if isinstance(opening, Written) else opening)[0]
    if first > last:
        raise Unclear(f"The period from {first} to {last} ends before it begins. Which is meant?")
    return first, last


def _days(cursor: Cursor, span: Written | Days) -> Days:
    return span.latest_by(cursor.today).days() if isinstance(span, Written) else span


@backtracks
def _span(cursor: Cursor, bare_year: bool) -> Written | Days | None:
    is_current = cursor.sentence.keys[cursor.at - 1 : cursor.at] == ("this",)
    has_article = cursor.literal("the")
    today = cursor.today
    if back := cursor.take("day"):
        return today - int(back) * DAY, today - int(back) * DAY
    if unit := cursor.take("to_date"):
        return _whole(today, unit)[0], today
    if not (written := dates.written(cursor, bare_year)):
        return _recent(cursor, has_article) or _relative(cursor) or _days_ago(cursor)
    if is_current and not written.year and written.latest_by(today).year != today.year:
        raise Unclear("Of which year?", [str(today.year - 1), str(today.year)])
    return written


@backtracks
def _recent(cursor: Cursor, has_article: bool) -> Days | None:
    """It ends today. "Last week" is a week of the calendar, but "the last week" is not."""
    is_rolling = has_article or not cursor.sees("relative")
    is_previous = cursor.peek(lambda c: c.literal("previous"))
    is_announced = cursor.take("recent")
    cursor.literal("的")
    if is_announced and (short := cursor.match(_SHORT_DAYS)):
        return cursor.today - (int(short[1]) - 1) * DAY, cursor.today
    if is_announced and cursor.take("half_year"):
        return _back(cursor.today, 6, "month") + DAY, cursor.today
    count = whole_number(cursor)
    cursor.literal("个")
    unit = cursor.take("unit", *_MOST_UNITS)
    if not unit or not (count or is_rolling) or (count or 1) > _MOST_UNITS[unit]:
        return None
    if not is_announced and not (count and cursor.literal("内")):
        return None
    if count and (unit == "quarter" or (is_previous and unit != "day")):
        raise Unclear(f"Are they whole {unit}s, or do they end today? Give the first and last day.")
    if is_previous and unit != "day":
        return None  # "The previous month" is one of the calendar.
    return _back(cursor.today, count or 1, unit) + DAY, cursor.today


@backtracks
def _relative(cursor: Cursor) -> Days | None:
    which = cursor.take("relative")
    if not which or not (unit := cursor.take("unit", *_MOST_UNITS)):
        return None
    return _whole(_back(cursor.today, int(which == "last"), unit), unit)


@backtracks
def _days_ago(cursor: Cursor) -> Days | None:
    count = whole_number(cursor)
    if count and count <= _MOST_UNITS["day"] and cursor.take("unit", "day") and cursor.take("ago"):
        return cursor.today - count * DAY, cursor.today - count * DAY
    return None


def _back(day: date, count: int, unit: str) -> date:
    if unit in _DAYS:
        return day - count * _DAYS[unit] * DAY
    year, month = divmod(day.year * 12 + day.month - 1 - count * _MONTHS[unit], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _whole(day: date, unit: str) -> Days:
    if unit in _DAYS:
        first = day - day.weekday() % _DAYS[unit] * DAY
        return first, first + (_DAYS[unit] - 1) * DAY
    months = _MONTHS[unit]
    return Written(day.year, day.month - (day.month - 1) % months, months=months).days()
