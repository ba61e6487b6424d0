"""The import and export commands."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from notewell.cli.connection import Json, Server, Who, as_person, option_groups
from notewell.cli.files import drafted
from notewell.shared.errors import Code, SetupError

if TYPE_CHECKING:
    from rich.progress import Progress

    from notewell.client import Blocking, PersonMemory
    from notewell.shared.transfer import Import

commands = typer.Typer()
_POLL_SECONDS = 0.25
_OUTAGE_SECONDS = 300
_PROBLEMS_SHOWN = 10


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    CSV = "csv"


_BY_SUFFIX = {".md": Format.MARKDOWN, ".markdown": Format.MARKDOWN, ".csv": Format.CSV}


@commands.command("import")
@option_groups
def import_(
    server: Server,
    who: Who,
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="Exports or lists; - is standard input."),
    ] = None,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the prompt to copy into another assistant.")] = False,
    wait: Annotated[bool, typer.Option(help="Follow each import to its end.")] = True,
    as_json: Json = False,
) -> None:
    """Import a ChatGPT, Claude, mem0 or Notewell export, or another assistant's list of memories."""
    if prompt:
        from notewell.gateway.importing.prompt import PROMPT

        typer.echo(PROMPT, nl=False)
        return
    if not files:
        raise typer.BadParameter("Name a file to import, or ask for --prompt.")
    from notewell.cli import display

    has_failed = False
    with as_person(server, who) as person:
        for path in files:
            with _progress() as progress:
                started = _upload(person, path, progress)
                result = _follow(person, started, progress) if wait else started
            if as_json:
                display.json(result)
            else:
                display.line("\n".join(_summary(path, result)))
            has_failed |= result.state == "failed"
    raise typer.Exit(has_failed)


def _progress() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def _upload(person: PersonMemory[Blocking], path: Path, progress: Progress) -> Import:
    from notewell.client import NotewellError

    try:
        with _opened(path) as file:
            size = file.seek(0, 2)
            file.seek(0)
            return person.import_file(progress.wrap_file(file, size, description="Sending and reading"))
    except NotewellError as error:
        if error.code not in (Code.INVALID, Code.TOO_LARGE):
            raise
        raise SetupError(f"{path}: {error}") from None


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """A pipe is copied first, so that it has a size and can be sent again."""
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        if file.seekable():
            yield file
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy


def _follow(person: PersonMemory[Blocking], current: Import, progress: Progress) -> Import:
    """An import outlasts a restart of Notewell, so this does too."""
    from notewell.client import NotewellUnavailable

    task, heard_at = progress.add_task("Importing", total=current.total), time.monotonic()
    try:
        while current.state == "running":
            time.sleep(_POLL_SECONDS)
            try:
                current, heard_at = person.read_import(current.id), time.monotonic()
            except NotewellUnavailable:
                if time.monotonic() - heard_at > _OUTAGE_SECONDS:
                    raise
            progress.update(task, completed=current.done)
    except KeyboardInterrupt:
        return person.cancel_import(current.id)
    return current


def _summary(path: Path, result: Import) -> Iterator[str]:
    if result.state == "running":
        yield f"{path} ({result.format}): importing {result.total:,} in the background, as {result.id}"
        return
    waiting = f", of which {result.waiting:,} wait for approval" if result.waiting else ""
    yield f"{path} ({result.format}): added {result.added:,}{waiting}"
    if result.left_out:
        yield "Left out: " + ", ".join(f"{n:,} {reason.replace('_', ' ')}" for reason, n in result.left_out.items())
    yield from (f"  {problem.where}: {problem.detail}" for problem in result.problems[:_PROBLEMS_SHOWN])
    if len(result.problems) > _PROBLEMS_SHOWN:
        yield "  and more, which --json lists"
    if result.error:
        yield f"Not complete: {result.error}"


@commands.command()
@option_groups
def export(
    server: Server,
    who: Who,
    file: Annotated[Path | None, typer.Argument(dir_okay=False, help="Standard output if left out.")] = None,
    format: Annotated[Format | None, typer.Option(help="By the file's suffix if left out, or else json.")] = None,
) -> None:
    """Export all that a person may see. The JSON can be imported again."""
    format = format or _BY_SUFFIX.get(file.suffix.lower() if file else "", Format.JSON)
    with as_person(server, who) as person:
        chunks = person.export(format.value)
        if file is None or str(file) == "-":
            sys.stdout.buffer.writelines(chunks)
        else:
            with drafted(file) as draft, draft.open("wb") as opened:
                opened.writelines(chunks)
            typer.echo(f"Wrote {file}", err=True)
