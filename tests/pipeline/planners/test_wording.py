"""Words that look harmless and change the question, and words that stand for a column."""

import pytest

from tests.pipeline.planners import store
from tests.pipeline.planners.asking import planned, question, sql

FLEET = store.catalog(
    [
        store.dataset("trips", "fare double, distance_km double, left_at timestamp, dt date")
        | {"partitioned_by": ["dt"]},
        store.dataset("drivers", "name string, active boolean, salary int, country string"),
        store.dataset("depots", "state string, country string"),
    ]
)


@pytest.mark.parametrize(
    ("request_", "asks_about"),
    [
        ("customers with only paid orders last month", "one matching row"),
        ("customers whose orders last month are all paid", "one matching row"),
        ("products without refunded orders last month", "one matching row"),
        ("how many customers had paid and refunded orders last month", "one matching row"),
        ("昨天只有已支付订单的客户", "one matching row"),
        ("are all customers vip", "all rows"),
        ("所有客户都有城市吗", "all rows"),
        ("昨天已支付和已退款订单分别有多少", "each value"),
        ("how many received orders yesterday", "Which dataset"),
        ("count sold products", "sold"),
        ("count customers that may be vip", "may"),
        ("how much is product 5", "What is to be computed"),
        ("revenue per unit yesterday", "divided"),
        ("average revenue per customer last week", "average of their totals"),
        ("distribution of revenue by channel yesterday", "histogram"),
        ("summarize yesterday's orders", "broken down"),
        ("revenue trend last week", "period"),
        ("most common country by revenue yesterday", "one thing"),
        ("orders that cost more than 50 yesterday", "cost"),
        ("remove null columns in customers", "or columns"),
        ("remove rows where name and city are null in customers", "any of them"),
        ("check the status of yesterday's orders", "What must hold"),
    ],
)
def test_it_asks(request_, asks_about):
    assert asks_about in question(request_).question


@pytest.mark.parametrize(
    ("request_", "asks_about"),
    [
        ("longest trip", "By what"),
        ("trips with distance over 10 miles", "miles"),
        ("count depots in CA", "CA"),
        ("count drivers in HR", "HR"),
    ],
)
def test_it_guesses_no_column_or_unit(request_, asks_about):
    assert asks_about in question(request_, FLEET).question


@pytest.mark.parametrize(
    ("request_", "part"),
    [
        ("largest trip", "ORDER BY fare DESC LIMIT 1"),
        ("count trips with distance over 10 km", "WHERE distance_km > 10"),
        ("trips per hour", "GROUP BY date_trunc('HOUR', left_at)"),
        ("count inactive drivers", "WHERE active = FALSE"),
        ("drivers earning more than 100k", "WHERE salary > 100000"),
        ("the highest paid driver", "ORDER BY salary DESC LIMIT 1"),
        ("count drivers not from DE", "WHERE lower(country) <> 'de'"),
        ("count only active drivers", "WHERE active = TRUE"),
        ("count trips in the second half of last year", "'2025-07-01' AND DATE '2025-12-31'"),
        ("run a spark job with 4 executors to count trips", "SELECT count(*)"),
    ],
)
def test_it_plans(request_, part):
    assert part in sql(request_, FLEET)


def test_a_row_is_dropped_for_either_null():
    (step,) = planned("remove rows where name or city is null in customers").given
    assert step["drop_nulls"] == ["name", "city"]
