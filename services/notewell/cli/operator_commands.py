"""Commands that work on the stored data."""

import typer

commands = typer.Typer()
