import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.config.cluster import Cluster
from appliance.config.dataset import Dataset
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.plan import Plan, Refused
from appliance.pipeline.plan_check import check_again, check_plan
from appliance.pipeline.steps import STEP_TOOLS

CLUSTER = Cluster(id="prod", rm_url="http://rm.example", submit_policy={"max_executors": 4})
MARCH = "dt BETWEEN '2026-03-01' AND '2026-03-10'"


def dataset(name, columns, **more):
    pairs = [column.split() for column in columns.split(", ")]
    typed = [{"name": n, "type": type_, "denied": n == "email"} for n, type_ in pairs]
    place = {} if "table" in more else {"format": "parquet", "path": f"/data/{name}"}
    return Dataset(id=name, cluster="prod", columns=typed, **place, **more)


DATASETS = [
    dataset(
        "orders",
        "id bigint, customer bigint, amount decimal(12,2), status string, dt date",
        partitioned_by="dt",
        require_partition_filter=True,
        size="100GB",
        partition_count=100,
    ),
    dataset("customers", "id bigint, name string, email string", writable=True),
    dataset("totals", "customer bigint, total double, dt date", partitioned_by="dt", writable=True),
    dataset("ids", "id bigint", writable=True),
    dataset("kept", "id bigint", table="sales.kept", writable=True),
]
CATALOG = Catalog(DATASETS, scan_budget=25 * 10**9)


def step(tool, **fields):
    return {"id": "s", "tool": tool, **fields}


def clean(**fields):
    return step("data_cleaning", **{"input": "customers"} | fields)


def check(**fields):
    return step("data_quality", input="customers", checks=[fields])


def feature(**fields):
    source = {"input": "orders", "where": MARCH, "time_column": "dt"}
    return step("feature_engineering", **source, features=[{"name": "f"} | fields])


def problems(*steps):
    refused = check_plan(steps, CLUSTER, CATALOG)
    assert isinstance(refused, Refused)
    assert all(problem.message and problem.hint for problem in refused.problems)
    return [(problem.step, problem.code) for problem in refused.problems]


PIPELINE = [
    step("spark_job", id="size", executors=2, conf={"spark.sql.adaptive.enabled": False}),
    clean(id="tidy", input="ORDERS", where=MARCH, trim=True, deduplicate="id"),
    step("data_quality", id="gate", input="tidy", checks=[{"type": "unique", "column": "id"}]),
    {
        "id": "rolled",
        "tool": "feature_engineering",
        "input": "tidy",
        "partition_by": "customer",
        "time_column": "dt",
        "features": [{"name": "total", "type": "window", "agg": "sum", "column": "amount"}],
    },
    step("etl_pipeline", id="save", input="rolled", target="totals", mode="overwrite"),
    step("spark_sql", id="show", sql="SELECT max(total) AS most FROM totals"),
]


def test_a_plan_states_what_it_reads_writes_and_depends_on():
    plan = check_plan(PIPELINE, CLUSTER, CATALOG, "Roll up")
    assert {step.id: step.depends_on for step in plan.steps} == {
        **{"size": [], "tidy": [], "gate": ["tidy"], "rolled": ["tidy"]},
        **{"save": ["gate", "rolled"], "show": ["save"]},
    }
    assert plan.datasets == ["orders", "totals"]
    assert plan.lineage["totals.total"] == ["orders.amount"]
    assert plan.lineage["show.most"] == ["totals.total"]
    assert plan.estimated_scan.bytes == 10**10
    assert plan.conf == {"spark.executor.instances": "2", "spark.sql.adaptive.enabled": "false"}
    assert (
        "save: totals has no place for id, amount, status, which is not written." in plan.warnings
    )


