"""What one step may read, and everything that is noticed while it is compiled."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.config.validation import suggest
from appliance.pipeline import guard
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.guard import Column, Relations, Scan, Verdict, quote_identifier
from appliance.pipeline.plan import Problem


class Abandoned(Exception):
    """The rest of the step cannot be checked, for a reason that is reported already."""


@dataclass
class Compiled:
    sql: str | None = None
    columns: Sequence[Column] = ()
    task: dict[str, Any] = field(default_factory=dict)
    writes: str | None = None
    side_tables: Relations = field(default_factory=dict)
    conf: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Rows:
    """A guarded query, under the name by which the step's own SQL may qualify its columns."""

    name: str
    sql: str
    columns: Sequence[Column]

    @property
    def table(self) -> str:
        return f"({self.sql}) AS {quote_identifier(self.name)}"

    def find(self, name: str) -> Column | None:
        return self._by_name.get(name.lower())

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name.lower(): column for column in reversed(self.columns) if column.named}


def column_list(columns: Iterable[Column]) -> str:
    return ", ".join(quote_identifier(column.name) for column in columns)


class Scope:
    def __init__(
        self,
        step_id: str,
        cluster: Cluster,
        catalog: Catalog,
        tables: Relations,
        unavailable: dict[str, str | None],
    ) -> None:
        """`unavailable` has the lower-case ids of steps that cannot be read, each with why not;
        with None, the step has problems of its own, and those say enough."""
        self.step_id, self.cluster, self.catalog, self.tables = step_id, cluster, catalog, tables
        self._unavailable = unavailable
        self.problems: list[Problem] = []
        self.assumptions: list[str] = []
        self.warnings: list[str] = []
        self.scans: list[Scan] = []
        self.tables_read: set[str] = set()

    def refuse(self, field: str | None, code: str, message: str, hint: str) -> None:
        self.problems.append(
            Problem(step=self.step_id, field=field, code=code, message=message, hint=hint)
        )

    def assume(self, text: str) -> None:
        self.assumptions.append(f"{self.step_id}: {text}")

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.step_id}: {text}")

    def query(self, sql: str, field: str) -> Rows:
        verdict = guard.check_query(sql, self.catalog, self.tables)
        self._report(verdict, field)
        self.scans += verdict.scans
        self.tables_read |= verdict.relations
        return Rows(self.step_id, verdict.sql, verdict.columns)

    def condition(self, sql: str, name: str, columns: Sequence[Column], field: str) -> str:
        """Over rows that have these columns by now, whatever `name` held to begin with."""
        verdict = guard.check_condition(sql, name, Catalog(()), {name: columns})
        self._report(verdict, field)
        return verdict.sql

    def rows(self, source: str, where: str | None, field: str = "input") -> Rows:
        """Of a dataset, which gives its permitted columns, or of an earlier step."""
        name, columns = self._source(source, field)
        is_step = name in self.tables
        self._require_known(Rows(name, "", columns), field, [name])
        sql = f"SELECT {'*' if is_step else column_list(columns)} FROM {quote_identifier(name)}"
        if where:
            verdict = guard.check_condition(where, name, self.catalog, self.tables)
            self._report(verdict, "where")
            if verdict.problems:
                return Rows(name, "", columns)
            sql += f" WHERE {verdict.sql}"
        if is_step:
            self.tables_read.add(name)
            return Rows(name, sql, columns)
        checked = self.query(sql, "where" if field == "input" else field)
        return Rows(name, checked.sql, columns)

    def column(self, rows: Rows, name: str, field: str) -> Column:
        """An unknown name is refused, and stands in for itself so that checking can go on."""
        if found := rows.find(name):
            return found
        if len(self.problems) > limits.PLAN_PROBLEMS:  # Each costs a search for a suggestion.
            raise Abandoned
        names = [column.name for column in rows.columns if column.named]
        message = f"{rows.name} has no column {name[:200]!r} that can be read."
        self.refuse(field, "unknown_column", message, as_sentence(suggest(name, names)))
        return Column(name)

    def require_names(self, rows: Rows, field: str = "input") -> None:
        self._require_known(rows, field, self.tables_read)
        counts = Counter(column.name.lower() for column in rows.columns)
        unclear = [c.name for c in rows.columns if not c.named or counts[c.name.lower()] > 1]
        if unclear:
            message = f"{rows.name} has columns with no name of their own: {listed(unclear)}."
            self.refuse(field, "unnamed_column", message, "Give each its own name with AS.")

    def _require_known(self, rows: Rows, field: str, sources: Iterable[str]) -> None:
        if rows.columns and all(column.named or column.name != "*" for column in rows.columns):
            return
        if not (self.problems or any(name.lower() in self._unavailable for name in sources)):
            message = f"Only Spark can tell the columns of {rows.name}."
            self.refuse(field, "unnamed_column", message, "Select them by name.")
        raise Abandoned

    def _source(self, source: str, field: str) -> tuple[str, Sequence[Column]]:
        for name, columns in self.tables.items():
            if name.lower() == source.lower():
                return name, columns
        if dataset := self.catalog.find(source):
            return dataset.id, [
                Column(c.name, c.type, frozenset([f"{dataset.id}.{c.name}"]))
                for c in dataset.permitted_columns
            ]
        if source.lower() in self._unavailable:
            self._report_unavailable(source.lower(), field)
        else:
            known = [*self.tables, *(dataset.id for dataset in self.catalog.datasets)]
            hint = f"{as_sentence(suggest(source, known))} search_catalog lists the datasets."
            message = f"{source[:200]!r} is neither a dataset nor an earlier step."
            self.refuse(field, "unknown_table", message, hint)
        raise Abandoned

    def _report(self, verdict: Verdict, field: str) -> None:
        for problem in verdict.problems:
            message = problem.message.lower()
            step = next(
                (name for name in self._unavailable if f" table {name} in " in message), None
            )
            if step and problem.code == "unknown_table":
                self._report_unavailable(step, field)
            elif problem.code == "partition_filter" and field.endswith("ref_table"):
                hint = "Filter it in an earlier spark_sql step, and give that step as ref_table."
                self.refuse(field, problem.code, problem.message, hint)
            else:
                self.refuse(field, problem.code, problem.message, problem.hint)

    def _report_unavailable(self, step_id: str, field: str) -> None:
        if reason := self._unavailable[step_id]:
            hint = "Read a dataset, or a step above this one that gives rows."
            self.refuse(field, "unknown_table", reason, hint)


def listed(names: Collection[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(name[:100] for name in list(names)[:most]) + more


def as_sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
