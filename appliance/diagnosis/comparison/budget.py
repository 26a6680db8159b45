"""Keeps a comparison as small as a diagnosis, and says what it left out."""

from collections import Counter

from appliance import limits
from appliance.cutting import shortened
from appliance.diagnosis.budget import NOTE_CHARS
from appliance.diagnosis.comparison.report import Comparison

WHERE_TO_LOOK = "analyze_spark_log has every finding, and fetch_spark_metrics the rest."
LISTS = ("not_checked", "new_findings", "changed_settings", "regressions")
MOST = 20


def fitted(whole: Comparison) -> Comparison:
    """The list that takes the most room gives up its last entry, until the answer fits."""
    notes = [shortened(note, NOTE_CHARS) for note in whole.not_checked]
    whole = whole.model_copy(update={"not_checked": notes})
    sizes = Counter({name: len(getattr(whole, name)) for name in LISTS})
    kept = Counter({name: min(size, MOST) for name, size in sizes.items()})
    while True:
        fit = whole.model_copy(update={name: _first(whole, name, kept[name]) for name in LISTS})
        if cut := ", ".join(f"{count} more {name}" for name, count in (sizes - kept).items()):
            fit.omitted = f"{cut}. {WHERE_TO_LOOK}"
        if _bytes(fit) <= limits.DIAGNOSIS_BYTES or not kept.total():
            return fit
        kept[max(+kept, key=lambda name: (kept[name] > 1, _bytes(fit, name)))] -= 1


def _first(comparison: Comparison, name: str, count: int) -> object:
    entries = getattr(comparison, name)
    return dict(list(entries.items())[:count]) if isinstance(entries, dict) else entries[:count]


def _bytes(comparison: Comparison, field: str | None = None) -> int:
    only = {field} if field else None
    return len(comparison.model_dump_json(include=only, exclude_none=True).encode())
