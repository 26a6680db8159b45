"""Conditions on rows."""

from dataclasses import replace
from functools import partial

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.choices import check_parted, values
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.implied import implied_test
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset
from appliance.pipeline.planners.rules.grammar.periods import period
from appliance.pipeline.planners.rules.grammar.predicates import compared, null_test, predicate
from appliance.pipeline.planners.rules.grammar.quantifiers import check_quantifiers, is_quantified
from appliance.pipeline.planners.rules.grammar.values import text, typed, value
from appliance.pipeline.planners.rules.phrases import (
    Bare,
    Condition,
    Measure,
    Noun,
    Ref,
    Test,
    Unclear,
)


@backtracks
def condition(cursor: Cursor) -> Condition | None:
    is_expected = cursor.follows("with", "within") or (
        cursor.follows("and") and any(isinstance(one, Condition) for one in cursor.phrases[-2:])
    )
    is_of_rows = any(isinstance(p, Noun | Measure) and p.dataset for p in cursor.phrases[-1:])
    is_expected = is_expected or (is_of_rows and cursor.follows("of"))  # Events of type click.
    start = cursor.at
    if not (first := _test(cursor, is_expected)):
        return None
    is_excluded = "except" in cursor.words.known[start]
    if cursor.sentence.keys[start - 1] == "but" and first.operator == "in" and not first.is_negated:
        raise Unclear("Are those left out, or the only ones kept? Say “except” or “and”.")
    tests = [first]
    while further := _alternative(cursor, tests[-1]):
        tests.append(further)
    if len(tests) > 1 and is_excluded:
        raise Unclear("Does the negation cover both sides of the “or”? Give each its own.")
    check_quantifiers(cursor, tests)
    joint = "OR" if len(tests) > 1 else "AND"
    other_bound = _other_bound(cursor, first) if joint == "AND" else None
    if other_bound and is_excluded:
        raise Unclear("Does the negation cover both bounds? Write it with “not between”.")
    tests += [other_bound] if other_bound else []
    is_exclusion = "rows" in cursor.words.known[start].get("except", ())
    return Condition(tuple(tests), joint, is_quantified(cursor, start, first), is_exclusion)


@backtracks
def _alternative(cursor: Cursor, previous: Test) -> Test | None:
    if not cursor.take("or"):
        return None
    cursor.skip("with")
    if found := _test(cursor, is_expected=True):
        return found
    ref = previous.subject
    if previous.is_negated or not isinstance(ref, Ref):
        return None
    if cursor.sees("is", "not", "null", "comparison", "between", "pattern", "sign"):
        return predicate(cursor, ref)
    part = text(cursor) if previous.operator in ("contains", "starts", "ends") else None
    return replace(previous, values=(part,)) if part else None


@backtracks
def _other_bound(cursor: Cursor, first: Test) -> Test | None:
    is_bound = first.operator in (">", ">=", "<", "<=")
    return compared(cursor, first.subject) if is_bound and cursor.take("and") else None


@backtracks
def _test(cursor: Cursor, is_expected: bool) -> Test | None:
    if found := _absence(cursor) or _positive(cursor, is_expected):
        return _negated(found) if cursor.take("except_after") else found
    if not cursor.take("except"):
        return None
    cursor.take("filler", "article")
    found = _positive(cursor, is_expected=True)
    cursor.take("except_after")
    return _negated(found) if found else None


def _negated(test: Test) -> Test:
    return replace(test, is_negated=not test.is_negated)


def _positive(cursor: Cursor, is_expected: bool) -> Test | None:
    return (
        _of_column(cursor, is_expected)
        or _known_value(cursor)
        or _one_of_dataset(cursor)
        or _value_first(cursor)
        or implied_test(cursor)
    )


@backtracks
def _of_column(cursor: Cursor, is_expected: bool) -> Test | None:
    is_stated = cursor.follows("with", "is", "except")
    is_had = cursor.follows("with") and cursor.sentence.keys[cursor.at - 1] in ("a", "an", "有")
    is_had = is_had and cursor.sentence.keys[cursor.at - 2] != "所"  # 所有 is "all".
    is_asked_for = cursor.follows("count", "classifier", "marker", "filler") and not is_expected
    start, sign = cursor.at, cursor.take("sign")
    if not (ref := column(cursor)):
        return None
    if sign:
        return Test(ref, sign, (typed("0", ref),)) if naming.is_number(ref.column) else None
    if naming.is_time(ref.column) and cursor.peek(period):
        return None
    if found := predicate(cursor, ref, is_expected):
        return None if is_asked_for and _is_remark(cursor, start, found) else found
    if ref.column.type == "boolean" and (is_stated or cursor.peek(dataset)):
        return Test(ref, "in", (True,))
    is_optional = is_had and ref.column.type == "string" and ref.dataset is cursor.view.base
    return Test(ref, "null", is_negated=True) if is_optional else None


