"""Runs a server that cannot outlive the process that started it."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# The kernel closes the owner's end of the pipe however the owner dies, which ends `read`. The signal repeats because
# a server that is still starting may ignore it.
_WATCH = """
signal=$1; shift
exec 3<&0 </dev/null
"$@" 3<&- &
server=$!
{ read -r _ <&3; while kill -s "$signal" "$server"; do sleep 0.05; done; } 2>/dev/null &
watcher=$!
wait "$server"
status=$?
kill -s KILL "$watcher" 2>/dev/null
wait
exit "$status"
"""


@contextmanager
def tethered(command: Sequence[str], stop_signal: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Runs `command` until the block ends or this process dies; `options` go to Popen.

    It gets a session of its own, so that Ctrl-C in a terminal reaches only the owner, which may still need the server.
    """
    process = subprocess.Popen(
        ["/bin/sh", "-c", _WATCH, "tether", stop_signal, *command],
        stdin=subprocess.PIPE,
        start_new_session=True,
        **options,
    )
    try:
        yield process
    finally:
        assert process.stdin is not None
        process.stdin.close()
        process.wait()
