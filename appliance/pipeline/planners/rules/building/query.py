"""From the phrases of a question to its SELECT."""

from collections.abc import Sequence

from appliance.config.dataset import Dataset
from appliance.pipeline.guard import quote_identifier
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.doubts import check_shape
from appliance.pipeline.planners.rules.building.filters import where
from appliance.pipeline.planners.rules.building.joins import from_clause, joined
from appliance.pipeline.planners.rules.building.outputs import settle_outputs
from appliance.pipeline.planners.rules.building.owners import check_owners
from appliance.pipeline.planners.rules.building.ranking import is_ranking, settle_ranking
from appliance.pipeline.planners.rules.building.shape import Shape, collect
from appliance.pipeline.planners.rules.building.sql import Writer
from appliance.pipeline.planners.rules.phrases import Condition, Measure, Noun, Phrase, Unclear
from appliance.pipeline.planners.rules.view import View

_PREFIXES = {"sum": "total", "count": "distinct"}


def query(
    phrases: Sequence[Phrase],
    view: View,
    notes: list[str],
    is_chinese: bool,
    target: Dataset | None,
) -> str:
    """`target` is where its rows are written."""
    shape = collect(phrases, view, notes, is_chinese)
    shape.target = target
    if is_ranking(shape):
        settle_ranking(shape)
    else:
        tested = [t.subject for p in phrases if isinstance(p, Condition) for t in p.tests]
        settle_outputs(shape, view.key_of(view.base) in tested)
    # The first writing finds the datasets that are needed, and so whether to qualify names.
    trial = Writer(view, [])
    _select(shape, phrases, trial, "")
    check_shape(shape, phrases, trial.used)
    check_owners(phrases, view)
    grouped = [noun.ref for noun in shape.shown if noun.ref and shape.measures]
    source = from_clause(view, trial.used, grouped, notes)
    return _select(shape, phrases, Writer(view, notes, bool(joined(view, trial.used))), source)


def _select(shape: Shape, phrases: Sequence[Phrase], writer: Writer, source: str) -> str:
    shown = shape.shown or ([] if shape.measures else [Noun(ref) for ref in shape.view.columns()])
    outputs = _outputs([*shown, *shape.measures], writer)
    outputs |= _as_in_target(outputs, shape, writer)
    columns = ", ".join(_aliased(_expression(item, writer), name) for item, name in outputs.items())
    clauses = {
        "FROM": source,
        "WHERE": where(phrases, writer),
        "GROUP BY": ", ".join(_expression(n, writer) for n in shown if shape.measures),
        "HAVING": " AND ".join(map(writer.condition, shape.having)),
    }
    body = " ".join(f"{word} {text}" for word, text in clauses.items() if text)
    keys = [(order.key, order.direction) for order in shape.orders if order.key]
    count = shape.limit.count if shape.limit else None

    def ordering(by_name: bool) -> str:
        return ", ".join(
            (outputs[key] if by_name and key in outputs else _expression(key, writer))
            + (" DESC" if direction == "desc" else " NULLS LAST")
            for key, direction in keys
        )

    if shape.ranked_within:
        groups = ", ".join(_expression(noun, writer) for noun in shape.ranked_within)
        wanted = [n for n in shape.ranked_within if Noun(n.ref, n.unit) not in outputs]
        extra = _outputs([*outputs, *wanted], writer)
        columns = ", ".join(_aliased(_expression(i, writer), name) for i, name in extra.items())
        place = f"row_number() OVER (PARTITION BY {groups} ORDER BY {ordering(False)}) AS _place"
        within = ", ".join(extra.get(n) or extra[Noun(n.ref, n.unit)] for n in shape.ranked_within)
        return (
            f"SELECT {', '.join(extra.values())} FROM (SELECT {columns}, {place} {body}) AS ranked "
            f"WHERE _place <= {count} ORDER BY {within}, _place"
        )
    keys += [(noun, "asc") for noun in shown if shape.measures and noun not in dict(keys)]
    tail = f" ORDER BY {ordering(True)}" * bool(keys) + f" LIMIT {count}" * bool(count)
    return f"SELECT {'DISTINCT ' * shape.is_distinct}{columns} {body}{tail}"


def _expression(item: Noun | Measure, writer: Writer) -> str:
    if isinstance(item, Measure):
        return writer.measure(item)
    if item.unit:
        return writer.by_unit(item.ref or writer.view.time_in(item.unit), item.unit)
    if not item.ref:
        raise Unclear(f"Which column of {item.dataset} is meant?")
    return writer.column(item.ref)


def _outputs(items: list[Noun | Measure], writer: Writer) -> dict[Noun | Measure, str]:
    names: dict[Noun | Measure, str] = {}
    seen: dict[str, str] = {}
    for item in items:
        expression = _expression(item, writer)
        if isinstance(item, Measure):
            prefix = _PREFIXES.get(item.function, item.function)
            name = f"{prefix}_{item.ref.column.name}" if item.ref else "row_count"
        else:
            ref = item.ref or writer.view.time_in(item.unit)
            is_plain = not item.unit or (item.unit == "day" and ref.column.type == "date")
            name = ref.column.name if is_plain else str(item.unit)
        while seen.setdefault(name.lower(), expression) != expression:
            name += "_2"
        names.setdefault(item, quote_identifier(name))
    return names


def _as_in_target(
    outputs: dict[Noun | Measure, str], shape: Shape, writer: Writer
) -> dict[Noun | Measure, str]:
    """A measure that is written takes the name of the one column that is named like it."""
    columns = shape.target.permitted_columns if shape.target else ()
    taken = {name.lower() for name in outputs.values()}
    free = [c for c in columns if quote_identifier(c.name).lower() not in taken]
    names: dict[Noun | Measure, str] = {}
    for measure in shape.measures:
        ref = measure.ref
        texts = [ref.column.name, *ref.column.aliases] if ref else ["count", shape.view.base.id]
        parts = {part for text in texts for part in naming.parts_of(text)}
        parts.add(_PREFIXES.get(measure.function, measure.function))
        fitting = [
            c for c in free if naming.is_magnitude(c) and {*naming.parts_of(c.name)} <= parts
        ]
        is_plain = measure.function in ("sum", "count") or len(shape.measures) == 1
        if len(fitting) == 1 and is_plain:
            names[measure] = quote_identifier(fitting[0].name)
            free.remove(fitting[0])
            writer.notes.append(f"{outputs[measure]} is written to {names[measure]}.")
    return names


def _aliased(expression: str, name: str) -> str:
    return expression if expression == name else f"{expression} AS {name}"
