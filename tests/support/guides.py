"""Runs a docs page as its reader would.

`bash` and `python` blocks run in order, and each line of a `text` block must be in what they print. An `sh` block,
which installs or starts something, is not run.
"""

import os
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from tests.support.deployments import ROOT

_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_RUNNERS = {"bash": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def environment_in(folder, platform):
    """As if the deployment were a `notewell serve` started in this folder."""
    (folder / ".notewell").mkdir(exist_ok=True)
    (folder / ".notewell" / "platform-key").write_text(platform.deployment.key)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NOTEWELL_", "OPENAI_"))}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return inherited | {"PATH": path, "NOTEWELL_PORT": platform.deployment.url.rpartition(":")[2], "COLUMNS": "120"}


def follow(page, platform, folder, upstream_url=None):
    deployment, text = platform.deployment, (ROOT / "docs" / page).read_text("utf-8")
    text = text.replace("http://127.0.0.1:8420", deployment.url).replace("acme", platform.org)
    # By default the SDK carries on without memory after three seconds, which a busy machine can take.
    text = text.replace("Notewell()", "Notewell(chat_timeout=60)")
    if deployment.bootstrap:
        text = text.replace("localhost:9092", deployment.bootstrap)
        text = re.sub(r'"(notewell\.[a-z-]+\.v1)"', rf'"{deployment.topic_prefix}\1"', text)
    environment = environment_in(folder, platform)
    if upstream_url:
        environment |= {"OPENAI_BASE_URL": upstream_url, "OPENAI_API_KEY": "unused"}
    exported = {"NOTEWELL_URL": deployment.url, "NOTEWELL_PLATFORM_KEY": deployment.key}
    blocks, printed = _BLOCK.findall(text), ""
    for language, run in groupby((block for block in blocks if block[0] in _RUNNERS), key=lambda block: block[0]):
        command = [*_RUNNERS[language], "\n".join(code for _, code in run)]
        given = environment | (exported if language == "python" else {})
        done = subprocess.run(command, env=given, cwd=folder, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, f"{page}:\n{done.stdout}\n{done.stderr}"
        printed += done.stdout
    promised = [line for language, shown in blocks if language == "text" for line in shown.splitlines()]
    assert promised, f"{page} shows no output"
    for line in promised:
        assert "".join(line.split()) in "".join(printed.split()), f"{page} shows {line!r}, but printed:\n{printed}"
