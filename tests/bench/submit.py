"""How soon spark_submit has the id, beside plain spark-submit; and the largest upload."""

import asyncio
import base64
import os
import statistics
import time
from contextlib import suppress
from subprocess import DEVNULL, PIPE

import psutil

from appliance import limits
from tests.bench.race import racing
from tests.cluster.classpath import SPARK_HOME
from tests.support.waiting import eventually

ROUNDS = 3
SCRIPT = "pass"


async def run(bench):
    yarn = bench.yarn
    script = bench.folder / "job.py"
    script.write_text(SCRIPT)
    async with racing(bench, [yarn.document]) as race:
        await uploads(race)
        plain, ours = [], {name: [] for name in race.agents}
        for _ in range(ROUNDS):
            plain.append(await plain_ms(yarn, script))
            for name, agent in race.agents.items():
                ours[name].append(await appliance_ms(yarn, agent))
    baseline = statistics.median(plain)
    bench.record("plain spark-submit prints the id", baseline, "ms")
    for name, times in ours.items():
        title = f"spark_submit returns it over {name}"
        bench.record(title, statistics.median(times), "ms", at_most=baseline + 200)


async def uploads(race):
    for name, size, rounds in (("10 KB", 10 * limits.KB, 20), ("64 MB", limits.UPLOAD_BYTES, 3)):
        content = base64.b64encode(os.urandom(size)).decode()
        upload = {"path": "app.jar", "content": content, "encoding": "base64"}
        await race.run(f"upload_file, {name}", "upload_file", upload, rounds=rounds)


async def appliance_ms(yarn, app):
    await app.call("upload_file", path="job.py", content=SCRIPT)
    began = time.perf_counter()
    answer = await app.call("spark_submit", cluster_id="yarn", args=["job.py"], timeout_seconds=240)
    elapsed = time.perf_counter() - began
    yarn.kill(answer["app_id"])
    await eventually(lambda: not any(map(is_client, psutil.Process().children(recursive=True))))
    return 1000 * elapsed


def is_client(process):
    with suppress(psutil.NoSuchProcess):
        return "org.apache.spark.deploy.SparkSubmit" in process.cmdline()
    return False


async def plain_ms(yarn, script):
    document = yarn.document
    conf = document["spark_conf"] | {"spark.yarn.submit.waitAppCompletion": "false"}
    environment = {
        "SPARK_HOME": str(SPARK_HOME),
        "HADOOP_CONF_DIR": document["hadoop_conf_dir"],
        "HADOOP_USER_NAME": yarn.user,
    }
    began = time.perf_counter()
    client = await asyncio.create_subprocess_exec(
        *(SPARK_HOME / "bin/spark-submit", "--master=yarn", "--deploy-mode=cluster"),
        *(f"--conf={key}={value}" for key, value in conf.items()),
        *(*document["default_submit_args"], script),
        env=os.environ | environment,
        stdout=DEVNULL,
        stderr=PIPE,
    )
    await client.stderr.readuntil(b"Submitted application ")
    elapsed = time.perf_counter() - began
    yarn.kill((await client.stderr.readline()).decode().strip())
    await client.communicate()
    return 1000 * elapsed
