"""A file gives its right values, or a failure that names the cause."""

import pytest

from tests.pipeline.driver.engine import query

COLUMNS = "id int; name string; price decimal(6,2)"
CSV = {"format": "csv", "options": {"header": "true"}}
COUNT = query("n", "SELECT count(*) FROM t")


def test_csv_as_people_save_it(engine):
    saved = '\ufeffID,name,price\r\n1,"say ""hi"", 张",1.50\r\n\r\n2,,\r\n'
    engine.declare("t", COLUMNS, {"a b%.csv": saved, "empty.csv": ""}, **CSV)
    lines = '\ufeffid;name;price\r\n3;"two\nlines";2\r\n'
    options = {"header": "true", "multiLine": "true", "sep": ";"}
    engine.declare("u", COLUMNS, {"a.csv": lines}, format="csv", options=options)
    run = engine.run(query("q", "SELECT * FROM t UNION ALL SELECT * FROM u ORDER BY id"))
    assert run.rows("q") == [
        [1, 'say "hi", 张', "1.50"],
        [2, None, None],
        [3, "two\nlines", "2.00"],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,id,price\n1,2,3\n", "header"),
        ("id;name;price\n1;a;3\n", "header"),
        ("id,name,price\n1,a,2\nx,b,3\n", "Unreadable or empty: id."),
        ('id,name,price\n1,a,"12,50"\n', "Unreadable or empty: price."),
        ("id,name,price\n1,a,2,extra\n", "1,a,2,extra"),
        ('id,name,price\n1,"two\nlines",2\n', "multiLine"),
        ("id,name,price\n1,金额,2\n".encode("gbk"), "encoding"),
    ],
)
def test_csv_that_does_not_fit_fails_even_a_count(engine, content, cause):
    engine.declare("t", COLUMNS, {"bad.csv": content}, **CSV)
    message = engine.fail("bad_data", COUNT).error["message"]
    assert cause in message
    assert "bad.csv" in message


@pytest.mark.parametrize(
    ("format", "kind", "row", "good", "bad"),
    [
        ("csv", "date", "{}", "9999-12-31", "45366"),
        ("json", "timestamp", '{{"at": {}}}', '"9999-12-31T23:59:59-12:00"', "1710460800000"),
    ],
)
def test_a_day_number_or_milliseconds_are_no_far_future(engine, format, kind, row, good, bad):
    engine.declare("t", f"at {kind}", {"a": row.format(good)}, format=format)
    assert engine.run(COUNT).rows("n") == [[1]]
    engine.declare("t", f"at {kind}", {"b": row.format(bad)}, format=format)
    past = query("q", "SELECT at FROM t WHERE at < '2030-01-01'")
    assert "Unreadable or empty: at" in engine.fail("bad_data", past).error["message"]


def test_a_filter_cannot_hide_a_bad_row_and_the_failure_hides_denied_values(engine):
    files = {
        "dt=2026-01-01/a.csv": "id,email\n1,a@b\n",
        "dt=2026-01-02/a.csv": "id,email\nx,se@cret\n",
    }
    engine.declare(
        "t", "id int; dt date; email string", files, ["email"], partitioned_by="dt", **CSV
    )
    good = query("good", "SELECT id, dt FROM t WHERE dt = '2026-01-01'")
    run = engine.fail("bad_data", good, query("bad", "SELECT id FROM t WHERE id > 0"))
    assert run.rows("good") == [[1, "2026-01-01"]]
    assert "se@cret" not in str(run.final)
    engine.declare("u", "id int; email string", {"a.csv": "1,se@cret\n"}, ["email"], **CSV)
    assert "se@cret" not in str(engine.fail("bad_data", query("q", "SELECT id FROM u")).final)


def test_quotes_after_a_backslash_need_their_option(engine):
    files = {"a.csv": 'id,name,price\n1,"say \\"hi\\" twice",2\n'}
    engine.declare("t", COLUMNS, files, **CSV)
    assert "option escape" in engine.fail("bad_data", COUNT).error["hint"]
    engine.declare("t", COLUMNS, files, format="csv", options={"header": "true", "escape": "\\"})
    assert engine.run(query("q", "SELECT name FROM t")).rows("q") == [['say "hi" twice']]


def test_an_undeclared_header_is_not_a_row(engine):
    engine.declare("t", "a string; b string", {"a.csv": "a,b\nx,y\n"}, format="csv")
    assert "lacks the option header" in engine.fail("bad_data", COUNT).error["message"]


def test_json_may_leave_nulls_out_but_not_misname_or_mistype_a_field(engine):
    sparse = {"a.json": '{"id":1}\n{"id":2,"name":"b"}', "b.json": '{"id":3}'}
    engine.declare("t", "id int; name string", sparse, format="json")
    assert engine.run(COUNT).rows("n") == [[3]]
    engine.declare("t", "id int; name string", {"c.json": '{"id":4,"Name":"d"}'}, format="json")
    message = engine.fail("bad_data", COUNT).error["message"]
    assert "c.json" in message
    assert "name is missing" in message
    engine.declare("t", "id int; name string", {"c.json": '{"id":"x","name":"d"}'}, format="json")
    assert "Unreadable or empty: id" in engine.fail("bad_data", COUNT).error["message"]


@pytest.mark.parametrize(
    ("format", "columns", "fault"),
    [
        ("parquet", "named_struct('b', 1) AS s", "id is missing; s.a is missing"),
        ("orc", "'x' AS id, named_struct('a', 1) AS s", "id is string, not int"),
    ],
)
def test_a_columnar_file_that_does_not_fit_fails_the_queries_that_reach_it(
    engine, format, columns, fault
):
    path = engine.declare(
        "t", "id int; s struct<a:int>; p string", format=format, partitioned_by="p"
    )
    engine.store(path / "p=good", "SELECT 1 AS ID, named_struct('a', 2) AS s, 0 AS more", format)
    engine.store(path / "p=a b", f"SELECT {columns}", format)
    run = engine.fail("bad_data", query("good", "SELECT * FROM t WHERE p = 'good'"), COUNT)
    assert run.rows("good") == [[1, {"a": 2}, "good"]]
    assert fault in run.error["message"]


def test_a_missing_folder_is_not_an_empty_dataset(engine):
    engine.declare("t", "id int")
    assert "PATH_NOT_FOUND" in engine.fail("analysis_failed", COUNT).error["message"]


def test_it_says_when_files_were_only_sampled(engine):
    engine.declare("t", "id int", {f"{n}.json": '{"id":1}' for n in range(4)}, format="json")
    run = engine.run(COUNT, limits={"files_inspected": 2})
    assert "Of the 4 files of t, 2 were inspected" in run.steps["n"]["warnings"][0]