def _is_remark(cursor: Cursor, start: int, test: Test) -> bool:
    """In "which city is best" the column is what is asked for, and the word no value of it."""
    if test.operator != "in" or not any(isinstance(one, Bare) for one in test.values):
        return False
    if cursor.sentence.is_chinese:
        return not cursor.peek(lambda c: c.skip("possessive", "and") and not c.is_done)
    is_introduced = any(isinstance(p, Noun | Measure) and p.dataset for p in cursor.phrases)
    has_verb = any("is" in known for known in cursor.words.known[start : cursor.at])
    return has_verb and not is_introduced


@backtracks
def _absence(cursor: Cursor) -> Test | None:
    """no city, missing city."""
    start = cursor.at
    if not (word := "null" if cursor.take("no") else cursor.take("null")):
        return None
    if not (ref := column(cursor)) or cursor.peek(partial(predicate, ref=ref, is_expected=True)):
        return None
    if "no" in cursor.words.known[start] and ref.column.type == "boolean":
        return Test(ref, "in", (False,))
    if "no" in cursor.words.known[start] and naming.is_magnitude(ref.column):
        raise Unclear(f"Is {ref} null, or 0?", [f"{ref.column.name} is {v}" for v in ("null", 0)])
    return null_test(ref, word)


@backtracks
def _known_value(cursor: Cursor) -> Test | None:
    """A value that the catalog lists needs no column: paid orders."""
    start = cursor.at
    is_word = cursor.sees("filler", "within", "is", "no", "of", "marker", "by")
    found = cursor.names("value")
    if not found or (is_word and cursor.at == start + 1 and not cursor.text_from(start).isupper()):
        return None
    if len(refs := {ref for ref, _ in found}) > 1:
        question = f"Which column has the value “{cursor.text_from(start)}”?"
        raise Unclear(question, sorted(map(str, refs)))
    ref, chosen = found[0][0], [typed(found[0][1], found[0][0])]
    while further := _further_value(cursor, ref):
        chosen.append(typed(further, ref))
    check_parted(cursor, start, ref, chosen)
    if len(chosen) > 1 and {*chosen} == {*ref.column.meanings}:
        raise Unclear(f"Those are all its values. For a result for each value, say “by {ref}”.")
    if not cursor.peek(lambda c: _of_column(c, is_expected=False)):
        cursor.names("column", lambda other: other is ref)  # The web channel.
    return Test(ref, "in", tuple(chosen))


@backtracks
def _further_value(cursor: Cursor, ref: Ref) -> str | None:
    if not cursor.skip("comma", "or", "and"):
        return None
    found = cursor.names("value", lambda target: target[0] is ref)
    return found[0][1] if found else None


@backtracks
def _one_of_dataset(cursor: Cursor) -> Test | None:
    """customer 42."""
    owner = dataset(cursor)
    is_numbered = cursor.literal("#", "number", "id")
    if not owner or cursor.peek(lambda c: period(c, bare_year=not is_numbered)):
        return None
    if cursor.is_done or not any(map(str.isdigit, cursor.sentence.keys[cursor.at])):
        return None
    key = cursor.view.key_of(owner)
    found = values(cursor, key) if key else None
    if not key or not found or cursor.sees("unit", "classifier", "rows", "comparison_after"):
        return None
    is_word = any(isinstance(one, Bare) and one.isalpha() for one in found)
    return None if is_word else Test(key, "in", found)


@backtracks
def _value_first(cursor: Cursor) -> Test | None:
    """In the North region. Only capitals or quotes tell it from "in the busiest region"."""
    if cursor.is_done or not cursor.follows("within"):
        return None
    start, word = cursor.at, cursor.sentence.words[cursor.at]
    is_name = word.is_quoted or (word.text[0].isupper() and not cursor.sentence.text.istitle())
    if not is_name or cursor.sees("month", "quarter") or text(cursor) is None:
        return None
    ref = column(cursor)
    if not ref or ref.column.type != "string":
        return None
    end, cursor.at = cursor.at, start
    found, cursor.at = value(cursor, ref), end
    return None if found is None else Test(ref, "in", (found,))
