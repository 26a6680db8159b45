"""The guard's verdicts beside what Spark really does. The labels are Spark's own."""

import re
from datetime import date, datetime
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given, settings

from appliance.pipeline.guard import check_condition, check_query, functions, quote_literal
from tests.pipeline.guard.queries import column_queries, partition_queries, with_intruder
from tests.pipeline.guard.shop import SHOP, statements

pytestmark = pytest.mark.slow


def rows(frame):
    return sorted(map(repr, frame.collect()))


def assert_reads_only_what_the_guard_saw(spark, sql, verdict):
    for scan in spark.scans(spark.whole.sql(sql)):
        assert scan.is_bounded or not SHOP.find(scan.dataset).require_partition_filter
        assert scan.dataset in {seen.dataset for seen in verdict.scans}
        assert {f"{scan.dataset}.{name}" for name in scan.columns} <= verdict.reads
        assert "email" not in scan.columns


@pytest.mark.parametrize(("kind", "sql"), list(statements("ordinary.txt")))
def test_ordinary_query(spark, kind, sql):
    verdict = check_query(sql, SHOP)
    frame = spark.guarded.sql(verdict.sql)
    for column, real in zip(verdict.columns, frame.schema, strict=True):
        assert column.name == real.name or not column.named
        assert column.type in (None, real.dataType.simpleString())
    if verdict.sql != sql:
        assert rows(frame) == rows(spark.whole.sql(sql))
    if kind == "Partition filters":
        assert_reads_only_what_the_guard_saw(spark, sql, verdict)


def test_a_condition_that_is_one_name_filters(spark):
    where = check_condition("holiday", "calendar", SHOP).sql
    assert spark.guarded.sql(f"SELECT d FROM calendar WHERE {where}").count() == 5


def test_every_function_of_spark_is_judged(spark):
    registry = {
        name for (name,) in spark.whole.sql("SHOW FUNCTIONS").collect() if name[0].isalpha()
    }
    assert registry <= functions.ALLOWED | functions.REFUSED.keys()
    assert functions.ALLOWED - registry == {"timediff", "timestampadd", "timestampdiff"}


def test_quoted_values_come_back_unchanged(spark):
    values = ["it's", "\\", "\\'", "${env:HOME}", "\\u0024{x}", "a\n\0订😀", "\\%", "", None, True]
    values += [-1, 2**62, Decimal("-1.50"), 1e-9, float("-inf"), date(2026, 3, 1)]
    values += [datetime(2026, 3, 1, 12, 30)]
    verdict = check_query("SELECT " + ", ".join(map(quote_literal, values)), SHOP)
    assert list(spark.guarded.sql(verdict.sql).first()) == values


def test_an_allowed_query_is_pruned_by_spark(spark):
    verdicts = []

    @settings(max_examples=150)
    @given(partition_queries)
    def compare(sql):
        verdict = check_query(sql, SHOP)
        verdicts.append(not verdict.problems)
        assert {problem.code for problem in verdict.problems} <= {"partition_filter"}
        if not verdict.problems:
            assert_reads_only_what_the_guard_saw(spark, verdict.sql, verdict)

    compare()
    assert 30 < sum(verdicts) < len(verdicts)


def test_a_query_is_denied_if_spark_would_read_the_denied_column(spark):
    verdicts = []

    @settings(max_examples=150)
    @given(column_queries)
    def compare(sql):
        verdict = check_query(sql, SHOP)
        # Spark cannot sort or filter groups by every subquery.
        if not verdict.problems and "(SELECT max" not in sql.partition("FROM customers c ")[2]:
            verdicts.append(sql)
            assert_reads_only_what_the_guard_saw(spark, verdict.sql, verdict)

    compare()
    assert len(verdicts) > 20


@pytest.mark.matrix
def test_spark_finds_no_table_or_call_that_the_guard_missed(spark):
    """Two parsers disagree most about text that is nearly right."""
    random, allowed = Random(8), 0
    for _ in range(15_000):
        verdict = check_query(with_intruder(random), SHOP)
        if verdict.sql and (parsed := spark.parsed(verdict.sql)):
            allowed += 1
            assert not re.search(r"(Relation|Function) \[payroll]|'payroll\(", parsed), verdict.sql
    assert allowed > 20
