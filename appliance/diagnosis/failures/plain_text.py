"""Brings logs as people paste them to one form: no colour, LF line ends, JSON written out."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from appliance.diagnosis.failures import patterns

SAME_LINE = "\f\n"
"""A break inside one line of the original, which line numbers do not count."""

_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_JSON_LINE = r'\{ ?".*\}[ \t,]*$'
MESSAGE_KEYS = ("msg", "message", "log", "event", "textPayload", "@message", "body")
LEVEL_KEYS = ("level", "log.level", "severity", "levelname", "loglevel", "priority")
LOGGER_KEYS = ("logger", "loggerName", "logger_name", "log.logger", "name", "class")
ERROR_KEYS = (
    *("exception", "thrown", "throwable", "error", "stack_trace", "stacktrace", "stackTrace"),
    *("error.stack_trace", "exc_info", "traceback"),
)
_ERROR_KEYS = frozenset(ERROR_KEYS)
MAX_DEPTH = 12


def plain(text: str, *, skim: bool = False) -> str:
    """`text` is whole lines. To `skim`, JSON at INFO is left as it is unless it has escapes."""
    if "\0" in text:  # UTF-16 that was read as bytes, or the hole that log rotation leaves.
        text = text.replace("\0", "")
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", SAME_LINE)
    if not text.isascii():
        text = text.encode(errors="replace").decode().replace("\ufeff", "").replace("\xa0", " ")
    if "{" in text and patterns.found(_JSON_LINE, text):
        text = "\n".join(
            line
            if "{" not in line or (skim and '"INFO"' in line and "\\" not in line)
            else _written_out(line)
            for line in text.split("\n")
        )
    return text


def _written_out(line: str, depth: int = 0) -> str:
    start = line.find('{"')
    try:
        entry = orjson.loads(line[start:] if start > 0 else line.rstrip(", "))
    except orjson.JSONDecodeError:
        return line
    if not isinstance(entry, dict):
        return line
    message, level = _first(entry, MESSAGE_KEYS), _first(entry, LEVEL_KEYS)
    if start > 0 and not (level and isinstance(message, str)):
        return line  # A payload quoted by an ordinary line.
    if not isinstance(message, str):
        text = "\n".join(_strings(entry, 0))
    elif level:
        text = f"{str(level).upper()} {_first(entry, LOGGER_KEYS) or '-'}: {message}"
    else:  # A container runtime's wrapping, perhaps of JSON.
        text = _written_out(message, depth + 1) if depth < 2 else message
    if not _ERROR_KEYS.isdisjoint(entry):
        text = "\n".join([text, *_trace(_first(entry, ERROR_KEYS), 0)])
    if "\n" in text or "\x1b" in text:
        text = _COLOUR.sub("", text).rstrip().replace(SAME_LINE, "\n").replace("\n", SAME_LINE)
    return text


def _first(entry: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if value := entry.get(key):
            return value
    return None


def _trace(error: Any, depth: int) -> Iterator[str]:
    """Spark 4, log4j's layouts and Logstash each name the parts of an exception differently."""
    if not isinstance(error, dict) or depth > MAX_DEPTH:
        yield from _strings(error, depth)
        return
    name = _first(error, ("class", "exception_class", "name", "type", "className"))
    message = _first(error, ("msg", "message", "exception_message"))
    yield "Caused by: " * bool(depth) + ": ".join(str(part) for part in (name, message) if part)
    frames = _first(error, ("stacktrace", "stackTrace", "extendedStackTrace", "stack_trace"))
    for frame in frames if isinstance(frames, list) else [frames or ""]:
        if isinstance(frame, dict):
            place = f"{frame.get('file')}:{frame.get('line')}"
            yield f"\tat {frame.get('class')}.{frame.get('method')}({place})"
        else:
            yield str(frame)
    if cause := error.get("cause"):
        yield from _trace(cause, depth + 1)


def _strings(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth <= MAX_DEPTH:
        for item in value:
            yield from _strings(item, depth + 1)
    elif isinstance(value, dict) and depth <= MAX_DEPTH:
        for key, item in value.items():
            yield from [f"{key}: {item}"] if isinstance(item, str) else _strings(item, depth + 1)
