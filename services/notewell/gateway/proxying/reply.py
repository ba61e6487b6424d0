"""Follows the upstream's answer on its way through, to learn what the assistant said."""

import json
from typing import Any

from notewell.client.event_stream import EventReader
from notewell.shared.events.inbound import LONGEST_TURN


class Reply:
    """The first choice of a chat completion, whole or streamed. What it cannot read, it passes over."""

    def __init__(self) -> None:
        self._events, self._pieces, self._length = EventReader(), list[str](), 0
        self._has_begun = self._calls_a_tool = self.has_failed = False

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def ends_the_turn(self) -> bool:
        """After a tool call the turn goes on, and after a failure it is sent again."""
        return self._has_begun and not (self._calls_a_tool or self.has_failed)

    def hear_chunk(self, chunk: bytes) -> None:
        for frame in self._events.feed(chunk):
            self.hear(frame.data)

    def hear(self, document: bytes) -> None:
        try:
            answer = json.loads(document)
        except (ValueError, RecursionError):
            return
        match answer:
            case {"error": error} if error:
                self.has_failed = True
            case {"choices": list(choices)}:
                for choice in choices:
                    if isinstance(choice, dict) and not choice.get("index"):
                        self._hear_message(choice.get("delta") or choice.get("message"))

    def _hear_message(self, message: Any) -> None:
        if not isinstance(message, dict):
            return
        self._has_begun = True
        self._calls_a_tool |= bool(message.get("tool_calls") or message.get("function_call"))
        if isinstance(piece := message.get("content"), str) and self._length < LONGEST_TURN:
            self._pieces.append(piece)
            self._length += len(piece)
