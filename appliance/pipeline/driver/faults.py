"""Failures as a step's record states them."""

from __future__ import annotations

import re
import traceback
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import Column
from pyspark.sql import functions as sql

from .quoted_rows import without_rows

MESSAGE_CHARACTERS = 1500
TRACE_CHARACTERS = 12_000
BAD_DATA_HINT = "Repair the file, or ask the platform team to correct the dataset's declaration."

# Not where Spark quotes the plan, in which the frame is still a list of pieces.
_RAISED = re.compile(r"<<(bad_data|write_failed): (?!, )(.*?) :end>>", re.DOTALL)
_CLASSIFIED = re.compile(r"\[[A-Z][A-Z_.]{8,}\] .*")
_FILE = re.compile(r"while reading file (\S+?)\.?\s")
_CAUSE = re.compile(r"^(?:Caused by)?: (.*)", re.MULTILINE)
_HEADER = re.compile(
    r"(?:CSV header does not|Number of column in CSV header).*?CSV file: \S+", re.S
)
_UNREADABLE = re.compile(
    r"FAILED_READ_FILE|CANNOT_READ_FILE|INVALID_PARTITION_VALUE|Failed to cast value"
    r"|TextParsingException|not a Parquet file|Malformed ORC|cannot be converted in file"
)
_TUNING_ADVICE = re.compile(
    r' If necessary set "spark\.sql\.ansi\.enabled".*?error\.| SQLSTATE: \w+'
)


class Fault(Exception):
    def __init__(
        self, code: str, message: str, hint: str, result: dict[str, Any] | None = None
    ) -> None:
        super().__init__(message)
        self.code, self.message, self.hint, self.result = code, message, hint, result


def raising(*parts: Column | str, code: str = "bad_data") -> Column:
    """Fails the task, with a message that is framed so that it can be found again."""
    texts = [f"<<{code}: ", *parts, " :end>>"]
    return sql.raise_error(sql.concat_ws("", *(sql.lit(text) for text in texts)))


def describe(error: BaseException, hide_rows: bool) -> dict[str, str]:
    """`hide_rows` keeps a parser from quoting a line that holds denied columns."""
    if isinstance(error, Fault):
        return {"code": error.code, "message": error.message, "hint": error.hint}
    text = _text(error)
    if hide_rows:
        text = without_rows(text)
    code, message, hint = _explain(error, text)
    lines = [line for line in text.splitlines() if not line.startswith("\tat ")]
    trace = "".join(traceback.format_tb(error.__traceback__)[-3:]) + "\n".join(lines)
    return {
        "code": code,
        "message": message[:MESSAGE_CHARACTERS],
        "hint": hint,
        "trace": trace[:TRACE_CHARACTERS],
    }


def _text(error: BaseException) -> str:
    java_trace = getattr(error, "_stackTrace", None) or getattr(error, "stackTrace", None)  # 4, 3.5
    text = f"{type(error).__name__}: {error}"
    return text if isinstance(error, AnalysisException) else f"{text}\n{java_trace or ''}"


def _explain(error: BaseException, text: str) -> tuple[str, str, str]:
    raised = _RAISED.search(text)
    if raised:
        return raised[1], raised[2], BAD_DATA_HINT
    header = _HEADER.search(text)
    if header:
        advice = (
            "The declared columns must be in the file's order, with its delimiter. Spaces around"
            " the names need the options ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace."
        )
        return "bad_data", " ".join(header[0].split()), f"{advice} {BAD_DATA_HINT}"
    if "Unescaped quote character" in text:
        advice = "Quotes within a value are doubled, unless the dataset has the option escape."
        file = "".join(f" in {name}" for name in _FILE.findall(text)[:1])
        return "bad_data", f"A CSV value{file} has a stray quote.", f"{advice} {BAD_DATA_HINT}"
    named = _CLASSIFIED.findall(text)
    causes = _CAUSE.findall(text)
    parts = [*named[:1], *(named[-1:] if len({*named}) > 1 else causes[-1:])] or [text.strip()]
    if len(parts) > 1 and parts[0] in parts[1]:
        parts.pop()
    message = _TUNING_ADVICE.sub("", " ".join(part.splitlines()[0] for part in parts))
    if _UNREADABLE.search(text):
        return "bad_data", message, BAD_DATA_HINT
    if isinstance(error, AnalysisException):
        return "analysis_failed", message, "Correct the step, and plan again."
    return "step_failed", message, "Remove the cause, then resume the run or plan again."
