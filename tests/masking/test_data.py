import copy

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.masking import Masker

MASKER = Masker(['con"figured', "status"])


@pytest.mark.parametrize(
    ("data", "masked"),
    [
        (
            {"conf": {"fs.s3a.access.key": "x", "a": 1}},
            {"conf": {"fs.s3a.access.key": "***", "a": 1}},
        ),
        ({"password": 1234, "secrets": ["a", "b"]}, {"password": "***", "secrets": ["***", "***"]}),
        ({"Authorization": "Basic x"}, {"Authorization": "***"}),
        (
            [["spark.x.token", "x"], ["password", "y"]],
            [["spark.x.token", "***"], ["password", "***"]],
        ),
        (("spark.x.token", "x"), ["spark.x.token", "***"]),
        ({"name": "DB_PASSWORD", "value": "x"}, {"name": "DB_PASSWORD", "value": "***"}),
        (["app.py", "--password", "two words", "-v"], ["app.py", "--password", "***", "-v"]),
        (["--password", "x"], ["--password", "***"]),
        (["--conf", "spark.x.password=two words"], ["--conf", "spark.x.password=***"]),
        (["-Dx.password=a", "next"], ["-Dx.password=***", "next"]),
        ({'con"figured': 'a con"figured b'}, {"***": "a *** b"}),
        ({"password": {"value": "x"}}, {"password": {"value": "***"}}),
        ([{"a": 1}, {"b": [{"token": "x"}]}], [{"a": 1}, {"b": [{"token": "***"}]}]),
        ({"Value": "x", "Name": "db.password"}, {"Value": "***", "Name": "db.password"}),
        (
            {"secrets": {"db": "x", "more": [{"a": "y", "name": "a"}], "port": 1}},
            {"secrets": {"db": "***", "more": [{"a": "***", "name": "a"}], "port": 1}},
        ),
        ({"kind": "Secret", "data": {"url": "x"}}, {"kind": "Secret", "data": {"url": "***"}}),
        ({"status": "status"}, {"status": "***"}),
    ],
)
def test_secrets_in_structures(data, masked):
    assert MASKER.data(data) == masked
    assert not MASKER.is_clean(orjson.dumps(data))


@pytest.mark.parametrize(
    "data",
    [
        {"columns": ["password", "email"], "rows": [["token", 15], ["cookie", "2.50"]]},
        {"idempotency_key": "k1", "token_count": 7, "password": None, "secret": False},
        {"credentials": {"user": "bob"}},
        {"token_id": 5, "auth": "kerberos", "secretKeyRef": {"name": "db", "key": "password"}},
        {"kind": "ConfigMap", "data": {"url": "x"}},
        ["--token", "--verbose", "--password-file", "/etc/pw"],
    ],
)
def test_ordinary_data_is_kept(data):
    assert MASKER.data(data) == data


def test_a_row_that_json_cannot_hold_is_masked_all_the_same():
    assert MASKER.data([{1: 2**70, "token": "\ud800"}]) == [{1: 2**70, "token": "***"}]


def test_an_ordinary_result_is_clean():
    result = {"applications": [{"app_id": "application_1_1", "url": "http://rm:8088/proxy/"}]}
    assert MASKER.is_clean(orjson.dumps(result))


WORDS = st.sampled_from(
    ["name", "value", "password", "--token", "a.secret", "x", 'con"figured', "a://b:c@d", "?sig=1"]
)
DATA = st.recursive(
    WORDS | st.integers(0, 9) | st.none() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300)
@given(DATA)
def test_clean_data_never_changes_and_masking_settles(data):
    original = copy.deepcopy(data)
    masked = MASKER.data(data)
    assert data == original
    assert MASKER.data(masked) == masked
    assert masked == data or not MASKER.is_clean(orjson.dumps(data))
