"""`notewell serve`: without faults, as the reference, and then killed and starved of disk."""

import itertools
import os
import signal
import time
from contextlib import ExitStack

from tests.chaos import state
from tests.chaos.play import play, say, wait_for_the_indexer
from tests.support import deployments
from tests.support.platform import platform_on
from tests.support.vectors import filled, points_in_shard, small_disk

_DISK_MEGABYTES = 1024


def _played(folder, script, faults_for=lambda _process: ()):
    with deployments.embedded(folder) as deployment, platform_on(deployment) as platform:
        serve = deployment.processes["serve"]
        play(platform, [deployment.url], script, faults_for(serve))
        serve.wait_until_ready()
        wait_for_the_indexer(platform)
        found, problems = state.outcome(platform, script), state.erased_words(platform)
        problems += [f"a dead letter: {row[0]}" for row in platform.sql("SELECT DISTINCT cause FROM dead_letters")]
        wanted = state.rows(platform, state.POINTS)
    return found, problems + state.differences({"points": wanted}, {"points": points_in_shard(folder / "data")})


def without_faults(folder, script):
    """Gives the outcome, and the problems found."""
    reference, problems = _played(folder, script)
    say(f"without faults: { ({name: found.total() for name, found in reference.items()}) }")
    return reference, [f"without faults, {problem}" for problem in problems] + state.gaps_in(reference)


def under_faults(folder, script, reference, fault_count):
    data = folder / "data"

    def faults_for(serve):
        def kill():
            serve.kill()
            serve.start()
            serve.wait_until_ready()

        def kill_postgres():
            os.kill(int((data / "postgres/cluster/postmaster.pid").read_text().split()[0]), signal.SIGKILL)

        def fill_the_disk():
            with filled(data):
                time.sleep(5)
            assert serve.child.poll() is None, "serve ended on a full disk"

        kinds = [
            ("SIGKILL serve", kill),
            *[("full disk", fill_the_disk)] * is_small,
            ("SIGKILL Postgres", kill_postgres),
        ]
        return list(itertools.islice(itertools.cycle(kinds), fault_count))

    with ExitStack() as stack:
        if not (is_small := stack.enter_context(small_disk(data, _DISK_MEGABYTES))):
            say("no tmpfs can be mounted here, so a full disk is NOT tried")
        found, problems = _played(folder, script, faults_for)
    problems += state.differences(reference, found)
    say(f"serve after the faults: {problems or 'equal to the fault-free run'}")
    return problems
