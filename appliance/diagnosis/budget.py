"""Keeps a diagnosis within its size, and says what it left out."""

from appliance import limits
from appliance.cutting import shortened
from appliance.diagnosis.report import Diagnosis

NOTE_CHARS = 260
NAMES_SHOWN = 8
FRAMING_BYTES = 32
"""For `"cause":null`, which the server adds."""


def fitted(diagnosis: Diagnosis, skip_findings: int = 0) -> Diagnosis:
    """Findings go from the end; then the profile; the cause's words only as a last resort."""
    wanted = diagnosis.findings[skip_findings:]
    notes = [shortened(note, NOTE_CHARS) for note in dict.fromkeys(diagnosis.not_checked)]
    # Findings are cached and shared between callers, so only copies may be shortened.
    fit = diagnosis.model_copy(update={"findings": wanted, "not_checked": notes})
    fit = fit.model_copy(deep=True)
    if skip_findings:
        fit.profile = None  # The first page had it.

    def keep(count: int) -> None:
        names = ", ".join(finding.rule for finding in wanted[count:][:NAMES_SHOWN])
        fit.findings = fit.findings[:count]
        fit.findings_omitted = (
            f"{len(wanted) - count} more ({names}): ask with skip_findings={skip_findings + count}."
        )

    # Each page holds a finding, so that paging always gets on.
    least = 0 if fit.cause and not skip_findings else 1
    while _is_too_large(fit) and len(fit.findings) > least:
        keep(len(fit.findings) - 1)
    if _is_too_large(fit):
        fit.profile = None
    chars = 1024
    while _is_too_large(fit) and chars >= 16:
        _shorten(fit, chars)
        chars //= 2
    return fit


def _shorten(diagnosis: Diagnosis, chars: int) -> None:
    diagnosis.not_checked = [shortened(note, chars) for note in diagnosis.not_checked]
    for item in (diagnosis.cause, *diagnosis.findings):
        if item:
            item.summary = item.summary and shortened(item.summary, chars)
            item.evidence = shortened(item.evidence, chars)
            item.fix.advice = shortened(item.fix.advice, chars)


def _is_too_large(diagnosis: Diagnosis) -> bool:
    size = len(diagnosis.model_dump_json(exclude_none=True).encode())
    return size + FRAMING_BYTES > limits.DIAGNOSIS_BYTES
