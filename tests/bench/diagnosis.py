"""analyze_spark_log on large applications, beside Kubeflow's server on one History Server.

The History Server has replayed both applications beforehand. The appliance caches by cluster, so
each "first sight" asks through a cluster that it has never used, over new connections.
"""

import asyncio
import gc
import json
import re
import statistics
import time
import tracemalloc
from contextlib import AsyncExitStack
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from appliance.clusters.history import HistoryBackend
from appliance.config.cluster import Cluster
from appliance.diagnosis.analysis import diagnose_application
from appliance.diagnosis.rulebook import Rulebook
from appliance.masking import Masker
from tests.bench.kubeflow import kubeflow_client, kubeflow_server, why_slow
from tests.cluster.daemon import get_json, wait_until
from tests.cluster.history_server import HistoryServer
from tests.support.appliance import serve
from tests.support.event_logs import record
from tests.support.programs import installed

JOB = Path(__file__).parent / "jobs/many_stages.py"
LARGE, HUGE = (520, 40), (5000, 4)  # Stages, and tasks in each
WARM_UP, ROUNDS, CROWDS, AGENTS = 8, 11, 3, 16
RETAIN_ALL = {"spark.ui.retainedStages": 10_000, "spark.ui.retainedJobs": 10_000}
RULEBOOK = Rulebook.load()


def make_logs(folder):
    for size in (LARGE, HUGE):
        record(JOB, folder / "events", *map(str, size))


async def run(bench):
    logs = installed("event-logs-520-5000", make_logs) / "events"
    with HistoryServer(logs, heap="3g", conf=RETAIN_ALL) as history:
        listing = f"{history.url}/api/v1/applications"
        wait_until(lambda: len(get_json(listing)) == 2, "both applications")
        ids = {application["name"]: application["id"] for application in get_json(listing)}
        large, huge = (ids[f"{stages} stages"] for stages, _ in (LARGE, HUGE))
        clusters = [
            {"kind": "Cluster", "id": f"c{n}", "type": "history", "shs_url": history.url}
            | {"timeout_seconds": 300}
            for n in range(WARM_UP + ROUNDS + CROWDS)
        ]
        async with (
            serve(bench.folder / "large", clusters) as app,
            kubeflow_server(bench.folder, history.url) as peer,
        ):
            await beside_kubeflow(bench, app, peer, large, [c["id"] for c in clusters])
        await at_scale(bench, clusters, large, huge)


def diagnose(agent, cluster_id, app_id):
    return agent.call("analyze_spark_log", cluster_id=cluster_id, app_id=app_id)


def skewed_stage(answer):
    (skew,) = (finding for finding in answer["findings"] if finding["rule"] == "data_skew")
    return int(re.search(r"stage (\d+)", skew["evidence"])[1])


async def timed_ms(*calls):
    began = time.perf_counter()
    await asyncio.gather(*calls)
    return 1000 * (time.perf_counter() - began)


async def upstream_requests(app):
    families = text_string_to_metric_families((await app.http("GET", "/metrics")).text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == "appliance_upstream_requests_total")


async def beside_kubeflow(bench, app, peer, app_id, unused):
    async with AsyncExitStack() as stack:
        ours = [await stack.enter_async_context(app.agent()) for _ in range(AGENTS)]
        theirs = [await stack.enter_async_context(kubeflow_client(peer)) for _ in range(AGENTS)]
        for _ in range(WARM_UP):
            answer = await diagnose(app, unused.pop(), app_id)
            stage = skewed_stage(answer)
            their_bytes = await why_slow(theirs[0], app_id, stage)

        async def race(agents, rounds):
            our_ms, their_ms = [], []
            for _ in range(rounds):
                cluster = unused.pop()
                our_ms += [await timed_ms(*(diagnose(a, cluster, app_id) for a in ours[:agents]))]
                their_ms += [await timed_ms(*(why_slow(c, app_id, stage) for c in theirs[:agents]))]
            return statistics.median(our_ms), statistics.median(their_ms), cluster

        before = await upstream_requests(app)
        alone, peer_alone, seen = await race(1, ROUNDS)
        requests = (await upstream_requests(app) - before) / ROUNDS
        again = await bench.median_ms(lambda: diagnose(app, seen, app_id))
        crowd, peer_crowd, _ = await race(AGENTS, CROWDS)

    size = len(json.dumps(answer, separators=(",", ":"), ensure_ascii=False).encode())
    bench.record("520 stages, first sight: Kubeflow's two calls", peer_alone, "ms")
    bench.record("520 stages, first sight: analyze_spark_log", alone, "ms")
    bench.record("  times as fast", peer_alone / alone, "x", at_least=2)
    bench.record("  upstream requests", requests, at_most=14)
    bench.record("  Kubeflow's answers", their_bytes, "bytes")
    bench.record("  the diagnosis", size, "bytes", at_most=4096)
    bench.record("520 stages, asked again", again, "ms")
    bench.record("16 agents at once, first sight: Kubeflow", peer_crowd, "ms")
    bench.record("16 agents at once, first sight: analyze_spark_log", crowd, "ms")
    bench.record("  times as fast", peer_crowd / crowd, "x", at_least=10)


async def at_scale(bench, clusters, large, huge):
    """An application of 5,000 stages against one of 520, each measured in the same way."""
    large_ms, large_mb, _ = await first_sights(bench.folder / "520", clusters[:4], large)
    huge_ms, huge_mb, stall = await first_sights(bench.folder / "5000", clusters[:4], huge)
    growth = HUGE[0] / LARGE[0]
    bench.record("5,000 stages, first sight", huge_ms, "ms")
    bench.record("  time, against 520 stages", huge_ms / large_ms, "x", at_most=growth)
    bench.record("  resident memory added, at its peak", huge_mb, "MB")
    bench.record("  that peak, against 520 stages", huge_mb / large_mb, "x", at_most=growth)
    # The first run loads the rules and the libraries.
    _, small, big = [await bytes_kept(clusters[0], app) for app in (large, large, huge)]
    bench.record("  memory kept afterwards", big / 2**20, "MB")
    bench.record("  memory kept, against 520 stages", big / small, "x", at_most=growth)
    bench.record("  the slowest list_clusters beside it", stall, "ms", at_most=250)


async def bytes_kept(cluster, app_id):
    """Traced in this process: resident memory hides a small diagnosis in what was freed before.

    The traced peak would flatter the ratio, since orjson reserves far more than it touches.
    """
    backend = HistoryBackend(Cluster.model_validate(cluster))
    tracemalloc.start()
    try:
        await diagnose_application(backend, app_id, RULEBOOK, Masker())
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        await backend.aclose()


async def first_sights(folder, clusters, app_id):
    """In a new process: the median time, the memory that the first added, and the worst stall."""
    async with serve(folder, clusters) as app, app.agent() as bystander:
        await app.call("analyze_spark_log", log_text="Loads the rules.")
        await bystander.call("list_clusters")
        process = psutil.Process(app.process.pid)
        idle = peak = process.memory_info().rss
        times, added, stalls = [], [], []
        for cluster in clusters:
            work = asyncio.create_task(timed_ms(diagnose(app, cluster["id"], app_id)))
            while not work.done():
                stalls.append(await timed_ms(bystander.call("list_clusters")))
                await asyncio.wait([work], timeout=0.02)
                peak = max(peak, process.memory_info().rss)
            times.append(work.result())
            added.append((peak - idle) / 2**20)
        skewed_stage(await diagnose(app, cluster["id"], app_id))
    return statistics.median(times[1:]), added[0], max(stalls)
