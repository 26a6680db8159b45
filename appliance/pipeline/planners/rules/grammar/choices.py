"""A choice of values, and whether its words are several values or one name."""

import re
from collections.abc import Sequence

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.values import value
from appliance.pipeline.planners.rules.phrases import Bare, Ref, Unclear, Value
from appliance.pipeline.planners.rules.words import is_han

_CODE = re.compile(r"[A-Z]{2,3}|.*[0-9_@/].*")
_OR_AHEAD = re.compile(r"(?:,\s*[^\s,]+){1,50},?\s+or\b", re.I)


@backtracks
def values(cursor: Cursor, ref: Ref, is_list: bool = False) -> tuple[Value, ...] | None:
    """One value, or a choice of them."""
    bracketed = cursor.literal("(", "[")
    is_list = is_list or bracketed
    start = cursor.at
    if (first := value(cursor, ref, is_list)) is None:
        return None
    found = [first]
    while (further := _further(cursor, ref, is_list)) is not None:
        found.append(further)
    if len(found) > 1 and any(isinstance(v, Bare) and len(v) == 1 and is_han(v) for v in found):
        return None  # Perhaps one name with 和 in it, such as 呼和浩特.
    check_parted(cursor, start, ref, found, is_list)
    _check_ended(cursor, start, ref, found[-1])
    return tuple(found) if not bracketed or cursor.literal(")", "]") else None


def check_parted(
    cursor: Cursor, start: int, ref: Ref, found: Sequence[Value], is_list: bool = False
) -> None:
    """Ear, Nose and Throat is one value. Only quotes, "or", codes or a list show several."""
    names = [one for one in found if _is_name(one)]
    if len(found) < 2 or not names:
        return
    whole = cursor.text_from(start)
    said = _spelled(whole)
    has_and = said.count(" and ") > sum(_spelled(str(one)).count(" and ") for one in found)
    listed = naming.listed_values(ref.column)
    if all(name in listed for name in names):
        # The description itself may mean one value by these words.
        is_doubtful = has_and and said in _spelled(ref.column.description or "")
    else:
        is_doubtful = has_and or not (is_list or " or " in said)
    if is_doubtful:
        raise Unclear(
            f"Is “{whole}” one value of {ref}, or several? Quote each value.",
            [f'"{whole}"', " or ".join(f'"{one}"' for one in found)],
        )


def _check_ended(cursor: Cursor, start: int, ref: Ref, last: Value) -> None:
    """In Accident and Emergency, the last word is only by chance a value of another column."""
    if not _is_name(last) or last in naming.listed_values(ref.column):
        return
    if whole := cursor.peek(lambda c: c.take("and") and c.names("value") and c.text_from(start)):
        raise Unclear(f"Is “{whole}” one value of {ref}? Quote each value.", [f'"{whole}"'])


def _is_name(found: Value) -> bool:
    return isinstance(found, Bare) and not is_han(found) and not _CODE.fullmatch(found)


def _spelled(text: str) -> str:
    """Its words alone, in lower case."""
    return " ".join(re.findall(r"\w+", text.lower().replace("&", " and ")))


@backtracks
def _further(cursor: Cursor, ref: Ref, is_list: bool) -> Value | None:
    if cursor.is_done or cursor.sees("comparison_after"):
        return None
    position = cursor.sentence.words[cursor.at].start
    is_sure = is_list or bool(_OR_AHEAD.match(cursor.sentence.text, position))
    is_sure = is_sure or cursor.sentence.keys[cursor.at] in "、和"
    has_comma = cursor.take("comma")
    has_or = cursor.take("or")
    if not (has_or or cursor.take("and") or has_comma):
        return None
    if cursor.peek(lambda c: c.names("value", lambda target: target[0] is not ref)):
        return None
    found = value(cursor, ref, in_list=True)
    # In "status is paid and flagged", flagged is no status.
    is_plain = isinstance(found, Bare) and found == found.lower()
    is_counted = naming.is_number(ref.column) and (cursor.sees("unit", "to") or not has_or)
    return found if is_sure or not (is_counted or (is_plain and not has_or)) else None
