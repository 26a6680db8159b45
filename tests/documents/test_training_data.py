import json

import pytest

from appliance.documents.training.records import validation_ids
from appliance.documents.training.writer import quotes
from tests.documents.samples import RUNBOOK, prepare, records
from tests.support.appliance import serve
from tests.support.models import completion, model
from tests.support.standin import stand_in


def facts(count):
    return "".join(
        f"# Job {n}\nJob {n} starts at minute {n}. {'Filler. ' * 40}\n" for n in range(count)
    )


async def both_sets(app, run):
    return [await records(app, run, f"{name}.jsonl") for name in ("train", "validation")]


@pytest.mark.slow
async def test_plain_records_are_deduplicated_sourced_and_split_by_the_seed(app):
    files = {"a.md": facts(300), "copy.md": facts(10).upper().replace(". ", ".  ")}
    run = await prepare(app, files, "training_data")
    step = run["steps"][1]
    assert step["result"] == {
        "format": "text",
        "train": 270,
        "validation": 30,
        "duplicates_removed": 10,
        "seed": 0,
    }
    assert "No writer model is configured" in step["note"]
    assert {"train.jsonl", "validation.jsonl"} <= set(run["artifacts"])
    train, validation = await both_sets(app, run)
    by_section = {record["section"]: record for record in train + validation}
    assert len(by_section) == len(train + validation) == 300
    assert by_section["Job 3"]["text"].startswith("Job 3\n\nJob 3 starts at minute 3.")
    place = {"source": "a.md", "line": 8, "also_in": ["copy.md"]}
    assert place.items() <= by_section["Job 3"].items()

    again = await prepare(app, dict(reversed(files.items())), "training_data")
    assert await both_sets(app, again) == [train, validation]
    other = await prepare(app, files, "training_data", seed=7)
    assert await records(app, other, "validation.jsonl") != validation


@pytest.mark.slow
async def test_secrets_are_masked_and_the_lines_stay_json(app):
    text = 'Log in with password=hunter2-abc\n\n{"token": "abc123xyz789"} then password: "p w 12"'
    unclosed = ["Type the password:", 'Set token="', "Send Authorization:"]
    files = {"s.txt": text} | {f"{n}.txt": ending for n, ending in enumerate(unclosed)}
    run = await prepare(app, files, "training_data", validation_fraction=0)
    *others, record = await records(app, run, "train.jsonl")
    assert record["text"] == 'Log in with password=***\n\n{"token": "***"} then password: "***"'
    assert record["source"] == "s.txt"
    assert [other["text"] for other in others] == unclosed


@pytest.mark.parametrize(
    ("passages", "fraction", "held_out"), [(1, 0.1, 0), (2, 0.1, 1), (3, 0.99, 2), (9, 0, 0)]
)
def test_a_small_set_still_has_both_sides(passages, fraction, held_out):
    assert len(validation_ids(set(map(str, range(passages))), 0, fraction)) == held_out


@pytest.mark.parametrize(
    ("answer", "is_quoted"),
    [
        *((answer, True) for answer in ("use 256 cores", "1.5  GB.", "加盐", "256")),
        *((answer, False) for answer in ("5", "25", "1", "use 512 cores", "", ".", "core")),
    ],
)
def test_an_answer_must_quote_its_passage(answer, is_quoted):
    assert quotes(answer, "Use 256 cores and 1.5 GB\neach. 先加盐。") == is_quoted


@pytest.fixture(scope="module")
def endpoint():
    with stand_in(None) as server:
        yield server


@pytest.fixture(scope="module")
async def writing(tmp_path_factory, endpoint):
    models = [
        model("pen", endpoint, "writer", fallback="spare"),
        model("spare", endpoint, "writer"),
    ]
    async with serve(tmp_path_factory.mktemp("writer"), models) as appliance:
        yield appliance


def write_pairs(request):
    passage = json.loads(json.loads(request.body)["messages"][1]["content"])["passage"]
    n = int(passage.split()[1])
    pairs = [
        {"question": f"When does job {n} start?", "answer": f"at minute {n}"},
        {"question": f"What starts at minute {n}?", "answer": f"Job {n}"},
        {"question": f"Who owns job {n}?", "answer": ["", "The payments team"][n % 2]},
    ]
    return completion({"pairs": pairs if n else []})


@pytest.mark.slow
async def test_pairs_are_marked_and_never_empty_or_invented(writing, endpoint):
    endpoint.requests.clear()
    endpoint.handler = lambda r: (500, "down") if "/pen/" in r.path else write_pairs(r)
    run = await prepare(writing, {"a.md": facts(21)}, "training_data")
    step = run["steps"][1]
    assert step["result"]["pairs_by_model"] == {"spare": 40}
    assert "Model pen failed" in step["warnings"][0]
    assert "not from their passage: 20" in step["warnings"][1]
    assert sum("/pen/" in request.path for request in endpoint.requests) < 10
    train, validation = await both_sets(writing, run)
    assert (len(train), len(validation)) == (36, 4)
    assert not {pair["context"] for pair in train} & {pair["context"] for pair in validation}
    for pair in train + validation:
        assert pair["answer"] in pair["context"]
        assert (pair["origin"], pair["model"], pair["source"]) == ("model-written", "spare", "a.md")
    assert [r["section"] for r in await records(writing, run, "unpaired.jsonl")] == ["Job 0"]


@pytest.mark.parametrize(
    "reply", ["Sure! Here you are.", {"pairs": [{"question": "Why?", "answer": "Made up"}]}]
)
@pytest.mark.slow
async def test_a_useless_writer_leaves_plain_records_and_says_so(writing, endpoint, reply):
    endpoint.handler = lambda _: completion(reply)
    step = (await prepare(writing, {"r.md": RUNBOOK}, "training_data"))["steps"][1]
    assert (step["result"]["format"], step["result"]["train"]) == ("text", 2)
    assert "No writer model gave a usable pair" in step["note"]
    assert step["warnings"]
