"""Requests that are too long, wide or deep are refused in little memory, and the server goes on."""

import asyncio
import json
from subprocess import PIPE

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance import limits
from appliance.server.width import ValueCounter
from tests.support.appliance import COMMAND, TOKEN, serve, write_config
from tests.support.resource_manager import yarn_document

CLUSTER = yarn_document("http://rm.invalid")
HEADERS = {
    "Authorization": f"Bearer {TOKEN}",
    "Accept": "application/json, text/event-stream",
    "Content-Type": "application/json",
}


def call(arguments, before='"id":1,', after=""):
    params = f'{{"name":"list_clusters","arguments":{{"steps":{arguments}}}}}'
    return f'{{"jsonrpc":"2.0",{before}"method":"tools/call","params":{params}{after}}}'


def wide(count):
    return "[" + '{"id":9},' * count + "[]]"


def nested(levels):
    """With the three levels of `call`."""
    return "[" * (levels - 3) + "1" + "]" * (levels - 3)


def cap_memory(pid, room):
    process = psutil.Process(pid)
    cap = process.memory_info().data + room
    process.rlimit(psutil.RLIMIT_DATA, (cap, cap))


@pytest.mark.slow
async def test_over_http(tmp_path):
    async with serve(tmp_path, [CLUSTER]) as app:
        csv = '[1, {"a": "\\"}],\n' * limits.REQUEST_VALUES
        assert (await app.call("upload_file", path="a.csv", content=csv))["size"] == len(csv)
        cap_memory(app.process.pid, 200 * limits.MB)
        for arguments, status in (
            (wide(3_000_000), 413),
            (wide(limits.REQUEST_VALUES // 2 - 10), 200),
            (nested(limits.REQUEST_NESTING), 200),
            (nested(limits.REQUEST_NESTING + 1), 400),
            (nested(50_000), 400),
            (nested(5_000_000), 413),
        ):
            response = await app.http("POST", "/mcp", content=call(arguments), headers=HEADERS)
            assert response.status_code == status, arguments[:20]
        error = await app.error("list_applications", cluster_id=f"{TOKEN} " * 100_000)
    assert error["code"] == "not_found"
    assert error["message"].endswith("more characters]")
    assert len(error["message"]) < limits.ERROR_TEXT + 50
    assert "operator" not in error["message"]


@pytest.mark.slow
async def test_over_stdio(tmp_path):
    options = ["--config", write_config(tmp_path, [CLUSTER]), "--state", tmp_path / "state"]
    server = await asyncio.create_subprocess_exec(
        COMMAND, "serve", "--stdio", *options, stdin=PIPE, stdout=PIPE
    )

    async def ask(line):
        server.stdin.write(f"{line}\n".encode())
        return json.loads(await server.stdout.readline())

    ping = '{"jsonrpc":"2.0","id":0,"method":"ping"}'
    try:
        await ask(ping)
        cap_memory(server.pid, 300 * limits.MB)
        for line, request_id in (
            (call(f'"{"a" * limits.REQUEST_BYTES}"'), 1),
            (call(wide(3_000_000), before="", after=',"id":"last"'), "last"),
            (call(wide(limits.REQUEST_VALUES), before=""), None),
        ):
            answer = await ask(line)
            assert answer.get("id") == request_id
            assert answer["error"]["data"]["error"]["code"] == "too_large"
        assert "error" in await ask(call(nested(limits.REQUEST_NESTING + 1)))
        assert (await ask(ping))["result"] == {}
    finally:
        server.stdin.close()
        await server.wait()


TEXT = st.text(st.sampled_from('a,[{"\\\n金'), max_size=6)
JSON = st.recursive(
    TEXT | st.integers(), lambda v: st.lists(v) | st.dictionaries(TEXT, v), max_leaves=6
)


def marks(value):
    if not isinstance(value, list | dict):
        return 0
    items = value.values() if isinstance(value, dict) else value
    return max(1, len(items)) + sum(map(marks, items))


@settings(max_examples=60)
@given(JSON, st.integers(1, 9))
def test_text_is_not_counted_wherever_a_chunk_ends(value, size):
    encoded, counter = json.dumps(value).encode(), ValueCounter()
    for start in range(0, len(encoded), size):
        counter.add(encoded[start : start + size])
    assert counter.count == marks(value)
