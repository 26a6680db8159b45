"""What is said of one column or measure: is over 100, 不为空, contains "x"."""

from dataclasses import replace
from decimal import Decimal

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.choices import values
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.dates import written
from appliance.pipeline.planners.rules.grammar.values import amount, text
from appliance.pipeline.planners.rules.phrases import Bare, Measure, Ref, Test, Unclear
from appliance.pipeline.planners.rules.words import is_han, spellings


@backtracks
def predicate(cursor: Cursor, ref: Ref, is_expected: bool = False) -> Test | None:
    """Where a condition `is_expected`, the verb may be left out: with status paid."""
    has_verb = bool(cursor.take("is"))
    is_prefix = cursor.peek(lambda c: c.literal("不", "未"))  # 诊断不明 compares with no 明.
    is_negated = not cursor.peek(lambda c: _by_value(c, ref)) and negation(cursor)
    is_prefix = is_prefix and _sees_chinese(cursor)
    has_verb = bool(cursor.take("is")) or has_verb or (is_negated and not is_prefix)
    has_verb = has_verb or (
        (is_expected or naming.is_number(ref.column)) and bool(cursor.take("of"))
    )
    found = (
        _null(cursor, ref)
        or (compared(cursor, ref) if naming.is_number(ref.column) else _pattern(cursor, ref))
        or _among(cursor, ref)
        or _equal(cursor, ref, has_verb or (is_expected and not _sees_chinese(cursor)))
    )
    return replace(found, is_negated=found.is_negated != is_negated) if found else None


def negation(cursor: Cursor) -> bool:
    """不到 and 不足 are comparisons of their own."""
    return not cursor.sees("comparison") and bool(cursor.take("not"))


def _sees_chinese(cursor: Cursor) -> bool:
    """Chinese has no spaces, so only a verb tells where a value begins."""
    return not cursor.is_done and is_han(cursor.sentence.keys[cursor.at])


def _by_value(cursor: Cursor, ref: Ref) -> bool:
    """In 状态为未支付, 未 begins the value."""
    is_value = cursor.follows("is") and cursor.literal("未", "非")
    return is_value and ref.column.type == "string" and not cursor.sees("null")


def _null(cursor: Cursor, ref: Ref) -> Test | None:
    word = cursor.take("null")
    return null_test(ref, word) if word else None


def null_test(ref: Ref, word: str) -> Test:
    return Test(ref, word if ref.column.type == "string" else "null")


def compared(cursor: Cursor, subject: Ref | Measure) -> Test | None:
    if sign := cursor.take("sign"):
        return Test(subject, sign, (Decimal(0),))
    return _between(cursor, subject) or _with_number(cursor, subject)


@backtracks
def _between(cursor: Cursor, subject: Ref | Measure) -> Test | None:
    is_announced = cursor.take("between")
    if cursor.peek(lambda c: written(c, bare_year=False)):
        return None
    if (low := amount(cursor)) is None:
        return None
    if not (cursor.take("to") or (is_announced and cursor.take("and"))):
        return None
    if not isinstance(high := amount(cursor), Decimal) or not isinstance(low, Decimal):
        return None
    is_closed = cursor.take("between_after")
    if not is_closed and all(1990 <= end <= 2099 for end in (low, high)) and not _is_year(subject):
        return None  # "Revenue from 2024 to 2025" is about years.
    if low > high or (high >= 1000 * low > 0 and high.as_tuple().exponent != 0):
        raise Unclear(f"Is the range really from {low:f} to {high:f}? Write both ends in full.")
    return Test(subject, "between", (low, high))


def _is_year(subject: Ref | Measure) -> bool:
    return isinstance(subject, Ref) and "year" in naming.parts_of(subject.column.name)


@backtracks
def _with_number(cursor: Cursor, subject: Ref | Measure) -> Test | None:
    operator = cursor.take("comparison")
    if not operator:
        cursor.literal("在")
    if operator in ("=", "<>") and isinstance(subject, Ref):
        return None
    if (found := amount(cursor)) is None:
        return None
    cursor.take("classifier")
    _pass_unit(cursor, subject)
    if not operator:
        operator = cursor.take("comparison_after")
    return Test(subject, operator, (found,)) if operator else None


def _pass_unit(cursor: Cursor, subject: Ref | Measure) -> None:
    """The km of "distance_km over 10 km". Any other unit would need converting."""
    ref = subject if isinstance(subject, Ref) else subject.ref
    unit = naming.parts_of(ref.column.name)[-1:] if ref else ()
    if unit and unit[0] in spellings()["column"]["unit"]:
        cursor.literal(unit[0], unit[0] + "s")


@backtracks
def _pattern(cursor: Cursor, ref: Ref) -> Test | None:
    if ref.column.type != "string":
        return None
    operator = cursor.take("pattern")
    if not (operator or cursor.literal("以")) or not (found := text(cursor)):
        return None
    operator = operator or cursor.take("pattern_after")
    if not operator or (operator == "like" and "%" not in found):
        return None
    return Test(ref, operator, (found,))


@backtracks
def _among(cursor: Cursor, ref: Ref) -> Test | None:
    if not cursor.take("among"):
        return None
    is_bracketed = cursor.peek(lambda c: c.literal("(", "["))
    found = values(cursor, ref, is_list=True)
    # "Country in Europe" names no country, and "revenue in 2025" no revenue.
    is_list = found and len(found) > 1 and not naming.is_magnitude(ref.column)
    if not found or not (is_bracketed or is_list):
        return None
    cursor.take("within", "after")
    return Test(ref, "in", found)


@backtracks
def _equal(cursor: Cursor, ref: Ref, is_expected: bool) -> Test | None:
    operator = cursor.take("comparison", "=", "<>") or cursor.literal(":")
    is_known = cursor.peek(lambda c: c.names("value"))
    if _sees_chinese(cursor) and not (operator or is_expected or is_known):
        return None
    if not (found := values(cursor, ref)):
        return None
    first = found[0]
    if naming.is_number(ref.column):
        is_clear = not naming.is_magnitude(ref.column)
        is_year = isinstance(first, Decimal) and 1990 <= first <= 2099 and not is_clear
        if cursor.sees("unit", "month") or (is_year and not operator):
            return None
    else:
        is_clear = not isinstance(first, Bare) or first.isupper()
    if not (operator or is_expected or is_clear):
        return None
    return Test(ref, "in", found, is_negated=operator == "<>")
