"""Groups lines into records: one logged message with its stack trace, or one uncaught exception."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

DATA = "DATA"
"""The level of a dumped setting or a printed table's row, whose words mean nothing."""
OUTSIDE_WARNING = "WARNING"
"""Spark writes WARN, so this is the word of the application or a library, which went on."""
HEAD = 240
"""Python's own patterns see only this much of a line, which keeps them linear."""

_TIME = r"\d\d:\d\d:\d\d[\d.,:+Z-]*"
_LEVEL = r"(?P<level>TRACE|DEBUG|INFO|WARNING|WARN|ERROR|FATAL|SEVERE|CRITICAL)\b"
_THREAD = r"(?:\[[^\]]*\] +)"
_HEADER = re.compile(
    rf"(?:\[?\d[\d/-]{{5,9}}[ T])?\[?{_TIME}\]?(?: [A-Z]{{3,4}}| [+-]\d{{4}})??[ |]+"
    rf"(?:- (?:\S+ - )?|{_THREAD}|[a-z][\w.-]* )?[\[(]?{_LEVEL}"
)
_BARE_HEADER = re.compile(rf"(?:\d+ +)?{_THREAD}?\[?{_LEVEL}[\] :]")
_SCHEDULER = re.compile(
    r"(?:(?:\[[\d T:.,+ZUC-]{19,35}\] (?:\{[^}]*\} )?[A-Z]{4,7} -"  # Airflow
    r"(?: Job \d+: Subtask \S+)?"
    rf"|\d\d-\d\d-\d{{4}} {_TIME} \w+ \S+ [A-Z]{{4,5}} -"  # Azkaban
    rf"|\[?\d{{4}}-\d\d-\d\dT{_TIME}(?:Z\]?| std(?:out|err) [FP])"  # CI, CRI
    r"(?! +\[?[A-Z]{4,5}\b(?!:\w))"
    rf"|[\d/-]{{8,10}} {_TIME} INFO \S*LineBufferedStream:"  # Livy
    rf"|\[INFO\] [\d-]{{10}} {_TIME} .*?- +->"  # DolphinScheduler
    r"|[A-Z][a-z]{2} [ \d]\d [\d:]{8} \S+ [\w.-]+\[\d+\]:"  # syslog
    r"|[\w.-]+ +\||\[pod/\S+\]|Stdoutput|std(?:out|err):|\[(?:error|info)\])(?: |$))+"
)
_PROGRESS_BAR = re.compile(r"(?:\[Stage \d+:[^\]]*\] *)+")
_UNCAUGHT = re.compile(
    r"Exception in thread |Error(?: in query)?: |Container: container_|LogType:"
    r"|[-=#*]{2,}[^:|]*(?i:executor|driver|attempt)"
)
_TRACEBACK = re.compile(r"Traceback \(most recent|Py4JJavaError +Traceback")
_PYSPARK_EXCEPTION = re.compile(r"py4j\.protocol\.|pyspark\.[\w.]+(?:Exception|Error)")
_JVM_EXCEPTION = re.compile(r"(?:[a-z]\w*\.)+[A-Z][\w$]*(?:Exception|Error)\b")
_ANNOUNCES_TRACE = re.compile(r"(?i)exception|error|fail|could not|retry|diagnos|abort|: *$")
_DATA = re.compile(r"\s*\(?(?:spark|fs|dfs|yarn|hive)\.[\w.-]+(?:[,=]| -> )|\|[^-].*\|$|SLF4J\b")
_STANDS_ALONE = re.compile(
    r"Unable to load native-hadoop|returning NoSuchObjectException"
    r"|Neither spark\.yarn\.jars|SPARK_LOCAL_IP|deprecated|HiveConf|Attempting port"
)
_ONLY_PRINTED = (
    *("log4j:", "Exception ignored ", "--- Logging error ---", "Error in atexit."),
    *("INFO:py4j.java_gateway:Error while", "INFO:py4j.clientserver:Error while"),
)
_QUOTES_ERRORS = re.compile(r"Lost |Container |reason|due to")
_SHAPE = str.maketrans("123456789", "000000000")


