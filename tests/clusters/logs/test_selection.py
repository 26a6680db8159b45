import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.clusters.logs.filters import BLOCK_BYTES, parse_filter
from appliance.clusters.logs.query import LogFile, LogQuery
from appliance.clusters.logs.records import record_starts
from appliance.clusters.logs.selection import select, windows
from appliance.masking import Masker
from appliance.upstream.logs.tail import Tail

SECRET = "ZQX" * 12
MASKER = Masker([SECRET])
NOISE = "26/01/02 10:00:00 INFO TaskSetManager: Finished a task"
JAVA = """26/01/02 10:00:01 ERROR ApplicationMaster: User class threw:
org.apache.spark.SparkException: Job aborted, and the message
goes on over a second line

Driver stacktrace:
\tat org.apache.spark.Scheduler.abort(Scheduler.scala:1)
Caused by: java.io.IOException: disk on fire
\tat com.shop.Job.run(Job.java:7)
\t... 12 more"""
PYTHON = """Traceback (most recent call last):
  File "job.py", line 2, in <module>
    rates["CHF"]
    ~~~~~^^^^^^^
KeyError: 'CHF'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "job.py", line 4, in <module>
py4j.protocol.Py4JJavaError: An error occurred while calling o1.save.
: org.apache.spark.SparkException: no franc
\tat org.apache.spark.Writer.save(Writer.scala:3)"""
INTERRUPT = 'Traceback (most recent call last):\n  File "job.py", line 9\nKeyboardInterrupt'
WARNING = "2026-01-02 10:00:02,123 WARN [main] Lost task: ERROR in a message\n\tat a.B.c(B.java:1)"
JSON = json.dumps({"ts": "1", "level": "ERROR", "msg": "a\nb", "exception": {"stacktrace": []}})
QUIET_JSON = json.dumps({"ts": "2", "level": "INFO", "msg": "no ERROR here"})
ENTRIES = [NOISE, JAVA, NOISE, PYTHON, "a print", WARNING, JSON, QUIET_JSON, INTERRUPT, "bye"]
LOG = "\n".join(ENTRIES) + "\n"


def read(log, **options):
    content = log.encode() if isinstance(log, str) else log

    async def read_tail(window):
        return Tail(content[-window:], len(content))

    file = LogFile(container="driver", stream="stderr")
    return asyncio.run(select(file, read_tail, LogQuery(**options), MASKER))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("wanted", "entries"),
    [
        ("all", ENTRIES),
        ("ERROR", [JAVA, PYTHON, JSON, INTERRUPT]),
        ("warn", [WARNING]),
        ("Exception", [JAVA, PYTHON, WARNING, JSON, INTERRUPT]),
        ("disk on fire$", [JAVA]),
        ("(?i)keyerror|^bye", [PYTHON, "bye"]),
        ("print", ["a print"]),
        ("x*", ENTRIES),
        ("absent", []),
    ],
)
def test_filters_keep_records_whole(wanted, entries, line_end):
    file = read(LOG.replace("\n", line_end), filter=wanted)
    assert (file.text, file.truncated) == ("\n".join(entries), False)


@given(st.lists(st.sampled_from([*LOG.split("\n"), "{", '"'])), st.sampled_from(["a", "py", "^$"]))
def test_a_filter_sees_the_records_of_the_whole_log(lines, pattern):
    log = "".join(f"{line}\n" for line in lines).encode()
    wanted = parse_filter(pattern)
    records = [log[a:b].removesuffix(b"\n") for a, b in pairwise([*record_starts(log), len(log)])]
    expected = [record for record in records if log and wanted.pattern.search(record)]
    assert list(wanted.newest_first(log)) == expected[::-1]


def test_a_filter_finds_each_record_of_a_long_log_once():
    copies = 3 * BLOCK_BYTES // len(LOG)
    found = parse_filter("ERROR").newest_first(LOG.encode() * copies)
    assert [record.decode() for record in found] == [INTERRUPT, JSON, PYTHON, JAVA] * copies


def test_the_line_limit_never_halves_a_filtered_trace():
    assert read(LOG, filter="fire|franc", tail_lines=2).text == PYTHON
    assert read(LOG, filter="fire|franc", tail_lines=15).text == PYTHON
    assert read(LOG, filter="fire|franc", skip_lines=13).text == JAVA


def test_a_trace_larger_than_the_byte_cap_keeps_both_ends():
    file = read(JAVA, filter="ERROR", max_bytes=120)
    assert file.text.startswith(JAVA[:40])
    assert file.text.endswith("12 more")
    assert "max_bytes" in file.more


def test_a_filter_looks_further_back_and_says_how_far():
    log = f"{JAVA}\n" + f"{NOISE}\n" * 30_000
    assert read(log, filter="ERROR").text == JAVA
    near = read(log, filter="ERROR", search_bytes=2**20)
    assert (near.text, near.truncated) == ("", True)
    assert "1.0 MB" in near.more


def test_long_lines_are_read_again_with_a_larger_window():
    lines = [f"{number:05}" * 1000 for number in range(200)]
    assert read("\n".join(lines), tail_lines=20).text.split("\n") == lines[-20:]


def test_one_endless_line_shows_its_end():
    file = read("金" * 500_000 + "end", max_bytes=100)
    assert file.text == "金" * 32 + "end"


def test_a_pattern_cannot_probe_a_secret():
    assert read(f"key {SECRET}\n", filter="ZQ").text == ""


@pytest.mark.parametrize("wanted", ["all", "."])
@pytest.mark.parametrize("filler", ["\n", " "])
def test_a_secret_split_by_the_start_of_the_tail_is_not_shown(wanted, filler):
    options = {"filter": wanted, "max_bytes": 1000, "search_bytes": 1000}
    window = windows(LogQuery(**options))[-1]
    # Masking shrinks the rest, so that the whole tail would fit in the answer.
    rest = f" password={'p' * (window - 40)}".ljust(window - 20, filler)
    assert "QX" not in read(f"earlier\n{SECRET}{rest}", **options).text


def test_a_private_key_that_begins_before_the_tail_is_not_shown():
    key = "-----BEGIN PRIVATE KEY-----\n" + f"{'K' * 64}\n" * 50 + "-----END PRIVATE KEY-----\n"
    options = {"filter": "KKK", "max_bytes": 1000, "search_bytes": 1000}
    assert read(key + "\n" * (windows(LogQuery(**options))[-1] - 2000), **options).text == ""


@given(st.lists(st.text("ab 金\t\x01", max_size=15), min_size=1), st.integers(1, 9))
def test_paging_backwards_gives_every_line_once(lines, page_size):
    seen = []
    while True:
        file = read(
            "\n".join(lines) + "\n", tail_lines=page_size, skip_lines=len(seen), max_bytes=100
        )
        seen[:0] = file.text.split("\n")
        if not file.truncated:
            break
        assert f"skip_lines={len(seen)}" in file.more
    assert seen == lines


@given(
    st.lists(st.sampled_from([e.encode() for e in ENTRIES]) | st.binary()).map(b"\n".join),
    st.sampled_from(["all", "ERROR", "Exception", "^", r"\x00|金"]),
    st.integers(100, 600),
)
def test_any_bytes_fit_the_cap(log, wanted, max_bytes):
    text = read(log, filter=wanted, max_bytes=max_bytes).text
    assert len(json.dumps(text, ensure_ascii=False).encode()) - 2 <= max_bytes
