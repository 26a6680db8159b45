"""Writes that happen once, and that leave the old data whole if they fail.

All rows are computed before the target is touched. Only then is the intent recorded.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from . import text_files
from .datasets import table_name
from .faults import BAD_DATA_HINT, Fault
from .files import Files
from .frames import column, counted
from .ledger import Ledger, unknown_fate
from .placement import Placement

SHOWN_PARTITIONS = 50


class Write:
    def __init__(
        self,
        spark: SparkSession,
        files: Files,
        ledger: Ledger,
        step: dict[str, Any],
        dataset: dict[str, Any],
    ) -> None:
        self._spark, self._files, self._ledger, self._dataset = spark, files, ledger, dataset
        self._step_id = step["id"]
        self._overwrite = step["task"]["mode"] == "overwrite"
        self._result: dict[str, Any] = {"target": dataset["id"], "mode": step["task"]["mode"]}

    def analyze(self, frame: DataFrame) -> None:
        if self._dataset["table"]:
            self._in_table_order(frame)
        else:
            Placement(self._files, self._dataset, "").check_layout()

    def run(self, frame: DataFrame) -> dict[str, Any]:
        if self._dataset["table"]:
            self._to_table(self._in_table_order(frame))
        else:
            self._to_folder(frame)
        return self._result

    def _to_folder(self, frame: DataFrame) -> None:
        dataset = self._dataset
        # Within the dataset, so that a rename reaches it; with a dot, so that readers pass it by.
        staging = f"{dataset['path'].rstrip('/')}/.appliance-{self._ledger.key}-{self._step_id}"
        placement = Placement(self._files, dataset, staging)
        placement.check_layout()
        columns = [
            (sql.lit(None).cast(c["type"]) if c["denied"] else column(c["name"])).alias(c["name"])
            for c in dataset["columns"]
        ]
        rows, count = counted(text_files.writable(frame.select(*columns), dataset))
        writer = rows.write.format(dataset["format"]).options(**text_files.write_options(dataset))
        try:
            self._files.delete(staging)
            writer.partitionBy(*dataset["partitioned_by"]).save(placement.new)
            self._result["rows_written"] = count.get["rows"]
            moves = placement.moves(self._overwrite) if self._result["rows_written"] else []
        except Exception:
            self._discard(staging)
            raise
        self._note_partitions(placement.partitions)
        self._move_all(moves, staging)
        self._discard(staging)

    def _move_all(self, moves: list[tuple[str, str]], staging: str) -> None:
        intent = {**self._result, "staging": staging}
        self._ledger.intend(self._step_id, intent)
        for done, (source, target) in enumerate(moves):
            try:
                self._files.move(source, target)
            except Exception as error:
                if not self._undo(moves[:done], source):
                    raise unknown_fate(intent, _reason(error)) from error
                self._discard(staging)
                message = f"{self._dataset['id']} was left as it was: {_reason(error)}"
                raise Fault("write_failed", message, "Remove the cause, then resume.") from error
        self._commit(intent)

    def _undo(self, moves: list[tuple[str, str]], unmoved: str) -> bool:
        with suppress(Exception):
            if self._files.exists(unmoved):  # A rename can happen and still report an error.
                for source, target in reversed(moves):
                    self._files.move(target, source)
                self._ledger.withdraw(self._step_id)
                return True
        return False

    def _to_table(self, frame: DataFrame) -> None:
        """Spark commits to a table itself, so the rows wait in its cache."""
        frame.persist()
        try:
            self._result["rows_written"] = frame.count()
            keys = [column(name).cast("string") for name in self._dataset["partitioned_by"]]
            if keys:
                values = frame.select(*keys).distinct().collect()
                names = self._dataset["partitioned_by"]
                self._note_partitions(
                    sorted("/".join(f"{n}={v}" for n, v in zip(names, row)) for row in values)
                )
            self._ledger.intend(self._step_id, self._result)
            try:
                frame.write.insertInto(table_name(self._spark, self._dataset), self._overwrite)
            except Exception as error:
                raise unknown_fate(self._result, _reason(error)) from error
            self._commit(self._result)
        finally:
            frame.unpersist()

    def _in_table_order(self, frame: DataFrame) -> DataFrame:
        """insertInto goes by position, and empties a table that has no partitions."""
        name = table_name(self._spark, self._dataset)
        fields = self._spark.table(name).schema.fields
        given = {name.lower() for name in frame.columns}
        stored = {field.name.lower() for field in fields}
        differing = given ^ stored if self._overwrite else given - stored
        if self._overwrite:
            keys = {c.name.lower() for c in self._spark.catalog.listColumns(name) if c.isPartition}
            differing |= keys ^ text_files.partition_names(self._dataset)
        if differing:
            message = f"The columns or partitions of {name} are not as declared"
            raise Fault(
                "write_failed", f"{message}: {', '.join(sorted(differing))}.", BAD_DATA_HINT
            )
        return frame.select(
            *(
                (column(f.name) if f.name.lower() in given else sql.lit(None))
                .cast(f.dataType)
                .alias(f.name)
                for f in fields
            )
        )

    def _note_partitions(self, partitions: list[str]) -> None:
        if self._dataset["partitioned_by"]:
            self._result["partition_count"] = len(partitions)
            self._result["partitions"] = partitions[:SHOWN_PARTITIONS]

    def _commit(self, intent: dict[str, Any]) -> None:
        try:
            self._ledger.commit(self._step_id, self._result)
        except Exception as error:
            raise unknown_fate(intent, "It was done, but that could not be recorded.") from error

    def _discard(self, staging: str) -> None:
        with suppress(Exception):  # Readers do not see it, and the outcome matters more.
            self._files.delete(staging)


def _reason(error: Exception) -> str:
    return str(getattr(error, "java_exception", error)).partition("\n")[0]
