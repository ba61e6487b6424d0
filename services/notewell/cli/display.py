"""Prints answers for a person or for a script. Stored text can neither style nor steer the terminal."""

import re
from collections.abc import Iterable, Sequence

import typer
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from notewell.shared.memory import Memory, Receipt

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_REASONS = {"nothing_durable": "nothing in it will matter later", "already_known": "it was already known"}
MEMORY_COLUMNS = ("Memory", "Subject", "Kind", "Scope")


def line(text: str) -> None:
    typer.echo(_CONTROLS.sub(" ", text))


def json(value: object) -> None:
    """On one line, so that a stream of them is JSON Lines."""
    typer.echo(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", to_json(value).decode()))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    shown = Table(*(Column(heading, overflow="fold") for heading in headings), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        shown.add_row(*(Text(_CONTROLS.sub(" ", cell)) for cell in row))
    Console().print(shown if shown.row_count else "Nothing found.")


def memory_row(memory: Memory) -> tuple[str, ...]:
    return memory.text, memory.subject.title, memory.kind, memory.scope


def receipt(answer: Receipt) -> None:
    for step in answer.steps:
        line(step.label)
    if answer.blocked:
        line(f"Never kept: {', '.join(answer.blocked)}")
    if answer.outcome == "pending":
        line(f"Accepted as turn {answer.turn_id}")
    elif not answer.steps:
        reason = answer.reason or answer.outcome
        opening = {"skipped": "Memory is off here", "failed": "Failed"}.get(answer.outcome, "Nothing was kept")
        line(f"{opening}: {_REASONS.get(reason, reason.replace('_', ' '))}")
