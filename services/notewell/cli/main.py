"""The notewell command. Each subcommand imports what it needs when it runs, so that --help is quick."""

from enum import StrEnum
from typing import Annotated

import typer

from notewell.cli import client_commands, operator_commands, showing_commands, transfer_commands
from notewell.cli.options import DEFAULT_DATA, DEFAULT_PORT, Data, Port, plain_errors

app = typer.Typer(help="The memory of a chat platform.", no_args_is_help=True, pretty_exceptions_enable=False)
for module in (showing_commands, client_commands, transfer_commands, operator_commands):
    app.add_typer(module.commands)


class Service(StrEnum):
    GATEWAY = "gateway"
    EXTRACTOR = "extractor"
    PRIVACY_FILTER = "privacy-filter"
    WRITER = "writer"
    RECALL = "recall"
    REMINDER = "reminder"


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
