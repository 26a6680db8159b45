"""The argument policy: what is accepted means what it says, and stays out of the appliance."""

import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.config.cluster import Cluster
from appliance.errors import ApplianceError, Forbidden, InvalidArgument
from appliance.submit.arguments import parse, split_words
from appliance.submit.cluster_check import problems
from appliance.submit.job import Job, JobFile
from appliance.submit.launch_script import interpreted_settings, shield
from appliance.submit.policy import agents_job, trusted_job
from appliance.submit.uploads import upload_path

UPLOADS = Path("/uploads")
CAPS = {
    "max_executors": 10,
    "max_executor_cores": 4,
    "max_driver_cores": 2,
    "max_executor_memory": "8g",
    "max_driver_memory": "4g",
    "queues": ["agents", "team.*"],
}


def cluster(**fields):
    return Cluster(id="prod", rm_url="http://rm.example", work_dir="hdfs://nn/work", **fields)


def job(args, **fields):
    return agents_job(cluster(**fields), split_words(args), lambda p: UPLOADS / upload_path(p))


@pytest.mark.parametrize(
    "args",
    [
        "--name 'my job' --executor-memory 4g job.py 'a b' 7",
        "spark-submit --name='my job' --conf=spark.executor.memory=4g ./job.py 'a b' 7",
        '$SPARK_HOME/bin/spark2-submit \\\r\n --name "my job" \\\n'
        ' -c spark.executor.memory=4g \\\n --deploy-mode cluster job.py "a b" 7\n',
        "--executor-memory 4g -c spark.executor.memory=1g --name x --name my\\ job job.py a\\ b 7",
        '["--name", "my job", "--executor-memory", "4g", "job.py", "a b", 7]',
        ["--name my job", "--executor-memory 4g", "job.py", "a b", "7"],
        ["spark-submit --name 'my job' --executor-memory 4g job.py 'a b' 7"],
    ],
)
def test_spellings_of_one_job(args):
    assert job(args) == job(["--name", "my job", "--executor-memory", "4g", "job.py", "a b", "7"])


def test_numbers_in_a_json_list_keep_their_spelling():
    assert split_words('["job.py", 1.50, 1e3]') == ["job.py", "1.50", "1e3"]


def test_the_agents_settings_come_after_the_clusters():
    merged = job(
        "--conf spark.executor.memory=4g --jars mine.jar job.py",
        spark_conf={"spark.yarn.jars": "local:/spark/*", "spark.executor.cores": "1"},
        default_submit_args=[
            "--executor-memory",
            "2g",
            "--executor-cores",
            "2",
            "--jars",
            "/s.jar",
        ],
    )
    assert merged.conf == {
        "spark.yarn.jars": "local:/spark/*",
        "spark.executor.cores": "2",
        "spark.executor.memory": "4g",
        "spark.dynamicAllocation.maxExecutors": "100",
    }
    assert [file.location for file in merged.dependencies] == ["/s.jar", UPLOADS / "mine.jar"]


@pytest.mark.parametrize(
    "options",
    [
        "--master yarn --deploy-mode cluster --verbose",
        "--class org.apache.spark.examples.SparkPi",
        "--class 'com.example.Outer$Inner'",
        "--archives hdfs://nn:8020/envs/py.tar.gz#env --py-files a.py,lib/b.zip",
        "--conf spark.sql.adaptive.skewJoin.enabled=true --conf spark.network.timeout=600s",
        "--conf spark.serializer=org.apache.spark.serializer.KryoSerializer",
        "--conf 'spark.executor.extraJavaOptions=-XX:+UseG1GC -Xss4m'",
        "--conf spark.yarn.appMasterEnv.PYSPARK_PYTHON=./env/bin/python",
        "--queue root.team.a --num-executors 10 --executor-cores 4 --executor-memory 7g",
        "--conf spark.memory.offHeap.size=1073741824",
        "--conf 'spark.executorEnv.PYTHONPATH=$PWD/lib<CPS>{{PWD}}/b.zip:$PYTHONPATH'",
    ],
)
def test_ordinary_options_are_accepted(options):
    assert job(f"{options} app.jar", submit_policy=CAPS).main == JobFile(UPLOADS / "app.jar")


