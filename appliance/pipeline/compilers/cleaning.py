"""Cleaning is one query that marks each row; the driver parts the rows by their marks."""

import re
from dataclasses import replace

from appliance.config.data_type import parse_type
from appliance.pipeline.compilers.scope import (
    Compiled,
    Rows,
    Scope,
    as_sentence,
    column_list,
    listed,
)
from appliance.pipeline.compilers.values import kind_of, storable
from appliance.pipeline.driver.layout import DUPLICATE, ORIGINAL, REASON
from appliance.pipeline.guard import Column, quote_identifier, quote_literal
from appliance.pipeline.steps.cleaning import REASON_COLUMN, REJECTS_SUFFIX, DataCleaning

_WHITESPACE = quote_literal(" \t\r\n\u00a0\u3000")
_EXACT_TIMES = (
    "map('timestampFormat', 'yyyyMMddHHmmssSSSSSSX', 'timestampNTZFormat', 'yyyyMMddHHmmssSSSSSS')"
)
_ORDERING = re.compile(r"(.+?)(?: (asc|desc))?", re.IGNORECASE | re.DOTALL)


def compile_cleaning(step: DataCleaning, scope: Scope) -> Compiled:
    source = scope.rows(step.input, step.where)
    scope.require_names(source)
    original = [column for column in source.columns if column.name.lower() != REASON_COLUMN]
    rows = _mark_unfit(step, _repair(step, source, original, scope), scope)
    dropped = set(_chosen(step.drop_columns, rows, "drop_columns", scope))
    kept = [column for column in rows.columns if column not in dropped]
    if not kept:
        scope.refuse("drop_columns", "invalid_step", "No column is left.", "Keep at least one.")
    reason = REASON
    if step.deduplicate:
        keys = (
            kept
            if step.deduplicate is True
            else _chosen(step.deduplicate, rows, "deduplicate", scope)
        )
        rank = _rank_among_duplicates(step, keys, rows, scope)
        reason = f"coalesce({REASON}, IF({rank} > 1, '{DUPLICATE}', NULL))"
    elif step.order_by:
        message = "order_by only chooses among duplicates."
        scope.refuse("order_by", "invalid_step", message, "Add deduplicate, or leave it out.")
    rejects = step.id + REJECTS_SUFFIX
    return Compiled(
        f"SELECT {column_list(kept)}, {reason} AS {REASON}, {ORIGINAL} FROM {rows.table}",
        kept,
        {"rejects_table": rejects, "reason_column": REASON_COLUMN},
        side_tables={rejects: [*original, Column(REASON_COLUMN, "string")]},
    )


def _chosen(names: bool | list[str], rows: Rows, field: str, scope: Scope) -> list[Column]:
    if isinstance(names, bool):
        return list(rows.columns) if names else []
    return [scope.column(rows, name, field) for name in names]


def _repair(step: DataCleaning, rows: Rows, original: list[Column], scope: Scope) -> Rows:
    """Trims, casts and fills."""
    trimmed = _to_trim(step, rows, scope)
    types = {scope.column(rows, name, "cast"): type_ for name, type_ in step.cast.items()}
    fills = {scope.column(rows, name, "fill"): value for name, value in step.fill.items()}
    columns, selected, failures = [], [], []
    for column in rows.columns:
        value, repaired = quote_identifier(column.name), column
        if column in trimmed:
            value, repaired = f"btrim({value}, {_WHITESPACE})", replace(column, type="string")
        if column in types:
            repaired = replace(column, type=_spark_type(types[column], scope))
            present = f"btrim(CAST({value} AS STRING), {_WHITESPACE}) <> ''"
            value = f"try_cast({value} AS {repaired.type})"
            failures.append(
                (f"{value} IS NULL AND {present}", f"{column.name} is not {repaired.type}")
            )
        if column in fills:
            try:
                value = f"coalesce({value}, {storable(fills[column], repaired)})"
            except ValueError:
                message = f"{str(fills[column])[:80]!r} does not fit {column.name}."
                scope.refuse("fill", "invalid_value", message, f"Give a {repaired.type} value.")
        columns.append(repaired)
        selected.append(f"{value} AS {quote_identifier(column.name)}")
    if types:
        scope.assume("a blank value is cast to null; any other that cannot be cast is rejected.")
    selected.append(f"{_first_reason(failures)} AS {REASON}")
    selected.append(f"struct({column_list(original)}) AS {ORIGINAL}")
    return Rows(rows.name, f"SELECT {', '.join(selected)} FROM {rows.table}", columns)


