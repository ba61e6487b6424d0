"""One W3C trace id from a turn to the events that it causes."""

import re
import secrets

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")


def new_trace_id() -> str:
    return secrets.token_hex(16)


def trace_id_in(header: str) -> str | None:
    return match[1] if (match := _TRACEPARENT.fullmatch(header)) else None


def traceparent(trace_id: str) -> str:
    return f"00-{trace_id}-{secrets.token_hex(8)}-01"
