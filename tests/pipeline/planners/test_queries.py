import pytest

from appliance.pipeline.plan import Plan, Refused
from appliance.pipeline.planners.interface import NotADataTask
from tests.pipeline.planners import store
from tests.pipeline.planners.asking import outcome, planned, question, sql
from tests.pipeline.planners.judge import DECLINE, cases, judge


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "least"),
    [(["first"], 70), pytest.param(["second", "third"], 90, marks=pytest.mark.matrix)],
)
def test_spark_returns_the_reference_rows(tmp_path, names, least):
    labelled = {request: sql for name in names for request, sql in cases(name).items()}
    verdicts = judge(labelled, tmp_path)
    assert [request for request, verdict in verdicts.items() if verdict == "wrong"] == []
    assert list(verdicts.values()).count("right") >= least


def test_what_must_be_declined_is():
    labelled = cases("first") | cases("second") | cases("third")
    declined = [request for request, reference in labelled.items() if reference == DECLINE]
    assert len(declined) > 20
    assert [request for request in declined if isinstance(outcome(request), Plan)] == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("age over 30", "age > 30"),
        ("age of at least 30", "age >= 30"),
        ("age 30 or less", "age <= 30"),
        ("age not below 30", "age >= 30"),
        ("age not between 20 and 30", "age NOT BETWEEN 20 AND 30"),
        ("age under 20 or over 60", "(age < 20 OR age > 60)"),
        ("age > 20 and < 30", "age > 20 AND age < 30"),
        ("age over 1.5k", "age > 1500"),
        ("age in (100,200)", "age IN (100, 200)"),
        ("country 'de'", "country = 'de'"),
        ("country De", "lower(country) = 'de'"),
        ("country not in (DE, NO)", "lower(country) NOT IN ('de', 'no')"),
        ("city Mexico City", "lower(city) = 'mexico city'"),
        ('name "O\'Brien"', r"name = 'O\'Brien'"),
        ("name containing '5%'", r"name LIKE '%5\\%%'"),
        ("name containing 'a' or 'b'", "(name LIKE '%a%' OR name LIKE '%b%')"),
        ("a city", "city IS NOT NULL"),
        ("年龄不超过三十五", "age <= 35"),
        ("年龄大于２万", "age > 20000"),
        ("城市是日本", "city = '日本'"),
        ("城市为未央区", "city = '未央区'"),
    ],
)
def test_conditions(condition, expected):
    assert sql(f"count customers with {condition}").partition(" WHERE ")[2] == expected


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [
        ("in the last 7 days", "2026-03-12", "2026-03-18"),
        ("last week", "2026-03-09", "2026-03-15"),
        ("in the last week", "2026-03-12", "2026-03-18"),
        ("last quarter", "2025-10-01", "2025-12-31"),
        ("in the past 3 months", "2025-12-19", "2026-03-18"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("in February 2024", "2024-02-01", "2024-02-29"),
        ("from Dec 20 to Jan 5", "2025-12-20", "2026-01-05"),
        ("between March 1 and 5, 2025", "2025-03-01", "2025-03-05"),
        ("after 2026-03-01 and before 2026-03-05", "2026-03-02", "2026-03-04"),
        ("year to date", "2026-01-01", "2026-03-18"),
        ("去年三月", "2025-03-01", "2025-03-31"),
        ("2025年12月30日到1月2日", "2025-12-30", "2026-01-02"),
        ("3月1日后3月5日前", "2026-03-02", "2026-03-04"),
        ("7天内", "2026-03-12", "2026-03-18"),
    ],
)
def test_periods(period, first, last):
    assert sql(f"count orders {period}").endswith(f"dt BETWEEN DATE '{first}' AND DATE '{last}'")


@pytest.mark.parametrize(
    ("request_", "asks_about"),
    [
        ("total amount by channel", "For which dates"),
        ("count orders in January and March", "two periods"),
        ("count orders from 2026-03-05 to 2026-03-01", "ends before"),
        ("count orders on 01/02/2026", "Which day"),
        ("count orders yesterday where status is lost", "Which value"),
        ("count orders yesterday where channel is web and flagged", "flagged"),
        ("average age of customers who ordered yesterday", "once for each row"),
        ("customers with fewer than 2 orders last month", "without any row"),
        ("countries with revenue over 1000 yesterday", "total amount, or on each row"),
        ("昨天销售额超过1万的渠道", "total amount, or on each row"),
        ("number of paid orders and total amount yesterday", "all the measures"),
        ("vip customers and customers older than 60", "both descriptions"),
        ("which orders have the highest amount yesterday", "How many"),
        ("total amount of the top 5 orders by quantity yesterday", "top rows"),
        ("top 5 categories by price", "What is to be computed"),
        ("customers whose city is mexico city", "Quote it"),
        ("昨天金额在1到2万之间的订单", "both ends"),
        ("上周日的订单", "each period"),
        ("how many invoices yesterday", "Which dataset"),
    ],
)
def test_a_request_with_two_readings_gets_a_question(request_, asks_about):
    assert asks_about in question(request_).question


