"""From all the phrases of a request to its steps."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

from appliance.pipeline.guard import quote_identifier
from appliance.pipeline.planners.rules.building.filters import where
from appliance.pipeline.planners.rules.building.query import query
from appliance.pipeline.planners.rules.building.row_steps import ROW_STEPS, Fields, Rest
from appliance.pipeline.planners.rules.building.sql import Writer
from appliance.pipeline.planners.rules.phrases import (
    Asked,
    Condition,
    Limit,
    Marker,
    Measure,
    Noun,
    Period,
    Phrase,
    Setting,
    Unclear,
)
from appliance.pipeline.planners.rules.view import View

_OF_QUERIES = ("distinct", "how_much", "in_total", "breakdown", "distribution", "trend")


def steps_of(
    phrases: Sequence[Phrase], view: View, notes: list[str], is_chinese: bool
) -> list[Fields]:
    tools = _settings(phrases)
    rest = [phrase for phrase in phrases if not isinstance(phrase, Asked | Setting)]
    is_opened = phrases[:1] == [Asked("data_quality")] and not tools["data_quality"]
    if is_opened and any(isinstance(p, Measure) for p in rest):
        del tools["data_quality"]  # "Check how many..." only asks.
    _check_sequence(phrases, tools, is_chinese)
    if row_tools := [tool for tool in tools if tool in ROW_STEPS]:
        steps = _row_steps(
            {tool: tools[tool] for tool in row_tools}, Rest(rest, Writer(view, notes))
        )
    else:
        target = view.catalog.find(tools.get("etl_pipeline", {}).get("target", ""))
        sql = query(rest, view, notes, is_chinese, target)
        steps = [{"id": "query", "tool": "spark_sql", "sql": sql}]
    if "etl_pipeline" in tools:
        steps.append(_write(tools["etl_pipeline"], view, notes))
    if tools.get("spark_job"):
        steps.append({"id": "job", "tool": "spark_job", **tools["spark_job"]})
    if "dag_diagnosis" in tools:
        steps.append({"id": "diagnosis", "tool": "dag_diagnosis"})
    return _chained(steps, view)


def _check_sequence(phrases: Sequence[Phrase], tools: dict[str, Fields], is_chinese: bool) -> None:
    if Marker("then") in phrases and not tools.keys() - {"spark_sql"}:
        raise Unclear("What comes first, and what then? Ask one question, or give steps.")
    for before, phrase in pairwise(phrases):
        is_title = isinstance(before, Noun) and not before.dataset  # A revenue report.
        is_inside = not (is_chinese or is_title) and phrase is not phrases[-1]
        if phrase == Asked("spark_sql") and (before == Marker("with") or is_inside):
            raise Unclear("Which part of the request says what to compute?")


def _settings(phrases: Sequence[Phrase]) -> dict[str, Fields]:
    """Each tool's fields, in the order in which the request comes to the tools."""
    tools: dict[str, Fields] = {}
    for phrase in phrases:
        if not isinstance(phrase, Asked | Setting):
            continue
        fields = tools.setdefault(phrase.tool, {})
        if isinstance(phrase, Setting):
            name, value = phrase.name, phrase.value
            fields[name] = _merged(name, fields[name], value) if name in fields else value
    return tools


def _merged(name: str, earlier: Any, later: Any) -> Any:
    """An empty list stands for all columns, until a key of duplicates is named."""
    if earlier == later or (name == "deduplicate" and not (earlier and later)):
        return earlier or later
    if isinstance(earlier, list) and name not in ("deduplicate", "boundaries"):
        return earlier and later and earlier + later
    if isinstance(earlier, dict) and not earlier.keys() & later.keys():
        return earlier | later
    if name == "algorithm" and earlier.endswith("degree") and later.endswith("degree"):
        return "degree"
    raise Unclear(f"{name} is given twice. Which one holds?", map(str, (earlier, later)))


def _row_steps(tools: dict[str, Fields], rest: Rest) -> list[Fields]:
    view = rest.writer.view
    if not view.is_named and not all(tools.values()):
        raise Unclear("Which dataset is this about?", [view.base.id])
    if tools.get("data_quality") == {} and any(isinstance(p, Condition) for p in rest.phrases):
        raise Unclear("What must hold? Say it as in: check that amount is at least 0.")
    score = tools.get("graph_compute", {}).get("algorithm")
    steps = [
        {"id": ROW_STEPS[tool][0], "tool": tool, **ROW_STEPS[tool][1](fields, rest)}
        for tool, fields in tools.items()
    ]
    if "graph_compute" in list(tools)[:-1]:
        raise Unclear("What follows the graph step works on other columns. Give steps.")
    if condition := where(rest.phrases, rest.writer):
        steps[0]["where"] = condition
    if any(ref.dataset is not view.base for ref in rest.writer.used):
        raise Unclear(f"These steps read {view.base.id} alone. To join it first, give steps.")
    for phrase in rest.phrases:
        if (
            isinstance(phrase, Limit)
            and phrase.count
            and score not in (None, "connected_components")
        ):
            direction = "ASC" if phrase.end == "bottom" else "DESC"
            sql = f"ORDER BY {score} {direction}, id LIMIT {phrase.count}"
            steps.append({"id": "top", "tool": "spark_sql", "sql": sql})
        elif not _is_filter_or_source(phrase, view):
            raise Unclear(
                f"How does the rest of the request belong to {', '.join(tools)}? Give steps."
            )
    return steps


def _is_filter_or_source(phrase: Phrase, view: View) -> bool:
    if isinstance(phrase, Condition):
        return not isinstance(phrase.tests[0].subject, Measure)
    if isinstance(phrase, Noun):
        return phrase.dataset == view.base.id
    return isinstance(phrase, Period) or (
        isinstance(phrase, Marker) and phrase.meaning not in _OF_QUERIES
    )


def _write(fields: Fields, view: View, notes: list[str]) -> Fields:
    if fields.get("target", view.base.id) == view.base.id:
        writable = (d.id for d in view.catalog.datasets if d.writable and d is not view.base)
        raise Unclear("To which other dataset are the rows written?", writable)
    if "mode" not in fields:
        notes.append(f"The rows are appended to {fields['target']}; say “overwrite” to replace.")
    return {"id": "write", "tool": "etl_pipeline", "mode": "append", **fields}


def _chained(steps: list[Fields], view: View) -> list[Fields]:
    """Each step reads the one before it."""
    source = view.base.id
    for step in steps:
        while view.catalog.find(step["id"]):
            step["id"] += "_step"
        if step["tool"] in (*ROW_STEPS, "etl_pipeline"):
            step["input"] = source
        elif step["tool"] == "spark_sql" and step is not steps[0]:
            step["sql"] = f"SELECT * FROM {quote_identifier(source)} {step['sql']}"
        source = step["id"]
    return [_plain(step) for step in steps]


def _plain(value: Any) -> Any:
    """As JSON holds it."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return str(value) if isinstance(value, str) else value
