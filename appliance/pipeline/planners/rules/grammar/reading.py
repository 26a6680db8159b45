"""Reads a whole request: at each word, the phrase that reaches furthest."""

from collections.abc import Callable, Sequence

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar import (
    checks,
    cleaning,
    features,
    graphs,
    grouping,
    ranks,
    running,
    sorting,
)
from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.having import having
from appliance.pipeline.planners.rules.grammar.measures import measures
from appliance.pipeline.planners.rules.grammar.nouns import column, dataset, noun
from appliance.pipeline.planners.rules.grammar.periods import dated
from appliance.pipeline.planners.rules.phrases import Asked, Marker, Measure, Noun, Phrase, Unclear
from appliance.pipeline.planners.rules.words import is_han

Parser = Callable[[Cursor], Phrase | Sequence[Phrase] | None]
MEANINGLESS = ("filler", "happened", "within", "of", "possessive", "is", "rows", "result")
_MARKERS = ("distinct", "and", "comma", "with", "then")


class UnknownWords(Unclear):
    def __init__(self, words: str, cursor: Cursor) -> None:
        view = cursor.view
        super().__init__(
            f"What does “{words}” mean here? Say it with the columns of {view.base.id}, "
            "as in: where <column> is '<value>'.",
            (
                f"{dataset.id}.{column.name}"
                for dataset in view.datasets.values()
                for column in dataset.permitted_columns
            ),
        )


def read(cursor: Cursor) -> list[Phrase]:
    parsers = _parsers(cursor)
    while not cursor.is_done:
        start, noted = cursor.at, len(cursor.notes)
        best: tuple[int, Phrase | Sequence[Phrase], list[str]] = (start, (), [])
        for parser in parsers:
            found = parser(cursor)
            if found is not None and cursor.at > best[0]:
                best = (cursor.at, found, cursor.notes[noted:])
            cursor.at, cursor.notes[noted:] = start, []
        if best[0] == start:
            raise UnknownWords(_unknown(cursor), cursor)
        cursor.at, phrases, cursor.notes[noted:] = best
        cursor.phrases += [phrases] if isinstance(phrases, Phrase) else phrases
    return cursor.phrases


def _parsers(cursor: Cursor) -> list[Parser]:
    """Of two that reach equally far, the earlier wins."""
    words = cursor.words
    tools = words.meanings("trigger")
    parsers: list[Parser] = [running.target, running.resource]
    if "data_quality" in tools:
        parsers += checks.PARSERS
    if "feature_engineering" in tools or any(map(words.meanings, features.KINDS)):
        parsers += features.PARSERS
    if words.meanings("algorithm"):
        parsers += graphs.PARSERS
    if any(map(words.meanings, cleaning.KINDS)):
        parsers += cleaning.PARSERS
    parsers += [dated, having, condition, _noun_unless_counted, measures]
    parsers += [ranks.superlative_last, sorting.sorting, grouping.group, grouping.doer]
    return [*parsers, ranks.limit, ranks.superlative_first, _what, _word, running.purpose]


@backtracks
def _noun_unless_counted(cursor: Cursor) -> Phrase | None:
    """订单数量 is a count of orders, even where orders have a column called 数量."""
    counted_to = cursor.reach(measures)
    start, found = cursor.at, noun(cursor)
    return None if counted_to == cursor.at and counted_to - start > 2 else found


@backtracks
def _what(cursor: Cursor) -> Marker | None:
    """In "what countries", each is wanted once."""
    return Marker("what") if cursor.literal("what") and cursor.peek(column) else None


def _is_empty_verb(cursor: Cursor) -> bool:
    """It says nothing in "orders received", but does in "received orders" and "products sold"."""
    if cursor.peek(lambda c: c.take("happened", "sold")) and not _holds_sales(cursor):
        return False
    has_subject = any(isinstance(p, Noun | Measure) and p.dataset for p in cursor.phrases)
    has_subject = has_subject or cursor.sentence.keys[cursor.at - 1] in ("who", "that", "we")
    is_before_rows = cursor.peek(lambda c: c.take("happened") and dataset(c))
    return has_subject or cursor.sentence.is_chinese or not is_before_rows


def _holds_sales(cursor: Cursor) -> bool:
    columns = cursor.view.base.permitted_columns
    return any(map(naming.is_additive, columns)) and any(map(naming.is_time, columns))


def _dangles(cursor: Cursor) -> bool:
    """A preposition that leads to nothing changes what came before it: from March on."""
    if not cursor.literal("on", "in", "at"):
        return False
    cursor.take("filler", "punctuation")
    return cursor.is_done or cursor.sees("comma", "and", "by", "with", "sort")


def _asks_when(cursor: Cursor) -> bool:
    """In "when was", it begins no condition."""
    is_verb_next = cursor.literal("when", "where") and (cursor.sees("is") or cursor.literal("did"))
    return is_verb_next and not cursor.phrases


def _word(cursor: Cursor) -> list[Phrase] | None:
    known = cursor.words.known[cursor.at]
    kinds = [k for k in ("marker", *_MARKERS, "write_mode", *MEANINGLESS, "trigger") if k in known]
    if "happened" in known and not _is_empty_verb(cursor):
        kinds.remove("happened")
    if "within" in known and cursor.peek(_dangles):
        kinds.remove("within")
    if not kinds or cursor.peek(_asks_when):
        return None
    kind = max(kinds, key=lambda kind: known[kind][1])
    meaning = cursor.take(kind) or ""
    if kind == "trigger":
        return [Asked(meaning)]
    if kind == "write_mode":
        return [running.write_mode(meaning)]
    return [] if kind in MEANINGLESS else [Marker(meaning if kind == "marker" else kind)]


def _unknown(cursor: Cursor) -> str:
    """The word that stopped the reading, with a little of what follows."""
    words = cursor.sentence.words
    length = 6 if is_han(words[cursor.at].text) else 1
    end = cursor.at + 1
    while end < min(len(words), cursor.at + length) and not cursor.words.known[end]:
        end += 1
    if cursor.words.known[cursor.at]:  # It is known, but not in this company.
        end = min(len(words), cursor.at + length + 3)
    return cursor.sentence.between(cursor.at, end)[:80]
