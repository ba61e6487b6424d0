"""Installs Notewell outside the checkout and uses it: `python -m tests.packaging.check [wheel] [git]`.

The wheel is built from the working tree, and the git URL installs the last commit. Started by root, the check also
runs each install as `nobody`, whose first start downloads Postgres and the models as a new user's would.
"""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import httpx

from tests.support.deployments import ROOT
from tests.support.machine import free_ports, wait_until

_UV = shutil.which("uv") or str(ROOT / ".tools" / "bin" / "uv")
_WHO = ["--org", "acme", "--user", "sam", "--visibility", "private"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def built_wheel(folder):
    """By way of the source archive, as a release is."""
    run(_UV, "build", "--out-dir", folder / "dist", ROOT)
    [wheel] = (folder / "dist").glob("*.whl")
    tracked = run("git", "ls-files", "services/notewell", "shared/notewell", cwd=ROOT).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        missing = {path.partition("/")[2] for path in tracked if (ROOT / path).exists()} - set(archive.namelist())
    assert not missing, f"The wheel lacks {sorted(missing)}"
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.0f} MB", flush=True)
    return wheel


def accounts(folder):
    """The options that start a process as each account."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NOTEWELL_", "PYTHON"))}
    found = {pwd.getpwuid(os.geteuid()).pw_name: {"env": environment}}
    if os.geteuid() == 0:
        nobody, home = pwd.getpwnam("nobody"), folder / "home"
        home.mkdir()
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        own = {name: value for name, value in environment.items() if not name.startswith(("XDG_", "HF_HOME"))}
        identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        found["nobody"] = identity | {"env": own | {"HOME": str(home)}}
    return found


def python_for(everyone):
    """Root's own interpreter is often in a folder that nobody else can enter."""
    for python in (os.path.realpath(sys.executable), "/usr/local/bin/python3", "/usr/bin/python3"):
        try:
            for account in everyone.values():
                run(python, "-c", "import sys; sys.exit(sys.version_info < (3, 11))", cwd="/", **account)
        except (OSError, AssertionError):
            continue
        return python
    sys.exit("The check needs a Python 3.11 or later that every account can run.")


def use(notewell, folder, account):
    folder.mkdir()
    os.chown(folder, account.get("user", -1), account.get("group", -1))
    [port], log = free_ports(1), folder / "serve.log"
    options = account | {"cwd": folder, "env": account["env"] | {"NOTEWELL_PORT": str(port)}}
    with log.open("w") as output:
        server = subprocess.Popen([notewell, "serve"], stdout=output, stderr=output, **options)
    try:
        wait_until(lambda: "is ready" in log.read_text() or server.poll() is not None, "notewell serve", 900)
        assert server.poll() is None, log.read_text()
        run(notewell, "doctor", **options)
        assert "Saved to memory" in run(notewell, "send", "I run the Leeds depot.", *_WHO, **options)
        assert "Leeds depot" in run(notewell, "context", *_WHO, **options)
        for path in ("/", "/openapi.json", "/asyncapi.json"):
            httpx.get(f"http://127.0.0.1:{port}{path}", timeout=60).raise_for_status()
        run(notewell, "mcp", *_WHO, input="", **options)
    finally:
        server.terminate()
        status = server.wait(60)
    assert status == 0, log.read_text()


def main(sources):
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="notewell-packaging-") as name:
        (folder := Path(name)).chmod(0o755)
        everyone = accounts(folder)
        for source in sources:
            package = {"wheel": built_wheel, "git": lambda _: f"git+{ROOT.as_uri()}"}[source](folder)
            environment = folder / source
            run(_UV, "venv", "--python", python_for(everyone), environment, cwd=folder)
            # Without constraints.txt, which a user's install does not have either.
            run(_UV, "pip", "install", "--python", environment, package, cwd=folder)
            for who, account in everyone.items():
                use(environment / "bin" / "notewell", folder / f"{source}-{who}", account)
                print(f"Installed from {source}, notewell serve works as {who}.", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["wheel", "git"])