def test_a_date_column_in_a_list_is_shown():
    assert sql("order_id and dt of yesterday's orders").startswith("SELECT order_id, dt FROM")


def test_assumptions_are_listed():
    assumed = " ".join(planned("top 3 countries by revenue in the last 7 days").assumptions)
    for part in ("about orders", "2026-03-12 to 2026-03-18", "amount is summed", "tie", "no match"):
        assert part in assumed


def test_a_denied_column_is_like_one_that_does_not_exist():
    denied, unknown = question("list email of customers"), question("list phone of customers")
    assert denied.question.replace("email", "phone") == unknown.question
    assert "customers.name" in denied.candidates
    assert "customers.email" not in denied.candidates


@pytest.mark.parametrize("request_", ["remove customers where age < 18", "清空订单表"])
def test_changing_data_is_refused(request_):
    assert [problem.code for problem in outcome(request_).problems] == ["not_read_only"]


def test_sql_is_taken_as_it_is():
    assert sql("select upper(name) from customers") == "select upper(name) from customers"
    assert isinstance(outcome("SELECT email FROM customers"), Refused)


@pytest.mark.parametrize(
    "request_",
    ["hello", "what is your name", "write a poem about customers", "什么是数据倾斜", "2 + 2?"],
)
def test_talk_is_no_data_task(request_):
    assert isinstance(outcome(request_), NotADataTask)


def shop(*datasets):
    return store.catalog(list(datasets))


CUSTOMERS = store.dataset("customers", "customer_id bigint, country string, status string")
ORDERS = "customer_id bigint, amount double, status string, dt date"


def test_without_hints_a_join_follows_the_key_and_says_so():
    plan = planned("各国家的总金额", shop(store.dataset("orders", ORDERS), CUSTOMERS))
    assert "ON `orders`.`customer_id` = `customers`.`customer_id`" in plan.given[0]["sql"]
    assert any("no join hint" in line for line in plan.assumptions)


def test_a_join_to_many_rows_is_never_followed():
    hint = {"dataset": "customers", "on": {"customer_id": "customer_id"}}
    orders = store.dataset("orders", ORDERS, joins=[hint | {"relationship": "many_to_many"}])
    assert (
        "country" in question("total amount of orders by country", shop(orders, CUSTOMERS)).question
    )


def test_rivals_are_the_candidates():
    both = shop(store.dataset("orders", ORDERS), store.dataset("quotes", ORDERS), CUSTOMERS)
    assert question("total amount", both).candidates == ["orders", "quotes"]
    asked = question("orders of customers with status active and country DE", both)
    assert asked.candidates == ["orders.status", "customers.status"]
    many = shop(*(store.dataset(f"t{n}", ORDERS) for n in range(30)))
    assert "10 further candidates" in question("total amount", many).question


def test_several_time_columns():
    trips = shop(store.dataset("trips", "start_date date, shipped_at timestamp_ntz"))
    assert len(question("count trips yesterday", trips).candidates) == 2
    assert sql("count trips shipped yesterday", trips).endswith(
        "shipped_at >= TIMESTAMP_NTZ '2026-03-17 00:00:00'"
        " AND shipped_at < TIMESTAMP_NTZ '2026-03-18 00:00:00'"
    )


def test_partitions_of_numbers_and_of_text():
    def logs(columns, by):
        required = {"partitioned_by": [by], "require_partition_filter": True}
        return shop(store.dataset("logs", columns, **required))

    assert "dt >= 20260317 AND dt < 20260318" in sql("count logs yesterday", logs("dt int", "dt"))
    assert "region IN ('eu', 'EU', 'Eu')" in sql(
        "count logs in region eu", logs("region string", "region")
    )


def test_a_description_can_list_values():
    described = {"status": {"description": "State: open, closed or merged"}}
    catalog = shop(store.dataset("orders", ORDERS, described))
    assert sql("count merged orders", catalog).endswith("lower(status) = 'merged'")


SALES = shop(
    store.dataset(
        "sales", "sale_type string, region string, user_id int, revenue double, latency_ms int"
    ),
    store.dataset("summary", "region string, total double, sale_count bigint", writable=True),
)


@pytest.mark.parametrize(
    ("request_", "part"),
    [
        ("total sales by region", "sum(revenue)"),
        ("distinct users per region", "count(DISTINCT user_id)"),
        ("how many sales of type online", "lower(sale_type) = 'online'"),
        (
            "average latency in the North region",
            "avg_latency_ms FROM sales WHERE lower(region) = 'north'",
        ),
        ("total revenue by region sorted by total ascending", "ORDER BY total_revenue NULLS LAST"),
        (
            "write revenue and number of sales by region to summary",
            "AS total, count(*) AS sale_count",
        ),
    ],
)
def test_what_names_suggest(request_, part):
    assert part in sql(request_, SALES)


def test_an_adjective_is_no_value():
    assert "busiest" in question("count sales in the busiest region", SALES).question


def test_order_by_names_no_orders():
    assert sql("count customers by country order by count desc limit 3").endswith(
        "FROM customers GROUP BY country ORDER BY row_count DESC, country NULLS LAST LIMIT 3"
    )
