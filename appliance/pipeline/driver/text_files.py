"""CSV and JSON, read so that a row which does not fit its columns stops the run.

Spark's FAILFAST mode checks only the columns that a query uses, and quotes the whole row, denied
columns and all. So each row is read leniently, with its faults noted, and then judged here.
"""

from __future__ import annotations

from functools import reduce
from operator import and_, or_
from typing import Any, Iterator

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from .faults import raising
from .frames import column, quoted, source_file

FORMATS = ("csv", "json")
UNPARSED = "__unparsed"
LAST_YEAR = 10_000  # The last moment of 9999, which stands for "never", in any time zone.

_CSV_QUOTING = {"escape": '"'}  # As in RFC 4180. Spark's own default is a backslash.
_EXACT_TIMES = {
    "timestampformat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
    "timestampntzformat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
}
_READ_DEFAULTS = {
    "csv": {**_CSV_QUOTING, "enforceschema": "false", "unescapedquotehandling": "RAISE_ERROR"},
}
_WRITE_DEFAULTS = {
    "csv": {
        **_CSV_QUOTING,
        **_EXACT_TIMES,
        "ignoreleadingwhitespace": "false",
        "ignoretrailingwhitespace": "false",
    },
    "json": {**_EXACT_TIMES, "ignorenullfields": "false"},
}


def _declared_options(dataset: dict[str, Any]) -> dict[str, str]:
    return {key.lower(): value for key, value in dataset["options"].items()}


def _is_on(dataset: dict[str, Any], option: str) -> bool:
    return _declared_options(dataset).get(option, "").lower() == "true"


def read_options(dataset: dict[str, Any]) -> dict[str, str]:
    options = {**_READ_DEFAULTS.get(dataset["format"], {}), **_declared_options(dataset)}
    if dataset["format"] in FORMATS:
        options.update(mode="PERMISSIVE", columnnameofcorruptrecord=UNPARSED)
    return options


def write_options(dataset: dict[str, Any]) -> dict[str, str]:
    return {**_WRITE_DEFAULTS.get(dataset["format"], {}), **_declared_options(dataset)}


def type_to_read(dataset: dict[str, Any], declared: dict[str, Any]) -> str:
    """Spark drops every comma from a decimal in a CSV file, and so reads 12,50 as 1250."""
    if dataset["format"] != "csv" or declared["name"].lower() in partition_names(dataset):
        return str(declared["type"])
    is_decimal = declared["type"].startswith("decimal") and "locale" not in _declared_options(
        dataset
    )
    return "string" if declared["denied"] or is_decimal else str(declared["type"])


def partition_names(dataset: dict[str, Any]) -> set[str]:
    return {name.lower() for name in dataset["partitioned_by"]}


def checked(frame: DataFrame, dataset: dict[str, Any], from_folders: set[str]) -> DataFrame:
    """The permitted columns. `from_folders` are those that the files' paths give."""
    permitted = [declared for declared in dataset["columns"] if not declared["denied"]]
    parsed = column(UNPARSED).isNull()
    unfit = raising(f"A row of dataset {dataset['id']} does not fit its declared columns.")
    faults, values, selected = [~parsed], {}, []
    for declared in permitted:
        name = declared["name"]
        value = column(name)
        if name.lower() in from_folders:
            selected.append(value.alias(name))
            continue
        fits, strict = parsed, _strict_value(dataset, declared)
        if strict is not None:
            value = strict
            lost = column(name).isNotNull() & value.isNull()
            faults.append(lost)
            fits = parsed & ~lost
        values[name] = value
        # Were the column bare, a filter on it could drop the row before it is judged.
        selected.append(sql.when(fits, value).otherwise(unfit).alias(name))
    verdict = sql.when(reduce(or_, faults), _explain_row(dataset, values))
    if dataset["format"] == "csv":
        texts = [c["name"] for c in permitted if c["name"] in values and c["type"] == "string"]
        for misread, message in _misreadings(dataset, list(values), texts):
            verdict = verdict.when(misread, raising(source_file(), message))
    return frame.where(verdict.otherwise(True)).select(*selected)


def _strict_value(dataset: dict[str, Any], declared: dict[str, Any]) -> Column | None:
    """For a column that Spark alone would misread: its value, or null if that does not fit."""
    name = declared["name"]
    if type_to_read(dataset, declared) != declared["type"]:
        return sql.expr(f"try_cast({quoted(name)} AS {declared['type']})")
    if declared["type"].startswith(("date", "timestamp")):
        # Spark takes a spreadsheet's day number for a year, and milliseconds for seconds.
        return sql.when(sql.year(column(name)) <= LAST_YEAR, column(name))
    return None


def _misreadings(
    dataset: dict[str, Any], names: list[str], texts: list[str]
) -> Iterator[tuple[Column, str]]:
    """Rows of a CSV file that parse, and are wrong all the same."""
    lacks = f"but dataset {dataset['id']} lacks the option"
    if names and not _is_on(dataset, "header"):
        is_header = reduce(and_, [column(name).cast("string") == name for name in names])
        yield is_header, f" starts with a header, {lacks} header."
    if texts and not {"encoding", "charset"} & _declared_options(dataset).keys():
        is_garbled = reduce(or_, [column(name).contains("\ufffd") for name in texts])
        yield is_garbled, f" does not read as UTF-8, {lacks} encoding."


def writable(frame: DataFrame, dataset: dict[str, Any]) -> DataFrame:
    """Keeps a line break out of a CSV file that is read line by line."""
    texts = [
        column(declared["name"]).contains("\n") | column(declared["name"]).contains("\r")
        for declared in dataset["columns"]
        if declared["type"] == "string" and declared["name"].lower() not in partition_names(dataset)
    ]
    if dataset["format"] != "csv" or _is_on(dataset, "multiline") or not texts:
        return frame
    message = f"A value holds a line break, which {dataset['id']} needs the option multiLine for."
    refusal = raising(message, code="write_failed")
    return frame.where(sql.when(reduce(or_, texts), refusal).otherwise(True))


def _explain_row(dataset: dict[str, Any], values: dict[str, Column]) -> Column:
    """It names every column, which also makes Spark parse them all."""
    missing = [sql.when(value.isNull(), name) for name, value in values.items()]
    names = sql.nullif(sql.concat_ws(", ", *missing, sql.lit(None)), sql.lit(""))
    row = column(UNPARSED)
    parts: list[Column | str] = [
        "A row of ",
        source_file(),
        f" does not fit the declared columns of dataset {dataset['id']}.",
        sql.concat(sql.lit(" Unreadable or empty: "), names, sql.lit(".")),
    ]
    if not _is_on(dataset, "multiline"):
        is_open = sql.regexp_count(row, sql.lit('"')) % 2 == 1
        if dataset["format"] == "json":
            is_open = ~sql.trim(row).rlike(r"[}\]]\s*$")
        parts.append(sql.when(is_open, " A row with a line break needs the option multiLine."))
    if dataset["format"] == "csv":
        parts.append(" Check the values, their number, the delimiter and the option header.")
    if not any(declared["denied"] for declared in dataset["columns"]):
        parts.append(sql.concat(sql.lit(" The row: "), sql.substring(row, 1, 200)))
    return raising(*parts)
