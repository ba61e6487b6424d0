"""Builds other products' exports, and imports them."""

import io
import json
import time
import zipfile
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples" / "imports"
NEW_YEAR = 1767225600


def chatgpt_conversation(*said, name="c1", at=NEW_YEAR, reply="Noted.", **fields):
    mapping, parent = {"root": {"id": "root", "parent": None, "message": None}}, "root"
    for number, text in enumerate(said):
        for role, words in (("user", text), ("assistant", reply)):
            message = {
                "id": (node := f"{name}-{role}-{number}"),
                "author": {"role": role, "name": None, "metadata": {}},
                "create_time": at + number,
                "content": {"content_type": "text", "parts": [words]},
                "status": "finished_successfully",
                "weight": 1.0,
                "metadata": {"model_slug": "model", "citations": [], "finish_details": {"type": "stop"}},
                "recipient": "all",
            }
            mapping[node], parent = {"id": node, "parent": parent, "children": [], "message": message}, node
    return {"id": name, "title": "A chat", "create_time": at, "current_node": parent, "mapping": mapping} | fields


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()


def send(person, content, **options):
    return person.request("POST", "/v1/imports", files={"file": ("upload", as_bytes(content))}, **options)


def start(person, content):
    response = send(person, content)
    assert response.status_code == 202, response.text
    return response.json()


def until(person, started, condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition(current := person("GET", f"/v1/imports/{started['id']}")):
        assert time.monotonic() < deadline, current
        time.sleep(0.1)
    return current


def finished(person, started, seconds=300):
    return until(person, started, lambda current: current["state"] != "running", seconds)


def imported(person, content):
    return finished(person, start(person, content))
