"""A scripted OpenAI-compatible server on loopback. The model's name picks the script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDS = ["Here ", "is ", "a ", "dräft."]
USAGE = {"prompt_tokens": 11, "completion_tokens": 4, "total_tokens": 15}
TOOL_CALL = {
    "index": 0,
    "id": "call_1",
    "type": "function",
    "function": {"name": "memory_search", "arguments": '{"query": "Which depot do I run?"}'},
}
_HEAD = {"id": "cmpl-1", "created": 1, "model": "scripted"}


def _event(delta=None, finish_reason=None, **fields):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    chunk = _HEAD | {"object": "chat.completion.chunk", "choices": choices} | fields
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


def events(calls_a_tool=False):
    deltas = [{"tool_calls": [TOOL_CALL]}] if calls_a_tool else [{"content": word} for word in WORDS]
    ending = _event({}, "tool_calls" if calls_a_tool else "stop")
    return [*map(_event, deltas), b": keep-alive\n\n", ending, _event(usage=USAGE), b"data: [DONE]\n\n"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def _send(self, status, document, **headers):
        body = json.dumps(document).encode()
        self._head(status, {"Content-Type": "application/json", "Content-Length": len(body)} | headers)
        self.wfile.write(body)

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"X-Request-Id": "req-1", "Set-Cookie": "visitor=1"}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
        model, messages = body.get("model"), body["messages"]
        calls_a_tool = bool(body.get("tools")) and not any(message.get("role") == "tool" for message in messages)
        if model == "busy":
            self._send(429, {"error": {"message": "Slow down", "code": "rate_limit_exceeded"}}, **{"Retry-After": 7})
        elif model == "hangs-up":
            self.close_connection = True
        elif body.get("stream"):
            self._stream(model, events(calls_a_tool))
        else:
            said = {"content": None, "tool_calls": [TOOL_CALL]} if calls_a_tool else {"content": "".join(WORDS)}
            ending = "tool_calls" if calls_a_tool else "stop"
            choice = {"index": 0, "message": {"role": "assistant"} | said, "finish_reason": ending}
            self._send(200, _HEAD | {"object": "chat.completion", "choices": [choice], "usage": USAGE})

    def _stream(self, model, chunks):
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for number, chunk in enumerate([*chunks, b""]):
            if number == 1 and model == "breaks-off":
                self.close_connection = True
                return
            if number == 1 and model == "pauses":
                self.server.resume.wait(120)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))


class _Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests, self.resume = f"http://127.0.0.1:{self.server_port}/v1", [], threading.Event()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


@contextmanager
def scripted_upstream():
    with _Server() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield server
        finally:
            server.resume.set()
            server.shutdown()
