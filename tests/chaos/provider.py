"""A model provider that refuses every turn, so that the local extractor decides whether it is up or down."""

import threading
import time
from contextlib import contextmanager

from tests.support.scripted_model import Reply, scripted_model

_REFUSAL = Reply(content=None, refusal="No.")


class Provider:
    def __init__(self, server):
        self.server, self.reply = server, _REFUSAL
        server.replies = self
        # Callers are killed in the middle of their requests.
        server.handle_error = lambda *_: None
        self.settings = {"llm_model": "scripted", "llm_base_url": server.url, "llm_seconds": 3}

    def pop(self, _position):
        self.server.requests.clear()
        return self.reply

    def outage(self, seconds):
        """It hangs, and then answers 503."""
        self.reply = Reply(status=503, held_until=(released := threading.Event()))
        time.sleep(seconds / 2)
        released.set()
        time.sleep(seconds / 2)
        self.reply = _REFUSAL


@contextmanager
def refusing_provider():
    with scripted_model() as server:
        yield Provider(server)
