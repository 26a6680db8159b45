"""The two ways to a diagnosis: from an application on a cluster, and from a log's text."""

import asyncio
from dataclasses import dataclass

from appliance.clusters.backend import Backend
from appliance.config.cluster import Cluster
from appliance.diagnosis.budget import fitted
from appliance.diagnosis.deadline import Deadline
from appliance.diagnosis.failures.events import Source
from appliance.diagnosis.failures.inquiry import Inquiry
from appliance.diagnosis.failures.investigation import Investigation
from appliance.diagnosis.failures.recorded import Recorded
from appliance.diagnosis.failures.suspects import prime_suspect
from appliance.diagnosis.prompt import prompt_for
from appliance.diagnosis.report import Cause, Diagnosis
from appliance.diagnosis.rulebook import Rulebook
from appliance.diagnosis.spark_reading import read_spark
from appliance.diagnosis.timeline import timeline
from appliance.masking import Masker

NO_END = "How the application ended: this text does not say."
NO_METRICS = "Performance, and other containers' logs: give cluster_id and app_id for those."


@dataclass(frozen=True)
class Extras:
    """A prompt and a timeline come on top of the answer's size limit."""

    prompt: bool = False
    timeline: bool = False
    skip_findings: int = 0


PLAIN = Extras()


async def diagnose_application(
    backend: Backend, app_id: str, rulebook: Rulebook, masker: Masker, extras: Extras = PLAIN
) -> Diagnosis:
    """Raises only when the application's status cannot be had; other gaps go to `not_checked`."""
    not_checked: list[str] = []
    deadline = Deadline(backend.cluster)
    reading = asyncio.create_task(read_spark(backend, app_id, rulebook, masker, deadline))

    async def recorded() -> Recorded | None:
        return (await reading).recorded

    try:
        status = await backend.status(app_id)
        await rulebook.ready()
        investigation = Investigation(backend, status, rulebook, masker, deadline, not_checked)
        verdict = await investigation.verdict(recorded())
    finally:
        reading.cancel()
    spark = reading.result()
    findings = [*verdict.survived, *(spark.slowness.findings if spark.slowness else ())]
    is_second_hand = status.source == "history_server"
    if status.note and (is_second_hand or verdict.outcome in ("unknown", "running")):
        not_checked.insert(0, f"How the application ended. {status.note}")
    diagnosis = Diagnosis(
        app_id=app_id,
        outcome=verdict.outcome,
        cause=verdict.cause,
        findings=sorted(findings, key=lambda f: (f.severity == "info", -(f.cost_seconds or 0))),
        profile=spark.slowness.profile if spark.slowness and not verdict.cause else None,
        not_checked=[masker.text(note) for note in (*not_checked, *spark.not_checked)],
    )
    diagnosis = _finished(diagnosis, verdict.excerpt, extras)
    if extras.timeline and spark.facts:
        diagnosis.timeline = await asyncio.to_thread(timeline, spark.facts, masker)
    return diagnosis


async def diagnose_text(
    text: str,
    rulebook: Rulebook,
    masker: Masker,
    cluster: Cluster | None = None,
    extras: Extras = PLAIN,
) -> Diagnosis:
    """`cluster` keeps the fix within that cluster's policy."""

    def diagnose() -> Diagnosis:
        inquiry = Inquiry(lambda: rulebook.scanner, masker, cluster)
        inquiry.read([Source("log_text", text, is_numbered=True)])
        outcome, prime = inquiry.conclude()
        not_checked = [NO_METRICS] if inquiry.states_an_end else [NO_END, NO_METRICS]
        if outcome == "failed" and not prime:
            not_checked.insert(0, "The cause: this text holds no error. Look in the driver's log.")
        cause, findings = inquiry.report(prime)
        diagnosis = Diagnosis(
            outcome=outcome, cause=cause, findings=findings, not_checked=not_checked
        )
        return _finished(diagnosis, inquiry.excerpt(prime), extras)

    return await asyncio.to_thread(diagnose)


async def explain_failure(
    outputs: dict[str, str], rulebook: Rulebook, masker: Masker, cluster: Cluster | None = None
) -> Cause | None:
    """For a process known to have failed, such as spark-submit. `outputs` maps origins to text."""

    def explain() -> Cause | None:
        inquiry = Inquiry(lambda: rulebook.scanner, masker, cluster)
        inquiry.read(Source(origin, text) for origin, text in outputs.items())
        prime = prime_suspect(inquiry.suspects)
        return inquiry.cause(prime) if prime else None

    return await asyncio.to_thread(explain)


def _finished(diagnosis: Diagnosis, excerpt: list[str], extras: Extras) -> Diagnosis:
    diagnosis = fitted(diagnosis, extras.skip_findings)
    if extras.prompt:
        diagnosis.prompt = prompt_for(diagnosis, excerpt)
    return diagnosis
