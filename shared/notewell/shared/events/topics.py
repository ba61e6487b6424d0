"""Every topic, with what it carries, who reads and writes it, and how long Kafka keeps it."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from notewell.shared.events.inbound import CommitmentEvent, DirectoryEvent, Turn
from notewell.shared.events.outbound import DeadLetter, MemoryChanged, Notification, TokensUsed
from notewell.shared.events.pipeline import Work

E = TypeVar("E", bound=BaseModel)


@dataclass(frozen=True)
class Topic(Generic[E]):
    name: str
    model: type[E]
    direction: Literal["in", "internal", "out"]
    # Short wherever records hold text or a step label.
    retention_hours: int
    summary: str


TURNS = Topic("notewell.chat-turns.v1", Turn, "in", 72, "Finished turns, keyed by organization and person.")
COMMITMENTS = Topic("notewell.commitments.v1", CommitmentEvent, "in", 72, "Commitments from other systems.")
DIRECTORY = Topic("notewell.directory.v1", DirectoryEvent, "in", 72, "Members, workspaces, projects, agents, chats.")
COMMANDS = Topic("notewell.commands.v1", Work, "internal", 72, "Commands with text, for the extractor.")
CANDIDATES = Topic("notewell.candidates.v1", Work, "internal", 72, "Extractor to privacy filter.")
CLEARED = Topic("notewell.cleared.v1", Work, "internal", 72, "Privacy filter to writer.")
ORDERS = Topic("notewell.orders.v1", Work, "internal", 72, "Commands without text, which overtake waiting turns.")
MEMORY_CHANGED = Topic("notewell.memory-changed.v1", MemoryChanged, "out", 24, "A memory changed.")
NOTIFICATIONS = Topic("notewell.notifications.v1", Notification, "out", 168, "A commitment is due.")
USAGE = Topic("notewell.usage.v1", TokensUsed, "out", 168, "Tokens used.")
DEAD_LETTERS = Topic("notewell.dead-letters.v1", DeadLetter, "out", 168, "Records that could not be handled.")

TOPICS: tuple[Topic[Any], ...] = (
    *(TURNS, COMMITMENTS, DIRECTORY, COMMANDS, CANDIDATES, CLEARED, ORDERS),
    *(MEMORY_CHANGED, NOTIFICATIONS, USAGE, DEAD_LETTERS),
)
