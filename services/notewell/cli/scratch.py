"""A real Notewell on a throwaway folder, for the commands that show or score it."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx

from notewell.cli.tether import tethered
from notewell.shared.errors import SetupError

# Made-up events must not reach a real deployment's receivers.
_DELIVERY_SETTINGS = ("NOTEWELL_WEBHOOK_", "NOTEWELL_SMTP_")


@contextmanager
def scratch_server() -> Iterator[httpx.Client]:
    """Gives a client with the platform key. Model settings in the environment apply."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    key = secrets.token_urlsafe(32)
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith(_DELIVERY_SETTINGS)}
    environment |= {"NOTEWELL_PLATFORM_KEY": key, "NOTEWELL_LOG_LEVEL": "error"}
    headers = {"Authorization": f"Bearer {key}"}
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "notewell.cli", "serve", "--data", data, "--port", str(port)]
        with (
            tethered(command, "TERM", env=environment, stdout=subprocess.DEVNULL) as server,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300, trust_env=False) as client,
        ):
            while not _is_ready(client):
                if server.poll() is not None:
                    raise SetupError("Notewell did not start; its own message is above.")
                time.sleep(0.1)
            yield client


def _is_ready(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/readyz").is_success
    return False


def as_person(client: httpx.Client, org_id: str, user_id: str) -> dict[str, str]:
    minted = client.post("/v1/tokens", json={"org_id": org_id, "user_id": user_id}).raise_for_status()
    return {"Authorization": f"Bearer {minted.json()['token']}"}
