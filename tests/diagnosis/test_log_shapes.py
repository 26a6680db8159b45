import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.diagnosis.analysis import diagnose_text
from appliance.diagnosis.rulebook import Rulebook
from appliance.masking import Masker
from tests.diagnosis.cases import cases
from tests.diagnosis.log_shapes import SHAPES, busy_driver

RULEBOOK, MASKER = Rulebook.load(), Masker()
LINES = sorted({line for case in cases() for line in case.log.splitlines()})


async def gist(log):
    diagnosis = await diagnose_text(log, RULEBOOK, MASKER)
    cause = diagnosis.cause
    return diagnosis.outcome, cause and (cause.rule, cause.user_frame, cause.fix.args)


@pytest.fixture(scope="module")
async def plain():
    return {case.name: await gist(case.log) for case in cases()}


@pytest.mark.parametrize("shape", SHAPES)
async def test_the_shape_of_a_log_changes_nothing(plain, shape):
    assert {case.name: await gist(SHAPES[shape](case.log)) for case in cases()} == plain


@pytest.mark.parametrize("shape", ["json", "airflow", "windows"])
@pytest.mark.parametrize("name", ["preempted", "py-module-executor", "ok-recovered-container-kill"])
async def test_a_long_log_is_skimmed_to_the_same_answer(plain, shape, name):
    (case,) = [case for case in cases() if case.name == name]
    assert await gist(SHAPES[shape](busy_driver(400_000) + case.log)) == plain[name]


async def test_a_long_log_whose_lines_end_in_cr_is_skimmed_too():
    log = busy_driver(2_000_000, losses=0.5).replace("\n", "\r")
    assert sum(len(scanned.text) for scanned in RULEBOOK.scanner.scan(log)) < len(log) / 5


async def test_a_cause_below_a_thousand_frames_stays_with_its_exception():
    frames = f"\tat com.example.{'nested.' * 12}Walk.step(Walk.scala:9)\n" * 1024
    trace = f'Exception in thread "main" a.OddException\n{frames}Caused by: java.io.IOException: '
    _, (rule, *_) = await gist(f"{busy_driver(400_000)}{trace}No space left on device\n")
    assert rule == "local_disk_full"


async def test_utf_16_that_was_read_as_bytes(plain):
    (case,) = [case for case in cases() if case.name == "driver-oom-collect"]
    log = case.log.replace("\n", "\r\n").encode("utf-16").decode("latin-1")
    assert await gist(log) == plain[case.name]


async def test_a_prefix_that_is_not_known_is_learnt_from_the_log(plain):
    (case,) = [case for case in cases() if case.name == "driver-oom-collect"]
    log = "".join(f"<worker 7> >> {line}\n" for line in case.log.splitlines())
    assert await gist(log) == plain[case.name]


async def test_an_exception_in_json_counts_as_one_line():
    cause = {"name": "java.lang.OutOfMemoryError", "message": "Java heap space"}
    thrown = {"name": "org.apache.spark.SparkException", "message": "a\nb", "cause": cause}
    entry = {"level": "ERROR", "message": "User class threw exception", "thrown": thrown}
    diagnosis = await diagnose_text(f"start\n{json.dumps(entry)}\n", RULEBOOK, MASKER)
    assert diagnosis.cause.rule == "driver_heap_oom"
    assert diagnosis.cause.evidence.startswith("[log_text, line 2] Caused by: java.lang.OutOf")


anything = st.recursive(
    st.none() | st.integers() | st.sampled_from(LINES) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["msg", "level", "log", "exception", "cause", "class", "stacktrace"]),
            inner,
        )
    ),
    max_leaves=8,
)
fragments = st.builds(
    lambda line, a, b: line[a : a + b], st.sampled_from(LINES), *[st.integers(0, 99)] * 2
)


@settings(max_examples=120)
@given(st.lists(st.sampled_from(LINES) | fragments | st.text() | anything.map(json.dumps)))
def test_any_text_gets_a_bounded_answer(lines):
    diagnosis = asyncio.run(diagnose_text("\n".join(lines), RULEBOOK, MASKER))
    assert len(diagnosis.model_dump_json(exclude_none=True).encode()) <= 4000
    assert diagnosis.cause is None or (
        diagnosis.cause.evidence and diagnosis.outcome != "succeeded"
    )
