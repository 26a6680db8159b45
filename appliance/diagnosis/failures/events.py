"""Weighs each record by what happened after it: did the application die of it, or go on?"""

from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby

from appliance.diagnosis.failures import patterns
from appliance.diagnosis.failures.milestones import Milestone
from appliance.diagnosis.failures.records import OUTSIDE_WARNING
from appliance.diagnosis.failures.rule import Side
from appliance.diagnosis.failures.scanner import Scanned, Scanner
from appliance.diagnosis.failures.sides import SideTracker

_ATTEMPT = r"(?:(?:appattempt|container(?:_e\d+)?)_\d+_\d+_|(?i:attempt) )0*(\d{1,6})"
_TASK = r"(?:Lost|Exception in) task (\d+)\.(\d{1,6}) in stage (\d+)(?:\.(\d{1,6}))?"
_NOT_RERUN_TASK = r"[Tt]ask (\d+)\.\d+ in stage (\d+).* will not be re-executed"
_ABORTED_TASK = r"Task (\d+) in stage (\d+)\S* failed \d+ times"
VERDICTS = frozenset({Milestone.SUCCEEDED, Milestone.FAILED, Milestone.KILLED})
LAST_TRY = 3


class Standing(Enum):
    FATAL = auto()  # It ended the application, or its last job.
    LOSS = auto()  # It cost a task or an executor.
    ERROR = auto()
    MENTION = auto()  # At WARN or below.
    SURVIVED_LOSS = auto()
    SURVIVED_ERROR = auto()
    HARMLESS = auto()


@dataclass(frozen=True)
class Source:
    origin: str
    text: str
    attempt: int = 1
    side: Side | None = None
    standing: Standing | None = None
    """For a reason that YARN or Spark recorded, as opposed to a log."""
    is_local_mode: bool = False
    is_numbered: bool = False
    """Whether it starts at the first line of something that the reader has."""


@dataclass
class Event:
    scanned: Scanned
    source: Source
    attempt: int
    file: int
    side: Side
    last_job: Milestone | None
    """Whether the latest job had started or finished; None if the log shows no job."""
    is_stopping: bool
    is_in_an_executors_log: bool
    standing: Standing = Standing.HARMLESS
    later: frozenset[Milestone] = frozenset()
    task: tuple[str, str] | None = None
    task_try: int = 0
    stage_try: int = 0

    def has(self, *milestones: Milestone) -> bool:
        return not self.scanned.milestones.isdisjoint(milestones)

    def leads_to(self, *milestones: Milestone) -> bool:
        """In this record or a later one."""
        return self.has(*milestones) or not self.later.isdisjoint(milestones)

    @property
    def is_idle(self) -> bool:
        return self.last_job is Milestone.JOB_FINISHED

    @property
    def ends_in_order(self) -> bool:
        """The process went on to a regular stop, and left no job unfinished."""
        stops = Milestone.STOPPED_IN_ORDER in self.later
        return stops and self.last_job is not Milestone.JOB_STARTED

    @property
    def is_noise(self) -> bool:
        if self.has(Milestone.DIED, *VERDICTS) or "Job aborted" in self.scanned.text:
            return False
        return any(hit.rule.role == "noise" for hit in self.scanned.hits)


@dataclass
class _Position:
    attempt: int
    file: int = 0
    last_job: Milestone | None = None
    is_stopping: bool = False


@dataclass
class _Future:
    milestones: frozenset[Milestone] = frozenset()
    aborted_tasks: set[tuple[str, str]] = field(default_factory=set)
    not_rerun_tasks: set[tuple[str, str]] = field(default_factory=set)
    has_traceback: bool = False


def read_events(source: Source, scanner: Scanner) -> list[Event]:
    events, at = [], _Position(source.attempt)
    sides = SideTracker(source.side, is_local=source.is_local_mode)
    for scanned in scanner.scan(source.text):
        marks = scanned.milestones
        if Milestone.ATTEMPT in marks or Milestone.NEW_FILE in marks:
            number = patterns.compiled(_ATTEMPT).search(scanned.text)
            attempt = int(number[1]) if number and Milestone.ATTEMPT in marks else at.attempt
            at = _Position(attempt, at.file + 1)
        if Milestone.JOB_STARTED in marks or Milestone.JOB_FINISHED in marks:
            has_finished = Milestone.JOB_FINISHED in marks
            at.last_job = Milestone.JOB_FINISHED if has_finished else Milestone.JOB_STARTED
            at.is_stopping = False
        side = sides.of(scanned)
        events.append(
            Event(
                scanned,
                source,
                at.attempt,
                at.file,
                side,
                at.last_job,
                at.is_stopping,
                sides.is_in_an_executors_log,
            )
        )
        at.is_stopping = at.is_stopping or Milestone.STOPPING in marks
    for _, one_file in groupby(reversed(events), lambda event: event.file):
        future = _Future()
        for event in one_file:
            _weigh(event, future)
    return events


def _weigh(event: Event, future: _Future) -> None:
    text = event.scanned.text
    if event.has(Milestone.LOSS) and (task := patterns.compiled(_TASK).search(text)):
        event.task, event.task_try = (task[1], task[3]), int(task[2])
        event.stage_try = int(task[4] or 0)
    if event.has(Milestone.NOT_RERUN) and (task := patterns.compiled(_NOT_RERUN_TASK).search(text)):
        future.not_rerun_tasks.add((task[1], task[2]))
    event.later = future.milestones
    event.standing = Standing.HARMLESS if event.is_noise else _standing(event, future)
    if event.standing is Standing.FATAL and (task := patterns.compiled(_ABORTED_TASK).search(text)):
        future.aborted_tasks.add((task[1], task[2]))
    if event.standing is Standing.FATAL and text.startswith("Traceback"):
        # Python dies of one exception: it only printed the earlier ones.
        if future.has_traceback:
            event.standing = Standing.ERROR
        elif all(hit.rule.role == "root" for hit in event.scanned.hits):
            future.has_traceback = True
    if not event.scanned.milestones <= future.milestones:
        future.milestones |= event.scanned.milestones


def _standing(event: Event, future: _Future) -> Standing:
    level, later = event.scanned.record.level, future.milestones
    if event.source.standing and level is None:
        return event.source.standing
    started, finished = Milestone.JOB_STARTED in later, Milestone.JOB_FINISHED in later
    if event.has(Milestone.DIED, Milestone.FAILED, Milestone.KILLED):
        return Standing.SURVIVED_LOSS if started and finished else Standing.FATAL
    if event.has(Milestone.ABORTED) and level != OUTSIDE_WARNING:
        if started or finished:
            return Standing.SURVIVED_LOSS
        # There, a traceback is a Python worker's.
        is_workers = event.is_in_an_executors_log and event.scanned.text.startswith("Traceback")
        return Standing.LOSS if is_workers else Standing.FATAL
    if event.task in future.aborted_tasks:
        return Standing.FATAL
    if event.task in future.not_rerun_tasks and not event.has(Milestone.FETCH_FAILED):
        return Standing.SURVIVED_LOSS  # Another copy of the task has succeeded.
    if event.has(Milestone.LOSS):
        worked_on = Milestone.TASK_FINISHED in later and Milestone.ABORTED not in later
        was_retried = worked_on and event.task_try < LAST_TRY
        return Standing.SURVIVED_LOSS if finished or was_retried else Standing.LOSS
    went_on = finished or Milestone.PROGRESS in later
    if level in ("ERROR", "FATAL", "SEVERE", "CRITICAL", None):
        return Standing.SURVIVED_ERROR if went_on else Standing.ERROR
    return Standing.HARMLESS if went_on else Standing.MENTION
