"""Computes the constants that people compare partition columns with, to estimate a scan."""

import calendar
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from sqlglot import exp

from appliance.pipeline.guard.expressions import FOLDED, bare

Value = date | int | None
_DAY = re.compile(r"(\d{4})(?:-(\d\d?)-(\d\d?)(?:[ T]00:00:00)?|(\d\d)(\d\d))")
_DAYS_IN = {"day": 1, "week": 7}
_MONTHS_IN = {"month": 1, "mon": 1, "mm": 1, "quarter": 3, "year": 12, "yyyy": 12, "yy": 12}
_CONVERSIONS = {"date", "to_date", "string", "int", "bigint"}
_DAY_FORMATS = ("yyyy-MM-dd", "yyyyMMdd")
_TODAY = {"current_date", "curdate", "current_timestamp", "now"}


def today() -> date:
    return datetime.now(UTC).date()


def evaluate(node: exp.Expr) -> Value:
    """A day, however it is written, or a bigint. None for anything else."""
    with suppress(ValueError, OverflowError):
        value = _value(node, depth=0)
        return None if isinstance(value, int) and abs(value) > 2**63 else value
    return None


def _value(node: exp.Expr, depth: int) -> Value:
    node = bare(node)
    if depth > 20:
        return None
    match node:
        case exp.Literal():
            day = _DAY.fullmatch(node.name)
            return date(*map(int, filter(None, day.groups()))) if day else int(node.name)
        case exp.Cast():
            return _value(node.this, depth + 1)
        case exp.Neg():
            number = _value(node.this, depth + 1)
            return -number if isinstance(number, int) else None
        case exp.Add() | exp.Sub():
            return _sum(node, 1 if isinstance(node, exp.Add) else -1, depth + 1)
        case exp.Column() if FOLDED in node.meta:
            folded: Value = node.meta[FOLDED]
            return folded
        case exp.Column() | exp.Anonymous() if node.name.lower() in _TODAY:
            return today()
        case exp.Anonymous():
            return _call(node.name.lower(), node.expressions, depth + 1)
    return None


def _sum(node: exp.Binary, sign: int, depth: int) -> Value:
    left, right = _value(node.left, depth), bare(node.right)
    unit = right.text("unit") if isinstance(right, exp.Interval) else "day"
    amount = _value(right.this if isinstance(right, exp.Interval) else right, depth)
    if left is None or not isinstance(amount, int):
        return None
    return left + sign * amount if isinstance(left, int) else _shift(left, sign * amount, unit)


def _call(name: str, arguments: list[exp.Expr], depth: int) -> Value:
    texts = [argument.name.lower() for argument in arguments if argument.is_string]
    values = [
        None if argument.is_string and argument.name[:1].isalpha() else _value(argument, depth)
        for argument in arguments
    ]
    match name, values:
        case _, [value] if name in _CONVERSIONS:
            return value
        case "date_format" | "to_date", [day, None] if arguments[1].name in _DAY_FORMATS:
            return day
        case "make_date", [int(year), int(month), int(day)]:
            return date(year, month, day)
        case "date_add" | "dateadd" | "date_sub" | "add_months", [date() as day, int(amount)]:
            unit = "month" if name == "add_months" else "day"
            return _shift(day, -amount if name == "date_sub" else amount, unit)
        case "last_day", [date() as day]:
            return last_day(day)
        case "trunc", [date() as day, None] if texts:
            return _start(day, texts[-1])
        case "date_trunc", [None, date() as day] if texts:
            return _start(day, texts[0])
    return None


def last_day(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _shift(day: date, amount: int, unit: str) -> date | None:
    unit = unit.lower().removesuffix("s")
    if unit in _DAYS_IN:
        return day + timedelta(days=amount * _DAYS_IN[unit])
    if unit not in _MONTHS_IN:
        return None
    year, month = divmod(day.year * 12 + day.month - 1 + amount * _MONTHS_IN[unit], 12)
    end = last_day(date(year, month + 1, 1))
    return end.replace(day=min(day.day, end.day))


def _start(day: date, unit: str) -> date | None:
    if unit in _MONTHS_IN:
        return day.replace(month=day.month - (day.month - 1) % _MONTHS_IN[unit], day=1)
    return {"day": day, "week": day - timedelta(days=day.weekday())}.get(unit)
