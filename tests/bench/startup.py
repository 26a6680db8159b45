"""Time to ready, and idle memory, on the example configuration."""

import asyncio
import statistics
import sys
import time
from pathlib import Path

import psutil

from tests.support.appliance import serve


async def import_the_sdk():
    await (await asyncio.create_subprocess_exec(sys.executable, "-c", "import mcp.server")).wait()


async def run(bench):
    seconds, megabytes = [], []
    for number in range(5):
        began = time.perf_counter()
        async with serve(bench.folder / str(number), Path.cwd(), connect=False) as app:
            assert (await app.http("GET", "/readyz")).status_code == 200
            seconds.append(time.perf_counter() - began)
            async with app.agent() as agent:
                await agent.tools()
                await agent.call("list_clusters")
            await asyncio.sleep(1)
            megabytes.append(psutil.Process(app.process.pid).memory_info().rss / 2**20)
    floor = await bench.median_ms(import_the_sdk, repeat=5)
    bench.record("a Python that only imports the MCP SDK", floor / 1000, "s")
    bench.record("ready, from starting the process", statistics.median(seconds), "s", at_most=1.5)
    bench.record("idle memory after a first call", max(megabytes), "MB", at_most=120)
