"""What the subcommands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from notewell.shared.errors import SetupError

DEFAULT_DATA, DEFAULT_PORT = Path(".notewell"), 8420
KEY_FILE = "platform-key"

Data = Annotated[Path, typer.Option(envvar="NOTEWELL_DATA", help="The folder that holds the embedded data.")]
Port = Annotated[int, typer.Option(envvar="NOTEWELL_PORT", min=1, max=65535)]


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the operator can fix is told in a sentence, not a traceback."""
    try:
        yield
    except SetupError as error:
        typer.echo(f"notewell: {error}", err=True)
        raise typer.Exit(1) from None
