"""Breaks Notewell while it works, and compares what is left with a run that had no faults."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from tests.chaos import on_kafka, on_one_machine
from tests.chaos.play import say
from tests.chaos.script import write_script


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    for name, default in {"turns": 20_000, "people": 500, "faults": 56, "serve-faults": 12, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    given = parser.parse_args()
    script, folder = write_script(given.turns, given.people, given.seed), Path(tempfile.mkdtemp(prefix="chaos-"))
    say(f"{given.turns:,} turns from {given.people} people, {len(script.erased)} erased; logs are in {folder}")
    reference, problems = on_one_machine.without_faults(folder / "reference", script)
    if given.faults:
        problems += on_kafka.under_faults(folder / "services", script, reference, given.faults, given.seed)
    if given.serve_faults:
        problems += on_one_machine.under_faults(folder / "serve", script, reference, given.serve_faults)
    if problems:
        sys.exit("\n".join(["FAILED", *problems]))
    shutil.rmtree(folder)
    say("Nothing was lost, doubled or brought back.")


main()
