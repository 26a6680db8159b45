"""Builds a revision from entries, carrying on past each problem so that all are reported."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import SecretStr

from appliance.config.agent import Agent
from appliance.config.cluster import Cluster
from appliance.config.cross_checks import cross_check, host_execution_beside_secrets
from appliance.config.dataset import Dataset
from appliance.config.entry import Entry
from appliance.config.fields import Document
from appliance.config.key_paths import leaves
from appliance.config.kinds import KINDS, overlay
from appliance.config.model import Model
from appliance.config.references import Findings, References
from appliance.config.revision import Problem, Revision
from appliance.config.sops import is_ciphertext
from appliance.config.validation import suggest, validate
from appliance.masking import secrets_in
from appliance.masking.names import is_secret_name, is_secret_value, looks_generated

D = TypeVar("D", bound=Document)
_SETTINGS = ("hadoop_conf", "spark_conf", "default_submit_args", "options", "parameters")


class Assembly:
    def __init__(self, references: References, findings: Findings) -> None:
        self._references = references
        self._problems = findings.problems
        self._documents: list[tuple[Entry, Document]] = []

    def build(self, entries: Sequence[Entry], *, complete: bool) -> Revision:
        known = [entry for entry in entries if self._has_kind(entry)]
        defaults: dict[str, Any] = {}
        for entry in sorted(known, key=lambda entry: entry.kind != "Defaults"):
            kind = str(entry.kind)
            data = self._references.resolve(entry, kind)
            if kind == "Cluster":
                data = overlay(defaults, data)
            document, problems = validate(entry, kind, data)
            self._problems += problems
            if document:
                self._documents.append((entry, document))
            if kind == "Defaults":
                # What is wrong here is not reported again for each cluster.
                faulty = {str(p.key).partition(".")[0].partition("[")[0] for p in problems}
                defaults = overlay(defaults, {k: v for k, v in data.items() if k not in faulty})

        complete &= len(known) == len(entries) and not any(("id",) in e.locked for e in known)
        self._problems += cross_check(known, complete=complete)
        for entry, document in self._documents:
            if isinstance(document, Cluster) and document.allow_host_execution:
                self._problems += host_execution_beside_secrets(entry, known)

        clusters = {cluster.id: cluster for cluster in self._all(Cluster)}
        fingerprints = self._references.fingerprints
        return Revision(
            clusters=clusters,
            agents={agent.id: agent for agent in self._all(Agent)},
            datasets=tuple(self._all(Dataset)),
            models={model.id: model for model in self._all(Model)},
            secrets=frozenset(self._secrets()),
            locate=partial(_locate, known),
            cluster_digests={id_: _digest(found, fingerprints) for id_, found in clusters.items()},
        )

    def _has_kind(self, entry: Entry) -> bool:
        if entry.kind not in KINDS and ("kind",) not in entry.locked:
            message = "unknown kind" if entry.kind else "is required"
            self._problems.append(entry.problem(("kind",), message, suggest(entry.kind, KINDS)))
        return entry.kind in KINDS

    def _all(self, kind: type[D]) -> list[D]:
        return [document for _, document in self._documents if isinstance(document, kind)]

    def _secrets(self) -> Iterator[str]:
        for entry, document in self._documents:
            for _, value in document:
                if isinstance(value, SecretStr) and value.get_secret_value().strip():
                    yield value.get_secret_value().strip()
            if isinstance(document, Cluster) and document.auth_password:
                pair = f"{document.auth_username}:{document.auth_password.get_secret_value()}"
                yield b64encode(pair.encode()).decode()
            yield from _among_settings(entry)


def _among_settings(entry: Entry) -> Iterator[str]:
    """Such as an object store's key among the Hadoop settings, which a job may log with no name.

    An unencrypted one may be a word such as `hive`: that is masked only beside its name.
    """
    for key in _SETTINGS:
        for path, value in leaves(entry.data.get(key), (key,)):
            if not isinstance(value, str) or is_ciphertext(value):
                continue
            name = str(path[-1])
            is_secret = is_secret_name(name) and is_secret_value(name, value)
            if is_secret and (path in entry.encrypted or looks_generated(value)):
                yield value
            yield from filter(looks_generated, secrets_in(value))


def _locate(entries: Sequence[Entry], cluster_id: str, problem: Problem) -> Problem:
    """In the cluster's own document, unless only Defaults sets the key."""
    path = tuple(str(problem.key).split(".", 1))
    own = [entry for entry in entries if (entry.kind, entry.id) == ("Cluster", cluster_id)]
    candidates = [*own, *(entry for entry in entries if entry.kind == "Defaults")]
    entry = next((entry for entry in candidates if path in entry.lines), own[0])
    return entry.problem(path, problem.message, problem.fix)


def _digest(cluster: Cluster, fingerprints: Mapping[Path, str]) -> str:
    def content(value: Any) -> Any:
        if isinstance(value, SecretStr):
            return value.get_secret_value()
        if isinstance(value, dict):
            return sorted(value.items())
        return (value, fingerprints.get(value)) if isinstance(value, Path) else value

    return hashlib.sha256(repr([content(value) for _, value in cluster]).encode()).hexdigest()