def test_a_stored_plan_is_checked_again_under_a_new_catalog():
    plan = check_plan(PIPELINE, CLUSTER, CATALOG)
    stored = Plan.model_validate_json(plan.model_dump_json())
    assert check_again(stored, CLUSTER, CATALOG) == plan
    locked = Catalog([d.model_copy(update={"writable": False}) for d in DATASETS])
    assert [p.code for p in check_again(stored, CLUSTER, locked).problems] == ["not_writable"]


def test_a_table_brings_the_metastore_unless_the_cluster_has_chosen():
    steps = [step("spark_sql", sql="SELECT id FROM sales.kept")]
    assert check_plan(steps, CLUSTER, CATALOG).conf == {"spark.sql.catalogImplementation": "hive"}
    chosen = CLUSTER.model_copy(update={"spark_conf": {"spark.sql.catalogImplementation": "x"}})
    assert check_plan(steps, chosen, CATALOG).conf == {}


@pytest.mark.parametrize(
    ("given_step", "code"),
    [
        (step("shell", command="ls"), "unknown_tool"),
        (step("spark_sql", sql="DROP TABLE orders"), "not_a_query"),
        (step("spark_sql", sql="SELECT 1", id="a`; --"), "invalid_step"),
        (clean(input="orders"), "partition_filter"),
        (clean(input="orders", where=f"{MARCH} OR true"), "partition_filter"),
        (clean(input="parquet.`/data/orders`"), "unknown_table"),
        (clean(where="email LIKE 'a%'"), "denied_column"),
        (clean(where="true) UNION SELECT 1, email FROM customers WHERE (true"), "syntax"),
        (clean(keep_if="reflect('a.B', 'c') = name"), "forbidden_function"),
        (clean(keep_if="email IS NULL"), "unknown_column"),
        (clean(drop_nulls=["email"]), "unknown_column"),
        (clean(deduplicate=True, order_by=["id, (SELECT 1)"]), "unknown_column"),
        (clean(cast={"id": "int) AS id, email --"}), "invalid_value"),
        (clean(fill={"id": 1.5}), "invalid_value"),
        (clean(drop_columns=["id", "name"]), "invalid_step"),
        (check(type="not_null", column="email"), "unknown_column"),
        (check(type="range", column="id", min="0 OR true"), "invalid_value"),
        (check(type="range", column="id"), "invalid_step"),
        (check(type="pattern", column="name", pattern="(a"), "invalid_value"),
        (check(type="freshness", column="id", max_age_days=1), "wrong_type"),
        (check(type="reference", column="id", ref_table="orders"), "partition_filter"),
        (
            check(type="reference", column="name", ref_table="customers", ref_column="email"),
            "unknown_column",
        ),
        (feature(type="lag", column="amount", offset=-1), "invalid_step"),
        (feature(type="window", agg="count", window="-1d"), "invalid_step"),
        (feature(type="window", agg="sum", column="status"), "wrong_type"),
        (feature(type="bucket", column="amount", boundaries=[2, 1]), "invalid_step"),
        (feature(type="lag", column="id", name="AMOUNT"), "invalid_step"),
        (
            step("graph_compute", input="customers", algorithm="degree", src="id", dst="name"),
            "wrong_type",
        ),
        (step("etl_pipeline", input="customers", target="orders"), "not_writable"),
        (step("etl_pipeline", input="customers", target="/tmp/out"), "unknown_table"),
        (step("etl_pipeline", input="customers", target="totals"), "missing_column"),
        (step("etl_pipeline", sql="SELECT 1 AS id, 2 AS id", target="ids"), "unnamed_column"),
        (
            step("etl_pipeline", input="ids", target="ids", mode="overwrite_partitions"),
            "unsafe_overwrite",
        ),
        (step("etl_pipeline", input="ids", target="kept", mode="overwrite"), "unsafe_overwrite"),
        (
            step("etl_pipeline", input="customers", target="customers", mode="overwrite"),
            "unsafe_overwrite",
        ),
        (step("spark_job", executors=5), "over_cap"),
        (step("spark_job", executor_memory="lots"), "invalid_value"),
        (step("spark_job", queue="${env:HOME}"), "invalid_value"),
        (step("spark_job", conf={"spark.sql.runSQLOnFiles": True}), "setting_not_allowed"),
    ],
)
def test_one_fault_is_one_problem(given_step, code):
    assert problems(given_step) == [(given_step["id"], code)]


