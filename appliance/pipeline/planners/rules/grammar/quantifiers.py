"""Words such as "only" and "all", with which a condition may be more than a filter on rows."""

from itertools import pairwise

from appliance.pipeline.planners.rules.grammar.cursor import Cursor
from appliance.pipeline.planners.rules.grammar.nouns import dataset
from appliance.pipeline.planners.rules.phrases import Test, Unclear

_ASKING = ("is", "are", "was", "were", "do", "does", "did", "has", "have")


def is_quantified(cursor: Cursor, start: int, test: Test) -> bool:
    """Of the condition just read: only paid, all paid, without paid, both paid and refunded."""
    keys, known = cursor.sentence.keys, cursor.words.known
    is_all = "all" in keys[max(start - 1, 0) : cursor.at] or (
        any(a in _ASKING and b == "all" for a, b in pairwise(keys[2 : cursor.at]))
    )
    is_none = "no" in known[start] and (test.operator != "null" or not cursor.view.is_named)
    is_none = is_none or (keys[start] == "not" and bool(cursor.peek(dataset)))
    is_both = _is_choice(test) and any("and" in kinds for kinds in known[start : cursor.at])
    return bool(cursor.words.meanings("only")) or is_all or is_none or is_both


def check_quantifiers(cursor: Cursor, tests: list[Test]) -> None:
    keys = cursor.sentence.keys
    is_yes_or_no = keys[0] in _ASKING and keys[1:2] in (("all",), ("every",))
    is_of_all = any(a in ("where", "whose") and b in ("all", "every") for a, b in pairwise(keys))
    if is_yes_or_no or is_of_all or {"都", "吗"} <= {*keys}:
        raise Unclear("Whether all rows meet it? Ask how many do not, or for a check.")
    if cursor.words.meanings("respectively") and (choice := next(filter(_is_choice, tests), None)):
        raise Unclear(f"One result for each value? Then say “by {choice.subject}” instead.")


def _is_choice(test: Test) -> bool:
    return test.operator == "in" and len(test.values) > 1 and not test.is_negated