@pytest.mark.parametrize(
    "options",
    [
        *("--master local", "--deploy-mode client", "--remote sc://other.example"),
        *("-c spark.master=local", "-c spark.submit.deployMode=client", "-c spark.remote=local"),
        *("--driver-java-options -Dx=y", "--driver-class-path a", "--driver-library-path a"),
        *("-c spark.driver.extraClassPath=a", "-c spark.driver.defaultJavaOptions=-Dx=y"),
        *("-c spark.driver.extraJavaOptions=-javaagent:a", "-c spark.pyspark.python=sh"),
        *("-c spark.driver.userClassPathFirst=true", "-c spark.hadoop.fs.hdfs.impl=a.B"),
        "--class org.apache.spark.repl.Main",
        "--class org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver",
        "--class org.apache.spark.sql.connect.service.SparkConnectServer",
        "--class org.apache.spark.sql.application.ConnectRepl",
        *("--jars /a.jar", "--jars hdfs:///a.jar,file:///b.jar", "--jars local:/a.jar"),
        *("--files http://other.example/a", "--files hdfs://other.example/a", "--files FILE:/a"),
        *("-c spark.jars=/a.jar", "-c spark.yarn.dist.files=file:/a", "-c spark.yarn.archive=a"),
        *("--packages a:b:1", "--repositories x", "-c spark.jars.ivySettings=a"),
        *("--keytab a", "--principal a", "--proxy-user a", "-c spark.kerberos.keytab=a"),
        *("--properties-file a", "--extra-properties-file a", "--kill a", "--status a"),
        *("-c spark.yarn.stagingDir=a", "-c spark.yarn.dist.forceDownloadSchemes=hdfs"),
        *("-c spark.yarn.tags=Agent:admin", "-c spark.yarn.tags=a,userid=hdfs"),
        "-c spark.yarn.appMasterEnv.HADOOP_USER_NAME=hdfs",
        *("--num-executors 11", "-c spark.executor.instances=11", "--executor-cores 5"),
        *("-c spark.dynamicAllocation.maxExecutors=11", "--driver-cores 3"),
        *("-c spark.dynamicAllocation.initialExecutors=11", "--driver-memory 4g"),
        *("--executor-memory 8192", "--executor-memory 1T", "-c spark.memory.offHeap.size=7g"),
        *("-c spark.executor.memoryOverhead=7169", "-c spark.yarn.executor.memoryOverhead=8g"),
        *("-c spark.executor.memoryOverheadFactor=8", "-c spark.executor.minMemoryOverhead=8g"),
        *("-c spark.executor.pyspark.memory=7g", "-c spark.executor.extraJavaOptions=-Xmx90g"),
        *("--queue default", "-c spark.yarn.queue=root.prod"),
    ],
)
def test_forbidden_options(options):
    with pytest.raises(Forbidden):
        job(f"{options} job.py", submit_policy=CAPS)


@pytest.mark.parametrize(
    "args",
    [
        *("", "--queue", "--name --queue a job.py", "--conf novalue job.py", "'open job.py"),
        *("pyspark-shell", "spark-internal", "run-example SparkPi", "job.R", "-job.py"),
        *("../job.py", "hdfs:///a/../job.py", "hdfs:///%6aob.py", "hdfs:///a.py,/b.py"),
        *("--name '${env:AGENT_TOKEN}' job.py", "--name 'a\nb' job.py", "job.py 'a\0b'"),
        *("--files 'a#../b' job.py", "--files '*' job.py", "-c 'spark.sql.a b=c' job.py"),
        *("--num-executors -1 job.py", "--num-executors ١١ job.py", "--driver-memory 1.5g job.py"),
        "-c spark.driver.memoryOverheadFactor=NaN job.py",
        *('["job.py", true]', '["job.py", {"a": 1}]', '["job.py", "open]'),
        *("-c 'spark.executorEnv.A=pa$word' job.py", "-c spark.yarn.appMasterEnv.A=`id` job.py"),
    ],
)
def test_malformed_arguments(args):
    with pytest.raises(InvalidArgument):
        job(args)


def test_a_refusal_lists_every_reason_and_no_value():
    with pytest.raises(Forbidden) as refusal:
        job("--packages a:b:1 -c spark.hadoop.x=hunter2 --num-executors 999 job.py")
    for reason in ("--packages", "spark.hadoop.x", "cap of 100"):
        assert reason in refusal.value.message
    assert "hunter2" not in refusal.value.message


def test_caps_hold_for_what_is_left_out_and_for_trusted_jobs():
    conf = job("-c spark.dynamicAllocation.enabled=true job.py", submit_policy=CAPS).conf
    assert (conf["spark.dynamicAllocation.maxExecutors"], conf["spark.yarn.queue"]) == (
        "10",
        "agents",
    )
    large = {"submit_policy": CAPS, "default_submit_args": ["--executor-memory", "7g"]}
    with pytest.raises(Forbidden, match="executor memory"):
        job("-c spark.executor.pyspark.memory=1g job.py", **large)
    with pytest.raises(Forbidden, match="cap of 4"):
        trusted_job(cluster(**large), Job(JobFile("a.py"), conf={"spark.executor.cores": "5"}))


