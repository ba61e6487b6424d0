"""The notewell command. Each subcommand imports what it needs when it runs, so that --help is quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from notewell.shared.errors import SetupError

DEFAULT_DATA, DEFAULT_PORT = Path(".notewell"), 8420
app = typer.Typer(help="The memory of a chat platform.", no_args_is_help=True, pretty_exceptions_enable=False)

Data = Annotated[Path, typer.Option(envvar="NOTEWELL_DATA", help="The folder that holds the embedded data.")]
Port = Annotated[int, typer.Option(envvar="NOTEWELL_PORT", min=1, max=65535)]


class Service(StrEnum):
    GATEWAY = "gateway"
    EXTRACTOR = "extractor"
    PRIVACY_FILTER = "privacy-filter"
    WRITER = "writer"
    RECALL = "recall"
    REMINDER = "reminder"


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the operator can fix is told in a sentence, not a traceback."""
    try:
        yield
    except SetupError as error:
        typer.echo(f"notewell: {error}", err=True)
        raise typer.Exit(1) from None


@app.command()
def serve(data: Data = DEFAULT_DATA, port: Port = DEFAULT_PORT) -> None:
    """Run everything on this machine: Postgres, Qdrant Edge, the bus and all services."""
    from notewell.cli.serve import serve

    with plain_errors():
        serve(data, port)


@app.command()
def run(
    service: Service,
    host: Annotated[str, typer.Option(envvar="NOTEWELL_HOST")] = "127.0.0.1",
    port: Port = DEFAULT_PORT,
) -> None:
    """Run one service on Kafka, Postgres and Qdrant."""
    from notewell.cli.run import run

    with plain_errors():
        run(service, host, port)


@app.command()
def migrate() -> None:
    """Bring the database's schema and Kafka's topics up to date."""
    from notewell.cli.run import migrate

    with plain_errors():
        typer.echo(f"Applied: {', '.join(migrate()) or 'nothing, all was up to date'}")
