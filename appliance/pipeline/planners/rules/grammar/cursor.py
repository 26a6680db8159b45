"""A place in a request, from which parsers take words."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from appliance.pipeline.planners.rules.phrases import Phrase
from appliance.pipeline.planners.rules.view import Name, View
from appliance.pipeline.planners.rules.words import Lexicon, Sentence, vocabulary

P = ParamSpec("P")
T = TypeVar("T")


class Words:
    """A sentence with the vocabulary and the triggers looked up, once for all its readings."""

    def __init__(self, sentence: Sentence, triggers: Lexicon[tuple[str, str]]) -> None:
        self.sentence = sentence
        self.known: list[dict[str, tuple[str, int]]] = [
            {
                kind: (meaning, end)
                for lexicon in (vocabulary(), triggers)
                for entries, end in lexicon.matches(sentence.keys, start)
                for kind, meaning in entries
            }
            for start in range(len(sentence.keys) + 1)
        ]
        """At each word, the longest match of each kind: its meaning and its end."""
        self._meanings: dict[str, set[str]] = {}
        for known in self.known:
            for kind, (meaning, _) in known.items():
                self._meanings.setdefault(kind, set()).add(meaning)

    def meanings(self, kind: str) -> set[str]:
        """Those that occur anywhere."""
        return self._meanings.get(kind, set())


class Cursor:
    def __init__(self, words: Words, view: View, today: date) -> None:
        self.words, self.sentence, self.view, self.today = words, words.sentence, view, today
        self.at = 0
        self.phrases: list[Phrase] = []
        self.notes: list[str] = []
        """Assumptions. Those of a parser that backtracks are taken back with its words."""
        self._ends = {word.end: index + 1 for index, word in enumerate(self.sentence.words)}

    @property
    def is_done(self) -> bool:
        return self.at >= len(self.sentence.words)

    def sees(self, *kinds: str) -> bool:
        return any(kind in self.words.known[self.at] for kind in kinds)

    def take(self, kind: str, *meanings: str) -> str | None:
        """The meaning of a word of that kind, if one is next and has one of the `meanings`."""
        meaning, end = self.words.known[self.at].get(kind, (None, self.at))
        if meanings and meaning not in meanings:
            return None
        self.at = end
        return meaning

    def skip(self, *kinds: str) -> bool:
        start = self.at
        while any(self.take(kind) for kind in kinds):
            pass
        return self.at > start

    def literal(self, *keys: str) -> bool:
        found = not self.is_done and self.sentence.keys[self.at] in keys
        self.at += found
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Takes the text that matches, if it ends where a word does."""
        if self.is_done:
            return None
        found = pattern.match(self.sentence.text, self.sentence.words[self.at].start)
        if not found or found.end() not in self._ends:
            return None
        self.at = self._ends[found.end()]
        return found

    def follows(self, *kinds: str) -> bool:
        """Whether a word of such a kind ends here, articles aside."""
        end = self.at
        while end and self.sentence.keys[end - 1] in ("the", "a", "an", "all"):
            end -= 1
        earlier = self.words.known[max(0, end - 5) : end]
        return any(known[k][1] == end for known in earlier for k in kinds if k in known)

    def names(self, kind: str, fits: Callable[[Any], bool] = bool) -> list[Any]:
        """Takes the longest name of that kind, and gives the best of what it may stand for."""
        best: Sequence[Name] = ()
        for names, end in list(self.view.names.matches(self.sentence.stems, self.at)):
            if fitting := [name for name in names if name.kind == kind and fits(name.target)]:
                best, self.at = fitting, end
        rank = min((name.rank for name in best), default=None)
        return list({id(name.target): name.target for name in best if name.rank == rank}.values())

    def peek(self, parser: Callable[["Cursor"], T]) -> T:
        at, notes = self.at, len(self.notes)
        try:
            return parser(self)
        finally:
            self.at, self.notes[notes:] = at, []

    def reach(self, parser: Callable[["Cursor"], object]) -> int:
        """Where the parser would end, or 0 if it finds nothing. Nothing is taken."""
        return self.peek(lambda c: c.at if parser(c) else 0)

    def text_from(self, start: int) -> str:
        return self.sentence.between(start, self.at)


def backtracks(
    parser: Callable[Concatenate[Cursor, P], T | None],
) -> Callable[Concatenate[Cursor, P], T | None]:
    """A parser that gives None has taken nothing."""

    @wraps(parser)
    def attempt(cursor: Cursor, /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        at, notes = cursor.at, len(cursor.notes)
        found = parser(cursor, *args, **kwargs)
        if found is None:
            cursor.at, cursor.notes[notes:] = at, []
        return found

    return attempt


@backtracks
def after_joint(cursor: Cursor, item: Callable[[Cursor], T | None]) -> T | None:
    return item(cursor) if cursor.skip("comma", "and") else None


def several(cursor: Cursor, item: Callable[[Cursor], T | None]) -> list[T]:
    """Items with "and" or commas between them."""
    found: list[T] = []
    while (one := after_joint(cursor, item) if found else item(cursor)) is not None:
        found.append(one)
    return found
