"""Tests that name no column, because another word brings one."""

import re

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset
from appliance.pipeline.planners.rules.grammar.predicates import compared
from appliance.pipeline.planners.rules.grammar.values import amount
from appliance.pipeline.planners.rules.phrases import Bare, Measure, Noun, Ref, Test

_COUNTRY = re.compile(r"(?!EU|NA|HR|IT|QA)[A-Z]{2}")
"""Less those that are as often a part of the world, or of a company."""


def implied_test(cursor: Cursor) -> Test | None:
    parsers = (_graded, _by_verb, _opposite, _country_code, _of_sole_number)
    return next(filter(None, (parser(cursor) for parser in parsers)), None)


def _called(cursor: Cursor, name: str) -> Ref | None:
    refs = {n.target for n in cursor.view.names.get((name,)) if n.kind == "column"}
    return refs.pop() if len(refs) == 1 else None


@backtracks
def _graded(cursor: Cursor) -> Test | None:
    """older than 30."""
    name, _, operator = (cursor.take("graded_comparison") or "").partition(" ")
    ref = _called(cursor, name)
    found = amount(cursor) if ref else None
    return Test(ref, operator, (found,)) if ref and found is not None else None


@backtracks
def _by_verb(cursor: Cursor) -> Test | None:
    """Products that cost over 50. The rows must be named: orders that cost 50 have no price."""
    if not (name := cursor.take("measuring_verb")):
        return None
    ref = cursor.view.sole_money() if name == "worth" else _called(cursor, name)
    named = [p.dataset for p in cursor.phrases if isinstance(p, Noun | Measure) and p.dataset]
    is_of_named = ref and named[-1:] == [ref.dataset.id] and naming.is_number(ref.column)
    return compared(cursor, ref) if ref and is_of_named else None


@backtracks
def _opposite(cursor: Cursor) -> Test | None:
    """inactive, unverified."""
    word = "" if cursor.is_done else cursor.sentence.keys[cursor.at]
    ref = _called(cursor, word[2:]) if word == "inactive" or word.startswith("un") else None
    if not ref or ref.column.type != "boolean":
        return None
    cursor.at += 1
    return Test(ref, "in", (False,))


@backtracks
def _country_code(cursor: Cursor) -> Test | None:
    """Customers from DE, unless a state or a region could have the same letters."""
    ref = _called(cursor, "country")
    if (
        not ref
        or ref.column.meanings
        or ref.column.type != "string"
        or not cursor.follows("within")
    ):
        return None
    has_rival = any(cursor.view.names.get((name,)) for name in ("state", "province", "region"))
    is_shouted = cursor.sentence.text.isupper() and not cursor.sentence.is_chinese
    code = None if has_rival or is_shouted else cursor.match(_COUNTRY)
    if not code or cursor.peek(column):
        return None
    cursor.notes.append(f"“{code[0]}” is a value of {ref}.")
    return Test(ref, "in", (Bare(code[0]),))


@backtracks
def _of_sole_number(cursor: Cursor) -> Test | None:
    """Orders over 100, where orders have only one number that is no id."""
    view, start = cursor.view, cursor.at
    before = view.names.get(cursor.sentence.stems[max(0, start - 1) : start])
    is_after_base = any(name.target is view.base for name in before)
    ref = view.sole_magnitude() if is_after_base and cursor.sees("comparison") else None
    if not ref or not (found := compared(cursor, ref)) or cursor.peek(dataset):
        return None
    cursor.notes.append(f"“{cursor.text_from(start)}” is about {ref}.")
    return found
