"""What the tagger takes in and gives out. Training and inference both read it, so they cannot drift apart."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal

from notewell.shared.models.vocabulary import Pieces

KINDS = ("fact", "preference", "rule", "decision", "advice", "commitment", "entity")
BLOCKED = ("health", "finance", "secret", "id", "identity", "intimate")
ACTIONS = ("forget", "done", "cancel", "move")
CUES = ("ask", "team", "private", "agree", "proposal")
LABELS = ("none", *KINDS, *BLOCKED, *ACTIONS, *CUES)
ABOUTS = ("me", "life", "work")
# A person, an area, a topic, a due time, a pronoun and its referent.
MARKS = ("none", "p", "a", "t", "d", "x", "r")
RELATIONS = ("adds", "replaces", "repeats")

# The columns of a token's scores. CUT is whether a span starts or ends just before the token.
LABEL = slice(0, len(LABELS))
ABOUT = slice(LABEL.stop, LABEL.stop + len(ABOUTS))
MARK = slice(ABOUT.stop, ABOUT.stop + len(MARKS))
CUT = MARK.stop
# A pair is scored on its opening token. MATCH is whether a request names the memory.
RELATION = slice(CUT + 1, CUT + 1 + len(RELATIONS))
MATCH = RELATION.stop
COLUMNS = MATCH + 1

# The most tokens read at once.
WINDOW = 224

Task = Literal["statement", "request"]


class Role(IntEnum):
    """Selects a learned vector that is added to a token's word vector."""

    USER = 0
    ASSISTANT = 1
    # The number after each of these is for a token that the other text of the pair holds too.
    STORED = 2
    STATEMENT = 4
    REQUEST = 6


ROLES = Role.REQUEST + 2


def pair_input(stored: Sequence[int], later: Sequence[int], task: Task) -> tuple[list[int], list[int]]:
    """The ids and roles of two texts read together."""
    stored, later = stored[: WINDOW // 2], later[: WINDOW // 2]
    role, in_both = Role[task.upper()], set(stored) & set(later)
    ids = [Pieces.OPEN, *stored, Pieces.CLOSE, *later, Pieces.CLOSE]
    first, second = [Role.STORED + (i in in_both) for i in stored], [role + (i in in_both) for i in later]
    return ids, [role, *first, Role.STORED, *second, role]