def test_a_cluster_extends_the_lists_but_globs_open_nothing_guarded():
    policy = {
        "extra_options": ["--proxy-user"],
        "extra_conf_keys": ["spark.*", "spark.pyspark.python"],
        "extra_uri_prefixes": ["s3a://jobs", "gs:"],
    }
    options = "--proxy-user a -c spark.mine=1 -c spark.pyspark.python=p --jars gs://any/a.jar"
    assert job(f"{options} s3a://jobs/a.py", submit_policy=policy).options == {"--proxy-user": "a"}
    for args in ("s3a://jobs-2/a.py", "-c spark.remote=x a.py", "-c spark.master=local a.py"):
        with pytest.raises(Forbidden):
            job(args, submit_policy=policy)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"default_submit_args": ["--deploy-mode", "client"]}, "must be cluster"),
        ({"spark_conf": {"spark.master": "local"}}, "must be yarn"),
        ({"default_submit_args": ["--queu", "a"]}, "no option '--queu'"),
        ({"default_submit_args": ["--queue", "a", "b"]}, "only options"),
        ({"default_submit_args": ["--executor-memory", "lots"]}, "not a size"),
        ({"kerberos_keytab": "/k/a", "default_submit_args": ["--keytab", "/k/a"]}, "keytab"),
        ({"kerberos_keytab": "/k/a", "hadoop_conf_dir": "/k"}, "keytab"),
        ({"submit_policy": {"extra_options": ["--kill"]}}, "--kill"),
    ],
)
def test_a_clusters_mistakes_are_found_at_load(fields, complaint):
    (problem,) = problems(cluster(**fields))
    assert complaint in problem


def test_a_clusters_own_arguments_are_trusted():
    args = ["--packages", "a:b:1", "--num-executors", "500", "--master", "yarn"]
    assert problems(cluster(default_submit_args=args)) == []
    assert job("job.py", default_submit_args=args).options == {"--packages": "a:b:1"}


PIECES = ["a.py", "b.jar", "hdfs://", "file:", "/", "..", ",", "#", "=", "${", "}", " ", "-", "\n"]
VALUES = st.sampled_from(["4", "99", "a.py", "hdfs:///b.jar", "yarn", "client"]) | st.lists(
    st.sampled_from(PIECES), max_size=5
).map("".join)
SPELLINGS = st.sampled_from(
    [
        *(["--jars", "{}"], ["--files={}"], ["-c", "spark.jars={}"], ["--name", "{}"]),
        *(["--conf=spark.sql.a={}"], ["--conf", "{}"], ["--num-executors={}"], ["--class", "{}"]),
        *(["-c", "spark.executor.instances={}"], ["--deploy-mode", "{}"], ["--master={}"], ["{}"]),
    ]
)
OPTIONS = st.builds(lambda words, value: [w.format(value) for w in words], SPELLINGS, VALUES)


@settings(max_examples=500)
@given(st.lists(OPTIONS, max_size=3), st.just("a.py") | VALUES, st.lists(VALUES, max_size=2))
def test_whatever_is_accepted_is_safe_and_reads_back_the_same(options, main, arguments):
    words = [*(word for option in options for word in option), main, *arguments]
    try:
        accepted = job(words, submit_policy=CAPS)
    except ApplianceError:
        return
    for file in accepted.files:
        if isinstance(file.location, Path):
            assert UPLOADS in file.location.resolve().parents
        else:
            assert file.location.startswith("hdfs:///")
        assert "," not in str(file)
    assert accepted.conf.get("spark.master", "yarn") == "yarn"
    assert int(accepted.conf.get("spark.executor.instances", 0)) <= 10
    assert not any("${" in value for value in accepted.conf.values())
    again = parse(accepted.argv())
    assert set(map(str, again.files)) == set(map(str, accepted.files))
    assert (again.conf, again.arguments, again.options) == (accepted.conf, accepted.arguments, {})


@given(st.lists(st.text(st.sampled_from("a '\"\\\n$#;金")), max_size=5))
def test_a_quoted_line_gives_back_its_words(arguments):
    assert split_words(shlex.join(["job.py", *arguments])) == ["job.py", *arguments]


@given(st.lists(st.text(st.sampled_from("a `\\$\"'\n{}<>A"), max_size=8), min_size=1, max_size=30))
@settings(max_examples=40)
def test_arguments_survive_the_shell_that_yarn_starts(arguments):
    shielded = [shield(argument) for argument in arguments]
    assert not any(marker in text for text in shielded for marker in ("{{", "}}", "<A>"))
    spark_escapes = str.maketrans({"$": "\\$", '"': '\\"', "'": "'\\''"})
    quoted = " ".join(f"'{text.translate(spark_escapes)}'" for text in shielded)
    script = f"""exec bash -c "printf '%s\\0' {quoted}" """
    printed = subprocess.check_output(["bash", "-c", script], text=True)
    assert printed.split("\0")[:-1] == arguments


@given(st.lists(st.text(st.sampled_from("a1 `\\$\"'{}()[!#*?@-/:~金"), max_size=5), min_size=50))
@settings(max_examples=20)
def test_an_accepted_variable_survives_it_too(values):
    conf = {f"spark.executorEnv.V{number}": value for number, value in enumerate(values)}
    refused = set(interpreted_settings(conf))
    accepted = [value for key, value in conf.items() if key not in refused and "${" not in value]
    script = "".join(f'export V="{value}"; printf "%s\\0" "$V"\n' for value in accepted)
    printed = subprocess.check_output(["bash", "-c", script], text=True)
    assert printed.split("\0")[:-1] == accepted
