import asyncio
import base64
import hashlib
import os
import resource
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance import limits
from appliance.errors import InvalidArgument
from appliance.state.folder import StateFolder
from appliance.submit.uploads import Uploads, upload_path
from tests.support.appliance import serve

BINARY = bytes(range(256)) + b"!"


@pytest.fixture(scope="module")
async def app(tmp_path_factory):
    cluster = {"kind": "Cluster", "id": "laptop", "type": "local"}
    async with serve(tmp_path_factory.mktemp("appliance"), [cluster]) as served:
        yield served


@pytest.fixture
async def home(app):
    await app.call("upload_file", path="first.txt", content="")
    return app.state / "uploads/operator"


@pytest.mark.parametrize(
    ("content", "encoding", "stored"),
    [
        ("\ufeffprint('金额')\r\n", "UTF8", "\ufeffprint('金额')\r\n".encode()),
        (base64.encodebytes(BINARY).decode(), "base64", BINARY),
        (base64.urlsafe_b64encode(BINARY).decode().rstrip("="), "base64", BINARY),
    ],
    ids=["text", "wrapped", "url-safe"],
)
async def test_a_file_is_stored_byte_for_byte(app, home, content, encoding, stored):
    answer = await app.call("upload_file", path="./a b//c.py", content=content, encoding=encoding)
    digest = hashlib.sha256(stored).hexdigest()
    assert answer == {"path": "a b/c.py", "size": len(stored), "sha256": digest}
    assert (home / "a b/c.py").read_bytes() == stored


async def test_bad_input_changes_nothing(app, home):
    await app.call("upload_file", path="kept/job.py", content="kept")
    before = sorted(home.rglob("*"))
    for path in (
        "/tmp/a",
        "../a",
        "a/../../b",
        "~/a",
        "C:\\a",
        "",
        ".",
        "a/",
        "a\0",
        "a,b",
        "a" * 300,
        "./" * 2000 + "a",
    ):
        error = await app.error("upload_file", path=path, content="x")
        assert error["code"] == "invalid_argument", path
    for path in ("kept", "kept/job.py/a"):
        assert (await app.error("upload_file", path=path, content="x"))["code"] == "conflict"
    error = await app.error("upload_file", path="kept/job.py", content="a!b", encoding="base64")
    assert error["code"] == "invalid_argument"
    assert sorted(home.rglob("*")) == before
    assert (home / "kept/job.py").read_text() == "kept"


async def test_links_are_followed_neither_to_write_nor_to_submit(app, home, tmp_path):
    (tmp_path / "outside.py").write_text("outside")
    (home / "folder").symlink_to(tmp_path)
    (home / "link.py").symlink_to(tmp_path / "outside.py")
    for path in ("folder/outside.py", "link.py"):
        assert "link" in (await app.error("upload_file", path=path, content="x"))["message"]
        error = await app.error("spark_submit", cluster_id="laptop", args=[path])
        assert "symbolic link" in error["message"]
    assert (tmp_path / "outside.py").read_text() == "outside"


async def test_the_quota_counts_a_replaced_file_once(app, home):
    with (home / "sparse").open("wb") as file:
        file.truncate(limits.UPLOAD_QUOTA_BYTES)
    assert (await app.error("upload_file", path="more", content="x"))["code"] == "too_large"
    await app.call("upload_file", path="sparse", content="")
    await app.call("upload_file", path="more", content="x")


async def test_a_write_that_fails_keeps_the_old_file(app, home):
    await app.call("upload_file", path="job.py", content="old")
    usual = resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (limits.MB, usual[1]))
    try:
        error = await app.error("upload_file", path="job.py", content="x" * 2 * limits.MB)
    finally:
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, usual)
    assert "disk" in error["hint"]
    assert (home / "job.py").read_text() == "old"
    assert not list((app.state / "incoming").iterdir())


async def test_writers_of_one_path_do_not_mix(app, home):
    versions = [letter * 200_000 for letter in "abcdef"]
    await asyncio.gather(*(app.call("upload_file", path="same", content=v) for v in versions))
    assert (home / "same").read_text() in versions


@pytest.mark.slow
async def test_the_size_limit_is_exact(app):
    def sized(size):
        return {
            "path": "big",
            "content": base64.b64encode(bytes(size)).decode(),
            "encoding": "base64",
        }

    assert (await app.call("upload_file", **sized(limits.UPLOAD_BYTES)))["size"] == 64 * 2**20
    assert (await app.error("upload_file", **sized(limits.UPLOAD_BYTES + 1)))["code"] == "too_large"


async def test_old_uploads_and_interrupted_ones_are_pruned(tmp_path):
    uploads = Uploads(StateFolder(tmp_path))
    for path in ("old/job.py", "new/job.py"):
        await uploads.write("etl", path, b"pass")
    (tmp_path / "incoming/.interrupted.partial").write_bytes(b"pa")
    for path in ("uploads/etl/old/job.py", "incoming/.interrupted.partial"):
        os.utime(tmp_path / path, (1, 1))
    await uploads.prune()
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")}
    assert left == {
        "incoming",
        "locks",
        "uploads",
        "uploads/etl",
        "uploads/etl/new",
        "uploads/etl/new/job.py",
    }


PIECES = st.sampled_from(["a", "/", "/", ".", "..", "~", "-", " ", "\\", "e\u0301", "\ud800"])


@settings(max_examples=500)
@given(st.lists(PIECES | st.characters(), max_size=8).map("".join))
def test_an_accepted_path_stays_inside_and_is_usable_as_an_argument(path):
    try:
        name = upload_path(path)
    except InvalidArgument:
        return
    assert os.path.normpath(Path("/home", name)) == f"/home/{name}"
    assert upload_path(name) == name
    assert not name.startswith(("-", "~", " "))
    assert not set(name) & set(",#:*?\0\n")
