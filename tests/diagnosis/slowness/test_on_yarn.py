"""The whole loop on real YARN: a finished slow job, its fix, and the comparison of the two runs."""

import pytest

from tests.support.appliance import serve

pytestmark = [pytest.mark.slow, pytest.mark.matrix]

HOT_KEY_JOIN = """\
from pyspark.sql import SparkSession, functions as f
spark = SparkSession.builder.getOrCreate()
key = f.when(f.col("id") % 10 < 9, 0).otherwise(f.col("id") % 5000).alias("id")
spark.range(0, 4_000_000, 1, 2).select(key).join(spark.range(5000), "id").count()
"""
OPTIONS = (
    *("--name", "hot-key-join"),
    *("--conf", "spark.sql.adaptive.enabled=false"),
    *("--conf", "spark.sql.autoBroadcastJoinThreshold=-1"),
    *("--conf", "spark.sql.shuffle.partitions=8"),
)


async def test_a_skewed_join_is_diagnosed_cured_and_compared(yarn, tmp_path):
    async with serve(tmp_path, [yarn.document]) as app:

        async def run_then(tool, *options):
            app_id = await app.submit("yarn", HOT_KEY_JOIN, *OPTIONS, *options)
            await app.wait("yarn", app_id)
            return await app.call(tool, cluster_id="yarn", app_id=app_id)

        slow = await run_then("analyze_spark_log")
        (skew,) = (finding for finding in slow["findings"] if finding["rule"] == "data_skew")
        comparison = await run_then("compare_applications", *skew["fix"]["args"])

    assert (slow["outcome"], slow["cause"], slow["not_checked"]) == ("succeeded", None, [])
    assert "SortMergeJoin" in skew["evidence"]
    assert comparison["baseline_app_id"] == slow["app_id"]
    assert "data_skew" in comparison["resolved_findings"]
    assert comparison["changed_settings"] == {
        "spark.sql.adaptive.enabled": ["false", "true"],
        "spark.sql.autoBroadcastJoinThreshold": ["-1", "10485760"],
    }
