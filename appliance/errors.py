"""The failures that a caller can act on, one class per code of the contract."""

import sqlite3
from typing import ClassVar


class ApplianceError(Exception):
    code: ClassVar[str]

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message

    def body(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": self.message, "hint": self.hint}}


class InvalidArgument(ApplianceError):
    code = "invalid_argument"


class NotFound(ApplianceError):
    code = "not_found"


class Forbidden(ApplianceError):
    code = "forbidden"


class RateLimited(ApplianceError):
    code = "rate_limited"


class TooLarge(ApplianceError):
    code = "too_large"


class Conflict(ApplianceError):
    code = "conflict"


class TimedOut(ApplianceError):
    code = "timeout"


class UpstreamUnavailable(ApplianceError):
    code = "upstream_unavailable"


class UpstreamDenied(ApplianceError):
    code = "upstream_denied"


def explained(error: Exception, subject: str) -> ApplianceError:
    """Any failure of `subject`, a tool or a run, as one to show. The details go to the log."""
    if isinstance(error, ApplianceError):
        return error
    from loguru import logger  # Document workers import this module, and start sooner without it.

    logger.opt(exception=error).error("{} failed unexpectedly", subject)
    if isinstance(error, OSError | sqlite3.OperationalError):
        reason = (error.strerror or type(error).__name__) if isinstance(error, OSError) else error
        return UpstreamUnavailable(
            f"The appliance could not use its disk or start a program: {reason}.",
            "Tell the platform team; the state folder may be full.",
        )
    return UpstreamUnavailable(
        f"{subject} met an answer or a state that it cannot handle ({type(error).__name__}).",
        "Try again; if it lasts, the platform team will find the details in the server log.",
    )
