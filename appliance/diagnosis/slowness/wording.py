"""How a finding says where it happened. The application's own text is masked, then cut."""

from typing import Any

from appliance.cutting import shortened
from appliance.diagnosis.facts.model import Operator, Stage
from appliance.masking import Masker

QUOTE_LENGTH = 90
OTHERS_NAMED = 5
APPLICATIONS_TEXT = (
    "call_site",
    "description",
    "main_operator",
    "partitioning",
    "name",
    "lost_reason",
)


def quote(text: str, masker: Masker) -> str:
    return shortened(" ".join(masker.text(text).split()), QUOTE_LENGTH)


def quoted(variables: dict[str, Any], masker: Masker) -> dict[str, Any]:
    texts = (name for name in APPLICATIONS_TEXT if variables.get(name))
    return variables | {name: quote(variables[name], masker) for name in texts}


def place(stage: Stage | None, operator: Operator | None, masker: Masker) -> str:
    """Such as "stage 3 (SortMergeJoin in query 1, collect at job.py:12)"."""
    if stage is None:
        return ""
    name = quote((operator and operator.name) or stage.main_operator or "", masker)
    query = "" if stage.query_id is None else f"query {stage.query_id}"
    if stage.stage_id is None:
        head, within = query, name
    else:
        attempt = f".{stage.stage_attempt}" if stage.stage_attempt else ""
        head, within = f"stage {stage.stage_id}{attempt}", " in ".join(filter(None, (name, query)))
    about = ", ".join(filter(None, (within, quote(stage.call_site, masker))))
    return f"{head} ({about})" if head and about else head


def evidence(message: str, where: str, worst: Stage | None, others: list[Stage]) -> str:
    text = f"In {where}: {message}" if where else message
    named_already = (None, worst.stage_id if worst else None)
    ids = dict.fromkeys(s.stage_id for s in others if s.stage_id not in named_already)
    if not ids:
        return text
    named = ", ".join(map(str, list(ids)[:OTHERS_NAMED]))
    more = f" and {len(ids) - OTHERS_NAMED} more" if len(ids) > OTHERS_NAMED else ""
    return f"{text} Also in stage{'s' if len(ids) > 1 else ''} {named}{more}."
