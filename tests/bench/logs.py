"""get_application_logs beside its bare requests, on a running job whose stdout is 1 GB."""

from functools import partial

import psutil

from tests.bench.race import racing
from tests.support.waiting import eventually

TOOL = "get_application_logs"
# All but the last 40 MB is a hole in the file, and the job empties it before it is aggregated.
JOB = """
import os, time, pyspark
context = pyspark.SparkContext()
with open(os.environ["LOG_DIRS"].split(",")[0] + "/stdout", "a") as log:
    log.truncate(2**30)
    for number in range(400_000):
        level = "INFO" if number % 5000 else "ERROR"
        log.write(f"26/01/02 10:00:00 {{level}} TaskSetManager: Finished task {{number}}.0 in "
                  "stage 3.0 in 41 ms on node-17 (executor 4)\\n")
    log.write("written\\n")
    log.flush()
    while not os.path.exists({release!r}):
        time.sleep(0.1)
    log.truncate(0)
context.stop()
"""


async def run(bench):
    yarn, release = bench.yarn, bench.folder / "release"
    async with racing(bench, [yarn.document]) as race:
        app_id = await race.app.submit("yarn", JOB.format(release=str(release)))
        application = {"cluster_id": "yarn", "app_id": app_id}

        async def is_written():
            return "written" in str(await race.app.call(TOOL, tail_lines=1, **application))

        async def bare(root, size):
            await race.bare([f"{yarn.rm_url}/ws/v1/cluster/apps/{app_id}"])
            await race.bare([f"{root}/{name}?size=-{size}" for name in ("stderr", "stdout")])

        async def compare(title, root, size, rounds=21, **arguments):
            floor = partial(bare, root, size)
            await race.run(title, TOOL, application | arguments, bare=floor, rounds=rounds)

        try:
            await eventually(is_written, seconds=400, pause=0.5)
            report = yarn.application(app_id)
            container = report["amContainerLogs"].split("/")[-2]
            node = f"http://{report['amHostHttpAddress']}/ws/v1/node/containers/{container}/logs"
            await compare("1 GB log, last 100 lines", node, 20_000, tail_lines=100)
            await compare("1 GB log, last 2,000 lines", node, 2**18)
            for mb in (4, 32):
                title = f"1 GB log, ERROR in the last {mb} MB"
                await compare(title, node, mb * 2**20, 5, filter="ERROR", search_mb=mb)
            memory = psutil.Process(race.app.process.pid).memory_info().rss / 2**20
            bench.record("memory after these calls", memory, "MB", at_most=300)
        finally:
            release.touch()
        yarn.wait_for_log_aggregation(app_id)
        server = f"{yarn.log_server_url}/ws/v1/history/containerlogs/{container}"
        await compare("aggregated log, last 2,000 lines", server, 2**18)
