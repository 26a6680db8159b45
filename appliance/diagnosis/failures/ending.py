"""How a log says that its application ended, when nothing else does."""

from appliance.clusters.application import Outcome
from appliance.diagnosis.failures import stack_traces
from appliance.diagnosis.failures.events import LAST_TRY, VERDICTS, Event, Standing
from appliance.diagnosis.failures.milestones import Milestone
from appliance.diagnosis.failures.suspects import Suspect


def stated_outcome(events: list[Event]) -> Outcome:
    last_attempt = max((event.attempt for event in events), default=1)
    events = [event for event in events if event.attempt == last_attempt]
    verdict = next((event for event in reversed(events) if event.has(*VERDICTS)), None)
    fatal = [event for event in events if event.standing is Standing.FATAL]
    if verdict is None:
        return "failed" if fatal else "unknown"
    if verdict.has(Milestone.SUCCEEDED):
        # YARN reports success for a driver that died outside it, or before it registered.
        died = any(e.has(Milestone.DIED) and Milestone.PROGRESS not in e.later for e in fatal)
        return "failed" if died or (fatal and not is_vouched_for(events)) else "succeeded"
    return "killed" if verdict.has(Milestone.KILLED) else "failed"


def is_vouched_for(events: list[Event]) -> bool:
    """In client mode, the application master reports success whatever became of the driver."""
    return not any(event.has(Milestone.CLIENT_MODE) for event in events)


def is_unresolved(suspect: Suspect) -> bool:
    """For a log that states no end: does it stop on this trouble, rather than outlive it?"""
    event = suspect.event
    if suspect.grade == "wrapper" or _is_routine(suspect):
        return False
    if suspect.standing is Standing.LOSS:
        return _is_unresolved_loss(suspect)
    if suspect.standing is Standing.ERROR:
        return _is_unresolved_error(suspect)
    if suspect.standing is Standing.MENTION:
        is_over = event.is_idle or event.is_stopping or event.ends_in_order
        return event.scanned.record.level == "WARN" and not is_over
    return False


def _is_routine(suspect: Suspect) -> bool:
    """Spark mends these by itself, and the log shows that it has set about it."""
    event, is_root = suspect.event, suspect.grade == "root"
    if max(event.task_try, event.stage_try) >= LAST_TRY:
        return False
    is_taken_away = any(hit.rule.nature == "transient" for hit in event.scanned.hits)
    if suspect.rule.nature == "transient" or (is_taken_away and suspect.grade == "symptom"):
        return event.leads_to(Milestone.REPLACED, Milestone.GOT_EXECUTORS)
    if suspect.standing is Standing.MENTION and Milestone.CARRIED_ON in event.later:
        return not is_root or event.has(Milestone.RETRYING)
    if is_root or event.leads_to(Milestone.RETRIED_IN_VAIN):
        return False
    if suspect.grade == "symptom" and event.has(Milestone.REPLACED):
        return True
    if event.has(Milestone.FETCH_FAILED):
        # A task's failed fetch always has its stage run again.
        return event.leads_to(Milestone.RETRYING) or bool(event.task and suspect.grade == "symptom")
    # Killing a task breaks its streams and its Python worker, and none of that is logged as its.
    return event.task is None and Milestone.TASK_DISMISSED in event.later


def _is_unresolved_loss(suspect: Suspect) -> bool:
    event, is_root = suspect.event, suspect.grade == "root"
    if suspect.rule.nature == "transient" and not is_root:
        return False  # Clusters shrink all the time.
    if event.task_try < LAST_TRY and not event.is_in_an_executors_log:
        # A driver logs the abort of a job, so one that stops without it has retried the work.
        is_retried = event.side == "executor" or event.task is not None
        if is_retried and event.ends_in_order:
            return False
    if event.is_idle:  # No job was running that it could have failed.
        return is_root and event.side == "driver" and not event.is_stopping
    return is_root or not event.is_stopping


def _is_unresolved_error(suspect: Suspect) -> bool:
    event, record = suspect.event, suspect.event.scanned.record
    is_root, is_uncaught = suspect.grade == "root", record.level is None
    if event.is_stopping:
        return is_root and is_uncaught
    if event.is_idle:
        # After the last job, Spark's own errors are about tidying up; the user's are not.
        is_users = is_uncaught or stack_traces.user_frame(record.lines, None) is not None
        is_last_word = is_users or Milestone.STOPPING not in event.later
        return is_last_word and suspect.grade in ("root", "telling")
    return suspect.grade != "vague" or is_uncaught
