"""Runs the state machine. For a long run: `python -m tests.model.run --steps 100000`."""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.model.machine import Memory
from tests.support import deployments
from tests.support.platform import Platform, platform_on

READ_PATHS = ("list", "search", "context", "past chats", "receipts", "events", "export")
# Shrinking would replay a failure hundreds of times against real servers; the failing step names its cause.
_SETTINGS = settings(
    max_examples=8,
    stateful_step_count=100,
    phases=[Phase.generate],
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def _never_happened(tally):
    """A run in which nothing was stored or seen would pass every other check."""
    needed = [f"seen by {path}" for path in READ_PATHS] + [
        f"stored {scope}" for scope in ("personal", "workspace", "org")
    ]
    return [name for name in [*needed, "learned from turns", "removed", "replays"] if not tally[name]]


def rounds(deployment, steps, tally, first_seed=0):
    """Gives each seed's failure, or None, and counts what happened in `tally`."""
    seeds = count(first_seed)
    with platform_on(deployment) as first:
        while tally["steps"] < steps or (_never_happened(tally) and tally["steps"] < 5 * steps):
            number = next(seeds)
            markers = count(number * 1000)
            machine = seed(number)(lambda markers=markers: Memory(Platform(deployment, first.client), tally, markers))
            try:
                run_state_machine_as_test(machine, settings=_SETTINGS)
            except (AssertionError, ExceptionGroup) as failure:
                failure.add_note(f"To see it again: --seed {number}")
                yield failure
            else:
                yield None
    assert not _never_happened(tally), tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options, counted = parser.parse_args(), Counter(failures=0)
    with tempfile.TemporaryDirectory() as folder, deployments.embedded(Path(folder)) as running:
        for failed in rounds(running, options.steps, counted, options.seed):
            if failed:
                counted["failures"] += 1
                traceback.print_exception(failed)
            print(dict(sorted(counted.items())), flush=True)
    sys.exit(bool(counted["failures"]))
