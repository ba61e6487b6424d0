"""What an extractor finds in a turn."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from notewell.shared.memory import Category, Kind


class About(StrEnum):
    ME = "me"  # the speaker at work
    LIFE = "life"  # the speaker apart from work, and anything doubtful
    WORK = "work"  # the work itself, which teammates could read


class Candidate(BaseModel):
    """A statement proposed for memory."""

    text: str
    kind: Kind
    about: About = About.LIFE
    # The words of the message that it rests on, exactly as written.
    quote: str = ""
    # The sentences around the quote, for the privacy filter alone, which clears this field.
    sentence: str = ""
    # Names for its subject. Each occurs in the text.
    person: str | None = None
    area: str | None = None
    topic: str | None = None
    # For a commitment: who will do it (None is the speaker), and when.
    owner: str | None = None
    due_at: datetime | None = None
    # The speaker asked to have it remembered, to have it remembered for the team, or to keep it private.
    asked: bool = False
    for_team: bool = False
    private: bool = False
    by_agent: bool = False
    # Its words are an assistant's proposal, and its quote is the speaker accepting it.
    agreed: bool = False
    # For a suggestion, how many chats it came from.
    chats: int | None = None


class Request(BaseModel):
    """The speaker names a stored memory, to have it forgotten, closed or moved."""

    action: Literal["forget", "done", "cancel", "move"]
    text: str
    due_at: datetime | None = None
    # It points ("make that Tuesday", "forget that") without saying at what.
    vague: bool = False


class Findings(BaseModel):
    candidates: list[Candidate] = []
    requests: list[Request] = []
    blocked: list[Category] = []
