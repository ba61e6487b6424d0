"""Finds the new turn in a chat completion's messages, and adds context to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from notewell.shared.events.inbound import Message

Sent = dict[str, Any]
_EARLIER_MESSAGES, _EARLIER_CHARACTERS = 4, 4000


@dataclass(frozen=True)
class NewTurn:
    """What the person and the assistant have said since the last finished reply."""

    messages: list[Message]
    earlier: list[Message]

    @property
    def said(self) -> str:
        return "\n".join(message.text for message in self.messages if message.role == "user")


def _ends_a_turn(message: Sent) -> bool:
    return message.get("role") == "assistant" and not (message.get("tool_calls") or message.get("function_call"))


def _spoken(messages: Sequence[Sent]) -> list[Message]:
    """Text alone. A message of an unknown shape is the upstream's to judge, and teaches nothing."""
    spoken = []
    for sent in messages:
        if sent.get("role") in ("user", "assistant"):
            try:
                message = Message.model_validate(sent)
            except ValidationError:
                continue
            if text := message.text:
                spoken.append(message.model_copy(update={"content": text}))
    return spoken


def new_turn(messages: Sequence[Sent]) -> NewTurn:
    """An assistant's message at the very end is the start of its reply, and ends no turn."""
    start = next((n + 1 for n in reversed(range(len(messages) - 1)) if _ends_a_turn(messages[n])), 0)
    earlier = _spoken(messages[max(start - _EARLIER_MESSAGES, 0) : start])
    clipped = [message.model_copy(update={"content": message.text[-_EARLIER_CHARACTERS:]}) for message in earlier]
    return NewTurn(_spoken(messages[start:]), clipped)


def with_context(messages: Sequence[Sent], context: str) -> list[Sent]:
    """It joins the opening system message, since many models' templates allow only one."""
    match messages:
        case [{"role": "system" | "developer", "content": str(text)} as first, *rest]:
            return [first | {"content": f"{text}\n\n{context}"}, *rest]
        case [{"role": "system" | "developer", "content": list(parts)} as first, *rest]:
            return [first | {"content": [*parts, {"type": "text", "text": context}]}, *rest]
    return [{"role": "system", "content": context}, *messages]
