"""Asks where a figure that is said of one dataset would be taken from a joined one."""

from collections.abc import Sequence

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.cursor import Cursor
from appliance.pipeline.planners.rules.grammar.nouns import column_with_owner
from appliance.pipeline.planners.rules.phrases import (
    Condition,
    Group,
    Limit,
    Measure,
    Noun,
    Order,
    Phrase,
    Ref,
    Unclear,
)


def check_borrowed(cursor: Cursor) -> None:
    """The cost of prescriptions is not the cost of their visits. The request has been read."""
    is_ranked = any(isinstance(phrase, Limit | Order) for phrase in cursor.phrases)
    for place, phrase in enumerate(cursor.phrases):
        parts = phrase.nouns if isinstance(phrase, Group) and is_ranked else [phrase]
        for ref in (ref for part in parts for ref in _figures(part)):
            if ref.dataset is cursor.view.base:
                continue
            owner = _said_of(cursor, place)
            if owner not in (None, ref.dataset.id) and not _is_qualified(cursor, ref):
                name, columns = ref.column.name, cursor.view.datasets[owner].permitted_columns
                raise Unclear(
                    f"Is {ref} meant? It is no column of {owner}. "
                    f"If so, say “{ref.dataset.id} {name}”.",
                    [str(ref), *(f"{owner}.{c.name}" for c in columns if naming.is_ordered(c))],
                )


def _figures(phrase: object) -> list[Ref]:
    """Labels such as a country describe the joined rows too, so they are no figures."""
    match phrase:
        case Measure(function=function, ref=Ref() as ref) if function != "count":
            return [ref]
        case Noun(ref=Ref() as ref) if naming.is_magnitude(ref.column):
            return [ref]
        case Ref() if naming.is_additive(phrase.column):
            return [phrase]
        case Order():
            return _figures(phrase.key)
        case Condition():
            return [ref for test in phrase.tests for ref in _figures(test.subject)]
    return []


def _said_of(cursor: Cursor, place: int) -> str | None:
    """A condition describes the dataset before it, and anything else the one after it."""
    phrases, view = cursor.phrases, cursor.view
    before, after = _datasets(phrases[:place])[::-1], _datasets(phrases[place + 1 :])
    nearest = before + after if isinstance(phrases[place], Condition) else after + before
    grouped = {noun.dataset for p in phrases if isinstance(p, Group) for noun in p.nouns}
    elsewhere = [
        dataset.id
        for dataset in view.index.named(cursor.sentence)
        if dataset is view.base or dataset.id in view.datasets.keys() - grouped
    ]
    return next(iter(nearest + elsewhere), None)


def _datasets(phrases: Sequence[Phrase]) -> list[str]:
    return [p.dataset for p in phrases if isinstance(p, Noun | Measure) and p.dataset]


def _is_qualified(cursor: Cursor, ref: Ref) -> bool:
    """Its own dataset is named with it, or in its name: visit cost, visit_date."""
    if naming.parts_of(ref.dataset.id)[-1] in naming.parts_of(ref.column.name):
        return True
    probe = Cursor(cursor.words, cursor.view, cursor.today)
    for start in range(len(cursor.sentence.words)):
        probe.at = start
        if column_with_owner(probe) is ref:
            return True
    return False
