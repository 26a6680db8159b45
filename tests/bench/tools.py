"""Each tool over HTTP and stdio, beside its bare upstream requests and Kubeflow's server.

These are repeated calls, so the appliance has cached the finished application; diagnosis.py
measures first sights. logs.py and submit.py have the remaining tools.
"""

import shutil
import subprocess
import sys
from contextlib import AsyncExitStack, contextmanager
from functools import partial

from tests.bench.kubeflow import kubeflow_client, kubeflow_server
from tests.bench.race import racing
from tests.support.event_logs import record
from tests.support.resource_manager import yarn_document

JOB = """
from pyspark.sql import SparkSession
with SparkSession.builder.getOrCreate() as spark:
    for size in range(1, 11):
        spark.range(size * 10_000).selectExpr("id % 10 k").groupBy("k").count().collect()
"""
# It has no runner, so a run ends at once and only the appliance's own share is timed.
IDLE = {"kind": "Cluster", "id": "idle", "type": "local", "rate_limit_per_min": 0}
ORDERS = {"kind": "Dataset", "id": "orders", "cluster": "idle", "format": "parquet"}
ORDERS |= {"path": "/data/orders", "columns": [{"name": "amount", "type": "int"}]}
METRICS = {  # Our path: Spark's, and Kubeflow's tool with its arguments
    "jobs": (["jobs"], "list_jobs", {}),
    "stages": (["stages"], "list_stages", {}),
    "stages/0": (
        ["stages/0/0", "stages/0/0/taskSummary"],
        "get_stage",
        {"stage_id": 0, "with_summaries": True},
    ),
    "executors": (["allexecutors"], "list_executors", {}),
    "timeline": (["allexecutors"], "get_resource_usage_timeline", {}),
    "environment": (["environment"], "get_environment", {}),
    "sql": (["sql"], "list_sql_executions", {}),
    "sql/0": (["sql/0"], "get_sql_execution", {"execution_id": 0, "include_plan": True}),
}


async def run(bench):
    yarn = bench.yarn
    async with AsyncExitStack() as stack:
        large_url = stack.enter_context(large_cluster())
        history = {"kind": "Cluster", "id": "history", "type": "history", "shs_url": yarn.shs_url}
        clusters = [yarn.document, history, yarn_document(large_url, "large"), IDLE, ORDERS]
        race = await stack.enter_async_context(racing(bench, clusters))
        peer_url = await stack.enter_async_context(kubeflow_server(bench.folder, yarn.shs_url))
        peer = await stack.enter_async_context(kubeflow_client(peer_url))

        baseline, app_id = [await finished_job(race.app, yarn) for _ in range(2)]
        for tool in ("list_clusters", "get_config_status"):
            await race.run(tool, tool, {}, bare=partial(race.bare, []))
        await resource_manager(race, f"{yarn.rm_url}/ws/v1/cluster", app_id)
        await history_server(race, f"{yarn.shs_url}/api/v1/applications", peer)
        await without_a_floor(race, app_id, baseline)
        await at_scale(race, f"{large_url}/ws/v1/cluster")


async def finished_job(app, yarn):
    app_id = await app.submit("yarn", JOB)
    assert (await app.wait("yarn", app_id))["outcome"] == "succeeded"
    yarn.wait_for_history(app_id)
    return app_id


def local_jobs(bench):
    """Several of Kubeflow's tools refuse an application that has YARN's attempt ids."""
    script = bench.folder / "job.py"
    script.write_text(JOB)
    for _ in range(2):
        record(script, bench.folder / "events")
    app_ids = []
    for log in sorted((bench.folder / "events").glob("*local-*")):
        shutil.move(log, bench.yarn.event_logs)
        app_ids.append(log.name.rpartition("_")[2])
        bench.yarn.wait_for_history(app_ids[-1])
    return app_ids


