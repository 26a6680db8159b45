import json
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance import limits
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.guard import Column, check_query, functions
from tests.pipeline.guard.queries import ORDINARY
from tests.pipeline.guard.shop import CASES, SHOP, dataset, statements


def codes(sql, catalog=SHOP):
    return [problem.code for problem in check_query(sql, catalog).problems]


@pytest.mark.parametrize(
    "case", json.loads((CASES / "verdicts.json").read_text()), ids=lambda case: case["why"]
)
def test_labelled_case(case):
    verdict = check_query(case["sql"], SHOP)
    assert ("refuse" if verdict.problems else "allow") == case["verdict"]


@pytest.mark.parametrize("sql", ORDINARY)
def test_ordinary_query_is_allowed_and_so_is_its_regenerated_text(sql):
    verdict = check_query(sql, SHOP)
    assert not verdict.problems
    assert check_query(verdict.sql, SHOP) == verdict


@pytest.mark.parametrize(("code", "sql"), list(statements("refused.txt")))
def test_refusal_gives_its_cause_and_no_sql(code, sql):
    verdict = check_query(sql, SHOP)
    assert code in [problem.code for problem in verdict.problems]
    assert verdict.sql == ""


def test_no_function_hides_its_arguments():
    calls = (f"SELECT {name}(reflect('a', 'b'))[0]" for name in functions.ALLOWED)
    assert [sql for sql in calls if not codes(sql)] == []


def test_every_problem_comes_at_once_with_its_repair():
    sql = "SELECT amont, email, uper(name) FROM orders JOIN customers USING (customer_id)"
    problems = check_query(sql, SHOP).problems
    assert [problem.hint for problem in problems[:3]] == [
        "Did you mean amount?",
        "Leave it out: no clause may use it.",
        "Did you mean upper?",
    ]
    assert [problem.code for problem in problems[3:]] == ["partition_filter"]


@pytest.mark.parametrize("name", ["custmers", "clients", "default.customers"])
def test_unknown_table_is_one_problem_with_a_suggestion(name):
    (problem,) = check_query(f"SELECT name, country FROM {name}", SHOP).problems
    assert problem.hint == "Did you mean customers?"


@pytest.mark.parametrize("sql", ["SELECT emai FROM customers", "SELECT * FROM customers"])
def test_a_denied_column_is_never_volunteered(sql):
    assert "email" not in repr(check_query(sql, SHOP))


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select 'a''b' -- note\n;", r"select 'a\'b'"),
        (r"""SELECT "it's", r'\d' AS 数字""", r"SELECT 'it\'s', '\\d' AS `数字`"),
        ("\ufeffSELECT\u00a01\r\nAS x", "SELECT 1\nAS x"),
        (
            "SELECT crm.people.name FROM crm.people",
            "SELECT people.name FROM `customers` AS `people`",
        ),
        ("SELECT p.name FROM CRM.PEOPLE p", "SELECT p.name FROM `customers` p"),
        ("TABLE calendar", "SELECT * FROM calendar"),
        ("SELECT * FROM (SELECT 1) AS JOIN (x)", "SELECT * FROM (SELECT 1) AS `JOIN` (x)"),
        (
            "WITH stream AS (SELECT 1) SELECT * FROM stream payroll",
            "WITH `stream` AS (SELECT 1) SELECT * FROM `stream` payroll",
        ),
        ("SELECT * EXCEPT (email) FROM customers", "SELECT * FROM customers"),
        (
            "SELECT c.* EXCEPT (email, name) FROM customers c",
            "SELECT c.* EXCEPT (name) FROM customers c",
        ),
    ],
)
def test_regenerated_text(sql, expected):
    assert check_query(sql, SHOP).sql == expected


def test_columns_and_lineage_pass_through_an_earlier_step():
    first = check_query(
        "SELECT country, sum(amount) AS total, count(*) FROM orders JOIN customers "
        "USING (customer_id) WHERE dt = '2026-03-01' GROUP BY country",
        SHOP,
    )
    assert first.columns == (
        Column("country", "string", frozenset({"customers.country"})),
        Column("total", "decimal(22,2)", frozenset({"orders.amount"})),
        Column("count(1)", "bigint", named=False),
    )
    assert {"orders.dt", "customers.customer_id"} < first.reads
    second = check_query(
        "SELECT country || total AS x FROM totals", SHOP, {"Totals": first.columns}
    )
    assert second.columns[0].sources == {"customers.country", "orders.amount"}
    assert (second.relations, second.scans) == ({"Totals"}, ())


def test_a_step_that_cannot_be_parsed_causes_no_problems_in_the_next():
    broken = check_query("SELEC 1", SHOP)
    assert not check_query("SELECT anything FROM a", SHOP, {"a": broken.columns}).problems


