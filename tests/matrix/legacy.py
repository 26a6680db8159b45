"""Hadoop 2.7 and Spark 2.4 on Java 8, with a vendor's `spark2-submit`."""

import shlex
from contextlib import contextmanager, suppress

import psutil

from tests.cluster.classpath import HADOOP_2, java_home
from tests.cluster.daemon import LIGHT_JVM, LOOPBACK, wait_until
from tests.cluster.history_server import HistoryServer
from tests.cluster.releases import SPARK_2_4
from tests.matrix.high_availability import HighlyAvailable

SCHEDULERS = "org.apache.hadoop.yarn.server.resourcemanager.scheduler"
MASTER = "org.apache.spark.deploy.yarn.ApplicationMaster"
FAIR_QUEUES = """
<allocations>
  <queue name="agents"/>
  <queue name="tiny"/>
  <queue name="teams">
    <queue name="ads"><maxRunningApps>0</maxRunningApps></queue>
    <queue name="search"><queue name="daily"/><queue name="hourly"/></queue>
  </queue>
</allocations>
"""


class Legacy(HighlyAvailable):
    """`rm2` has the Capacity Scheduler and `rm1` the Fair one, so one cluster shows both."""

    hadoop = HADOOP_2

    def __init__(self, folder):
        super().__init__(folder)
        self.history = HistoryServer(self.event_logs, SPARK_2_4.home(), java=SPARK_2_4.java)
        del self.settings.daemons["core-site"]["hadoop.security.group.mapping"]  # From 2.8.
        allocations = self.folder / "fair-scheduler.xml"
        allocations.write_text(FAIR_QUEUES)
        self.settings.daemons["yarn-site"] |= {
            "yarn.resourcemanager.scheduler.class": "${scheduler.${rm.id}}",
            "scheduler.rm1": f"{SCHEDULERS}.fair.FairScheduler",
            "scheduler.rm2": f"{SCHEDULERS}.capacity.CapacityScheduler",
            "yarn.scheduler.fair.allocation.file": allocations,
        }
        self.client = self.folder / "spark2-submit"

    def document(self):
        return super().document() | {"spark_submit_execute_bin": str(self.client)}

    @contextmanager
    def masters_held_until_the_node_joins(self, name):
        """Spark 2.4 gives up if it reaches a new ResourceManager before any node has."""
        containers = psutil.Process(self.daemons["nodemanager"].pid).children(recursive=True)
        masters = [process for process in containers if _is_master(process)]
        assert masters
        for master in masters:
            master.suspend()
        try:
            yield
            url = f"{self.rm_urls[name]}/ws/v1/cluster/metrics"
            wait_until(lambda: self.get_json(url)["clusterMetrics"]["totalMB"], "the node")
        finally:
            for master in masters:
                master.resume()

    def _spark_conf(self):
        conf = {
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": self.event_logs.as_uri(),
            "spark.yarn.historyServer.address": self.history.address,
            "spark.yarn.jars": f"local:{SPARK_2_4.home()}/jars/*",
            "spark.yarn.scheduler.initial-allocation.interval": "100ms",
        }
        for role in ("driver", "executor"):
            conf[f"spark.{role}.extraJavaOptions"] = " ".join(LIGHT_JVM)
        for prefix in ("spark.yarn.appMasterEnv", "spark.executorEnv"):
            conf[f"{prefix}.JAVA_HOME"] = str(java_home(SPARK_2_4.java))
            conf[f"{prefix}.SPARK_LOCAL_IP"] = LOOPBACK
        return conf

    def _write_config(self):
        home = SPARK_2_4.home()
        variables = [f"JAVA_HOME={java_home(SPARK_2_4.java)}", f"SPARK_HOME={home}"]
        command = shlex.join(["env", *variables, f"{home}/bin/spark-submit"])
        self.client.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.client.chmod(0o755)
        super()._write_config()


def _is_master(process):
    with suppress(psutil.NoSuchProcess):
        return MASTER in process.cmdline()
    return False
