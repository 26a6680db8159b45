"""What a diagnosis says. These models are the tool's answer, so every field costs tokens."""

from typing import Any, Literal

from pydantic import BaseModel

from appliance.clusters.application import Outcome

Severity = Literal["info", "warning", "critical"]


class Fix(BaseModel):
    """What to do. `args` go after the job's own options and before its file: the last one wins."""

    advice: str
    args: list[str] | None = None


class Cause(BaseModel):
    """The one root of a failure."""

    rule: str
    summary: str
    evidence: str
    """Quoted lines, each after its origin in square brackets."""
    user_frame: str | None = None
    """The innermost stack frame that is not Spark's, Hadoop's or the language's."""
    symptoms: list[str] | None = None
    """Rules that matched too, and follow from this cause."""
    fix: Fix


class Finding(BaseModel):
    """Something that cost time, or that went wrong without ending the application."""

    rule: str
    severity: Severity
    summary: str | None = None
    evidence: str
    cost_seconds: float | None = None
    fix: Fix


class Diagnosis(BaseModel):
    app_id: str | None = None
    outcome: Outcome
    cause: Cause | None
    findings: list[Finding] = []
    """The costliest first."""
    findings_omitted: str | None = None
    profile: dict[str, Any] | None = None
    """Where the time went: critical path, waste and estimates."""
    not_checked: list[str] = []
    timeline: str | None = None
    prompt: str | None = None