def _to_trim(step: DataCleaning, rows: Rows, scope: Scope) -> set[Column]:
    chosen = _chosen(step.trim, rows, "trim", scope)
    if step.trim is True and (unknown := [c.name for c in chosen if kind_of(c) is None]):
        message = f"Only Spark can tell whether these are strings: {listed(unknown)}."
        scope.refuse("trim", "wrong_type", message, "List the columns to trim.")
    return {column for column in chosen if kind_of(column) in ("string", None)}


def _spark_type(text: str, scope: Scope) -> str | None:
    try:
        return str(parse_type(text))
    except ValueError as error:
        message = f"{text[:80]!r} is not a type."
        scope.refuse("cast", "invalid_value", message, as_sentence(str(error)[:300]))
        return None


def _mark_unfit(step: DataCleaning, rows: Rows, scope: Scope) -> Rows:
    failures = [
        (f"{quote_identifier(column.name)} IS NULL", f"{column.name} is null")
        for column in _chosen(step.drop_nulls, rows, "drop_nulls", scope)
    ]
    if step.keep_if:
        condition = scope.condition(step.keep_if, rows.name, rows.columns, "keep_if")
        failures.append((f"{condition} IS NOT TRUE", "keep_if is not met"))
    reason = f"coalesce({REASON}, {_first_reason(failures)})"
    # Only a rejected row carries its original through the shuffle and into the cache.
    marks = f"{reason} AS {REASON}, IF({reason} IS NULL, NULL, {ORIGINAL}) AS {ORIGINAL}"
    return replace(rows, sql=f"SELECT {column_list(rows.columns)}, {marks} FROM {rows.table}")


def _first_reason(failures: list[tuple[str, str]]) -> str:
    cases = " ".join(f"WHEN {when} THEN {quote_literal(reason)}" for when, reason in failures)
    return f"CASE {cases} END" if cases else "CAST(NULL AS STRING)"


def _rank_among_duplicates(step: DataCleaning, keys: list[Column], rows: Rows, scope: Scope) -> str:
    order = []
    for entry in step.order_by:
        match = None if rows.find(entry) else _ORDERING.fullmatch(entry)
        name, direction = match.groups("ASC") if match else (entry, "ASC")
        column = scope.column(rows, name, "order_by")
        order.append(f"{quote_identifier(column.name)} {direction.upper()} NULLS LAST")
    # The other columns break ties, so that every run keeps the same row.
    keyed = set(keys)
    others = [f"{_sortable(c)} NULLS LAST" for c in rows.columns if c not in keyed]
    if step.deduplicate is not True:
        scope.assume("null keys equal each other, and of duplicates the first in order is kept.")
        if others and not order:
            scope.warn("with no order_by, the duplicate whose other columns sort first is kept.")
    groups = ", ".join([*map(_sortable, keys), f"{REASON} IS NULL"])
    ordering = ", ".join([*order, *others]) or REASON
    return f"row_number() OVER (PARTITION BY {groups} ORDER BY {ordering})"


def _sortable(column: Column) -> str:
    name = quote_identifier(column.name)
    unordered = column.type is None or "map<" in column.type or "variant" in column.type
    return f"to_json(array({name}), {_EXACT_TIMES})" if unordered else name
