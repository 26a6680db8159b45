import codecs
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance import limits
from appliance.documents.passage import Passage, read_passages
from appliance.documents.reading.formats import extract
from appliance.documents.reading.text import Unreadable
from appliance.documents.splitting import WINDOW, passages_of
from tests.documents.samples import CHINESE, NOTES, PAGE, RECORDS, RUNBOOK, TABLE, pdf

SAMPLES = {"a.md": RUNBOOK + CHINESE, "a.txt": NOTES, "a.html": PAGE}
SAMPLES |= {"a.csv": TABLE, "a.jsonl": RECORDS}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        read.warnings = extract(name, tmp_path / "in", tmp_path / "out")
        return [p for part in read_passages(tmp_path / "out") for p in passages_of(part)]

    return read


def test_markdown_is_split_at_headings_but_not_inside_code(read):
    passages = read("a.md", RUNBOOK)
    assert [(p.section, p.line) for p in passages] == [
        ("Runbook > Executor lost", 5),
        ("Runbook > Late partitions", 14),
        ("Runbook > Certificates", 18),
    ]
    assert passages[0].text.endswith("# not a heading\nyarn logs -applicationId $APP\n```")


def test_front_matter_is_no_heading_and_a_bare_heading_is_not_lost(read):
    passages = read("a.MD", "---\nowner: ops\n---\nTitle\n=====\n## Empty\n## Full\nText")
    assert [(p.section, p.text) for p in passages] == [
        (None, "---\nowner: ops\n---"),
        ("Title > Empty", "Empty"),
        ("Title > Full", "Text"),
    ]


def test_html_keeps_its_content_and_structure_only(read):
    assert read("a.html", PAGE) == [
        Passage("The café queue is for ad_hoc work.", "Queues"),
        Passage("| Queue | Cores |\n| --- | --- |\n| etl | 400 |", "Queues > Limits"),
    ]


@pytest.mark.parametrize("saved_as", ["gbk", "utf-8"])
def test_a_page_that_declares_its_encoding(read, saved_as):
    page = '<meta charset="gbk"><title>手册</title><p>数据倾斜'.encode(saved_as)
    assert read("a.htm", page) == [Passage("数据倾斜", "手册")]


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        re.sub(",(?! )", ";", TABLE),
        re.sub(",(?! )", "\t", TABLE),
        "sep=;\n" + re.sub(",(?! )", ";", TABLE),
        "Teams,,\n\n" + TABLE + ",,\n",
    ],
)
def test_each_row_names_its_columns(read, table):
    assert [p.text for p in read("a.csv", table) if p.text != "Teams"] == [
        "team: search\npager: 555-0100\nnote: Owns ranking, and crawling",
        "team: billing\npager: 555-0199\nnote: Zoë",
    ]


def test_the_header_that_pandas_writes_is_no_title(read):
    assert [p.text for p in read("a.csv", ",tip\n0,Salt it\n1,Cache it\n")] == [
        "0\ntip: Salt it",
        "1\ntip: Cache it",
    ]


def test_json_lines_as_python_writes_them_lose_no_record_and_no_digit(read):
    line = (
        '{"id": 123456789012345678901, "rate": NaN, "price": 1.50, "cut": "a\\ud83d", "ok": true}'
    )
    (passage,) = read("a.jsonl", line)
    assert passage.text == "id: 123456789012345678901\nrate: NaN\nprice: 1.50\ncut: a?\nok: true"


def test_a_broken_json_line_is_named_and_the_rest_are_read(read):
    assert read("a.jsonl", RECORDS + "\n{oops\n") == [
        Passage("Compaction runs on Sundays.", line=1),
        Passage("q: Who?\na.team: storage", line=2),
    ]
    assert read.warnings == ["Lines that are not JSON were left out: 1, such as 4."]


def test_a_scanned_page_is_named_and_the_rest_are_read(read):
    assert read("a.pdf", pdf("First.", None, "Third.")) == [
        Passage("First.", page=1),
        Passage("Third.", page=3),
    ]
    assert "1, such as 2" in read.warnings[0]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n").replace("s ", "s\xa0"),
        lambda text: f"\x1b[32m{text}\x1b[0m\0",
        lambda text: text.replace("ë", "e\u0308").rstrip(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, name, saved):
    assert read(name, saved(SAMPLES[name])) == read(name, SAMPLES[name])


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", lambda: "ok\n手册".encode("gbk"), r"not UTF-8 \(line 2\)"),
        ("a.txt", lambda: "text".encode("utf-16-le"), "UTF-16 with no byte order mark"),
        ("a.txt", lambda: b"a" * (limits.DOCUMENT_TEXT_BYTES + 1), "too large"),
        ("a.md", lambda: "", "empty"),
        ("a.html", lambda: "<script>app()</script>", "no text"),
        ("a.docx", lambda: "PK", "not a supported format"),
        ("a.pdf", lambda: pdf(None), "scanned"),
        ("a.pdf", lambda: pdf("Text", password="open"), "encrypted"),
        ("a.pdf", lambda: pdf("Text")[:300], "damaged"),
        ("a.csv", lambda: 'a,b\n1,"open\n2,3\n', "line 2"),
        ("a.csv", lambda: "a,b\n", "no row"),
        ("a.jsonl", lambda: '{\n  "a": 1\n}', "not JSON Lines"),
        ("a.jsonl", lambda: '[\n{"a": 1},\n{"a": 2}\n]', "one JSON array"),
    ],
)
def test_an_unreadable_file_has_its_reason(read, name, content, reason):
    with pytest.raises(Unreadable, match=reason):
        read(name, content())


PIECES = [
    "word ",
    "句子。",
    "\n",
    "\n\n",
    "- item\n",
    "```\n",
    "> ",
    "|a|b|\n",
    "x" * 700,
    " " * 900,
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12), st.sampled_from([None, "S"]))
def test_splitting_loses_nothing_and_knows_each_line(pieces, section):
    unit = "".join(pieces)
    text = unit * (WINDOW // len(unit) + 2)
    passages = list(passages_of(Passage(text, section, line=1)))
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())
    lines = text.split("\n")
    for passage in passages:
        assert len(passage.text) <= limits.PASSAGE_CHARACTERS
        assert passage.text.split("\n")[0] in lines[passage.line - 1]
