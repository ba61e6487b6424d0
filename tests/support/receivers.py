"""A real SMTP server and a real HTTP receiver on loopback, whose answers a test can script."""

import asyncio
import json
import secrets
import threading
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.machine import free_ports


def new_secret():
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


@dataclass(frozen=True)
class Hook:
    path: str
    headers: dict
    body: bytes
    status: int

    @property
    def event(self):
        return json.loads(self.body)


class Webhooks:
    """`answers[org, path]` is a function that gives the status; anything else is accepted."""

    def __init__(self):
        self.calls, self.answers, self.url = [], {}, None

    def to(self, org, path, status=None):
        calls = [call for call in self.calls if (call.event.get("org_id"), call.path) == (org, path)]
        return [call for call in calls if status in (None, call.status)]


@contextmanager
def webhook_receiver():
    hooks = Webhooks()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            status = hooks.answers.get((json.loads(body).get("org_id"), self.path), lambda: 200)()
            hooks.calls.append(Hook(self.path, dict(self.headers), body, status))
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hooks.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield hooks
        finally:
            server.shutdown()


class Mailboxes:
    """`answers[address]` is a function that gives the reply to RCPT; `stalled` addresses get none for now."""

    def __init__(self, port):
        self.port, self.answers, self.stalled, self.tried, self.accepted = port, {}, set(), [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.tried.append(address)
        while address in self.stalled:
            await asyncio.sleep(0.05)
        if (reply := self.answers.get(address, lambda: "250 OK")()).startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        self.accepted.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    def to(self, address):
        return [message for recipients, message in self.accepted if address in recipients]


@contextmanager
def smtp_server(**options):
    mailboxes = Mailboxes(*free_ports(1))
    controller = Controller(
        mailboxes, hostname="127.0.0.1", port=mailboxes.port, server_hostname="localhost", ready_timeout=60, **options
    )
    controller.start()
    try:
        yield mailboxes
    finally:
        controller.stop()
