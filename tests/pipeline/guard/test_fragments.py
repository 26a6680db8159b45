import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.pipeline.guard import (
    Column,
    check_condition,
    check_query,
    quote_identifier,
    quote_literal,
)
from tests.pipeline.guard.shop import SHOP


def test_a_condition_comes_back_in_brackets():
    verdict = check_condition("amount > 0 OR status = 'a''b' -- x", "orders", SHOP)
    assert verdict.sql == r"(amount > 0 OR status = 'a\'b')"
    assert verdict.reads == {"orders.amount", "orders.status"}


def test_a_condition_over_an_earlier_step():
    steps = {"clean": [Column("n", "int", frozenset({"items.qty"}))]}
    assert check_condition("clean.n > 0", "clean", SHOP, steps).reads == {"items.qty"}


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("email LIKE 'a%'", "denied_column"),
        ("hash(*) > 0", "denied_column"),
        ("true) UNION SELECT (email", "syntax"),
        ("true; DROP TABLE x", "not_a_query"),
        ("true, false", "syntax"),
        ("true AS x", "syntax"),
        ("*", "syntax"),
        ("", "syntax"),
        ("name", "not_boolean"),
        ("nme = 'a'", "unknown_column"),
        ("reflect('a', 'b') = ''", "forbidden_function"),
        ("count(*) > 1", "not_scalar"),
        ("rank() OVER (ORDER BY name) = 1", "not_scalar"),
        ("explode(array(true))", "not_scalar"),
        ("customer_id IN (SELECT customer_id FROM orders)", "not_scalar"),
        ("SELECT true", "not_scalar"),
    ],
)
def test_refused(sql, code):
    verdict = check_condition(sql, "customers", SHOP)
    assert ([problem.code for problem in verdict.problems], verdict.sql) == ([code], "")


texts = st.text(st.sampled_from("'\"`\\${}-/*;\n\0u024 订"), min_size=1)


@given(texts, texts.filter(lambda name: "${" not in name))
def test_quoted_text_stays_one_value_and_one_name(value, name):
    sql = f"SELECT {quote_literal(value)} AS {quote_identifier(name)}"
    verdict = check_query(sql, SHOP)
    assert (verdict.sql, [column.name for column in verdict.columns]) == (sql, [name])