async def resource_manager(race, root, app_id):
    cluster = {"cluster_id": "yarn"}
    application = cluster | {"app_id": app_id}
    status = [f"apps/{app_id}", f"apps/{app_id}/appattempts"]
    for tool, detail, arguments, paths in (
        ("list_applications", "", cluster, ["apps"]),
        ("get_application_status", "", application, status),
        ("kill_application", ", already finished", application, status),
        ("fetch_url", "", {"url": f"{root}/info"}, ["info"]),
        ("fetch_cluster_env", " nodes", cluster, ["nodes"]),
        ("fetch_cluster_env", " metrics", cluster | {"section": "metrics"}, ["metrics"]),
        ("fetch_cluster_env", " queues", cluster | {"section": "queues"}, ["scheduler"]),
    ):
        bare = partial(race.bare, [f"{root}/{path}" for path in paths])
        await race.run(tool + detail, tool, arguments, bare=bare)


async def history_server(race, root, peer):
    async def theirs(*tools, **arguments):
        return [await peer.call_tool(tool, arguments) for tool in tools]

    baseline, app_id = local_jobs(race.bench)
    cluster = {"cluster_id": "history"}
    application = cluster | {"app_id": app_id}
    await race.run(
        "list_applications on history",
        "list_applications",
        cluster,
        bare=partial(race.bare, [root]),
        peer=partial(theirs, "list_applications"),
    )
    for path, (routes, their_tool, their_arguments) in METRICS.items():
        await race.run(
            f"fetch_spark_metrics {path}",
            "fetch_spark_metrics",
            application | {"path": path},
            bare=partial(race.bare, [f"{root}/{app_id}/{route}" for route in routes]),
            peer=partial(theirs, their_tool, app_id=app_id, **their_arguments),
        )
    await race.run(
        "fetch_spark_metrics jobs, attempt named",
        "fetch_spark_metrics",
        application | {"attempt": 1},
        bare=partial(race.bare, [f"{root}/{app_id}/jobs"]),
        peer=partial(theirs, "list_jobs", app_id=app_id),
    )
    comparisons = ("compare_job_performance", "compare_job_environments")
    await race.run(
        "compare_applications on history",
        "compare_applications",
        application | {"baseline_app_id": baseline},
        peer=partial(theirs, *comparisons, app_id1=baseline, app_id2=app_id),
    )


async def without_a_floor(race, app_id, baseline):
    """Tools whose upstream work, if any, has a benchmark of its own."""
    application = {"cluster_id": "yarn", "app_id": app_id}
    for name, agent in race.agents.items():
        await agent.call("upload_file", path="notes.md", content=JOB)
        await agent.call("upload_file", path="job.py", content=JOB)
        documents = {"paths": ["notes.md"], "task": "knowledge_base", "idempotency_key": "once"}
        run = {"run_id": (await agent.call("prepare_documents", **documents))["run_id"]}
        await agent.call("get_run", wait_seconds=60, **run)
        request = {"cluster_id": "idle", "request": "total amount of orders"}
        plan = await agent.call("plan_job", **request)
        for tool, arguments in {
            "analyze_spark_log": application,
            "compare_applications": application | {"baseline_app_id": baseline},
            "spark_submit": {"cluster_id": "yarn", "args": "job.py", "dry_run": True},
            "search_catalog": {"cluster_id": "idle", "query": "orders"},
            "plan_job": request,
            "run_plan": {"plan_id": plan["plan_id"]},
            "prepare_documents": documents,
            "get_run": run,
            "cancel_run": run,
            "search_documents": {"index": "operator", "query": "SparkSession"},
        }.items():
            ms = await race.bench.median_ms(partial(agent.call, tool, **arguments))
            race.bench.record(f"{tool} over {name}", ms, "ms")


async def at_scale(race, root):
    large = {"cluster_id": "large"}
    for tool, detail, arguments, path in (
        ("list_applications", " of 10,000", large, "apps"),
        ("list_applications", " of 10,000, by name", large | {"name": "job 17"}, "apps"),
        ("fetch_cluster_env", ", 2,000 nodes", large, "nodes"),
    ):
        bare = partial(race.bare, [f"{root}/{path}"])
        await race.run(tool + detail, tool, arguments, bare=bare, rounds=7)


@contextmanager
def large_cluster():
    command = [sys.executable, "-m", "tests.bench.servers.large_cluster"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()
