"""What spark_submit hands to the client, and what it says of the client's answer."""

import asyncio
import shlex
import subprocess

import psutil
import pytest

from appliance.config.agent import token_hash
from tests.submit.scripted_client import scripted_cluster
from tests.support.appliance import serve, write_config
from tests.support.waiting import eventually

JOB = "hdfs:///jobs/etl.py"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with scripted_cluster(tmp_path_factory.mktemp("scripted")) as scripted:
        yield scripted


@pytest.fixture(scope="module")
async def app(tmp_path_factory, cluster):
    documents = [
        cluster.document(
            auth_type="simple",
            auth_username="etl",
            default_submit_args=["--queue", "agents"],
            spark_conf={"spark.hadoop.fs.s3a.secret.key": "planted-in-the-cluster"},
            hadoop_conf={"dfs.replication": 2},
        ),
        cluster.document(id="hasty", submit_policy={"client_timeout_seconds": 0.5}),
        {"kind": "Cluster", "id": "archive", "type": "history", "shs_url": cluster.url},
        {
            "kind": "Agent",
            "id": "Other",
            "token_hashes": [token_hash("other-token")],
            "scopes": ["upload", "submit"],
        },
    ]
    environment = {"SOPS_AGE_KEY": "planted-in-the-environment"}
    async with serve(tmp_path_factory.mktemp("appliance"), documents, env=environment) as served:
        yield served


def submit(agent, *args, **arguments):
    return agent.call("spark_submit", cluster_id="prod", args=list(args), **arguments)


def refusal(agent, *args, cluster_id="prod", **arguments):
    return agent.error("spark_submit", cluster_id=cluster_id, args=list(args), **arguments)


async def test_the_client_gets_a_rebuilt_command_and_little_else(app, cluster, tmp_path):
    text = f"$(touch {tmp_path}/ran); `id` ${{HOME}} *"
    answer = await submit(app, "--num-executors", 3, JOB, "accept", text, "--master", "local")

    launch = cluster.launches()[-1]
    command = " ".join(launch["argv"])
    assert answer["app_id"] == cluster.applications()[-1]["id"]
    assert command.startswith("--master yarn --deploy-mode cluster ")
    assert "--queue agents --num-executors 3" in command
    assert "spark.hadoop.dfs.replication=2" in command
    assert "spark.hadoop.yarn.resourcemanager.hostname=127.0.0.1" in command
    assert shlex.split(answer["command"])[-5:] == [JOB, "accept", text, "--master", "local"]
    shielded = text.replace("`", "\\`")
    assert launch["argv"][-5:] == [JOB, "accept", shielded, "--master", "local"]
    assert not (tmp_path / "ran").exists()
    assert launch["environment"]["HADOOP_USER_NAME"] == "etl"
    assert not {"AGENT_TOKEN", "SOPS_AGE_KEY", "SPARK_HOME"} & launch["environment"].keys()


async def test_tags_name_the_submission_and_its_agent(app, cluster):
    async with app.agent("other-token") as other:
        await submit(other, "--conf", "spark.yarn.tags=Nightly", JOB)
    unique, *rest = cluster.applications()[-1]["applicationTags"].split(",")
    assert unique.startswith("appliance-")
    assert rest == ["agent:other", "nightly"]


async def test_a_dry_run_starts_nothing_and_keeps_the_key_free(app, cluster):
    before = cluster.launches()
    answer = await submit(app, JOB, "first", dry_run=True, idempotency_key="dry")
    assert (answer["app_id"], answer["exit_code"]) == (None, None)
    assert answer["command"].endswith(f"{JOB} first")
    assert cluster.launches() == before
    assert (await submit(app, JOB, idempotency_key="dry"))["app_id"]


async def test_refusals_start_nothing(app, cluster):
    await app.call("upload_file", path="app.jar", content="PK")
    before = cluster.launches()
    assert (await refusal(app, "--deploy-mode", "client", JOB))["code"] == "forbidden"
    assert (await refusal(app, "missing.py"))["code"] == "not_found"
    assert (await refusal(app))["code"] == "invalid_argument"
    assert (await refusal(app, JOB, "x" * 200_000))["code"] == "too_large"
    assert "more" not in (await refusal(app, *[[]] * 100))["message"]
    assert "work_dir" in (await refusal(app, "app.jar"))["message"]
    assert "cannot run jobs" in (await refusal(app, JOB, cluster_id="archive"))["message"]
    assert cluster.launches() == before


async def test_an_agent_runs_only_its_own_uploads(app, cluster):
    await app.call("upload_file", path="jobs/mine.py", content="the operator's")
    assert "jobs/mine.py" in (await refusal(app, "mine.py"))["hint"]
    async with app.agent("other-token") as other:
        error = await refusal(other, "jobs/mine.py")
        assert (error["code"], "mine.py" in error["hint"]) == ("not_found", False)
        await other.call("upload_file", path="jobs/mine.py", content="the other's")
    await submit(app, "./jobs/mine.py")
    assert cluster.applications()[-1]["script"] == "the operator's"


