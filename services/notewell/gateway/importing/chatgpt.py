"""Reads ChatGPT's data export."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from notewell.gateway.importing.conversations import branch_to, own_messages
from notewell.gateway.importing.items import Found, Skip, list_in, moment_of, object_in, text_in
from notewell.gateway.importing.listed import stored_list
from notewell.shared.transfer import LeftOut


def _time_of(node: object) -> datetime | None:
    return moment_of(object_in(node, "message").get("create_time"))


def _visible(conversation: dict[str, Any]) -> list[Any]:
    nodes = conversation["mapping"]
    parents = {text_in(node, "parent") for node in nodes.values()}
    if parents.isdisjoint(nodes):
        return list(nodes.values())
    leaf = text_in(conversation, "current_node")
    if leaf not in nodes:
        leaves = [name for name in reversed(nodes) if name not in parents] or list(nodes)
        leaf = max(leaves, key=lambda name: at.timestamp() if (at := _time_of(nodes[name])) else 0)
    return branch_to(leaf, nodes, lambda node: text_in(node, "parent"))


def _is_the_persons(message: dict[str, Any]) -> bool:
    is_hidden = object_in(message, "metadata").get("is_visually_hidden_from_conversation")
    is_typed = text_in(object_in(message, "content"), "content_type") in ("text", "multimodal_text", "")
    return text_in(object_in(message, "author"), "role") == "user" and is_typed and not is_hidden


def _words(message: dict[str, Any]) -> Iterator[str]:
    for part in list_in(object_in(message, "content"), "parts"):
        if isinstance(part, str):
            yield part
        elif text_in(part, "content_type") == "audio_transcription":
            yield text_in(part, "text")


def _unwrapped(text: str) -> str:
    """The person's words stand in a code fence, after a preamble addressed to the model."""
    return text.partition("```")[2].rpartition("```")[0] if text.count("```") > 1 else text


def _standing_texts(message: dict[str, Any]) -> dict[str, str]:
    content, plain = object_in(message, "content"), object_in(message.get("metadata"), "user_context_message_data")
    return {
        "saved memories": text_in(content, "model_set_context"),
        "profile": text_in(plain, "about_user_message") or _unwrapped(text_in(content, "user_profile")),
        "custom instructions": text_in(plain, "about_model_message")
        or _unwrapped(text_in(content, "user_instructions")),
    }


@dataclass
class ChatGpt:
    """Saved memories and custom instructions are repeated in many chats. Only the latest copy is still true."""

    _latest: dict[str, tuple[datetime | None, str]] = field(default_factory=dict)

    def conversation(self, conversation: dict[str, Any], where: str) -> Found:
        if conversation.get("is_do_not_remember"):
            yield Skip(where, LeftOut.DO_NOT_REMEMBER, "It was marked in ChatGPT as not to be remembered.")
            return
        if not object_in(conversation, "mapping"):
            yield Skip(where, LeftOut.UNREADABLE, "It has no messages that can be read.")
            return
        started = moment_of(conversation.get("create_time")) or moment_of(conversation.get("update_time"))
        said = []
        for node in _visible(conversation):
            message = object_in(node, "message")
            if _is_the_persons(message):
                said.append(("\n".join(_words(message)), _time_of(node)))
            for name, text in _standing_texts(message).items():
                if text.strip():
                    self._note(name, text, _time_of(node) or started)
        chat_id = text_in(conversation, "conversation_id") or text_in(conversation, "id")
        yield from own_messages(where, chat_id, said, started)

    def _note(self, name: str, text: str, at: datetime | None) -> None:
        known_at, _ = self._latest.get(name, (None, ""))
        if name not in self._latest or (at and (known_at is None or at > known_at)):
            self._latest[name] = (at, text)

    def standing(self) -> Found:
        for name, (at, text) in self._latest.items():
            yield from stored_list(text, name, at)
