import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance import limits
from appliance.config.agent import token_hash
from appliance.config.kinds import KINDS, known_keys
from appliance.config.loader import Loader
from appliance.config.revision import ConfigError
from tests.support.appliance import write_config

CLUSTER = "kind: Cluster\nid: prod\nname: Zürich 生产\ntype: yarn\nrm_url: http://rm:8088\n"
AGENT = f"kind: Agent\nid: etl\ntoken_hashes: {token_hash('t')}\nscopes: [read]\n"


def places(problems):
    return {
        (problem.file.removeprefix("clusters.d/"), problem.line, problem.key)
        for problem in problems
    }


def test_the_example_loads_without_a_key():
    revision = Loader().load(Path(__file__).parents[2])
    assert revision.clusters["local"].allow_host_execution
    assert not revision.secrets


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": CLUSTER.replace("\n", "\r\n")},
        {"a.yaml": CLUSTER.encode("utf-8-sig")},
        {"a.yaml": CLUSTER.encode("utf-16")},
        {"a.yaml": CLUSTER.rstrip()},
        {"team/生产 é.YML": CLUSTER},
        {"a.yaml": f"# A comment\n---\n---\n{CLUSTER}...\n---\n# Nothing\n"},
        {"a.yaml": CLUSTER, "empty.yaml": "", "notes.md": "[", ".a.yaml": "[", "a.yaml~": "["},
        {"a.yaml": CLUSTER.replace("yarn", "YARN").replace("8088", "8088/")},
        {"a.yaml": CLUSTER.replace("Cluster", "cluster") + "url_allowlist:\n#  - https://a/*\n"},
        {"a.yaml": CLUSTER.replace("type: yarn", "<<: &shared {type: yarn}") + "is_active: yes"},
    ],
)
def test_files_as_people_save_them_load_alike(load, files):
    (cluster,) = load(files).clusters.values()
    assert cluster.model_dump(exclude_defaults=True) == {
        "id": "prod",
        "name": "Zürich 生产",
        "rm_url": ("http://rm:8088",),
    }


def test_every_problem_is_reported_at_once_with_its_place_and_fix(problems):
    found = problems(
        {
            "a.yaml": CLUSTER + "shs_uri: http://h\nsubmit_policy:\n  max_executor: 3\n",
            "b.yaml": "kind: Cluster\nid: b\ntype: yran\nrate_limit_per_min: ten\n---\nkind: Agnet",
            "c.yaml": AGENT + "clusters:\n  - b\n",
            "d.yaml": "kind: Cluster\nid: prod\nauth_type: basic\n",
        }
    )
    assert {(p.file[11:], p.line, p.key, p.fix) for p in found} == {
        ("a.yaml", 6, "shs_uri", "did you mean shs_url?"),
        ("a.yaml", 8, "submit_policy.max_executor", "did you mean max_executors?"),
        ("b.yaml", 3, "type", "did you mean yarn?"),
        ("b.yaml", 4, "rate_limit_per_min", "write a whole number, without a unit"),
        ("b.yaml", 6, "kind", "did you mean Agent?"),
        ("d.yaml", 1, "rm_url", "add it"),
        ("d.yaml", 1, "auth_username", "add it"),
        ("d.yaml", 1, "auth_password", "add it"),
        ("d.yaml", 2, "id", "change or remove one of the two"),
    }


def test_an_unknown_key_does_not_hide_a_missing_one(problems):
    found = problems("kind: Cluster\nid: a\ncolour: red\n")
    assert {problem.key for problem in found} == {"colour", "rm_url"}
    assert [problem.key for problem in problems("kind: Cluster\nid: a\nrm_uri: x\n")] == ["rm_uri"]


def test_references_between_documents_are_checked(problems):
    model = "kind: Model\nid: m\nbase_url: http://m\nmodel: x\nroles: planner\nfallback: m\n"
    found = problems(
        {
            "a.yaml": CLUSTER,
            "b.yaml": AGENT + "clusters: [prod, prd]\n",
            "c.yaml": AGENT.replace("etl", "operator"),
            "d.yaml": model,
        }
    )
    assert places(found) == {
        ("b.yaml", 5, "clusters[1]"),
        ("c.yaml", 2, "id"),
        ("c.yaml", 3, "token_hashes"),
        ("d.yaml", 6, "fallback"),
    }
    assert "did you mean prod?" in {problem.fix for problem in found}


def test_a_broken_file_does_not_make_references_to_it_dangle(problems):
    found = problems({"a.yaml": CLUSTER + "[", "b.yaml": AGENT + "clusters: prod"})
    assert {problem.file for problem in found} == {"clusters.d/a.yaml"}


def test_an_agent_whose_clusters_were_all_commented_out_does_not_get_all(problems):
    assert places(problems(AGENT + "clusters:\n#  - prod\n")) == {("a.yaml", 5, "clusters")}


def test_a_token_in_place_of_its_hash_is_refused_and_not_repeated(problems):
    (problem,) = problems(AGENT.replace(token_hash("t"), "the-token-itself"))
    assert "never the token" in problem.message
    assert "the-token-itself" not in str(problem)


