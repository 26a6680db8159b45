"""The values that a column is compared with."""

import re
from decimal import Decimal

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.numbers import number
from appliance.pipeline.planners.rules.phrases import Bare, Ref, Unclear, Value
from appliance.pipeline.planners.rules.words import HAN, is_han

_BARE = re.compile(rf"""(?:[^\s,;:()\[\]!?'"“”`<>=%*{HAN}。、]|:(?=\S))*[^\W{HAN}]""")
_QUOTED_NUMBER = re.compile(r"""['"](-?[0-9]{1,30}(?:\.[0-9]{1,30})?)['"]""")
_PARTICIPLE = re.compile(r"[a-z]+[a-df-z]ed")
# A word of these kinds shapes the request, so it is a value only in quotes.
_GRAMMAR = (
    *("filler", "within", "of", "with", "is", "and", "or", "not", "except", "except_after", "no"),
    *("marker", "rows", "distinct", "count", "count_after", "row_count", "function", "by", "sort"),
    *("function_after", "limit", "superlative", "recency", "direction", "comparison", "between"),
    *("among", "pattern", "pattern_after", "null", "vague", "day", "recent", "bound", "then"),
    *("to", "sign", "unique", "during", "relative", "comparison_after"),
)
_CHINESE_STOPS = "的且和或与及时吗呢"


@backtracks
def value(cursor: Cursor, ref: Ref, in_list: bool = False) -> Value | None:
    if cursor.is_done:
        return None
    if meant := cursor.names("value", lambda target: target[0] is ref):
        stored: str = meant[0][1]
        return typed(stored, ref)
    if naming.is_number(ref.column):
        quoted = cursor.match(_QUOTED_NUMBER)
        return typed(quoted[1], ref) if quoted else amount(cursor, in_list)
    if ref.column.type == "boolean":
        word = cursor.take("boolean")
        return word == "true" if word else None
    found = text(cursor) if ref.column.type == "string" else None
    if found is not None and ref.column.meanings:
        return _among_meanings(found, ref)
    return None if found is None or _tells_of_column(found, ref) else found


def _tells_of_column(found: str, ref: Ref) -> bool:
    """A status may be "shipped", but no drug is called "prescribed"."""
    is_verb = isinstance(found, Bare) and _PARTICIPLE.fullmatch(found)
    return bool(is_verb) and not naming.mentions(ref.column, "state")


def typed(stored: str, ref: Ref) -> Value:
    if naming.is_number(ref.column) and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", stored):
        return Decimal(stored)
    return stored == "true" if ref.column.type == "boolean" else stored


def _among_meanings(found: str, ref: Ref) -> str:
    meanings = ref.column.meanings
    for stored, words in meanings.items():
        if found == stored or found.lower() in map(str.lower, words):
            return stored
    if isinstance(found, Bare):
        choices = (f"{stored} ({', '.join(words)})" for stored, words in meanings.items())
        raise Unclear(f"Which value of {ref} is “{found}”? Quote one that is not listed.", choices)
    return found


def amount(cursor: Cursor, in_list: bool = False) -> Value | None:
    found = number(cursor, in_list)
    if found is not None:
        cursor.take("currency")
    return found


@backtracks
def text(cursor: Cursor) -> str | None:
    """Quoted text; or else one word, a run of capitalised words, or a run of Chinese."""
    if cursor.is_done:
        return None
    start, word = cursor.at, cursor.sentence.words[cursor.at]
    if word.is_quoted:
        cursor.at += 1
        return word.text[1:-1]
    if is_han(word.text):
        while not cursor.is_done and _continues_chinese(cursor):
            cursor.at += 1
        if not cursor.is_done and _sees_name(cursor):
            return None  # 电子产品 may be one value, or a value and a dataset.
    elif _bare_word(cursor):
        while word.text.istitle() and not cursor.is_done and _continues_name(cursor):
            cursor.match(_BARE)
    return Bare(cursor.text_from(start)) if cursor.at > start else None


@backtracks
def _bare_word(cursor: Cursor) -> bool | None:
    start = cursor.at
    is_known = cursor.sees(*_GRAMMAR) or _sees_name(cursor)
    if not (found := cursor.match(_BARE)):
        return None
    # IN and NO are countries, and in-store is no preposition.
    is_code = re.fullmatch("[A-Z]{1,2}", found[0]) and not cursor.sentence.text.isupper()
    return True if not is_known or is_code or cursor.at > start + 1 else None


def _continues_name(cursor: Cursor) -> bool:
    is_capital = cursor.sentence.words[cursor.at].text.istitle()
    is_word = is_capital and cursor.peek(lambda c: c.match(_BARE))
    return bool(is_word) and not cursor.sees("month", "quarter", *_GRAMMAR)


def _continues_chinese(cursor: Cursor) -> bool:
    """One character that is also a word of the grammar, such as 中 in 中国, does not end it."""
    character, known = cursor.sentence.words[cursor.at].text, cursor.words.known[cursor.at]
    is_word = any(known[kind][1] > cursor.at + 1 for kind in _GRAMMAR if kind in known)
    ahead = cursor.words.known[cursor.at + 1]
    is_time = ("relative" in known or "by" in known) and "unit" in ahead
    is_end = character in _CHINESE_STOPS or is_word or is_time or _sees_name(cursor)
    return is_han(character) and not is_end


def _sees_name(cursor: Cursor) -> bool:
    """A verb made of a dataset's name, such as "ordered", may well be a status."""
    is_verb = cursor.sentence.keys[cursor.at].endswith("ed")
    return not is_verb and bool(cursor.peek(lambda c: c.names("column") or c.names("dataset")))
