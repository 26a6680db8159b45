"""The steps that work on the rows of one dataset: cleaning, checks, features and graphs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.building.sql import Writer
from appliance.pipeline.planners.rules.phrases import Group, Noun, Phrase, Unclear
from appliance.pipeline.planners.rules.words import spellings

Fields = dict[str, Any]


@dataclass
class Rest:
    """The phrases that no step has taken yet."""

    phrases: list[Phrase]
    writer: Writer

    def take_group(self) -> list[str]:
        """The columns of the first group: a key for duplicates, or the entity of features."""
        group = next((p for p in self.phrases if isinstance(p, Group)), None)
        base = self.writer.view.base
        refs = [n.ref for n in group.nouns if not n.unit] if group else []
        names = [ref.column.name for ref in refs if ref and ref.dataset is base]
        if not group or len(names) < len(group.nouns):
            return []
        self.phrases.remove(group)
        return names

    def take_columns(self) -> list[str]:
        nouns = [p for p in self.phrases if isinstance(p, Noun) and not p.dataset and not p.unit]
        self.phrases = [phrase for phrase in self.phrases if phrase not in nouns]
        return [noun.ref.column.name for noun in nouns if noun.ref]


def cleaning(fields: Fields, rest: Rest) -> Fields:
    notes, base = rest.writer.notes, rest.writer.view.base
    notes.append(f"Cleaning gives a new table; {base.id} itself is not changed.")
    if not fields:
        notes.append("No operation is named, so text is trimmed and identical rows are dropped.")
        return {"trim": True, "deduplicate": True}
    if "deduplicate" in fields:
        fields["deduplicate"] = fields["deduplicate"] or rest.take_group()
        if not fields["deduplicate"]:
            notes.append("Duplicates are rows that are equal in every column.")
    if len(fields.get("drop_nulls", ())) > 1:
        notes.append("A row is dropped if any of the named columns is null.")
    if dropped := fields.get("keep_if"):
        tests = (f"NOT coalesce({rest.writer.condition(c)}, false)" for c in dropped)
        fields["keep_if"] = " AND ".join(tests)
    return {name: value or True for name, value in fields.items()}


def quality(fields: Fields, rest: Rest) -> Fields:
    if fields:
        return fields
    view = rest.writer.view
    if names := rest.take_columns():  # "Check the status of orders" may only ask to see it.
        raise Unclear(f"What must hold of {names[0]}? Say it as in: check that it is not null.")
    key = naming.own_key(view.base)
    checks: list[Fields] = [{"type": "row_count", "min": 1}]
    checks += [{"type": "not_null", "column": ref.column.name} for ref in view.columns()]
    checks += [{"type": "unique", "column": key.name}] if key else []
    rest.writer.notes.append(
        "No check is named, so it reports on emptiness, nulls and the key, and stops nothing."
    )
    return {"checks": [{**check, "blocking": False} for check in checks]}


def features(fields: Fields, rest: Rest) -> Fields:
    wanted, edges = fields.get("features", []), fields.pop("boundaries", None)
    unbounded = [f for f in wanted if f["type"] == "bucket" and "boundaries" not in f]
    if not wanted or len(unbounded) != bool(edges):
        examples = ["7-day rolling sum of <column> per <key>", "lag of <column> per <key>"]
        examples += ["ratio of <column> to <column>", "bucket <column> at 10, 100"]
        raise Unclear("Which features are wanted?", examples)
    for feature in unbounded:
        feature["boundaries"] = edges
    if any(feature["type"] in ("window", "lag") for feature in wanted):
        time = rest.writer.view.finest_time()
        rest.writer.notes.append(f"Features follow {time}, and are added to every row.")
        fields |= {"partition_by": rest.take_group(), "time_column": time.column.name}
    return fields


def graph(fields: Fields, rest: Rest) -> Fields:
    if "algorithm" not in fields:
        raise Unclear("Which algorithm is wanted?", ["pagerank", "connected components", "degree"])
    columns = [ref.column.name for ref in rest.writer.view.columns()]
    if not fields.keys() & {"src", "dst"}:
        ends = rest.take_columns() or [
            name
            for words in spellings()["edge_column"].values()
            for name in columns
            if {*words} & {*naming.parts_of(name)}
        ]
        if len({*ends}) == len(ends) == 2:
            fields |= {"src": ends[0], "dst": ends[1]}
            rest.writer.notes.append(f"Each row is an edge from {ends[0]} to {ends[1]}.")
    if not {"src", "dst"} <= fields.keys():
        raise Unclear("From which column to which does an edge go?", columns)
    is_degree = fields["algorithm"].endswith("degree")
    return fields | {"algorithm": "degree"} if is_degree else fields


ROW_STEPS: dict[str, tuple[str, Callable[[Fields, Rest], Fields]]] = {
    "data_cleaning": ("cleaned", cleaning),
    "data_quality": ("checked", quality),
    "feature_engineering": ("features", features),
    "graph_compute": ("graph", graph),
}
"""Each tool with its step's id and what completes its fields."""
