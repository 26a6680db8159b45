"""Groups: by country, per customer, daily."""

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.measures import measures
from appliance.pipeline.planners.rules.grammar.nouns import dataset, noun
from appliance.pipeline.planners.rules.grammar.periods import dated
from appliance.pipeline.planners.rules.phrases import (
    Group,
    Noun,
    Phrase,
    Unclear,
)


@backtracks
def group(cursor: Cursor) -> Group | None:
    if unit := cursor.take("regularly"):
        return Group((Noun(unit=unit),))
    may_divide = cursor.sentence.is_chinese or cursor.peek(lambda c: c.literal("per"))
    if cursor.peek(doer) is not None or not (word := cursor.take("by")):
        return None
    cursor.take("filler", "article")
    if not (first := _grouping_noun(cursor)):
        return None
    if word == "each":
        _check_rate(cursor, first)
    nouns = [first]
    while further := _further_noun(cursor):
        nouns.append(further)
    cursor.take("grouped")
    return Group(tuple(nouns), may_rank=word == "by", may_divide=may_divide)


@backtracks
def doer(cursor: Cursor) -> list[Phrase] | None:
    """The "by" of "orders placed by customers in Berlin" or "by vip customers" makes no groups."""
    is_passive = cursor.follows("happened")
    if not cursor.literal("by"):
        return None
    if not is_passive:
        return [] if cursor.peek(lambda c: condition(c) and dataset(c)) else None
    found = cursor.peek(noun)
    is_rows = bool(found and found.dataset and found.is_plural)
    return [] if is_rows or cursor.peek(condition) is not None else None


def _check_rate(cursor: Cursor, per: Noun) -> None:
    """Neither "revenue per unit" nor "average revenue per day" asks for groups."""
    is_divided = "per" in cursor.sentence.keys and not cursor.words.meanings("count")
    is_figure = naming.is_magnitude if is_divided else naming.is_additive
    if per.ref and not per.dataset and is_figure(per.ref.column):
        raise Unclear(f"Is it to be divided by {per.ref}? That takes SQL; to group, say “by”.")
    is_averaged = "avg" in cursor.words.meanings("function") and cursor.words.meanings("takings")
    if is_averaged and (per.unit or per.dataset not in (None, cursor.view.base.id)):
        raise Unclear("Is it the average of their totals? That takes SQL; to group, say “by”.")


@backtracks
def _grouping_noun(cursor: Cursor) -> Noun | None:
    """In 每个客户的年龄 and 各商品价格, only the dataset is what to group by."""
    start = cursor.at
    found = noun(cursor)
    if found and found.ref and cursor.sentence.is_chinese and naming.is_magnitude(found.ref.column):
        return None if cursor.follows("by") or "的" in cursor.text_from(start) else found
    return found


@backtracks
def _further_noun(cursor: Cursor) -> Noun | None:
    if not cursor.skip("comma", "and") or cursor.peek(measures) or cursor.peek(condition):
        return None
    found = None if cursor.peek(dated) else noun(cursor)
    is_measured = found and found.ref and naming.is_additive(found.ref.column)
    return None if is_measured else found
