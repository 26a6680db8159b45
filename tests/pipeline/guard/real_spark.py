"""The shop's datasets on a real Spark, and what Spark's plan for a query reads of them."""

import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, timedelta

from tests.pipeline.guard.shop import SHOP

DAYS = ("1990-01-01", "2026-03-01", "2026-03-02", "2026-03-03", "2099-01-01")
_DAY = f"array{DAYS}[id % 5]"
ROWS = {
    "orders": f"id, id % 4, if(id = 6, NULL, id * 1.25), array('paid', 'open')[id % 2], {_DAY}",
    "customers": "id, array('Ann', 'Bob', 'ab')[id % 3], array('DE', 'US')[id % 2], 'a@x.example'",
    "items": f"id, 's' || id % 3, id % 4, id / 2, {_DAY}",
    "events": "id, timestamp_seconds(1772323200 + id * 900), array('a', 'b'), map('a', id), "
    f"""'{{"a": 1}}', struct(id, struct('Bonn')), array(struct('s', 1)), {_DAY}""",
    "calendar": f"{_DAY}, id % 2 = 0",
}
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.log.level": "OFF",
    "spark.sql.debug.maxToStringFields": "1000",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.exchange.reuse": "false",
    "spark.sql.optimizer.dynamicPartitionPruning.enabled": "false",
}


@dataclass
class PlannedScan:
    dataset: str
    columns: set[str]
    days: set[str]

    @property
    def is_bounded(self):
        return not {DAYS[0], DAYS[-1]} <= self.days


class RealSpark:
    def __init__(self, session, folder):
        self.whole = session
        """Has every column, as if there were no second layer."""
        self.guarded = session.newSession()
        """Has the views that the driver makes."""
        for dataset in SHOP.datasets:
            path = str(folder / dataset.id)
            schema = ", ".join(f"{column.name} {column.type}" for column in dataset.columns)
            rows = session.sql(f"SELECT {ROWS[dataset.id]} FROM range(0, 10, 1, 1)")
            self._write(rows, dataset, path)
            self.whole.read.schema(schema).parquet(path).createTempView(dataset.id)
            permitted = [column.name for column in dataset.permitted_columns]
            self.guarded.read.schema(schema).parquet(path).select(permitted).createTempView(
                dataset.id
            )

    @staticmethod
    def _write(rows, dataset, path):
        named = rows.toDF(*(column.name for column in dataset.columns))
        typed = named.selectExpr(*(f"CAST({c.name} AS {c.type})" for c in dataset.columns))
        typed.write.partitionBy(*dataset.partitioned_by).parquet(path)

    def parsed(self, sql):
        """The plan before any name is resolved, with its subqueries. None for a syntax error."""
        from pyspark.errors import ParseException

        with suppress(ParseException):
            return self.whole._jsparkSession.sessionState().sqlParser().parsePlan(sql).toString()

    @staticmethod
    def scans(frame):
        plan = frame._jdf.queryExecution().executedPlan()
        for part in (plan, *_items(plan.subqueriesAll())):
            for leaf in _items(part.collectLeaves()):
                if leaf.getClass().getSimpleName() == "FileSourceScanExec":
                    listing = leaf.selectedPartitions().filePartitionIterator().mkString(" ")
                    yield PlannedScan(
                        leaf.relation().location().rootPaths().head().getName(),
                        set(leaf.requiredSchema().fieldNames()),
                        set(map(_day, re.findall(r"\(\[([\d-]+)]", listing))),
                    )


def _items(sequence):
    return [sequence.apply(n) for n in range(sequence.size())]


def _day(value):
    return value if "-" in value else str(date(1970, 1, 1) + timedelta(int(value)))


@contextmanager
def real_spark(folder):
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    settings = SETTINGS | {"spark.sql.warehouse.dir": str(folder / "warehouse")}
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    try:
        yield RealSpark(session, folder)
    finally:
        session.stop()
        gateway, SparkContext._gateway, SparkContext._jvm = SparkContext._gateway, None, None
        gateway.shutdown()
        gateway.proc.stdin.close()  # The JVM ends with its input.
        gateway.proc.wait()
