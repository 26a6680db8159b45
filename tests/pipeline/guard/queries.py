"""Generates valid queries in which filters, joins and layers combine in every way."""

import re

from hypothesis import strategies as st

from tests.pipeline.guard.shop import statements

days = st.sampled_from(["DATE '2026-03-01'", "'2026-03-02'", "date_add('2026-03-01', 2)"])


def conditions(*aliases):
    alias = st.sampled_from(aliases)
    atom = st.builds(
        lambda form, t, a, b: form.format(t=t, a=a, b=b),
        st.sampled_from(
            [
                *("{t}.dt = {a}", "{t}.dt >= {a}", "{a} > {t}.dt", "{t}.dt IN ({a}, {b})"),
                *("{t}.dt BETWEEN '2026-03-01' AND {b}", "{t}.dt <> {a}", "{t}.dt <=> {a}"),
                *("{t}.dt IS NULL", "{t}.k > 1", "{t}.v = 'paid'"),
            ]
        ),
        alias,
        days,
        days,
    )
    return st.recursive(
        atom,
        lambda inner: (
            st.builds("({} {} {})".format, inner, st.sampled_from(["AND", "OR"]), inner)
            | st.builds("NOT ({})".format, inner)
        ),
        max_leaves=3,
    )


def _filtered(query, *aliases):
    return query | st.builds("{} WHERE {}".format, query, conditions(*aliases))


TABLES = st.sampled_from(
    [
        "SELECT order_id AS k, status AS v, dt FROM orders t",
        "SELECT order_id AS k, sku AS v, dt FROM items t",
        "SELECT customer_id AS k, status AS v, dt FROM orders WHERE dt = '2026-03-02'",
        "SELECT customer_id AS k, name AS v, DATE '2026-03-02' AS dt FROM customers",
        "SELECT 1L AS k, string(holiday) AS v, d AS dt FROM calendar",
    ]
)
LAYERS = st.sampled_from(
    [
        "SELECT * FROM ({}) t",
        "SELECT DISTINCT k, v, dt FROM ({}) t",
        "SELECT * FROM ({}) t LIMIT 5",
        "SELECT * FROM ({}) t ORDER BY k",
        "SELECT count(*) AS k, v, dt FROM ({}) t GROUP BY v, dt",
        "SELECT k, v, max(dt) AS dt FROM ({}) t GROUP BY ALL",
        "SELECT k, v, dt FROM ({}) t GROUP BY ROLLUP (k, v, dt)",
        "SELECT sum(k) OVER (PARTITION BY dt) AS k, v, dt FROM ({}) t",
        "SELECT sum(k) OVER (PARTITION BY v) AS k, v, dt FROM ({}) t",
        "SELECT k, explode(split(v, 'a')) AS v, dt FROM ({}) t",
        "SELECT k, string(rand()) AS v, dt FROM ({}) t",
        "WITH c AS ({}) SELECT a.k, b.v, a.dt FROM c a JOIN c b ON a.dt = b.dt",
    ]
)
JOINS = st.sampled_from(["INNER", "LEFT", "RIGHT", "FULL"])
KEYS = st.sampled_from(["a.k = b.k", "a.dt = b.dt", "a.k = b.k AND b.dt = a.dt"])


def _combined(inner):
    on = KEYS | st.builds("{} AND {}".format, KEYS, conditions("a", "b"))
    side = st.sampled_from("ab")
    join = "SELECT a.k, b.v, {}.dt FROM ({}) a {} JOIN ({}) b ON {}"
    semi = "SELECT * FROM ({}) a {} JOIN ({}) b ON {}"
    return st.one_of(
        st.builds(lambda layer, query: layer.format(query), LAYERS, inner),
        st.builds("SELECT * FROM ({}) t WHERE {}".format, inner, conditions("t")),
        _filtered(st.builds(join.format, side, inner, JOINS, inner, on), "a", "b"),
        st.builds(semi.format, inner, st.sampled_from(["SEMI", "ANTI"]), inner, on),
        st.builds(
            "({}) {} ({})".format,
            inner,
            st.sampled_from(["UNION ALL", "UNION", "INTERSECT", "EXCEPT"]),
            inner,
        ),
    )


partition_queries = st.builds(
    "SELECT * FROM ({}) t WHERE {}".format,
    _combined(st.recursive(TABLES, _combined, max_leaves=2)),
    conditions("t"),
)

_names = st.sampled_from(["name", "country", "email", "c.EMAIL", "`email`", "c.name", "'email'"])
_values = st.builds(
    lambda form, name: form.format(name),
    st.sampled_from(
        [
            *("{}", "upper({})", "transform(array('x'), email -> {})[0]", "to_json(struct({}))"),
            *(
                "(SELECT max({}) FROM customers c)",
                "(SELECT max({}) FROM (SELECT 'x' email), customers c)",
            ),
        ]
    ),
    _names,
)
column_queries = st.builds(
    lambda form, alias, a, b: form.format(alias=alias, a=a, b=b),
    st.sampled_from(
        [
            "SELECT {a} AS {alias} FROM customers c WHERE {b} > ''",
            "SELECT {a} AS {alias} FROM customers c ORDER BY {b}",
            "SELECT {a} AS {alias}, {b} FROM customers c",
            "SELECT max({a}) AS {alias} FROM customers c GROUP BY name HAVING min({b}) > ''",
            "SELECT country AS {alias} FROM customers c GROUP BY country ORDER BY max({b})",
            "SELECT {b} FROM (SELECT name, country, {a} AS {alias} FROM customers c) c",
            "SELECT rank() OVER (PARTITION BY {a} ORDER BY {b}) AS {alias} FROM customers c",
            "SELECT 1 FROM customers c WHERE EXISTS (SELECT 1 {alias} WHERE {a} > '')",
        ]
    ),
    st.sampled_from(["email", "x"]),
    _values,
    _values,
)


ORDINARY = [sql for _, sql in statements("ordinary.txt")]
INTRUDERS = ("payroll", "(payroll)", "payroll(1)", "(SELECT 1 FROM payroll)", "(FROM payroll)")
GLUE = (
    *("AS", "JOIN", "FROM", "TABLE", "STREAM", "LATERAL", "UNION", "INTERVAL", "VALUES", "IN"),
    *("array", "struct", "decimal", "date", "OVER", "FILTER", "COLLATE", "WITH", "ALL", "ANY"),
    *(",", ".", ":", "::", "[0]", "'a'", "1", "-", "x"),
)


def with_intruder(random):
    """An ordinary query with the unknown name `payroll` put in, amid words of the grammar."""
    words = re.findall(r"'[^']*'|[\w.]+|[<>=!|:-]+|\S", random.choice(ORDINARY))
    before, after = (random.sample(GLUE, random.randint(0, most)) for most in (2, 1))
    at = random.randint(1, len(words))
    words[at : at + random.randint(0, 1)] = [*before, random.choice(INTRUDERS), *after]
    return " ".join(words)
