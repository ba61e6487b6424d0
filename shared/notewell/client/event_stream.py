"""Reads server-sent events from bytes, however they are cut into chunks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Frame:
    id: bytes | None
    event: bytes
    data: bytes


class EventReader:
    def __init__(self) -> None:
        self._unfinished: list[bytes] = []
        self._fields: dict[bytes, list[bytes]] = {}

    def feed(self, chunk: bytes) -> list[Frame]:
        """The events that this chunk completes."""
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0], self._unfinished = b"".join([*self._unfinished, lines[0]]), []
        self._unfinished.append(rest)
        frames = []
        for line in lines:
            if line := line.removesuffix(b"\r"):
                name, _, value = line.partition(b":")
                self._fields.setdefault(name, []).append(value.removeprefix(b" "))
                continue
            fields, self._fields = self._fields, {}
            if b"data" in fields or b"id" in fields:
                event_id = fields[b"id"][-1] if b"id" in fields else None
                event, data = fields.get(b"event", [b"message"])[-1], b"\n".join(fields.get(b"data", []))
                frames.append(Frame(event_id, event, data))
        return frames
