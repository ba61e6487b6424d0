"""Reads Claude's data export."""

import re
from typing import Any

from notewell.gateway.importing.conversations import branch_to, own_messages
from notewell.gateway.importing.items import Found, Skip, list_in, moment_of, object_in, text_in
from notewell.gateway.importing.listed import stored_list
from notewell.shared.transfer import LeftOut

MEMORY_FIELDS = frozenset({"conversations_memory", "project_memories", "memory_files"})
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def _visible(conversation: dict[str, Any]) -> list[Any]:
    """Older exports do not say which message follows which."""
    messages = conversation["chat_messages"]
    nodes = {name: message for message in messages if (name := text_in(message, "uuid"))}
    if not any(text_in(message, "parent_message_uuid") in nodes for message in messages):
        return list(messages)
    leaf = text_in(conversation, "current_leaf_message_uuid")
    return branch_to(
        leaf if leaf in nodes else next(reversed(nodes)), nodes, lambda node: text_in(node, "parent_message_uuid")
    )


def _words(message: dict[str, Any]) -> str:
    blocks = (text_in(block, "text") for block in list_in(message, "content") if text_in(block, "type") == "text")
    return "\n".join(filter(None, blocks)) or text_in(message, "text")


def conversation(record: dict[str, Any], where: str) -> Found:
    if not isinstance(record["chat_messages"], list):
        yield Skip(where, LeftOut.UNREADABLE, "It has no messages that can be read.")
        return
    messages = _visible(record)
    if any(text_in(message, "sender") not in ("human", "assistant") for message in messages):
        yield Skip(where, LeftOut.UNREADABLE, "Messages whose sender is neither human nor assistant were not read.")
    said = [(_words(m), moment_of(m.get("created_at"))) for m in messages if text_in(m, "sender") == "human"]
    yield from own_messages(where, text_in(record, "uuid"), said, moment_of(record.get("created_at")))


def memory(record: dict[str, Any], _where: str) -> Found:
    yield from stored_list(text_in(record, "conversations_memory"), "memory summary", None)
    projects = object_in(record, "project_memories")
    for number, project in enumerate(projects, start=1):
        yield from stored_list(text_in(projects, project), f"project memory {number}", None)
    for number, file in enumerate(list_in(record, "memory_files"), start=1):
        if text := _FRONT_MATTER.sub("", text_in(file, "content")):
            yield from stored_list(text, f"memory file {number}", moment_of(file.get("updated_at")))
