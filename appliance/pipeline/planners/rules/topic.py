"""Tells a request about data, which deserves a question, from talk that is not ours to answer."""

import re

from appliance.pipeline.planners.rules.catalog_index import CatalogIndex
from appliance.pipeline.planners.rules.grammar.cursor import Words
from appliance.pipeline.planners.rules.whole_requests import APPLICATION

_IDENTIFIER = re.compile(r"[a-z0-9]_[a-z]|\d{4}-\d\d-\d\d", re.I)
# Each group of kinds is one sign. It takes two signs, which a dataset's name gives alone.
_SIGNS = (
    (
        *("count", "function", "row_count", "function_after", "superlative", "limit", "comparison"),
        *("graded_superlative", "graded_comparison", "frequency"),
    ),
    ("day", "recent", "regularly", "to_date"),
    ("trigger", "deduplicate", "algorithm", "rolling", "null", "duplicates"),
    ("resource", "algorithm"),
)
_ENOUGH = 2
_TERSE_WORDS = 3


def is_about_data(words: Words, index: CatalogIndex) -> bool:
    sentence = words.sentence
    topics = words.meanings("topic")
    signs = sum(any(map(words.meanings, kinds)) for kinds in _SIGNS)
    signs += bool(_IDENTIFIER.search(sentence.text)) + bool(index.holders(sentence))
    signs += bool({"by", "per", "each", "按", "每", "各"} & {*sentence.keys})
    signs += bool({"list", "count", "sum", "show"} & {*sentence.keys[:1]})
    signs += bool(words.meanings("trigger") & {"dag_diagnosis", "spark_job"})
    signs += _ENOUGH * ({"why", "job"} <= {*sentence.keys})
    if index.named(sentence) or APPLICATION.search(sentence.text) or _is_terse(words, index):
        signs += _ENOUGH
    elif "data" in topics:
        signs += 1 + bool(words.meanings("marker") or words.meanings("destructive"))
    return signs >= (2 * _ENOUGH + 1 if "talk" in topics else _ENOUGH)


def _is_terse(words: Words, index: CatalogIndex) -> bool:
    """It names a column or a listed value, and says next to nothing that the rules do not know."""
    if "talk" in words.meanings("topic"):
        return False
    stems = words.sentence.stems
    places = {place for place, stem in enumerate(stems) if stem[0].isalnum()}
    named = {
        place
        for lexicon in (index.columns, index.values)
        for _, start, end in lexicon.scan(stems)
        if end > start + 1 or "filler" not in words.known[start]
        if end > start + 1 or len(stems[start]) > 1
        for place in range(start, end)
    }
    known = {
        place
        for start, kinds in enumerate(words.known)
        for _, end in kinds.values()
        for place in range(start, end)
    }
    return bool(named) and len(places - named - known) <= (len(places) <= _TERSE_WORDS)
