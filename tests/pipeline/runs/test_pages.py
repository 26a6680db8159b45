"""An artifact's pages add up to it, masked, and what was JSON stays JSON."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance import limits
from appliance.errors import InvalidArgument
from appliance.masking import Masker
from appliance.pipeline.runs.pages import masked_lines, read_page

PIECES = ["password", " token", "--secret ", "Authorization", "Bearer ", "https://u:p@h", "abc123x"]
PIECES += ["<password>", "</password>", "-----BEGIN PRIVATE KEY-----", *"=: \"'\n\\{,"]


def pages_of(file, content, masker):
    file.write_bytes(content.encode())
    pages = [read_page(file, 0, masker)]
    while pages[-1].next_offset:
        pages.append(read_page(file, pages[-1].next_offset, masker))
    return [page.text for page in pages]


@settings(max_examples=25)
@given(st.lists(st.text(max_size=20), min_size=1, max_size=5), st.integers(1, 3000))
def test_pages_of_lines_add_up_and_never_split_a_line(tmp_path_factory, words, repeat):
    text = "".join(json.dumps(word * 5, ensure_ascii=False) + "\n" for word in words) * repeat
    pages = pages_of(tmp_path_factory.mktemp("run") / "train.jsonl", text, Masker())
    assert "".join(pages) == text
    assert all(page.endswith("\n") for page in pages)


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), max_size=3))
def test_masked_lines_are_the_masked_records(texts):
    records = [{"text": text, "source": "a@b.md"} for text in texts]
    masked = masked_lines("".join(f"{json.dumps(r)}\n" for r in records).encode(), Masker())
    assert list(map(json.loads, masked.splitlines())) == Masker().data(records)


def test_numbers_keep_their_digits_unless_they_are_secret():
    line = b'{"password":17,"pin":90817263,"price":12.50,"id":123456789012345678901234567890}'
    masked = line.replace(b"17,", b'"***",').replace(b"90817263", b'"***"')
    assert masked_lines(line, Masker(["90817263"])) == masked


def test_an_offset_inside_a_line_gives_the_whole_line(tmp_path):
    file, line = tmp_path / "train.jsonl", '{"text":"configured-since-then"}\n'
    file.write_text(line * 2)
    masker = Masker(["configured-since-then"])
    for offset in range(2 * len(line) + 1):
        remaining = 2 - offset // len(line)
        assert read_page(file, offset, masker).text == '{"text":"***"}\n' * remaining


def test_a_new_secret_is_masked_even_across_the_pages_of_a_json_artifact(tmp_path):
    secret = "configured-since-then"
    record = {"a": "." * (limits.ARTIFACT_PAGE_BYTES - 20), "b": secret, "c": ['password: "'] * 9}
    pages = pages_of(tmp_path / "01-q.json", json.dumps(record), Masker([secret]))
    assert len(pages) == 2
    assert json.loads("".join(pages)) == record | {"b": "***"}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_an_offset_past_the_end_is_refused(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InvalidArgument, match="2 bytes"):
        read_page(tmp_path / name, 3, Masker())
