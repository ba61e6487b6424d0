"""What a model is told after a tool call. Stored text is framed as it is in context."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

import orjson

from notewell.client.tools import ToolResult
from notewell.shared import frame
from notewell.shared.errors import Code
from notewell.shared.memory import Memory, Receipt, SavedMemory, Status, Step
from notewell.shared.recall_api import Approval, ChatHit, PastChat

_LONGEST_MESSAGE = 2000
_UNCLEAR = "Nothing changed: it is unclear which one is meant. Search for it, then use its own words."


def _framed(lines: Iterable[str]) -> str:
    return "\n".join([frame.OPENING, *lines, frame.CLOSING])


def _labels(steps: Sequence[Step]) -> str:
    return "; ".join(frame.inert(step.label) for step in steps)


def _quoted(identifier: str) -> str:
    """The model has to send an id back exactly, so it is escaped as JSON and not reworded."""
    return orjson.dumps(identifier).decode().replace("<", r"\u003c")


def _dated(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%a %Y-%m-%d}"


def _excerpt(text: str) -> str:
    return frame.inert(text[:_LONGEST_MESSAGE]) + ("…" if len(text) > _LONGEST_MESSAGE else "")


def must_wait(approval: Approval) -> ToolResult:
    text = "The person has to allow this first, and has been asked. Call again once they have agreed."
    return ToolResult(text=text, approval=approval)


def saved(memory: SavedMemory) -> ToolResult:
    steps = memory.steps
    if memory.status is Status.WAITING:
        text = "Not saved yet: it waits for the person's approval."
    elif memory.status is not Status.KEPT:
        text = f"Not saved: this statement is {memory.status}."
    else:
        text = f"{_labels(steps)}." if steps else "This was already known."
    if memory.blocked:
        text += f" A part was left out, since this is never kept: {', '.join(memory.blocked)}."
    return ToolResult(text=text, steps=steps)


def changed(receipt: Receipt) -> ToolResult:
    if receipt.steps:
        return ToolResult(text=f"{_labels(receipt.steps)}.", steps=receipt.steps)
    if receipt.outcome == "skipped":
        return ToolResult(text=f"Memory is off here: {receipt.reason}.", error=Code.MEMORY_OFF)
    return ToolResult(text=_UNCLEAR, error=Code.NOT_FOUND)


def memories(found: Sequence[Memory], names: Mapping[str, str], zone: ZoneInfo, related: Sequence[str] = ()) -> str:
    lines = [frame.memory_line(memory, names, zone) for memory in found]
    if related:
        lines.append(f"Related subjects: {'; '.join(map(frame.inert, related))}")
    return _framed(lines) if lines else "Nothing was found in the memory that this chat can use."


def chat_hits(hits: Sequence[ChatHit], zone: ZoneInfo) -> str:
    lines = [
        f"- [{frame.inert(hit.chat_title or 'untitled')}, {_dated(hit.said_at, zone)}, "
        f"chat_id {_quoted(hit.chat_id)}, turn_id {_quoted(hit.turn_id)}] {_excerpt(hit.text)}"
        for hit in hits
    ]
    return _framed(lines) if lines else "Nothing was found in the past chats that this chat can search."


def past_chat(chat: PastChat, zone: ZoneInfo) -> str:
    lines = [
        f"- [{frame.inert(m.speaker or m.role)}, {_dated(m.said_at, zone)}] {_excerpt(m.text)}" for m in chat.messages
    ]
    return _framed([f"Chat: {frame.inert(chat.chat_title or 'untitled')}", *lines])
