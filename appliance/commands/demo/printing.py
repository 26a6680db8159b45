"""Answers laid out for a person."""

import shlex
import textwrap
from collections.abc import Iterator

import click

from appliance.commands.demo.client import Answer

WIDTH = 100
INDENT = " " * 14
COLOURS = {"critical": "red", "warning": "yellow", "info": "blue"}


def diagnosis_text(diagnosis: Answer) -> str:
    lines = ["", f"  Outcome: {diagnosis['outcome']}"]
    if cause := diagnosis["cause"]:
        lines += _entry(click.style(f"Cause: {cause['rule']}", fg="red", bold=True), cause)
    for finding in diagnosis["findings"]:
        heading = f"Finding: {finding['rule']} ({finding['severity']})"
        lines += _entry(click.style(heading, fg=COLOURS[finding["severity"]], bold=True), finding)
    if not cause and not diagnosis["findings"]:
        lines.append("  Nothing was found.")
    for gap in diagnosis["not_checked"]:
        lines += _field("Skipped", gap)
    return "\n".join(lines)


def _entry(heading: str, entry: Answer) -> Iterator[str]:
    yield f"\n  {heading}"
    yield from _field("What", entry.get("summary"))
    yield from _field("Where", entry.get("user_frame"))
    yield from _field("Evidence", entry["evidence"])
    yield from _field("Fix", entry["fix"]["advice"])
    if args := entry["fix"].get("args"):  # On one line, to be copied.
        yield "    Try".ljust(len(INDENT)) + shlex.join(args)


def _field(label: str, text: str | None) -> Iterator[str]:
    margin = f"    {label}".ljust(len(INDENT))
    for paragraph in (text or "").splitlines():
        yield from textwrap.wrap(
            paragraph,
            WIDTH,
            initial_indent=margin,
            subsequent_indent=INDENT,
            break_long_words=False,
            break_on_hyphens=False,
        )
        margin = INDENT
