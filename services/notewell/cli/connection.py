"""How commands find a running Notewell, and for whom they act."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from notewell.cli.options import DEFAULT_DATA, DEFAULT_PORT, KEY_FILE, Data, Port, plain_errors
from notewell.shared.errors import Code, SetupError

if TYPE_CHECKING:
    from notewell.client import Blocking, Notewell, PersonMemory

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_Url = Annotated[str | None, typer.Option(envvar="NOTEWELL_URL", help="Notewell's address, if not on this machine.")]
_Org = Annotated[str | None, typer.Option(envvar="NOTEWELL_ORG", help="The organization's id.")]
_User = Annotated[str | None, typer.Option(envvar="NOTEWELL_USER", help="The person's id.")]


def option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take dataclasses of options, which Typer is shown as their fields."""
    own = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    flat = [parameter for name, parameter in own.items() if name not in groups]
    flat += [p for group in groups.values() for p in inspect.signature(group, eval_str=True).parameters.values()]

    @wraps(command)
    def flattened(**given: Any) -> None:
        built = {name: group(**{f.name: given.pop(f.name) for f in fields(group)}) for name, group in groups.items()}
        command(**given, **built)

    flattened.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return flattened


@dataclass(frozen=True)
class Server:
    """By default, the `notewell serve` that was started in this folder."""

    url: _Url = None
    port: Port = DEFAULT_PORT
    data: Data = DEFAULT_DATA

    @property
    def address(self) -> str:
        return self.url or f"http://127.0.0.1:{self.port}"

    def key(self) -> str:
        from notewell.client.platform import is_local

        if key := os.environ.get("NOTEWELL_PLATFORM_KEY"):
            return key
        if not is_local(self.address):
            # The key in the data folder belongs to the local server, and is sent to no other.
            raise SetupError(f"Set NOTEWELL_PLATFORM_KEY to the key of {self.address}.")
        try:
            return (self.data / KEY_FILE).read_text().strip()
        except OSError as error:
            raise SetupError(
                f"Cannot read the key in {self.data / KEY_FILE}: {error.strerror}. Start `notewell serve` in this "
                "folder, name its data folder with --data, or set NOTEWELL_PLATFORM_KEY."
            ) from None

    @contextmanager
    def client(self, *, with_key: bool = True) -> Iterator[Notewell]:
        """Whatever Notewell refuses inside the block is told in a sentence."""
        from notewell.client import Notewell

        with explained(), Notewell(self.address, self.key() if with_key else None) as client:
            yield client


@contextmanager
def explained() -> Iterator[None]:
    from pydantic import ValidationError

    from notewell.client import NotewellError
    from notewell.shared.fields import explain

    with plain_errors():
        try:
            yield
        except ValidationError as error:
            raise SetupError(explain(error.errors())) from None
        except NotewellError as error:
            raise SetupError(f"{error} {advice(error.code, error.status)}".strip()) from None


def advice(code: Code, status: int | None) -> str:
    if code is Code.UNAVAILABLE and status is None:
        return "Start it with `notewell serve`, or say where it is with --port or --url."
    if code is Code.UNAUTHENTICATED:
        return "Check NOTEWELL_PLATFORM_KEY, NOTEWELL_TOKEN or --data."
    return ""


@dataclass(frozen=True)
class Who:
    org: _Org = None
    user: _User = None

    def ids(self) -> tuple[str, str]:
        if not (self.org and self.user):
            raise SetupError("Say whose memory this is with --org and --user, or NOTEWELL_ORG and NOTEWELL_USER.")
        return self.org, self.user


@contextmanager
def as_person(server: Server, who: Who) -> Iterator[PersonMemory[Blocking]]:
    """The person who is named, through the platform key; or else whoever NOTEWELL_TOKEN stands for."""
    token = None if who.user else os.environ.get("NOTEWELL_TOKEN")
    with server.client(with_key=not token) as client:
        if token:
            yield client.with_token(token)
        else:
            org, user = who.ids()
            yield client.person(org=org, user=user)
