"""Writes docs/openapi.json and docs/asyncapi.json: `python -m tests.contracts.update [--breaking]`."""

import json
import sys
from pathlib import Path

from notewell.gateway.app import api
from notewell.gateway.asyncapi import asyncapi
from tests.contracts.compatibility import breaking_changes

DOCS = Path(__file__).parents[2] / "docs"


def current():
    return {"openapi.json": api().openapi(), "asyncapi.json": asyncapi()}


def published(name):
    return json.loads((DOCS / name).read_text("utf-8"))


def main():
    documents = current()
    if "--breaking" not in sys.argv:
        broken = [change for name, now in documents.items() for change in breaking_changes(published(name), now)]
        if broken:
            sys.exit("\n".join([*broken, "These changes break callers. To publish them even so, add --breaking."]))
    for name, document in documents.items():
        (DOCS / name).write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