def test_every_problem_comes_at_once_and_none_is_an_echo():
    assert problems(
        "SELECT 1",
        step("spark_sql", id="typo", sqll="SELECT 1"),
        step("spark_sql", id="unparsed", sql="SELECT (1 FROM"),
        step("spark_sql", id="fine", sql="SELECT x FROM typo JOIN unparsed USING (y)"),
        clean(id="also_fine", input="fine", trim="x"),
        clean(id="early", input="late"),
        step("spark_sql", id="late", sql="SELECT 1", depends_on=["nothing"]),
        step("spark_sql", id="LATE", sql="SELECT 1"),
        step("spark_sql", id="orders", sql="SELECT 1"),
        step("dag_diagnosis", id="why"),
        step("spark_sql", id="too_soon", sql="SELECT rule FROM why"),
    ) == [
        *[("#1", "invalid_step"), ("typo", "invalid_step"), ("typo", "invalid_step")],
        *[("unparsed", "syntax"), ("early", "unknown_table"), ("late", "unknown_step")],
        *[("LATE", "duplicate_id"), ("orders", "duplicate_id"), ("too_soon", "unknown_table")],
    ]


def test_the_scan_budget_is_for_the_whole_plan():
    steps = [clean(id=name, input="orders", where=MARCH) for name in "abc"]
    assert isinstance(check_plan(steps[:2], CLUSTER, CATALOG), Plan)
    assert problems(*steps) == [(None, "scan_budget")]
    assert problems(*steps * 20) == [(None, "too_large")]


WORDS = st.sampled_from(["id", "name", "customers", "s", "int", "range", "bucket", "7d", "degree"])
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)
SOUND = [
    *PIPELINE[:2],
    clean(fill={"id": 1}),
    check(type="range", column="id", min=0),
    check(type="set", column="name", values=["a"]),
    feature(type="bucket", column="amount", boundaries=[1]),
    step("etl_pipeline", input="customers", target="ids"),
]


@given(st.sampled_from(SOUND), st.data())
def test_any_value_in_any_field_gives_a_plan_or_problems(sound, data):
    parts = sound.get("checks") or sound.get("features")
    if parts and data.draw(st.booleans()):
        part = parts[0] | {data.draw(st.sampled_from(sorted(parts[0]))): data.draw(VALUES)}
        changed = sound | {"checks" if "checks" in sound else "features": [part]}
    else:
        fields = sorted(STEP_TOOLS[sound["tool"]].model_fields)
        changed = sound | {data.draw(st.sampled_from(fields)): data.draw(VALUES)}
    outcome = check_plan([changed], CLUSTER, CATALOG)
    assert outcome.problems if isinstance(outcome, Refused) else len(outcome.steps) == 1


@pytest.mark.slow
def test_columns_cannot_multiply_from_step_to_step():
    doubled = [step("spark_sql", id=f"s{n + 1}", sql=f"SELECT *, * FROM s{n}") for n in range(14)]
    copies = [step("spark_sql", id=f"copy{n}", sql="SELECT * FROM s14") for n in range(30)]
    steps = [step("spark_sql", id="s0", sql="SELECT 1 AS a"), *doubled, *copies]
    (problem,) = check_plan(steps, CLUSTER, CATALOG).problems
    assert (problem.step, problem.code) == ("copy4", "too_large")


def test_a_reference_to_a_partitioned_dataset_is_told_how_to_filter_it():
    steps = [check(type="reference", column="id", ref_table="orders")]
    (problem,) = check_plan(steps, CLUSTER, CATALOG).problems
    assert "earlier spark_sql step" in problem.hint
