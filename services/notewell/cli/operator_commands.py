"""Commands that work on the stored data, embedded or external."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from notewell.cli.options import plain_errors

if TYPE_CHECKING:
    from notewell.cli.target import Target

commands = typer.Typer()
dlq = typer.Typer(help="Records that could not be handled.", no_args_is_help=True)
commands.add_typer(dlq, name="dlq")

Folder = Annotated[
    Path | None,
    typer.Option(
        "--data",
        envvar="NOTEWELL_DATA",
        help="The embedded data folder. Without it: NOTEWELL_DATABASE_URL if that is set, otherwise .notewell.",
    ),
]


def _on(data: Path | None, action: Callable[["Target"], Coroutine[Any, Any, str]], *, may_be_new: bool = False) -> None:
    import uvloop

    from notewell.cli.target import target

    with plain_errors(), target(data, may_be_new=may_be_new) as chosen:
        typer.echo(uvloop.run(action(chosen)))


@commands.command()
def reindex(
    data: Folder = None,
    model: Annotated[
        str | None, typer.Option(help="Change the embedding model: a hub name, a folder, or provider:NAME.")
    ] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Give up the reindex that is under way.")] = False,
) -> None:
    """Rebuild the vector index from Postgres. Search keeps working meanwhile."""
    from notewell.cli import reindex

    _on(data, reindex.cancel if cancel else lambda target: reindex.reindex(target, model))


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)], data: Folder = None) -> None:
    """Write everything stored to one file, also while Notewell runs."""
    from notewell.cli.backup import backup

    _on(data, lambda target: backup(target, file))


@commands.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], data: Folder = None) -> None:
    """Load a backup into a new data folder or an empty database."""
    from notewell.cli.backup import restore

    _on(data, lambda target: restore(target, file), may_be_new=True)


@dlq.command("list")
def list_letters(data: Folder = None) -> None:
    """Show each dead letter's id, time, service, place and cause."""
    from notewell.cli.dlq import listing

    _on(data, listing)


@dlq.command()
def replay(
    ids: Annotated[list[int] | None, typer.Argument(min=1, max=2**63 - 1, help="From `notewell dlq list`.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Replay every dead letter.")] = False,
    data: Folder = None,
) -> None:
    """Hand dead letters to their service again."""
    from notewell.cli.dlq import replay

    if bool(ids) == everything:
        raise typer.BadParameter("Give either the ids or --all.")
    _on(data, lambda target: replay(target, ids or None))
