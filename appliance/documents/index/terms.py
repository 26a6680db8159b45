"""The words that SQLite's full-text search is given, for a passage and for a query."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from appliance import limits

# Scripts without spaces between words: Thai, kana, Han. Korean glues its particles on.
UNSPACED = (
    "\u0e01-\u0e30\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
)
WORD = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
DOTTED_NAME = re.compile(r"[a-z0-9]+(?:[._-][a-z0-9]+)*", re.IGNORECASE)
WRAPPED = re.compile(rf"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")
FILLER = re.compile(
    r"a|about|an|and|are|as|at|be|by|can|did|do|does|for|from|how|i|if|in|is|it|me|my|of|on|or"
    r"|our|s|should|that|the|this|to|was|we|what|when|where|which|who|why|with|you"
    r"|怎么|如何|什么|么办"
)


def indexed(text: str) -> str:
    """Unspaced text gives every two adjacent characters and its last one, so that each of its
    characters begins a term. `OutOfMemoryError` is also found by its parts."""
    terms: list[str] = []
    parts: list[str] = []
    for word in WORD.finditer(WRAPPED.sub("", unicodedata.normalize("NFKC", text))):
        terms += [*_pairs(word[1]), word[1][-1]] if word[1] else [word[0]]
        parts += _humps(word[0])
    return " ".join(terms + parts).casefold()


def phrases(query: str) -> list[str]:
    """What to look for. Only letters and digits are passed on, so none is an operator."""
    query = unicodedata.normalize("NFKC", query)
    terms = list(dict.fromkeys(term.casefold() for term in _query_terms(query)))
    telling = [term for term in terms if not FILLER.fullmatch(term)] or terms
    return [
        f'"{term}"*' if len(term) == 1 and re.match(f"[{UNSPACED}]", term) else f'"{term}"'
        for term in telling[: limits.SEARCH_TERMS]
    ]


def _query_terms(query: str) -> Iterator[str]:
    for word in WORD.finditer(query):
        yield from (_pairs(word[1]) or [word[1]]) if word[1] else [word[0], *_humps(word[0])]
    for name in DOTTED_NAME.findall(query):  # As a phrase too, which ranks the very name first.
        if name.count(".") + name.count("_") + name.count("-") < 10:
            yield re.sub("[._-]", " ", name)


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in pairwise(run)]


def _humps(word: str) -> list[str]:
    parts = [] if word.islower() else HUMP.split(word)
    return parts if len(parts) > 1 else []
