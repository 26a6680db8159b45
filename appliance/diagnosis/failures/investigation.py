"""Gathers only as much evidence as an application's outcome calls for."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace

from appliance.clusters.application import Outcome, Status
from appliance.clusters.backend import Backend
from appliance.diagnosis.deadline import Deadline
from appliance.diagnosis.failures.container_logs import ContainerLogs, executors_blamed
from appliance.diagnosis.failures.events import Source, Standing
from appliance.diagnosis.failures.inquiry import Inquiry
from appliance.diagnosis.failures.recorded import Recorded, read_recorded
from appliance.diagnosis.failures.suspects import CONVINCING, Suspect, prime_suspect
from appliance.diagnosis.failures.waiting import Room, room_in_queue
from appliance.diagnosis.report import Cause, Finding, Fix
from appliance.diagnosis.rulebook import Rulebook
from appliance.errors import ApplianceError
from appliance.masking import Masker
from appliance.submit.job import QUEUE
from appliance.submit.policy import refused_settings

WAITING_RULE = "queue_resources_exhausted"
CLIENT_MODE = (
    "The driver's exit. YARN and get_application_status say succeeded, but in client mode that "
    "covers only the application master: the driver ran outside YARN, and may have failed. "
    "Pass its output as log_text."
)


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    cause: Cause | None
    survived: list[Finding]
    excerpt: list[str] = field(default_factory=list)


class Investigation:
    def __init__(
        self,
        backend: Backend,
        status: Status,
        rulebook: Rulebook,
        masker: Masker,
        deadline: Deadline,
        not_checked: list[str],
    ) -> None:
        self._backend = backend
        self._status = status
        self._rulebook = rulebook
        self._deadline = deadline
        self._not_checked = not_checked
        self._logs = ContainerLogs(backend, status, masker, deadline, not_checked)
        self._inquiry = Inquiry(lambda: rulebook.scanner, masker, backend.cluster)
        self._last = max((attempt.attempt for attempt in status.attempts or ()), default=1)

    async def verdict(self, pending_record: Awaitable[Recorded | None]) -> Verdict:
        outcome = self._status.outcome
        is_in_doubt = outcome in ("failed", "unknown")
        # Every attempt but the last one failed, whatever became of the application.
        attempts = {1} if self._last > 1 else set()
        attempts |= {self._last} if is_in_doubt else set()
        logs, recorded = await asyncio.gather(self._attempts(sorted(attempts)), pending_record)
        recorded = recorded or Recorded({})
        self._inquiry.conf = recorded.conf
        if outcome == "succeeded" and recorded.is_yarn_client:
            outcome = "failed" if recorded.last_job_failed else "unknown"
            self._not_checked.append(CLIENT_MODE)
        await self._read([*logs, *recorded.sources, *self._diagnostics()])
        prime = None
        if outcome == "pending" or (outcome == "running" and recorded.is_starved):
            return replace(await self._concluded(outcome, None), cause=await self._why_waiting())
        if outcome == "killed":
            stated = (s for s in self._inquiry.suspects if s.event.source.origin == "diagnostics")
            prime = next(stated, None)
        elif outcome == "failed" or self._status.outcome == "unknown":
            outcome, prime = await self._why_failed(outcome, recorded)
        return await self._concluded(outcome, prime)

    async def _why_failed(
        self, outcome: Outcome, recorded: Recorded
    ) -> tuple[Outcome, Suspect | None]:
        if outcome == "unknown" and self._inquiry.conclude()[0] != "failed":
            return outcome, None
        prime = prime_suspect(self._inquiry.suspects)
        if self._backend.cluster.type == "yarn" and (prime is None or prime.rung > CONVINCING):
            attempt = prime.event.attempt if prime else self._last
            blamed = executors_blamed(e for e in self._inquiry.events if e.attempt == attempt)
            blamed = blamed or (recorded.lost_executors if attempt == self._last else [])
            await self._read(await self._logs.of_executors(blamed, attempt))
            prime = prime_suspect(self._inquiry.suspects)
        if prime is None:
            self._not_checked.append("The cause: no source that was read holds an error.")
        return "failed", prime

    async def _attempts(self, numbers: list[int]) -> list[Source]:
        if not numbers:
            return []
        if self._last > 2:
            self._not_checked.append(f"The attempts between 1 and {self._last}.")
        if "logs" in self._backend.capabilities:
            return await self._logs.of_driver(numbers)
        self._not_checked.append(
            "Container logs: this cluster has none, and an exception in the driver shows only "
            "there. Pass the driver's log as log_text."
        )
        if self._last == 1:
            return []
        try:
            api = await self._backend.spark(self._status.app_id, "1")
            first = await self._deadline.bound(read_recorded(api))
        except ApplianceError as error:
            self._not_checked.append(f"Attempt 1: {error.message}")
            return []
        self._not_checked += [f"Attempt 1: {outage}" for outage in first.outages]
        return first.sources

    def _diagnostics(self) -> list[Source]:
        status = self._status
        if not status.diagnostics or status.outcome in ("succeeded", "running"):
            return []
        standing = None if status.outcome == "pending" else Standing.FATAL
        is_local = self._backend.cluster.type == "local"
        return [Source("diagnostics", status.diagnostics, self._last, None, standing, is_local)]

    async def _read(self, sources: list[Source]) -> None:
        if sources:
            await asyncio.to_thread(self._inquiry.read, sources)

    async def _concluded(self, outcome: Outcome, prime: Suspect | None) -> Verdict:
        inquiry = self._inquiry

        def conclude() -> Verdict:
            return Verdict(outcome, *inquiry.report(prime), inquiry.excerpt(prime))

        return await asyncio.to_thread(conclude) if inquiry.events else Verdict(outcome, None, [])

    async def _why_waiting(self) -> Cause | None:
        status = self._status
        stated = next((s for s in self._inquiry.suspects if s.rule.nature == "waiting"), None)
        rule = next((rule for rule in self._rulebook.failures if rule.id == WAITING_RULE), None)
        has_master = "AM container is launched" in (status.diagnostics or "")
        if not rule or status.state not in ("ACCEPTED", "RUNNING") or has_master:
            self._not_checked.append("Its run: the application is still starting. Ask again soon.")
            return None
        cause = await asyncio.to_thread(self._inquiry.cause, stated) if stated else None
        try:
            room = await room_in_queue(
                self._backend.resource_manager, status.app_id, for_master=status.state == "ACCEPTED"
            )
        except ApplianceError as error:
            self._not_checked.append(f"The queue's limits: {error.message}")
            return cause
        if not room.limits_reached and not cause:
            self._not_checked.append(
                f"Limits per user, node labels and room on one node. Otherwise {room.state}."
            )
            return None
        cause = cause or Cause(
            rule=rule.id, summary=rule.message, evidence="", fix=Fix(advice=rule.fix.advice)
        )
        return self._with_limits(cause, room)

    def _with_limits(self, cause: Cause, room: Room) -> Cause:
        if room.limits_reached:
            cause.summary = f"{cause.summary.rstrip('.')}: {'; '.join(room.limits_reached)}."
        cause.evidence = f"[scheduler] {room.state}\n{cause.evidence}".rstrip()
        for queue in room.other_queues:
            # Before Hadoop 3.3, the Capacity Scheduler knows a queue by its last name only.
            name = queue if "." in (self._status.queue or "") else queue.rpartition(".")[2]
            if not refused_settings(self._backend.cluster, {QUEUE: name}):
                cause.fix.args = ["--queue", name]
                break
        return cause
