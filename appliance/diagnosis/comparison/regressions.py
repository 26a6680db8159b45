"""The queries and stages that took longer, each with what differs about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from appliance.diagnosis import units
from appliance.diagnosis.comparison import changes
from appliance.diagnosis.comparison.matching import Pairs, match_stages
from appliance.diagnosis.comparison.report import Regression
from appliance.diagnosis.facts.activity import busy_periods
from appliance.diagnosis.facts.model import Facts, Query, Stage
from appliance.diagnosis.slowness.wording import place
from appliance.masking import Masker

SLOWER = 1.2
LEAST_SECONDS = 0.5
LEAST_SHARE = 0.02
SKEW = 3


@dataclass
class Work:
    """A query, or a stage outside any query, in both runs."""

    before: Sequence[Stage]
    after: Sequence[Stage]
    plan_change: str | None = None


def regressions(
    before: Facts, after: Facts, queries: Pairs[Query], masker: Masker
) -> list[Regression]:
    # A loop runs one line many times, and is one regression.
    by_call_site = defaultdict(list)
    for work in _work(before, after, queries, masker):
        by_call_site[work.after[-1].call_site].append(work)
    least = max(LEAST_SECONDS, LEAST_SHARE * after.app.app_seconds)
    found = []
    for works in by_call_site.values():
        slower = [work for work in works if _seconds(work.after) > SLOWER * _seconds(work.before)]
        lost = sum(map(_lost, slower))
        if lost >= least:
            found.append(_regression(slower, masker))
    return sorted(found, key=lambda regression: regression.seconds[0] - regression.seconds[1])


def _work(before: Facts, after: Facts, queries: Pairs[Query], masker: Masker) -> Iterator[Work]:
    for old, new in queries:
        if old is None:
            yield Work((), new.stages)
        else:
            yield Work(old.stages, new.stages, changes.plan_change(old, new, masker))
    loose = (
        [stage for stage in run.stages if stage.query_id is None or not queries]
        for run in (before, after)
    )
    for old_stage, stage in match_stages(*loose):
        yield Work([old_stage] if old_stage else (), [stage])


def _regression(works: list[Work], masker: Masker) -> Regression:
    worst = max(works, key=_lost)
    old, new = max(
        match_stages(worst.before, worst.after),
        key=lambda pair: pair[1].seconds - (pair[0].seconds if pair[0] else 0),
    )
    before = [stage for work in works for stage in work.before]
    after = [stage for work in works for stage in work.after]
    why = ["the baseline did not do this work"]
    if before:
        grown = changes.increases(before, after, changes.INPUT)[:1]
        strain = changes.increases(before, after, changes.STRAIN)[:3]
        why = [*grown, *filter(None, (worst.plan_change, _new_skew(old, new))), *strain]
    counterpart = old or max(worst.before, key=lambda stage: stage.seconds, default=None)
    return Regression(
        where=place(new, None, masker),
        baseline=place(counterpart, None, masker) or None,
        seconds=(
            round(sum(_seconds(work.before) for work in works), 1),
            round(sum(_seconds(work.after) for work in works), 1),
        ),
        why=why or ["the same data and plan ran slower: look at the settings and the hosts"],
        also=f"{len(works) - 1} more from the same line" if works[1:] else None,
    )


def _new_skew(old: Stage | None, new: Stage) -> str | None:
    def ratio(stage: Stage | None) -> float:
        return (stage.max_task_rows or 0) / max(stage.typical_task_rows or 0, 1) if stage else 1

    if ratio(new) >= SKEW * max(ratio(old), 1) and (old is None or old.max_task_rows is not None):
        return f"its largest task now reads {units.number(ratio(new))}x the typical task's rows"
    return None


def _lost(work: Work) -> float:
    return _seconds(work.after) - _seconds(work.before)


def _seconds(stages: Sequence[Stage]) -> float:
    return sum(period.end - period.start for period in busy_periods(list(stages)))
