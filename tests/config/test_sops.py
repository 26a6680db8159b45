import os

import pytest

CLUSTER = """\
kind: Cluster
id: prod

rm_url: [https://rm:8090]
auth_type: basic
auth_username: agent
auth_password: "0123 hunter2"
rate_limit_per_min: 5
hadoop_conf:
  fs.s3a.secret.key: object-store-key
"""


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_every_document_is_decrypted(load, keyring, whole, save):
    sealed = keyring.seal(f"{CLUSTER}---\n{CLUSTER.replace('prod', 'dr')}---\n", whole=whole)
    assert not any(text in sealed for text in ("hunter2", "rm:8090", "object-store-key"))
    revision = load(save(sealed))
    assert list(revision.clusters) == ["prod", "dr"]
    assert revision.clusters["dr"].auth_password.get_secret_value() == "0123 hunter2"
    assert revision.clusters["dr"].rm_url == ("https://rm:8090",)
    assert revision.secrets == {"0123 hunter2", "YWdlbnQ6MDEyMyBodW50ZXIy", "object-store-key"}


def test_the_shipped_rule_encrypts_the_usual_secret_settings(keyring):
    names = ["fs.s3a.session.token", "fs.adl.oauth2.credential", "fs.gs.auth.private.key"]
    names += ["fs.s3a.encryption.key", "fs.s3n.awsAccessKeyId", "db.passwd", "service.apiKey"]
    sealed = keyring.seal(CLUSTER + "".join(f"  {name}: hunter2\n" for name in names))
    assert "hunter2" not in sealed


def test_a_hand_edit_concerns_the_cluster_of_a_file_that_has_only_one(problems, keyring):
    both = keyring.seal(f"{CLUSTER.replace('prod', 'a')}---\n{CLUSTER.replace('prod', 'b')}")
    files = {"one.yaml": keyring.seal(CLUSTER), "two.yaml": both}
    found = problems({name: text.replace("min: 5", "min: 6") for name, text in files.items()})
    assert [(problem.key, problem.cluster) for problem in found] == [
        ("sops", "prod"),
        ("sops", None),
    ]


def test_only_changed_files_are_decrypted(load, problems, keyring):
    load({"a.yaml": keyring.seal(CLUSTER), "b.yaml": ""})
    changed = keyring.seal(CLUSTER.replace("prod", "dr"))
    keyring.key_file.write_text("")
    (problem,) = problems({"b.yaml": changed})
    assert problem.file == "clusters.d/b.yaml"
    assert "no key" in problem.message


def test_a_key_that_arrives_later_is_used(load, problems, keyring, monkeypatch):
    sealed = keyring.seal(CLUSTER)
    with monkeypatch.context() as keyless:
        keyless.setenv("SOPS_AGE_KEY_FILE", os.devnull)
        assert "SOPS_AGE_KEY_FILE" in problems(sealed)[0].fix
    assert "prod" in load(sealed).clusters


def test_a_value_edited_by_hand_is_refused(problems, keyring):
    (problem,) = problems(keyring.seal(CLUSTER).replace("per_min: 5", "per_min: 0"))
    assert "MAC" in problem.message
    assert "sops edit" in problem.fix


def test_a_document_appended_by_hand_is_refused(problems, keyring):
    (problem,) = problems(keyring.seal(CLUSTER) + "---\nkind: Defaults\nssl_verify: false\n")
    assert "no MAC" in problem.message


def test_mac_only_encrypted_is_refused(problems, keyring):
    (problem,) = problems(keyring.seal(CLUSTER, "--mac-only-encrypted"))
    assert "mac_only_encrypted" in problem.message


def test_a_secret_that_sops_left_in_plain_text_is_refused(problems, keyring):
    sealed = keyring.seal(CLUSTER, "--encrypted-regex", "_url$", whole=True)
    (problem,) = problems(sealed)
    assert "plain text" in problem.message
    assert sealed.splitlines()[problem.line - 1].startswith("auth_password:")


def test_a_problem_has_the_line_of_the_stored_file_and_no_decrypted_value(problems, keyring):
    sealed = keyring.seal(f"{CLUSTER}---\nkind: Cluster\nid: b\nrm_url: http://h:hunter2/\n")
    (problem,) = problems(sealed)
    assert sealed.splitlines()[problem.line - 1].startswith("rm_url: ENC[")
    assert "hunter2" not in str(problem)


def test_a_missing_program_is_named(problems, keyring, monkeypatch, tmp_path):
    sealed = keyring.seal(CLUSTER)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "cannot run sops" in problems(sealed)[0].message
