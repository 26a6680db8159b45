"""Reads a configuration folder into a revision. It blocks: the server runs it in a thread."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path

from appliance.config.assembly import Assembly
from appliance.config.entry import Entry
from appliance.config.reader import Reader
from appliance.config.references import Findings, References
from appliance.config.revision import BUILT_IN_RULES, ConfigError, Problem, Revision, RuleDocument
from appliance.config.tree import Stamps, Tree

DOCUMENTS, RULES = "clusters.d", "rules"


def configuration_folder(named: Path) -> Path:
    """People also name clusters.d/ itself. Links stay as they are: a sidecar may swap one."""
    folder = Path(os.path.abspath(named))  # noqa: PTH100
    is_inner = folder.name == DOCUMENTS and not (folder / DOCUMENTS).exists()
    return folder.parent if is_inner else named


@dataclass(frozen=True)
class Inspection:
    """All that could be read of a folder, whatever is wrong with the rest."""

    draft: Revision
    findings: Findings
    files: dict[str, bytes]
    entries: list[Entry]
    stamps: Stamps
    """Of everything that was read, the mounts included."""
    mounts: Stamps

    def revision(self) -> Revision:
        found = self.findings
        if problems := [*found.problems, *found.locked, *found.absent]:
            raise ConfigError(problems)
        return self.draft


class Loader:
    """Parses and decrypts only the files that changed since its last load."""

    def __init__(self) -> None:
        self._reader = Reader()

    def load(self, folder: Path, commit: str | None = None) -> Revision:
        return self.inspect(folder, commit).revision()

    def inspect(self, folder: Path, commit: str | None = None) -> Inspection:
        tree = Tree(folder)
        files = tree.yaml_files(DOCUMENTS)
        if tree.root / RULES != BUILT_IN_RULES.resolve():  # As it is for the checkout's example.
            files |= tree.yaml_files(RULES)
        findings = Findings()
        if not (tree.root / DOCUMENTS).is_dir():
            fix = f"name the folder that holds {DOCUMENTS}/"
            findings.problems.append(Problem("there is no such folder", DOCUMENTS, fix=fix))

        entries: list[Entry] = []
        for reading in self._reader.read_all(files).values():
            entries += reading.entries
            findings.problems += reading.problems
            findings.locked += [reading.locked] if reading.locked else []
        documents = [entry for entry in entries if entry.file.startswith(DOCUMENTS)]
        rules = [entry for entry in entries if entry.file.startswith(RULES) and not entry.locked]

        references = References(tree, findings)
        complete = not tree.problems and not findings.problems
        draft = Assembly(references, findings).build(documents, complete=complete)
        findings.problems += tree.problems

        draft = replace(
            draft,
            rules=tuple(RuleDocument(rule.file, rule.line(), rule.data) for rule in rules),
            commit=commit,
            digest=_digest(files),
        )
        stamps = {**tree.stamps, **references.mounts}
        return Inspection(draft, findings, files, entries, stamps, references.mounts)


def _digest(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(b"%b\0%d\0%b" % (name.encode(), len(content), content))
    return digest.hexdigest()
