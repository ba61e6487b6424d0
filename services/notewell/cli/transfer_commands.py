"""The import and export commands."""

import typer

commands = typer.Typer()
