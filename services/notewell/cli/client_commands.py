"""Commands that talk to a running Notewell."""

import typer

commands = typer.Typer()
