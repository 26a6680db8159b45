"""Validates a folder as the server would, and prints every problem at once."""

import asyncio
import tempfile
from pathlib import Path

import click

from appliance.commands.check.against import Baseline
from appliance.commands.check.meaning import code, markdown
from appliance.commands.check.probe import probe
from appliance.config.git import GitError
from appliance.config.loader import Inspection, Loader, configuration_folder
from appliance.config.revision import ConfigError, Problem
from appliance.pipeline.audit import catalog_problems
from appliance.runtime.snapshot import prepare
from appliance.state.folder import StateFolder


@click.command("check")
@click.argument("folder", default=".", type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--against", metavar="REF", help="Say in Markdown what changed since a Git ref.")
@click.option("--probe", "probing", is_flag=True, help="Try each endpoint, with its credentials.")
@click.option("--strict", is_flag=True, help="Fail when a key or a mounted secret is missing.")
@click.option("--elsewhere", is_flag=True, help="Do not expect the server's absolute paths here.")
def command(
    folder: Path, against: str | None, probing: bool, strict: bool, elsewhere: bool
) -> None:
    """Validate the folder that holds clusters.d/. Exits with 1 if anything is wrong."""
    folder = configuration_folder(folder.resolve())
    inspection = Loader().inspect(folder)
    found = inspection.findings
    problems = [*found.problems, *_above_the_loader(inspection), *catalog_problems(inspection)]
    unchecked: list[Problem] = []
    (problems if strict else unchecked).extend(found.locked)
    (unchecked if elsewhere else problems).extend(found.absent)

    if against:
        try:
            baseline = asyncio.run(Baseline.at(folder, against))
        except GitError as error:
            raise click.BadParameter(str(error), param_hint="--against") from None
        problems += baseline.hand_edits(inspection.files)
        click.echo(markdown(against, baseline.changes(), baseline.entries, inspection.entries))

    problems.sort(key=lambda problem: (problem.file or "", problem.line or 0))
    sections = {"Problems": list(map(str, problems)), "Not checked": _explained(unchecked)}
    probes = asyncio.run(probe(inspection)) if probing and not problems else []
    sections["Endpoints"] = list(map(str, probes))
    for title, lines in sections.items():
        _print(title, lines, as_markdown=against is not None)

    failures = len(problems) + sum(result.failed for result in probes)
    click.echo(_verdict(inspection, failures, partly=bool(unchecked)))
    if failures:
        raise SystemExit(1)


def _above_the_loader(inspection: Inspection) -> list[Problem]:
    with tempfile.TemporaryDirectory() as state:
        try:
            rulebook = prepare(inspection.draft, StateFolder(Path(state))).rulebook
        except ConfigError as error:
            # Ciphertext that stands where a setting should is no fault of the setting.
            locked = {(e.file, e.line(path[:1])) for e in inspection.entries for path in e.locked}
            return [p for p in error.problems if (p.file, p.line) not in locked]
    # The built-in rules' examples too, since a team's rule may take over one of their cases.
    return rulebook.run_examples() if inspection.draft.rules else []


def _explained(unchecked: list[Problem]) -> list[str]:
    return [
        f"{problem.file}: the encrypted values and the MAC, because {problem.message}"
        if problem.key == "sops"
        else str(problem)
        for problem in unchecked
    ]


def _print(title: str, lines: list[str], *, as_markdown: bool) -> None:
    if lines:
        click.echo(f"### {title}\n" if as_markdown else f"{title}:")
        for line in lines:
            click.echo(f"- {code(line)}" if as_markdown else f"  {line}")
        click.echo()


def _verdict(inspection: Inspection, failures: int, *, partly: bool) -> str:
    if failures:
        return f"Failed: {_count(failures, 'problem')}."
    read = (
        f"{_count(len(inspection.entries), 'document')} in {_count(len(inspection.files), 'file')}"
    )
    return f"OK as far as it could be checked: {read}." if partly else f"OK: {read}."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
