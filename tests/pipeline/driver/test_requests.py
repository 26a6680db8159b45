"""Plain requests for the tools other than spark_sql, from the words to the rows."""

from appliance.pipeline.catalog import Catalog
from tests.pipeline.planners.asking import planned


def run(engine, request, **options):
    return engine.run(*planned(request, Catalog(engine.datasets.values())).given, **options)


def test_rows_are_cleaned_checked_and_written_with_the_resources_asked_for(engine):
    rows = [[1, " Ann ", "30"], [1, "Ann", "30"], [2, None, "40"], [3, "Bo", "old"], [4, "Li", "5"]]
    engine.declare_rows("raw_users", "user_id int; name string; age string", rows)
    target = engine.declare("members", "user_id int; name string; age int", writable=True)
    ran = run(
        engine,
        "trim name in raw_users, cast age to int, drop rows with null name and deduplicate, "
        "then check that user_id is unique and save the result to members with 4 executors",
    )
    assert engine.read(target) == [[1, "Ann", 30], [4, "Li", 5]]
    assert list(ran.steps) == ["cleaned", "checked", "write", "job"]


def test_a_failed_check_fails_the_run(engine):
    engine.declare_rows("products", "id int; price int", [[1, 5], [2, 0]])
    steps = planned("检查 products 的 price 是否大于0", Catalog(engine.datasets.values())).given
    engine.fail("check_failed", *steps)


def test_features_follow_each_customers_days(engine):
    days = [(1, 10, "03-01"), (1, 5, "03-07"), (1, 1, "03-08"), (2, 7, "03-07"), (2, 9, "02-28")]
    rows = [[customer, amount, f"2026-{day}"] for customer, amount, day in days]
    engine.declare_rows("orders", "customer_id int; amount int; dt date", rows)
    ran = run(engine, "7-day rolling sum of amount and lag of amount per customer for March orders")
    features = {amount: rest for _, amount, _, *rest in ran.rows("features")}
    assert features == {10: [10, None], 5: [15, 10], 1: [6, 5], 7: [7, None]}


def test_nodes_are_ranked(engine):
    engine.declare_rows("follows", "follower_id int; followee_id int", [[1, 3], [2, 3], [3, 2]])
    ran = run(engine, "top 2 nodes by in-degree in follows")
    assert ran.rows("top") == [[3, 2, 1, 3], [2, 1, 1, 2]]