async def test_a_client_that_logs_no_id_is_followed_by_its_tag(app, cluster):
    assert (await submit(app, JOB, "silent"))["app_id"] == cluster.applications()[-1]["id"]
    crashed = await submit(app, JOB, "crash")
    assert (crashed["app_id"], crashed["exit_code"]) == (cluster.applications()[-1]["id"], 1)


async def test_an_echoed_id_is_not_taken_for_the_application(app):
    answer = await submit(app, JOB, "fail", "Submitted application application_1_0001")
    assert answer["app_id"] is None


async def test_a_failure_is_diagnosed_and_frees_its_key(app):
    output = (
        'Exception in thread "main" org.apache.hadoop.security.AccessControlException: '
        'Permission denied: user=etl, access=WRITE, inode="/user":hdfs:supergroup:drwxr-xr-x'
    )
    failed = await submit(app, JOB, "fail", output, idempotency_key="again")
    assert (failed["app_id"], failed["exit_code"]) == (None, 1)
    assert output in failed["stderr"]
    assert "permission" in failed["cause"]["rule"]
    assert (await submit(app, JOB, idempotency_key="again"))["app_id"]


async def test_a_claim_of_success_is_never_run_again(app, cluster):
    answer = await submit(app, JOB, "pretend", idempotency_key="doubt")
    before = cluster.launches()
    assert answer["app_id"] is None
    assert "doubt" in answer["note"]
    assert (await refusal(app, JOB, "pretend", idempotency_key="doubt"))["code"] == "conflict"
    assert cluster.launches() == before


async def test_a_failure_that_the_cluster_cannot_confirm_keeps_its_key(app, cluster):
    cluster.is_up = False
    try:
        answer = await submit(app, JOB, "crash", idempotency_key="unsure")
    finally:
        cluster.is_up = True
    assert (answer["app_id"], "unsure" in answer["note"]) == (None, True)
    again = await submit(app, JOB, "crash", idempotency_key="unsure")
    assert (again["app_id"], again["replayed"]) == (cluster.applications()[-1]["id"], True)


async def test_only_the_end_of_the_output_is_returned(app):
    answer = await submit(app, JOB, "chatter")
    assert len(answer["stderr"]) < 2000
    assert "left out" in answer["stderr"]
    assert answer["stderr"].endswith(f"{answer['app_id']}\n")


async def test_secrets_reach_the_client_but_no_answer_or_file(app, cluster):
    secrets = ["planted-in-conf", "planted-in-args", "planted-in-the-cluster"]
    answer = await submit(
        app,
        *("--conf", f"spark.executorEnv.DB_PASSWORD={secrets[0]}"),
        *(JOB, "fail", "--password", secrets[1]),
    )
    assert all(secret in " ".join(cluster.launches()[-1]["argv"]) for secret in secrets)
    assert "planted" not in str(answer)
    assert not [f for f in app.state.rglob("*") if f.is_file() and b"planted" in f.read_bytes()]


async def test_shielding_does_not_hide_a_secret_from_masking(app):
    answer = await submit(app, JOB, "fail", "--password", "a`planted", "token=b}}planted")
    assert answer["stderr"] == "--password *** token=***\n"
    assert "planted" not in answer["command"]


async def test_a_hung_client_is_ended(app, cluster):
    error = await refusal(app, JOB, "hang", cluster_id="hasty")
    assert error["code"] == "timeout"
    assert "was ended" in error["message"]
    hung = [launch["pid"] for launch in cluster.launches() if "hang" in launch["argv"]]
    assert not any(map(psutil.pid_exists, hung))


async def test_one_key_submits_once(app, cluster):
    before = len(cluster.launches())
    answers = await asyncio.gather(*(submit(app, JOB, idempotency_key="once") for _ in range(8)))
    answers.append(
        await app.call("spark_submit", cluster_id="prod", args=JOB, idempotency_key="once")
    )
    assert len({answer["app_id"] for answer in answers}) == 1
    assert sum(answer.get("replayed", False) for answer in answers) == 8
    assert (await refusal(app, JOB, "other", idempotency_key="once"))["code"] == "conflict"
    assert (await refusal(app, JOB, cluster_id="hasty", idempotency_key="once"))[
        "code"
    ] == "conflict"
    assert len(cluster.launches()) == before + 1
    async with app.agent("other-token") as other:
        assert (await submit(other, JOB, idempotency_key="once"))["app_id"] != answers[0]["app_id"]


async def test_the_answer_does_not_wait_for_the_client_and_its_files_go(app, cluster):
    await app.call("upload_file", path="job.py", content="pass")
    answer = await submit(app, "job.py", "linger")
    assert answer["app_id"]
    assert answer["exit_code"] is None
    cluster.open_gate()
    await eventually(lambda: not list((app.state / "submissions").iterdir()))


@pytest.mark.slow
async def test_tags_name_the_commit_that_was_served(tmp_path, scripted):
    repository = write_config(tmp_path / "repository", [scripted.document()])
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.test"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Add prod"], ["rev-parse", "HEAD"]):
        commit = subprocess.check_output([*git, *command], text=True).strip()
    async with serve(tmp_path, None, args=["--git", repository.as_uri()]) as served:
        await eventually(lambda: submit(served, JOB))
    assert f"commit:{commit}" in scripted.applications()[0]["applicationTags"].split(",")
