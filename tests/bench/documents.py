"""Search on 10,000 passages, and what a large run costs the other calls."""

import random
import statistics
import time
from itertools import product

import psutil

from tests.documents.samples import prepare, search, upload
from tests.support.appliance import serve
from tests.support.models import HUB, MINI_LM, embeddings, model
from tests.support.standin import stand_in

PASSAGES = 10_000
COMMON = ["spark", "job", "executor", "memory", "failed", "stage", "task", "queue", "data"]
COMMON += ["shuffle", "driver", "cluster"]
HAN = "数据任务内存失败队列执行倾斜分区磁盘节点集群作业配置日志"
QUERIES = [
    "why did the spark job fail with executor memory errors in the shuffle stage",
    "bakuto queue",
    "任务失败内存数据倾斜",
    "spark.executor.memory for the driver on a cluster",
]


def documents(words):
    """Words follow Zipf's law, so the queries' common ones are in most passages."""
    choose = random.Random(1).choices
    syllables = ["".join(pair) for pair in product("bdfgklmnprst", "aeiou")]
    vocabulary = COMMON + ["".join(choose(syllables, k=3)) for _ in range(5000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def passage(n):
        english = " ".join(choose(vocabulary, weights, k=words))
        return f"## Note {n}\n\n{''.join(choose(HAN, k=2 * words)) if n % 4 == 0 else english}\n\n"

    return {f"part-{f}.md": "".join(map(passage, range(f, PASSAGES, 20))) for f in range(20)}


async def run(bench):
    async with serve(bench.folder / "keywords", [{"kind": "Defaults"}]) as app:
        await _beside_a_run(bench, app)
        await _search(bench, app, "keywords", "keyword")
    with stand_in(lambda request: embeddings(request, dimensions=1536)) as endpoint:
        async with serve(bench.folder / "endpoint", [model("e", endpoint, "embedding")]) as app:
            await prepare(app, documents(100), index="notes")
            await _search(bench, app, "with an endpoint's 1,536 dimensions", "hybrid")
    async with serve(bench.folder / "local", [MINI_LM], env=HUB) as app:
        # Short passages: a real model takes a core for many minutes over long ones.
        ended = await prepare(app, documents(3), index="notes")
        bench.record(
            "Local model: short passages embedded", PASSAGES / ended["seconds"], "a second"
        )
        await _search(bench, app, "with the local model", "hybrid")


async def _beside_a_run(bench, app):
    idle = await bench.median_ms(lambda: app.call("list_clusters"), 50)
    await upload(app, files := documents(100))
    started = await app.call(
        "prepare_documents", paths=list(files), task="knowledge_base", index="notes"
    )
    times = []
    while (ran := await app.call("get_run", run_id=started["run_id"]))["status"] == "running":
        for _ in range(20):
            began = time.perf_counter()
            await app.call("list_clusters")
            times.append(1000 * (time.perf_counter() - began))
    bench.record("Index 10,000 passages, keywords", ran["seconds"], "s")
    bench.record("list_clusters when idle", idle, "ms")
    bench.record("list_clusters during that run", statistics.median(times), "ms", at_most=2 * idle)
    bench.record("  99th percentile", statistics.quantiles(times, n=100)[-1], "ms", at_most=50)


async def _search(bench, app, name, mode):
    first = await app.call("search_documents", index="notes", query=QUERIES[0])
    assert (first["search"], len(first["matches"])) == (mode, 5), first
    server = psutil.Process(app.process.pid)
    medians = [await bench.median_ms(lambda q=q: search(app, "notes", q)) for q in QUERIES]
    bench.record(f"Search, slowest query, {name}", max(medians), "ms", at_most=50)
    cpu = [await _cpu_ms(server, lambda q=q: search(app, "notes", q)) for q in QUERIES]
    bench.record("  the server's CPU time", max(cpu), "ms")
    bench.record("  the server's memory", server.memory_info().rss >> 20, "MB")


async def _cpu_ms(process, call, times=40):
    before = sum(process.cpu_times()[:2])
    for _ in range(times):
        await call()
    return 1000 * (sum(process.cpu_times()[:2]) - before) / times
