"""`notewell doctor`: tries each thing that a platform depends on, in order, and says what to do about a fault."""

import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from notewell.cli.connection import Server, advice
from notewell.client import Blocking, ChatMemory, Notewell, NotewellError
from notewell.shared.errors import SetupError

_ORG = "notewell-doctor"
_PATIENCE_SECONDS = 30
_LITTLE_SPACE = 2**30
Verdict = tuple[Literal["ok", "warning", "failed"], str]


@dataclass(frozen=True)
class Finding:
    check: str
    state: str
    detail: str


def _client(server: Server, key: str | None = None) -> Notewell:
    return Notewell(server.address, key, timeout=_PATIENCE_SECONDS, chat_timeout=_PATIENCE_SECONDS)


def _probe(client: Notewell) -> ChatMemory[Blocking]:
    """Anonymous and public, so that nothing is kept but a receipt."""
    return client.chat("doctor", org=_ORG, user=None, visibility="public")


def _server(server: Server) -> Verdict:
    with _client(server) as client:
        client.check_ready()
    return "ok", f"Ready at {server.address}"


def _key(server: Server) -> Verdict:
    with _client(server, server.key()) as client:
        client.token(org=_ORG, user="doctor")
    return "ok", "The platform key is accepted"


def _pipeline(server: Server) -> Verdict:
    with _client(server, server.key()) as client:
        started = time.perf_counter()
        try:
            receipt = _probe(client).publish([{"role": "user", "content": "ping"}], wait=True, required=True)
        except NotewellError as error:
            return "failed", f"{error} Check that the extractor, the privacy filter and the writer are running."
    if receipt.outcome != "skipped":
        return "failed", f"A test turn ended as {receipt.outcome}. See the logs of the extractor, filter and writer."
    return "ok", f"A test turn got its receipt in {(time.perf_counter() - started) * 1000:.0f} ms"


def _search(server: Server) -> Verdict:
    with _client(server, server.key()) as client:
        if _probe(client).search("ping").mode == "keyword":
            return "warning", "By words only: Qdrant or the embedding model does not answer"
    return "ok", "By meaning and by words"


def _disk(server: Server) -> Verdict:
    free = shutil.disk_usage(server.data).free
    return "warning" if free < _LITTLE_SPACE else "ok", f"{free / 2**30:.1f} GiB free for {server.data}"


def _finding(name: str, check: Callable[[Server], Verdict], server: Server) -> Finding:
    try:
        return Finding(name, *check(server))
    except NotewellError as error:
        return Finding(name, "failed", f"{error} {advice(error.code, error.status)}".strip())
    except SetupError as error:
        return Finding(name, "failed", str(error))


def examine(server: Server) -> Iterator[Finding]:
    if not server.url and server.data.is_dir():
        yield _finding("disk", _disk, server)
    for name, check in (("server", _server), ("key", _key)):
        yield (found := _finding(name, check, server))
        if found.state == "failed":
            return
    yield _finding("pipeline", _pipeline, server)
    yield _finding("search", _search, server)