@pytest.mark.parametrize(
    "text",
    [AGENT + "expires: 20300131", AGENT + "expires: 01/02/2030", CLUSTER + "analyzer: {x: nan}"],
)
def test_a_value_that_would_be_misread_is_refused(problems, text):
    (problem,) = problems(text)
    assert problem.line == len(text.splitlines())


def test_a_plain_value_that_resembles_ciphertext_does_not_drop_its_document(problems):
    assert places(problems(CLUSTER + "rate_limit_per_min: enc[5]")) == {
        ("a.yaml", 6, "rate_limit_per_min")
    }


def test_unencrypted_secrets_among_settings_are_masked_unless_they_are_words(load):
    settings = """\
hadoop_conf: {fs.s3a.secret.key: Store7Key9, javax.jdo.option.ConnectionPassword: hive}
spark_conf: {spark.mongodb.uri: "mongodb://etl:Mongo5pass@db/x", spark.app.name: Report2024}
default_submit_args: [--driver-java-options, -Ddb.password=Option3pass -Xss4m]
"""
    assert load(CLUSTER + settings).secrets == {"Store7Key9", "Mongo5pass", "Option3pass"}


def test_defaults_merge_under_each_cluster(load):
    defaults = (
        "kind: Defaults\nrate_limit_per_min: 3\nshs_url: http://h\n"
        "default_submit_args: [--queue, a]\nanalyzer: {x: 1, y: 2}\n"
    )
    own = "shs_url: null\ndefault_submit_args: [--num-executors, 4]\nanalyzer: {y: 5}\n"
    cluster = load({"a.yaml": CLUSTER + own, "z.yaml": defaults}).clusters["prod"]
    assert cluster.rate_limit_per_min == 3
    assert cluster.shs_url is None
    assert cluster.default_submit_args == ("--num-executors", "4")
    assert cluster.analyzer == {"x": 1, "y": 5}


def test_a_fault_in_defaults_is_reported_once_and_there(problems):
    found = problems(
        {
            "a.yaml": CLUSTER,
            "b.yaml": "kind: Defaults\nssl_verify: maybe",
            "c.yaml": "kind: Defaults",
        }
    )
    assert [(problem.file, problem.line) for problem in found] == [("clusters.d/b.yaml", 2)]


def test_two_defaults_may_not_set_the_same_key(problems):
    defaults = "kind: Defaults\nrate_limit_per_min: 3\n"
    (problem,) = problems({"a.yaml": defaults, "b.yaml": defaults})
    assert "clusters.d/a.yaml:2" in problem.message


def test_links_may_not_leave_the_folder(problems, folder, tmp_path):
    (tmp_path / "outside.yaml").write_text(CLUSTER)
    documents = folder / "clusters.d"
    documents.mkdir(parents=True)
    (documents / "file.yaml").symlink_to(tmp_path / "outside.yaml")
    (documents / "folder").symlink_to(tmp_path)
    (documents / "loop").symlink_to(".")
    (documents / "self.yaml").symlink_to("self.yaml")
    os.mkfifo(documents / "pipe.yaml")
    assert {problem.file[11:]: problem.message[:14] for problem in problems("")} == {
        "file.yaml": "is a link or p",
        "folder": "is a link or p",
        "loop": "is a loop of l",
        "self.yaml": "cannot be read",
        "pipe.yaml": "is not a regul",
    }


def test_an_oversized_file_is_refused(problems):
    (problem,) = problems("#" * (limits.CONFIG_FILE_BYTES + 1))
    assert "too large" in problem.message


def test_a_folder_without_documents_is_told_apart_from_a_wrong_folder(load, tmp_path):
    assert load("").clusters == {}
    with pytest.raises(ConfigError, match=r"holds clusters\.d/"):
        Loader().load(tmp_path / "elsewhere")


def test_rules_are_passed_on_with_their_place(load):
    (rule,) = load({"a.yaml": "", "../rules/mine.yml": "# Ours\nid: x\nratio: 0.10\n"}).rules
    assert (rule.file, rule.line, rule.data) == ("rules/mine.yml", 2, {"id": "x", "ratio": 0.1})


ODD_VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1.5, "", "x", "ENC[", "\0", "http://[", "a/b", "9" * 300]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("url"), inner),
    max_leaves=3,
)
ODD_DOCUMENTS = st.sampled_from(list(KINDS)).flatmap(
    lambda kind: st.dictionaries(st.sampled_from([*known_keys(kind), "sops"]), ODD_VALUES).map(
        lambda fields: {"kind": kind, "id": "a"} | fields
    )
)


@given(st.lists(ODD_DOCUMENTS, max_size=3))
def test_any_documents_load_or_get_a_placed_problem(tmp_path_factory, documents):
    found = Loader().inspect(write_config(tmp_path_factory.mktemp("odd"), documents))
    problems = [*found.findings.problems, *found.findings.absent]
    assert all(problem.file and problem.line for problem in problems)
    draft = found.draft
    loaded = len(draft.clusters) + len(draft.agents) + len(draft.datasets) + len(draft.models)
    assert problems or loaded == sum(document["kind"] != "Defaults" for document in documents)
