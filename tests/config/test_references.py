import shutil
import subprocess

import pytest
import trustme

CLUSTER = "kind: Cluster\nid: prod\nrm_url: http://rm:8088\n"
BEARER = CLUSTER + "auth_type: bearer\n"


def certificate():
    return trustme.CA().cert_pem.bytes()


def test_named_files_outlive_the_folder(load, folder):
    pem = certificate()
    names = "ssl_ca_bundle: ca/a.pem\nhadoop_conf_dir: ../hadoop\nspark_submit_execute_bin: ./run\n"
    cluster = load(
        {
            "team/a.yaml": CLUSTER + names,
            "team/ca/a.pem": pem,
            "team/run": "#!/bin/sh\necho wrapped",
            "hadoop/core-site.xml": "<configuration/>",
        }
    ).clusters["prod"]
    shutil.rmtree(folder)
    assert cluster.ssl_ca_bundle.read_bytes() == pem
    assert (cluster.hadoop_conf_dir / "core-site.xml").read_text() == "<configuration/>"
    assert subprocess.check_output([cluster.spark_submit_execute_bin]) == b"wrapped\n"


def test_a_path_in_defaults_starts_at_the_defaults_file(load):
    pem = certificate()
    files = {"d.yaml": "kind: Defaults\nssl_ca_bundle: a.pem", "a.pem": pem, "x/a.yaml": CLUSTER}
    assert load(files).clusters["prod"].ssl_ca_bundle.read_bytes() == pem


def test_a_cluster_changes_only_with_its_settings_or_what_they_name(load, tmp_path):
    mounted = tmp_path / "token"
    mounted.write_text("first-token\n")
    text = BEARER + f"auth_token_file: {mounted}\nssl_ca_bundle: a.pem\nhadoop_conf_dir: h\n"
    first = load({"a.yaml": text, "a.pem": certificate(), "h/core-site.xml": "1"})
    assert first.secrets == {"first-token"}
    moved = load({"a.yaml": None, "b.yaml": "# Moved\n" + text, "c.yaml": "kind: Defaults"})
    assert moved.cluster_digests == first.cluster_digests

    revisions = [first, load({"a.pem": certificate()}), load({"h/core-site.xml": "2"})]
    mounted.write_text("second-token")
    revisions.append(load({}))
    assert len({revision.cluster_digests["prod"] for revision in revisions}) == 4
    assert (first.clusters["prod"].hadoop_conf_dir / "core-site.xml").read_text() == "1"


def test_a_rotated_bundle_gives_a_model_a_new_path_and_so_new_connections(load, tmp_path):
    mounted = tmp_path / "ca.pem"
    model = "kind: Model\nid: m\nbase_url: https://m\nmodel: x\nroles: planner\n"
    bundles = {}
    for pem in certificate(), certificate():
        mounted.write_bytes(pem)
        bundles[pem] = load(f"{model}ssl_ca_bundle: {mounted}").models["m"].ssl_ca_bundle
    assert [path.read_bytes() for path in bundles.values()] == list(bundles)


@pytest.mark.parametrize("token", ["first\nsecond", "tök-value"])
def test_a_token_that_no_header_can_hold_is_refused(problems, tmp_path, token):
    (tmp_path / "token").write_text(token)
    (problem,) = problems(BEARER + f"auth_token_file: {tmp_path}/token")
    assert (problem.key, problem.message) == ("auth_token", "write it as one line of ASCII")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("auth_token: hunter2", "plain text"),
        ("auth_token: ENC[AES256_GCM,data:abc]", "no sops section"),
        ("auth_token_file: junk", "plain text inside the configuration folder"),
        ("auth_token_file: {outside}/absent", "cannot be read"),
        ("auth_token_file: {outside}/empty", "is empty"),
        ("kerberos_keytab: junk", "plain text inside the configuration folder"),
        ("ssl_ca_bundle: junk", "no certificate"),
        ("ssl_ca_bundle: absent.pem", "cannot be read"),
        ("ssl_ca_bundle: ../../empty", "outside the configuration folder"),
        ("hadoop_conf_dir: junk", "not a folder"),
        ("hadoop_conf_dir: {outside}/absent", "not a folder"),
        ("spark_submit_execute_bin: {outside}/empty", "not an executable"),
    ],
)
def test_what_a_document_names_is_checked(problems, tmp_path, line, message):
    (tmp_path / "empty").touch()
    (problem,) = problems({"a.yaml": CLUSTER + line.format(outside=tmp_path), "junk": "hunter2"})
    assert (problem.line, problem.key) == (4, line.partition(":")[0])
    assert message in problem.message
    assert "hunter2" not in str(problem)


def test_host_execution_is_refused_beside_a_secret(problems, tmp_path):
    (tmp_path / "token").write_text("a-token")
    (problem,) = problems(
        {
            "a.yaml": BEARER + f"auth_token_file: {tmp_path}/token",
            "b.yaml": "kind: Cluster\nid: laptop\ntype: local\nallow_host_execution: true",
        }
    )
    assert (problem.file, problem.line) == ("clusters.d/b.yaml", 4)
    assert "clusters.d/a.yaml" in problem.message