@dataclass
class Record:
    level: str | None
    """None for output that bypassed the logger."""
    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """Each line's number in the original."""
    has_traceback: bool = False


class RecordReader:
    """Keeps what it has learnt of one log's line prefix from excerpt to excerpt."""

    def __init__(self) -> None:
        self._prefix = ""

    def read(self, text: str, number: int) -> Iterator[Record]:
        record: Record | None = None
        for raw in text.split("\n"):
            line, level = self._parse(raw.rstrip())
            if line:
                if record is None or level or _starts_anew(line, record):
                    if record:
                        yield record
                    record = Record(level)
                record.lines.append(line)
                record.numbers.append(number)
                record.has_traceback = record.has_traceback or "Traceback (" in line
            number += not raw.endswith("\f")
        if record:
            yield record

    def _parse(self, line: str) -> tuple[str, str | None]:
        line = _without_progress_bar(line)
        if self._prefix and line[: len(self._prefix)].translate(_SHAPE) == self._prefix:
            line = line[len(self._prefix) :]
        elif prefix := _SCHEDULER.match(line, 0, HEAD):
            line = line[prefix.end() :]
        line = _without_progress_bar(line)
        if line.startswith(("\tat ", "  File ")):
            return line, None
        if _DATA.match(line, 0, HEAD):
            return line, DATA
        if line.startswith(_ONLY_PRINTED):
            return line, OUTSIDE_WARNING
        header = _HEADER.search(line, 0, HEAD) or _BARE_HEADER.match(line, 0, HEAD)
        if not header:
            return line, None
        # Whatever stands before Spark's own header is a launcher's prefix, and marks its other
        # lines too. A header far into a line, or in an indented one, is only being quoted.
        inner = _HEADER.search(line, header.end(), HEAD)
        if inner and inner.start() - header.end() < 60 and header["level"] == "INFO":
            header = inner
        if header.start() and not line[: header.start()].isspace():
            if _ANNOUNCES_TRACE.search(line[: header.start()].replace("stderr", "").rstrip(": ")):
                return line, None
            self._prefix = line[: header.start()].translate(_SHAPE)
        return line[header.start() :], header["level"]


def _without_progress_bar(line: str) -> str:
    bar = _PROGRESS_BAR.match(line, 0, HEAD)
    return line[bar.end() :] if bar else line


def _announces_a_trace(message: str, level: str | None) -> bool:
    if level == "WARN":
        return not _STANDS_ALONE.search(message)
    return _ANNOUNCES_TRACE.search(message) is not None


def _starts_anew(line: str, record: Record) -> bool:
    """Is this output printed after a message, rather than that message's own trace?"""
    head, previous = line[:HEAD], record.lines[-1]
    if _UNCAUGHT.match(head) or record.level == DATA:
        return True
    is_first = len(record.lines) == 1
    is_announced = is_first and _announces_a_trace(previous[: HEAD * 2], record.level)
    if _TRACEBACK.match(head):
        is_logged = is_announced and record.level == OUTSIDE_WARNING
        return not is_logged and not previous.endswith((":", "stack trace below."))
    if record.level in (None, "ERROR") or record.has_traceback:
        return False
    if _PYSPARK_EXCEPTION.match(head):
        return True
    if not is_first and _JVM_EXCEPTION.match(head):
        # A logger prints one exception, but a task's failure quotes any number.
        has_one = previous.lstrip().startswith(("at ", "... ")) or _JVM_EXCEPTION.match(
            previous, 0, HEAD
        )
        return bool(has_one) and not _QUOTES_ERRORS.search(record.lines[0], 0, HEAD)
    return is_first and not is_announced and not line[0].isspace()
