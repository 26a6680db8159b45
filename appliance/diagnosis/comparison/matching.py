"""Pairs the queries and stages of two runs. Ids and line numbers shift, so neither is relied on."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from appliance.diagnosis.facts.model import Facts, Query, Stage

T = TypeVar("T")
Pairs = list[tuple[T | None, T]]


def match_queries(before: Facts, after: Facts) -> Pairs[Query]:
    """None are paired unless both runs show queries: a server may have failed to list them."""
    if not any(query.stages for query in before.queries):
        return []
    return _match(
        [query for query in before.queries if query.stages],
        [query for query in after.queries if query.stages],
        lambda query: (query.description, _tables(query)),
        lambda query: (_without_numbers(query.description), _tables(query)),
        lambda query: _without_numbers(query.description),
        # The script may have been renamed, and its action still be the same.
        lambda query: query.description.partition(" at ")[0],
    )


def match_stages(before: Sequence[Stage], after: Sequence[Stage]) -> Pairs[Stage]:
    return _match(
        before,
        after,
        lambda stage: (stage.call_site, stage.main_operator, _shape(stage)),
        lambda stage: (_without_numbers(stage.call_site), stage.main_operator, _shape(stage)),
        lambda stage: (_without_numbers(stage.call_site), _shape(stage)),
        lambda stage: (stage.call_site.partition(" at ")[0], _shape(stage)),
    )


def _match(before: Sequence[T], after: Sequence[T], *keys: Callable[[T], Hashable]) -> Pairs[T]:
    """Each key is looser than the last, and pairs what is still single, in order."""
    partners: dict[int, T] = {}
    single = list(before)
    for key in keys:
        waiting: defaultdict[Hashable, deque[T]] = defaultdict(deque)
        for item in single:
            waiting[key(item)].append(item)
        for index, item in enumerate(after):
            if index not in partners and (same := waiting.get(key(item))):
                partners[index] = same.popleft()
        taken = set(map(id, partners.values()))
        single = [item for item in single if id(item) not in taken]
    return [(partners.get(index), item) for index, item in enumerate(after)]


def _shape(stage: Stage) -> tuple[bool, ...]:
    flows = (stage.input_rows, stage.shuffle_read_rows, stage.shuffle_write_rows, stage.output_rows)
    return tuple(map(bool, flows))


def _tables(query: Query) -> frozenset[str]:
    return frozenset(operator.name for operator in query.operators if operator.kind == "scan")


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)
