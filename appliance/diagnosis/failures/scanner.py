"""Finds the records of a log that matter, in one linear pass.

One automaton with every pattern runs over the log, block by block. Only the first and last blocks
in which each pattern occurs are then read line by line: a flood of errors costs no more than one.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from appliance.diagnosis.failures import figures, patterns
from appliance.diagnosis.failures.milestones import Milestone
from appliance.diagnosis.failures.plain_text import SAME_LINE, plain
from appliance.diagnosis.failures.records import DATA, Record, RecordReader
from appliance.diagnosis.failures.rule import FailureRule, Wording

BLOCK_CHARS = 16 * 1024
WHOLE_BLOCKS = 16
"""A log of at most this many blocks is read whole."""
EDGE_BLOCKS = 2
LONG_BLOCK_CHARS = 4 * BLOCK_CHARS
TRACE_BLOCKS = 10
"""Room for the 1,024 frames that a JVM prints of one exception."""
_LINE_END = re.compile(r"\r\0?\n|[\r\n]")
MILESTONES = tuple(Milestone)
FALLBACK_ROLES = ("user_code", "unclassified")


@dataclass(frozen=True)
class Hit:
    rule: FailureRule
    wording: Wording


@dataclass(frozen=True)
class Scanned:
    record: Record
    text: str
    milestones: frozenset[Milestone]
    hits: tuple[Hit, ...]
    states_figures: bool


class Scanner:
    def __init__(self, rules: Sequence[FailureRule]) -> None:
        self.rules = rules
        self.fallbacks = {rule.role: rule for rule in rules[::-1] if rule.role in FALLBACK_ROLES}
        self._hits = [
            Hit(rule, wording)
            for rule in rules
            if rule.role not in FALLBACK_ROLES
            for wording in rule.match
        ]
        self._set = patterns.PatternSet(
            [
                *(hit.wording.line for hit in self._hits),
                *(milestone.value for milestone in MILESTONES),
                "|".join(f"(?:{pattern})" for pattern in figures.STATED),
            ]
        )

    def scan(self, log: str) -> Iterator[Scanned]:
        """In order, the records that hold a rule's wording or a milestone."""
        reader = RecordReader()
        for first_line, excerpt in self._excerpts(log):
            for record in reader.read(excerpt, first_line):
                text = "\n".join(record.lines)
                if matches := self._set.matches(text):
                    yield self._scanned(record, text, sorted(matches))

    def _scanned(self, record: Record, text: str, matches: list[int]) -> Scanned:
        wordings = len(self._hits)
        if record.level == DATA:
            matches = [index for index in matches if index == wordings + len(MILESTONES)]
        hits = (self._hits[index] for index in matches if index < wordings)
        others = [index - wordings for index in matches if index >= wordings]
        return Scanned(
            record,
            text,
            frozenset(MILESTONES[index] for index in others if index < len(MILESTONES)),
            tuple(hit for hit in hits if _in_context(hit.wording, text)),
            states_figures=len(MILESTONES) in others,
        )

    def _excerpts(self, log: str) -> Iterator[tuple[int, str]]:
        """Runs of blocks worth reading, each with the number of its first line."""
        log, bounds = _in_blocks(log)
        chosen = (
            set(range(len(bounds))) if len(bounds) <= WHOLE_BLOCKS else self._edges(log, bounds)
        )
        line, counted = 1, 0
        for first in sorted(index for index in chosen if index - 1 not in chosen):
            last = first
            while last + 1 in chosen:
                last += 1
            start, end = bounds[first][0], bounds[last][1]
            line += log.count("\n", counted, start) - log.count(SAME_LINE, counted, start)
            counted = start
            yield line, plain(log[start:end])

    def _edges(self, log: str, bounds: list[tuple[int, int]]) -> set[int]:
        first: dict[int, list[int]] = defaultdict(list)
        last: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=EDGE_BLOCKS))
        for block, (start, end) in enumerate(bounds):
            for pattern in self._set.matches(plain(log[start:end], skim=True)):
                if len(first[pattern]) < EDGE_BLOCKS:
                    first[pattern].append(block)
                last[pattern].append(block)
        edges = {block for blocks in (*first.values(), *last.values()) for block in blocks}
        for block, following in pairwise(sorted(edges)):
            if following - block <= TRACE_BLOCKS and log.startswith("\tat ", bounds[block][1]):
                edges.update(range(block, following))  # One trace may join the two.
        # A record may begin in the block before, and its trace may run into the next.
        return {b + step for b in edges for step in (-1, 0, 1) if 0 <= b + step < len(bounds)}


def _in_blocks(log: str) -> tuple[str, list[tuple[int, int]]]:
    """One JSON line may hold a whole log, so a long one is written out before it is divided."""
    bounds = list(_blocks(log))
    if all(end - start <= LONG_BLOCK_CHARS for start, end in bounds):
        return log, bounds
    blocks = (log[start:end] for start, end in bounds)
    log = "".join(plain(block) if len(block) > LONG_BLOCK_CHARS else block for block in blocks)
    return log, list(_blocks(log))


def _blocks(log: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(log):
        line_end = _LINE_END.search(log, start + BLOCK_CHARS)
        end = line_end.end() if line_end else len(log)
        yield start, end
        start = end


def _in_context(wording: Wording, text: str) -> bool:
    if wording.near and not patterns.found(wording.near, text):
        return False
    return not (wording.unless and patterns.found(wording.unless, text))
