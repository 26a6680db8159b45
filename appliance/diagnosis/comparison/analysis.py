"""The way in: from two applications to a comparison."""

import asyncio
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass
from typing import Any

from appliance.clusters.application import Status
from appliance.clusters.backend import Backend
from appliance.diagnosis import units
from appliance.diagnosis.comparison import changes
from appliance.diagnosis.comparison.baseline import last_good_run
from appliance.diagnosis.comparison.budget import fitted
from appliance.diagnosis.comparison.matching import Pairs, match_queries
from appliance.diagnosis.comparison.regressions import SLOWER, regressions
from appliance.diagnosis.comparison.report import Comparison, Reason, Verdict
from appliance.diagnosis.deadline import Deadline
from appliance.diagnosis.facts.gathering import gather
from appliance.diagnosis.facts.model import Facts, Query
from appliance.diagnosis.report import Finding
from appliance.diagnosis.rulebook import Rulebook
from appliance.diagnosis.slowness.analysis import analyze
from appliance.masking import Masker

NOISE_SECONDS = 1
NAMED = 3


@dataclass(frozen=True)
class Run:
    status: Status
    facts: Facts
    findings: dict[str, Finding]


async def compare(
    backend: Backend, app_id: str, baseline_id: str | None, rulebook: Rulebook, masker: Masker
) -> Comparison:
    deadline = Deadline(backend.cluster)

    async def read(run_id: str) -> Run:
        status, api, _ = await _in_order(
            backend.status(run_id), backend.spark(run_id), rulebook.ready()
        )
        facts = await deadline.bound(gather(api))
        slowness = await analyze(api, facts, backend.cluster, rulebook.slowness, masker)
        findings = {found.rule: found for found in slowness.findings if found.severity != "info"}
        return Run(status, facts, findings)

    async def read_baseline() -> Run:
        if baseline_id:
            return await read(baseline_id)
        status = await backend.status(app_id)
        return await read((await deadline.bound(last_good_run(backend, status))).app_id)

    after, before = await _in_order(read(app_id), read_baseline())
    return await asyncio.to_thread(lambda: fitted(_comparison(before, after, masker)))


async def _in_order(*steps: Awaitable[Any]) -> list[Any]:
    """Runs them all at once, but raises the first one's error, not the quickest one's."""
    tasks = [asyncio.ensure_future(step) for step in steps]
    try:
        return [await task for task in tasks]
    finally:
        for task in tasks:
            if not task.cancel() and not task.cancelled():
                task.exception()  # Or asyncio would log it as never retrieved.


def _comparison(before: Run, after: Run, masker: Masker) -> Comparison:
    queries = match_queries(before.facts, after.facts)
    settings = changes.changed_settings(before.facts, after.facts, masker)
    unseen = (found for rule, found in after.findings.items() if rule not in before.findings)
    new = [] if before.facts.outages else list(unseen)
    reasons = list(_reasons(before.facts, after.facts, queries, masker))
    if tuned := [key for key in settings if changes.TUNING_SETTINGS.match(key)]:
        reasons.append(Reason(kind="setting_changed", detail=", ".join(tuned[:NAMED])))
    if new:
        reasons.append(Reason(kind="new_finding", detail=", ".join(found.rule for found in new)))
    verdict = _verdict(before, after)
    old_totals, new_totals = _totals(before.facts), _totals(after.facts)
    return Comparison(
        app_id=after.status.app_id,
        baseline_app_id=before.status.app_id,
        verdict=verdict,
        summary=_summary(before, after, verdict),
        reasons=reasons,
        totals={
            name: (round(old_totals[name], 1), round(value, 1))
            for name, value in new_totals.items()
            if name in old_totals and (value or old_totals[name])
        },
        regressions=regressions(before.facts, after.facts, queries, masker),
        changed_settings=settings,
        new_findings=new,
        resolved_findings=[
            rule for rule in before.findings if after.facts.whole and rule not in after.findings
        ],
        not_checked=[masker.text(gap) for gap in _gaps(before, after)],
    )


def _gaps(before: Run, after: Run) -> Iterator[str]:
    """The gravest first, since the last may not fit."""
    if after.status.note:
        yield f"How this run ended. {after.status.note}"
    if before.facts.outages:
        yield "New findings: the baseline was read only in part."
    yield from after.facts.outages
    yield from (f"Baseline: {outage}" for outage in before.facts.outages)
    yield from after.facts.gaps
    yield from (f"Baseline: {gap}" for gap in before.facts.gaps)


def _reasons(
    before: Facts, after: Facts, queries: Pairs[Query], masker: Masker
) -> Iterator[Reason]:
    for growth in changes.increases(before.stages, after.stages, changes.INPUT)[:1]:
        yield Reason(kind="input_growth", detail=growth)
    replanned: dict[str, int] = {}
    for old, new in sorted(queries, key=lambda pair: -pair[1].seconds):
        if old and (change := changes.plan_change(old, new, masker)):
            replanned.setdefault(change, new.query_id)
    for change, query_id in list(replanned.items())[:NAMED]:
        yield Reason(kind="plan_changed", detail=f"In query {query_id}, {change}")
    if before.app.cores and after.app.cores and after.app.cores < before.app.cores:
        yield Reason(kind="fewer_cores", detail=f"{after.app.cores}, from {before.app.cores}")


def _verdict(before: Run, after: Run) -> Verdict:
    if after.status.outcome == "failed" or after.status.outcome == "killed":
        return after.status.outcome
    if not after.status.ended:
        return "unfinished"
    old, new = before.facts.app.app_seconds, after.facts.app.app_seconds
    if abs(new - old) < NOISE_SECONDS or max(old, new) < SLOWER * min(old, new):
        return "similar"
    return "slower" if new > old else "faster"


def _summary(before: Run, after: Run, verdict: Verdict) -> str:
    old, new = (units.duration(run.facts.app.app_seconds) for run in (before, after))
    opening = {
        "failed": f"It failed after {new}, and analyze_spark_log says why",
        "killed": f"It was killed after {new}",
        "unfinished": f"It has run for {new} so far",
    }.get(verdict, f"It took {new}")
    outcome = before.status.outcome
    caveat = "" if outcome == "succeeded" else f" (its outcome is {outcome})"
    return f"{opening}; the baseline took {old}{caveat}."


def _totals(facts: Facts) -> dict[str, float]:
    app = facts.app
    return {
        "seconds": app.app_seconds,
        "driver_only_seconds": app.driver_seconds,
        "task_seconds": app.app_task_seconds,
        "gc_seconds": app.app_gc_seconds,
        **({"cores": app.cores} if app.cores else {}),
        "stages": len(facts.stages),
        "input_bytes": sum(stage.input_bytes for stage in facts.stages),
        "input_rows": sum(stage.input_rows for stage in facts.stages),
        "shuffle_bytes": app.app_shuffle_bytes,
        "spill_bytes": app.app_spill_bytes,
    }
