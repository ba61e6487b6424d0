"""The agent tools. No argument names a person, a chat or a scope: whoever runs a tool binds those."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from notewell.shared.errors import Code
from notewell.shared.events.inbound import Statement
from notewell.shared.fields import Id, Moment, Name, Text
from notewell.shared.memory import Kind, Step
from notewell.shared.recall_api import Approval

_Kind = Annotated[Kind, WithJsonSchema({"type": "string", "enum": [kind.value for kind in Kind]})]


class Arguments(BaseModel, extra="forbid", defer_build=True):
    """A subclass's docstring is what the model reads about its tool."""


class SaveMemory(Arguments):
    """Save one statement that will still matter in later chats, or that the person asks you to remember. A new value
    replaces the old one. Health, personal finances, secrets, id numbers and intimate matters are refused."""

    text: Statement = Field(description="In the person's own words and language, such as 'I prefer short answers'.")
    kind: _Kind | None = None
    due_at: Moment | None = Field(None, description="For a commitment: an ISO 8601 time with its UTC offset.")


class MemorySearch(Arguments):
    """Search what is remembered about the person, their team and their organization, by meaning and by words. Finds
    nothing when nothing stored answers the query."""

    query: Name = Field(min_length=1)
    kind: _Kind | None = None
    limit: int = Field(8, ge=1, le=50)


class ForgetMemory(Arguments):
    """Remove a memory or a whole subject for good. Use it only when the person asks you to forget something. When it
    is unclear which memory is meant, nothing is removed."""

    query: Statement = Field(description="The memory's own words, or the subject's title.")


class ReadMemory(Arguments):
    """Open one subject by its title, such as Profile, Preferences or a title from the index in your context."""

    subject: Name = Field(min_length=1)


class SearchPastChats(Arguments):
    """Search the person's earlier chats, when they refer to something discussed before."""

    query: Name = Field(min_length=1, description="What to look for. It may name a period, such as 'last week'.")
    limit: int = Field(5, ge=1, le=20)


class ReadPastChat(Arguments):
    """Read an earlier chat around a turn that search_past_chats found."""

    chat_id: Id = Field(description="From a search result.")
    turn_id: Id | None = Field(None, description="From the same result. Without it, the end of the chat.")
    around: int = Field(3, ge=0, le=20, description="How many turns on each side.")


class SaveThreadNotes(Arguments):
    """Keep working notes on this chat, replacing its earlier notes. They come back in this chat's context after it is
    compacted, and appear nowhere else."""

    text: Text = Field(max_length=20_000)


class CloseCommitment(Arguments):
    """Close an open commitment that the person says is done or no longer needed, which stops its reminder."""

    query: Statement = Field(description="The commitment's own words.")
    state: Literal["done", "cancel"] = "done"


class _PlainSchema(GenerateJsonSchema):
    """Titles cost tokens, and several providers refuse a union with null."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return {name: value for name, value in super().default_schema(schema).items() if value is not None}


@dataclass(frozen=True)
class Tool:
    name: str
    arguments: type[Arguments]
    effect: Literal["reads", "adds", "removes"]

    @property
    def description(self) -> str:
        return " ".join((self.arguments.__doc__ or "").split())

    @cached_property
    def parameters(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema(schema_generator=_PlainSchema)
        return {name: value for name, value in schema.items() if name not in ("title", "description")}


TOOLS = (
    Tool("save_memory", SaveMemory, "adds"),
    Tool("memory_search", MemorySearch, "reads"),
    Tool("forget_memory", ForgetMemory, "removes"),
    Tool("read_memory", ReadMemory, "reads"),
    Tool("search_past_chats", SearchPastChats, "reads"),
    Tool("read_past_chat", ReadPastChat, "reads"),
    Tool("save_thread_notes", SaveThreadNotes, "adds"),
    Tool("close_commitment", CloseCommitment, "adds"),
)


class ToolResult(BaseModel):
    text: str = Field(description="For the model.")
    steps: list[Step] = Field([], description="For the chat to show. A `waiting` step names the memory to approve.")
    approval: Approval | None = Field(None, description="A search for the person to grant.")
    error: Code | None = Field(None, description="Why the call had no effect.")


UNAVAILABLE = ToolResult(text="Memory is not available right now. Carry on without it.", error=Code.UNAVAILABLE)


def openai_tools() -> list[Any]:
    """The `tools` argument of a chat completion."""
    return [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.parameters}}
        for t in TOOLS
    ]