@pytest.mark.parametrize(
    ("condition", "bounds", "partitions"),
    [
        ("dt = '2026-03-01'", "dt = 2026-03-01", 1),
        ("dt >= '2026-02-01' AND dt < '2026-03-01'", "dt from 2026-02-01 to 2026-02-28", 28),
        ("dt IN ('2026-03-01', '2026-03-09')", "dt = 2026-03-01 or = 2026-03-09", 2),
        ("dt = DATE '2026-03-31' - INTERVAL 1 MONTH", "dt = 2026-02-28", 1),
        ("dt = date_trunc('quarter', '2026-05-05')", "dt = 2026-04-01", 1),
        ("dt = to_date('20260301', 'yyyyMMdd')", "dt = 2026-03-01", 1),
        ("dt >= to_date('2026-12-01', 'yyyy-dd-MM')", "dt in a range", 365),
        ("dt = next_day('2026-03-01', 'MO')", "dt in 1 value(s)", 1),
        ("dt >= next_day('2026-03-01', 'MO')", "dt in a range", 365),
        pytest.param("dt > " + "9" * 400, "dt in a range", 365, id="huge"),
        ("dt <= '2026-03-01'", "dt to 2026-03-01", 365),
        ("dt BETWEEN '0001-01-01' AND '9999-12-31'", "dt from 0001-01-01 to 9999-12-31", 365),
        ("dt > '2026-03-02' AND dt < '2026-03-01'", "dt in no partition", 0),
    ],
)
def test_scan_estimate(condition, bounds, partitions):
    (scan,) = check_query(f"SELECT 1 FROM orders WHERE {condition}", SHOP).scans
    assert (scan.bounds, scan.partitions, scan.bytes) == (bounds, partitions, partitions * 10**9)


def test_a_range_without_an_end_ends_today():
    (scan,) = check_query("SELECT 1 FROM orders WHERE dt > date_sub(current_date, 7)", SHOP).scans
    assert scan.partitions == 7


def test_a_selected_constant_counts_with_its_value():
    sql = "SELECT 1 FROM orders, (SELECT DATE '2026-03-09' d) WHERE dt BETWEEN d - 2 AND d"
    assert check_query(sql, SHOP).scans[0].bounds == "dt from 2026-03-07 to 2026-03-09"


def test_the_budget_covers_every_use_of_a_cte():
    catalog = Catalog(SHOP.datasets, scan_budget=3 * 10**9)
    cte = "WITH o AS (SELECT 1 FROM orders WHERE dt BETWEEN '2026-03-01' AND '2026-03-02') "
    assert codes(cte + "SELECT 1 FROM o", catalog) == []
    assert codes(cte + "SELECT 1 FROM o a, o b", catalog) == ["scan_budget"]


def test_ids_that_need_quotes():
    catalog = Catalog([dataset("web.page-views", "n int")])
    assert check_query("SELECT n FROM web.`page-views` v", catalog).sql.endswith(
        "`web.page-views` v"
    )


def doubling(body, levels=60):
    ctes = (f"c{n + 1} AS ({body.format(f'c{n}')})" for n in range(levels))
    return f"WITH c0 AS (SELECT name FROM customers), {', '.join(ctes)} SELECT 1 FROM c{levels}"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT '" + "x" * limits.SQL_CHARACTERS + "'",
        "SELECT " + "1," * limits.SQL_TOKENS + "1",
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
        "SELECT " + "NOT " * 5000 + "true",
        "SELECT " + "CASE WHEN true THEN " * 2000 + "1" + " END" * 2000,
        "SELECT 1 FROM customers" + " JOIN customers" * 40,
        doubling("SELECT * FROM {0} UNION ALL SELECT * FROM {0}"),
        doubling("SELECT *, * FROM {0}"),
        "FROM calendar" + " |> LIMIT 1" * 5000,
    ],
    ids=lambda sql: sql[-30:],
)
def test_past_a_limit(sql):
    assert codes(sql) == ["too_complex"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1 FROM orders WHERE " + " OR ".join(["dt = '2026-03-01'"] * 1500),
        "SELECT " + " + ".join(["customer_id"] * 1500) + " FROM customers",
        " UNION ALL ".join(["SELECT 1"] * 1500),
        "SELECT " + "upper(" * limits.SQL_NESTING + "'a'" + ")" * limits.SQL_NESTING,
        "SELECT * FROM (" * limits.SQL_NESTING + "SELECT 1" + ")" * limits.SQL_NESTING,
        doubling("SELECT * FROM {0}", levels=500),
    ],
    ids=lambda sql: sql[-30:],
)
def test_long_but_within_the_limits(sql):
    assert codes(sql) == []


@settings(max_examples=500)
@given(st.integers().map(Random))
def test_a_garbled_query_gets_a_verdict(random):
    words, others = (random.choice(ORDINARY).replace("(", " ( ").split() for _ in range(2))
    for _ in range(random.randint(1, 2)):
        at = random.randrange(len(words))
        words[at : at + random.randint(0, 1)] = random.sample(others, random.randint(0, 2))
    verdict = check_query(" ".join(words), SHOP)
    assert bool(verdict.problems) != bool(verdict.sql)


def test_sqlglot_is_not_imported_before_the_first_check():
    script = "import sys, appliance.pipeline.guard; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
