"""What `notewell serve` prints once it is ready."""

import json
import shlex
from pathlib import Path

_FIRST_TURN = {
    "id": "first-turn",
    "org_id": "acme",
    "user": {"id": "sam"},
    "chat": {"id": "first-chat", "visibility": "private"},
    "messages": [{"role": "user", "content": "I run the Leeds depot. Can you draft a shift handover?"}],
}


def welcome(port: int, key_file: Path | None, sign_in: str) -> None:
    """The curl line reads the key from where it is kept, so that the key stays out of logs and shell history."""
    address = f"http://127.0.0.1:{port}"
    key = f"$(cat {shlex.quote(str(key_file.resolve()))})" if key_file else "${NOTEWELL_PLATFORM_KEY%%,*}"
    curl = (
        f"curl '{address}/v1/turns?wait=true' -H \"Authorization: Bearer {key}\" "
        f"-H 'Content-Type: application/json' -d {shlex.quote(json.dumps(_FIRST_TURN))}"
    )
    print(
        f"\nNotewell is ready at {address}\n\nTry it in a browser:\n\n{address}{sign_in}\n\n"
        f"Or send it a turn:\n\n{curl}\n\nCtrl-C stops it.",
        flush=True,
    )
