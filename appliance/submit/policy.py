"""From an agent's words to a job that this cluster may run."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from appliance.config.cluster import Cluster
from appliance.errors import Forbidden, InvalidArgument
from appliance.submit import caps, tags
from appliance.submit.allowed_settings import is_allowed
from appliance.submit.arguments import USAGE, parse, split_words
from appliance.submit.job import DEPLOY_MODE, MASTER, TAGS, Job
from appliance.submit.launch_script import interpreted_settings
from appliance.submit.locations import locate

ALLOWED_OPTIONS = ("--verbose",)
NOT_A_SUBMISSION = ("--help", "--version", "--kill", "--status", "--remote")
KEY = re.compile(r"[\w.-]+", re.ASCII)
CLASS_NAME = re.compile(r"[^\W\d][\w$]*(\.[^\W\d][\w$]*)*")
# For Spark's shells and servers, spark-submit reads the application's arguments as more options.
SPARK_TOOL = re.compile(
    r"org\.apache\.spark\.(repl|deploy|launcher|sql\.(hive\.thriftserver|connect|application))\."
)
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
CONTROL_BUT_LAYOUT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
SHOWN_REFUSALS = 10


def agents_job(cluster: Cluster, words: Sequence[str], find_upload: Callable[[str], Path]) -> Job:
    """Reads files: call it in a thread."""
    job = parse(words)
    _check_text(job)
    if cluster.type == "yarn":
        _check_environment(job)
    _refuse(cluster, [*_forbidden_parts(cluster, job), *refused_settings(cluster, job.conf)])
    if not job.main.location:
        raise InvalidArgument("args names no script or jar.", USAGE)
    job = job.relocated(lambda file: locate(file, cluster, find_upload))
    if not str(job.main).endswith((".py", ".jar")):
        raise InvalidArgument("The file to run must end in .py or .jar.", USAGE)
    return _over_defaults(cluster, job)


def trusted_job(cluster: Cluster, job: Job) -> Job:
    """For the appliance's own scripts: files and keys are free, but the caps hold."""
    conf = {**cluster_defaults(cluster).conf, **job.conf}
    _refuse(cluster, list(caps.excesses(cluster.submit_policy, conf, job.conf)))
    return _over_defaults(cluster, job)


def refused_settings(
    cluster: Cluster, asked: Mapping[str, str], beneath: Mapping[str, str] | None = None
) -> list[str]:
    """Why these settings would be refused, on top of the cluster's defaults and `beneath`."""
    policy = cluster.submit_policy
    conf = {**cluster_defaults(cluster).conf, **(beneath or {}), **asked}
    return [
        *(f"--conf {k} is not allowed" for k, v in asked.items() if not is_allowed(policy, k, v)),
        *misplacements(cluster, asked),
        *caps.excesses(policy, conf, asked),
        *tags.refusals(conf.get(TAGS, "") if TAGS in asked else ""),
    ]


def cluster_defaults(cluster: Cluster) -> Job:
    return parse(split_words(cluster.default_submit_args), cluster.spark_conf)


def misplacements(cluster: Cluster, conf: Mapping[str, str]) -> Iterator[str]:
    """Settings that would run the job somewhere else."""
    master, mode = conf.get(MASTER), conf.get(DEPLOY_MODE)
    if cluster.type == "local":
        if master is not None and not caps.LOCAL_MASTER.fullmatch(master):
            yield "--master must be local[N] here, or left out"
        if mode not in (None, "client", "cluster"):
            yield "--deploy-mode must be client or cluster, or left out"
        return
    if master not in (None, "yarn", "yarn-cluster"):
        yield "--master must be yarn here, or left out"
    if mode not in (None, "cluster"):
        yield "--deploy-mode must be cluster, or the driver would run in the appliance"


def _forbidden_parts(cluster: Cluster, job: Job) -> Iterator[str]:
    allowed = {*ALLOWED_OPTIONS, *cluster.submit_policy.extra_options} - {*NOT_A_SUBMISSION}
    yield from (f"{option} is not allowed" for option in job.options if option not in allowed)
    if SPARK_TOOL.match(job.main_class or ""):
        yield "--class names one of Spark's own shells or servers"


def _check_text(job: Job) -> None:
    for key in job.conf:
        if not KEY.fullmatch(key):
            raise InvalidArgument(f"{key!r} is not a setting's name.", "Write --conf spark.x.y=z.")
    if job.main_class and not CLASS_NAME.fullmatch(job.main_class):
        raise InvalidArgument("--class is not a class name.", "Write --class com.example.Main.")
    values = [*job.conf.items(), *job.options.items(), *(("A file", str(f)) for f in job.files)]
    for name, value in values:
        # Spark would replace ${env:NAME} with the submitting host's value.
        if value and ("${" in value or CONTROL.search(value)):
            raise InvalidArgument(
                f"{name} holds '${{' or a control character.", "Write the plain value, on one line."
            )
    if any(CONTROL_BUT_LAYOUT.search(argument) for argument in job.arguments):
        raise InvalidArgument(
            "An argument of the application holds a control character.",
            "Remove it, or upload the value as a file and pass that with --files.",
        )


def _check_environment(job: Job) -> None:
    if keys := list(interpreted_settings(job.conf)):
        raise InvalidArgument(
            f"YARN's shell would change the value of {', '.join(keys[:SHOWN_REFUSALS])}: it reads "
            'double quotes, backticks, backslashes, "$", "{{" and "}}".',
            "Pass this text as an argument of the application, or in a file. "
            "$NAME in capitals is allowed, and means that variable of the node.",
        )


def _refuse(cluster: Cluster, reasons: list[str]) -> None:
    if reasons:
        more = len(reasons) - SHOWN_REFUSALS
        shown = "; ".join(reasons[:SHOWN_REFUSALS]) + (f"; and {more} more" if more > 0 else "")
        raise Forbidden(
            f"Cluster {cluster.id} refuses this job: {shown}.",
            "Drop or lower these (list_clusters shows the caps), "
            "or ask the platform team to widen the cluster's submit_policy.",
        )


def _over_defaults(cluster: Cluster, job: Job) -> Job:
    defaults = cluster_defaults(cluster)
    conf = {**defaults.conf, **job.conf}
    conf.pop(DEPLOY_MODE, None)  # The launcher decides.
    if cluster.type == "yarn":
        conf |= caps.implied_settings(cluster.submit_policy, conf)
    return replace(
        job,
        main_class=job.main_class or (defaults.main_class if job.main.is_jar else None),
        dependencies=tuple(dict.fromkeys([*defaults.dependencies, *job.dependencies])),
        conf=conf,
        options={**defaults.options, **job.options},
    )
