"""Joins what several sources say into one cause, and the troubles that were survived."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice

from appliance.clusters.application import Outcome
from appliance.config.cluster import Cluster
from appliance.diagnosis import expressions
from appliance.diagnosis.failures import ending, figures, quotes, stack_traces
from appliance.diagnosis.failures.events import Event, Source, Standing, read_events
from appliance.diagnosis.failures.milestones import Milestone
from appliance.diagnosis.failures.scanner import Scanner
from appliance.diagnosis.failures.suspects import Suspect, prime_suspect, ranked_suspects
from appliance.diagnosis.fixes import build_fix
from appliance.diagnosis.report import Cause, Finding, Fix, Severity
from appliance.masking import Masker

SUSPECTS_READ = 12
"""Of one rule, for quotes and figures."""
SURVIVED_FINDINGS = 3
FRAME_CHARS = 200


class Inquiry:
    """CPU-bound: run it in a thread. It asks for the scanner only once there is text to read."""

    def __init__(
        self, scanner: Callable[[], Scanner], masker: Masker, cluster: Cluster | None = None
    ) -> None:
        self._scanner = scanner
        self._masker = masker
        self._cluster = cluster
        self.conf: Mapping[str, str] = {}
        """All of the run's Spark settings, or none."""
        self.events: list[Event] = []
        self.suspects: list[Suspect] = []

    def read(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.events += read_events(source, self._scanner())
        self.suspects = ranked_suspects(self.events, self._scanner())

    @property
    def states_an_end(self) -> bool:
        outcome = ending.stated_outcome(self.events)
        return (
            ending.is_vouched_for(self.events) if outcome == "succeeded" else outcome != "unknown"
        )

    def excerpt(self, prime: Suspect | None) -> list[str]:
        return quotes.excerpt(prime.event, self._masker) if prime else []

    def conclude(self) -> tuple[Outcome, Suspect | None]:
        """From the sources alone, as for a pasted log."""
        outcome = ending.stated_outcome(self.events)
        if outcome == "succeeded":
            return outcome if ending.is_vouched_for(self.events) else "unknown", None
        if outcome != "unknown":
            return outcome, prime_suspect(self.suspects)
        last_attempt = max((event.attempt for event in self.events), default=1)
        unresolved = [suspect for suspect in self.suspects if ending.is_unresolved(suspect)]
        if not any(suspect.event.attempt == last_attempt for suspect in unresolved):
            return outcome, None
        prime = prime_suspect(
            [s for s in self.suspects if s.event.attempt < last_attempt] + unresolved
        )
        if prime and prime.rule.nature == "waiting":
            return "pending", prime
        is_error = prime and prime.event.scanned.record.level not in ("WARN", "INFO")
        return "failed" if is_error else "unknown", prime

    def report(self, prime: Suspect | None) -> tuple[Cause | None, list[Finding]]:
        if prime and prime.rule.nature == "intended":
            return None, [*self._survived(prime), self._finding(prime, "info")]
        return self.cause(prime) if prime else None, self._survived(prime)

    def cause(self, prime: Suspect) -> Cause:
        alike = self._alike(prime)
        symptoms = [
            suspect
            for suspect in self.suspects
            if suspect.rule is not prime.rule
            and suspect.grade in ("partial", "symptom")
            and suspect.standing in (Standing.FATAL, Standing.LOSS)
        ]
        evidence = quotes.quote(alike if prime.wording else [prime], self._masker, 3)
        if len(evidence) < 3:
            ended_with = quotes.quote(symptoms[:1], self._masker, 1)
            evidence += [line for line in ended_with if line not in evidence]
        summary, fix = self._words(prime, alike)
        if prime.event.attempt < max(event.attempt for event in self.events):
            summary += f" (in attempt {prime.event.attempt}; a later one failed too)"
        return Cause(
            rule=prime.rule.id,
            summary=summary,
            evidence="\n".join(evidence),
            user_frame=self._user_frame(alike),
            symptoms=list(dict.fromkeys(suspect.rule.id for suspect in symptoms))[:4] or None,
            fix=fix,
        )

    def _survived(self, prime: Suspect | None) -> list[Finding]:
        """Tasks, executors and attempts that were lost without deciding the outcome."""
        standings = {Standing.SURVIVED_LOSS}
        if prime is None:
            standings |= {Standing.LOSS, Standing.FATAL}
        first: dict[str, Suspect] = {}
        explained: set[int] = set()
        for suspect in self.suspects:
            is_new = id(suspect.event) not in explained
            explained.add(id(suspect.event))
            is_the_cause = prime is not None and suspect.rule is prime.rule
            if is_new and not is_the_cause and suspect.standing in standings and _tells(suspect):
                first.setdefault(suspect.rule.id, suspect)
        return [self._finding(suspect) for suspect in islice(first.values(), SURVIVED_FINDINGS)]

    def _finding(self, suspect: Suspect, severity: Severity = "warning") -> Finding:
        summary, fix = self._words(suspect, self._alike(suspect))
        return Finding(
            rule=suspect.rule.id,
            severity=severity,
            summary=summary,
            evidence="\n".join(quotes.quote([suspect], self._masker, 1)),
            fix=fix,
        )

    def _alike(self, prime: Suspect) -> list[Suspect]:
        others = (
            suspect
            for suspect in self.suspects
            if suspect.rule is prime.rule
            and suspect is not prime
            and suspect.event.attempt == prime.event.attempt
            and (prime.wording or suspect.standing is prime.standing)
        )
        return [prime, *islice(others, SUSPECTS_READ)]

    def _words(self, suspect: Suspect, alike: list[Suspect]) -> tuple[str, Fix]:
        rule = suspect.rule
        stated = [event.scanned.text for event in self.events if event.scanned.states_figures]
        logged = figures.captured(figures.STATED, stated[: 4 * SUSPECTS_READ])
        variables = {
            **logged,
            **(figures.of_settings(self.conf) if self.conf else {}),
            **figures.captured(rule.capture, [other.event.scanned.text for other in alike]),
            **rule.thresholds_with(self._cluster.analyzer if self._cluster else {}),
            "side": suspect.event.side,
            "exception": quotes.exception_text(suspect.event, self._masker),
        }
        fix = build_fix(
            rule.fix, variables, self._cluster, self.conf or figures.as_settings(logged)
        )
        return expressions.render(rule.message, variables), fix

    def _user_frame(self, alike: list[Suspect]) -> str | None:
        """A task's error often has none, while the exception that ended the driver does."""
        attempt = alike[0].event.attempt
        fatal = (e for e in self.events if e.standing is Standing.FATAL and e.attempt == attempt)
        for event in (*(suspect.event for suspect in alike), *islice(fatal, SUSPECTS_READ)):
            lines = event.scanned.record.lines
            if frame := stack_traces.user_frame(lines, stack_traces.innermost(lines)):
                return self._masker.text(frame)[-FRAME_CHARS:]
        return None


def _tells(suspect: Suspect) -> bool:
    """Is this loss worth a finding? Of the symptoms, only a fetch that may yet fail the job is."""
    if suspect.event.is_stopping or suspect.rule.nature == "waiting":
        return False
    if suspect.grade == "symptom":
        return suspect.standing is Standing.LOSS and suspect.event.has(Milestone.FETCH_FAILED)
    return suspect.grade not in ("wrapper", "vague")
