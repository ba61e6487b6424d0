"""An OpenAI-compatible server on loopback that answers as each test tells it to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    content: str | None = '{"memories": []}'
    status: int = 200
    headers: dict = field(default_factory=dict)
    finish_reason: str = "stop"
    refusal: str | None = None
    held_until: threading.Event | None = None

    def body(self):
        if self.status != 200:
            return {"error": {"message": "scripted", "type": "invalid_request_error"}}
        message = {"role": "assistant", "content": self.content, "refusal": self.refusal}
        return {
            "id": "c",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        }


def proposing(quote, text, kind="fact", **fields):
    return json.dumps({"memories": [{"quote": quote, "text": text, "kind": kind, "about": "me", **fields}]})


class ScriptedModel(ThreadingHTTPServer):
    """Gives its replies in order, and then empty answers. `requests` holds each body with its time and key."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script()

    def script(self, *replies):
        self.replies, self.requests = list(replies), []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.replies.pop(0) if self.server.replies else Reply()
        self.server.requests.append(body | {"at": time.monotonic(), "authorization": self.headers["Authorization"]})
        if reply.held_until:
            reply.held_until.wait(60)
        content = json.dumps(reply.body()).encode()
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (
                reply.headers | {"Content-Type": "application/json", "Content-Length": len(content)}
            ).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
