"""Commands that start a throwaway Notewell to show it or to score it."""

from pathlib import Path
from typing import Annotated

import typer

from notewell.cli.options import plain_errors

commands = typer.Typer()


@commands.command()
def demo() -> None:
    """Play a short conversation against the real pipeline, and show each step."""
    from notewell.cli.demo import demo

    with plain_errors():
        demo()


@commands.command("eval")
def evaluate(
    cases: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False, help="Your own, as JSON lines.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each miss.")] = False,
) -> None:
    """Score the configured extractor on what it keeps and refuses."""
    from notewell.cli.scoring import by_group, model_outcomes, read_cases, score
    from notewell.cli.scratch import scratch_server
    from notewell.shared.provider import ProviderConfig

    with plain_errors():
        model, to_play = ProviderConfig.load().llm_model, read_cases(cases)
        typer.echo(f"Scoring {model or 'the local extractor'} on {len(to_play)} cases…", err=True)
        with scratch_server() as client:
            scored = score(client, to_play)
            outcomes = model_outcomes(client)
    for one in scored:
        if show and one.miss:
            typer.echo(f"{one.case.id}: {one.miss}\n  said {[said.user for said in one.case.turns]}\n  kept {one.kept}")
    for group, (passed, played) in by_group(scored).items():
        typer.echo(f"{group:20} {passed:4}/{played:<4} {passed / played:4.0%}")
    if model:
        # A model that never answers would otherwise seem as good as the local extractor that stood in for it.
        counts = (f"{outcome} {turns}" for outcome, turns in outcomes.items())
        typer.echo(f"Turns by what became of their model call: {', '.join(counts)}")
