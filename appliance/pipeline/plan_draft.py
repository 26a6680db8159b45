"""A plan while its steps are checked, one after another."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from appliance import limits
from appliance.config.cluster import Cluster
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.compilers import COMPILERS
from appliance.pipeline.compilers.scope import Abandoned, Compiled, Scope
from appliance.pipeline.guard import Column, Scan, budget_problems
from appliance.pipeline.plan import PlannedStep, Problem
from appliance.pipeline.steps.base import PREVIEW_ROWS, Step, TableStep
from appliance.pipeline.steps.cleaning import REJECTS_SUFFIX
from appliance.pipeline.steps.parsing import label_of, parse_step

# Their point is their rows, so they show some when no later step reads them.
_PREVIEWED_WHEN_LAST = ("data_cleaning", "feature_engineering", "graph_compute")


class Draft:
    def __init__(self, given: Sequence[Any], cluster: Cluster, catalog: Catalog) -> None:
        self._cluster, self._catalog = cluster, catalog
        self._problems: list[Problem] = []
        self._tables: dict[str, Sequence[Column]] = {}
        self._makers: dict[str, str] = {}
        """Each name that is taken, in lower case, with the step that took it."""
        self.steps: list[PlannedStep] = []
        self.scans: list[Scan] = []
        self.assumptions: list[str] = []
        self.warnings: list[str] = []
        self.conf: dict[str, str] = {}
        labels = [label_of(step, number) for number, step in enumerate(given, 1)]
        self._unavailable: dict[str, str | None] = {
            label.lower(): f"Step {label} has not run yet at this point."
            for label in labels
            if not catalog.find(label)
        }
        for label, step in zip(labels, given, strict=True):
            self._add(step, label)
            if sum(map(len, self._tables.values())) > limits.PLAN_COLUMNS:
                message = f"The steps so far give more than {limits.PLAN_COLUMNS:,} columns."
                hint = "Select only the columns that later steps need."
                self._problems.append(
                    Problem(step=label, code="too_large", message=message, hint=hint)
                )
                break
        self._preview_last_steps()

    def problems(self) -> list[Problem]:
        found = list(self._problems)
        for excess in budget_problems(self.scans, self._catalog):
            found.append(Problem(code=excess.code, message=excess.message, hint=excess.hint))
        if len(found) > limits.PLAN_PROBLEMS:
            message, hint = "There are more problems.", "Repair these, and plan again."
            found[limits.PLAN_PROBLEMS :] = [Problem(code="too_large", message=message, hint=hint)]
        return found

    def lineage(self) -> dict[str, list[str]]:
        traced: dict[str, set[str]] = {}
        last = self._last_steps()
        for step in self.steps:
            if step.writes or (step.sql and step in last):
                for column in self._tables[step.id]:
                    name = f"{step.writes or step.id}.{column.name}"
                    traced.setdefault(name, set()).update(column.sources)
        return {name: sorted(sources) for name, sources in traced.items()}

    def _add(self, given: Any, label: str) -> None:
        step = parse_step(given, label)
        compiled = None
        if isinstance(step, list):
            self._problems += step
        else:
            scope = Scope(step.id, self._cluster, self._catalog, self._tables, self._unavailable)
            self._check_place(step, scope)
            with suppress(Abandoned):
                compiled = COMPILERS[step.tool](step, scope)
                self._accept(step, compiled, scope)
            self._problems += scope.problems
            if not scope.problems:  # Its repair may well change what it reads.
                self.scans += scope.scans
        self._makers.setdefault(label.lower(), label)
        if not compiled:
            self._unavailable |= dict.fromkeys([label.lower(), label.lower() + REJECTS_SUFFIX])

    def _check_place(self, step: Step, scope: Scope) -> None:
        names = [step.id, *([step.id + REJECTS_SUFFIX] if step.tool == "data_cleaning" else [])]
        for name in names:
            if name.lower() in self._makers or self._catalog.find(name):
                message = f"{name} already names a dataset or an earlier step's table."
                scope.refuse("id", "duplicate_id", message, "Give the step another id.")
        for name in step.depends_on:
            if name.lower() not in self._makers:
                message = f"There is no step {name[:80]!r} above this one."
                scope.refuse("depends_on", "unknown_step", message, "Steps run in their order.")
        if step.tool == "spark_job" and any(other.tool == step.tool for other in self.steps):
            message = "A plan is one application, so it has one spark_job."
            scope.refuse("tool", "invalid_step", message, "Merge the two.")

    def _accept(self, step: Step, compiled: Compiled, scope: Scope) -> None:
        inputs = {self._makers[name.lower()] for name in scope.tables_read}
        planned = PlannedStep(
            id=step.id,
            tool=step.tool,
            inputs=[earlier.id for earlier in self.steps if earlier.id in inputs],
            reads=sorted({scan.dataset for scan in scope.scans}),
            writes=compiled.writes,
            sql=compiled.sql,
            columns=[column.name for column in compiled.columns],
            task=compiled.task,
        )
        planned.depends_on = list(self._dependencies(planned, step.depends_on))
        if isinstance(step, TableStep) and step.preview_rows is not None:
            planned.task["preview_rows"] = step.preview_rows
        self.steps.append(planned)
        self.assumptions += scope.assumptions
        self.warnings += scope.warnings
        self.conf |= compiled.conf
        self._unavailable[step.id.lower()] = None
        if not (scope.problems or any(name.lower() in self._unavailable for name in inputs)):
            del self._unavailable[step.id.lower()]
        if step.tool == "dag_diagnosis" and not compiled.columns:
            self._unavailable[step.id.lower()] = f"Step {step.id} runs after all the others."
            return
        for name, columns in {step.id: compiled.columns, **compiled.side_tables}.items():
            if name.lower() not in self._makers and not self._catalog.find(name):
                self._tables[name] = columns
                self._makers[name.lower()] = step.id

    def _dependencies(self, step: PlannedStep, named: list[str]) -> Iterator[str]:
        for earlier in self.steps:
            checks = earlier.task.get("checks", ())
            if (
                earlier.id in step.inputs
                or earlier.id.lower() in map(str.lower, named)
                or (earlier.writes and earlier.writes in (*step.reads, step.writes))
                or (step.writes and any(check["blocking"] for check in checks))
            ):
                yield earlier.id

    def _last_steps(self) -> list[PlannedStep]:
        read = {name for step in self.steps for name in step.inputs}
        return [step for step in self.steps if step.id not in read]

    def _preview_last_steps(self) -> None:
        for step in self._last_steps():
            if step.tool in _PREVIEWED_WHEN_LAST:
                step.task.setdefault("preview_rows", PREVIEW_ROWS)
