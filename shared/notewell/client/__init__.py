"""The Python SDK."""

from notewell.client.chat import ChatMemory
from notewell.client.errors import NotewellError, NotewellUnavailable
from notewell.client.person import Event, PersonMemory
from notewell.client.platform import AsyncNotewell, Notewell
from notewell.client.tools import ToolResult, openai_tools
from notewell.client.wires import Awaiting, Blocking
from notewell.shared.errors import Code
from notewell.shared.events.inbound import Person, Turn
from notewell.shared.memory import Memory, Receipt, Step
from notewell.shared.recall_api import Context

__all__ = [
    "AsyncNotewell",
    "Awaiting",
    "Blocking",
    "ChatMemory",
    "Code",
    "Context",
    "Event",
    "Memory",
    "Notewell",
    "NotewellError",
    "NotewellUnavailable",
    "Person",
    "PersonMemory",
    "Receipt",
    "Step",
    "ToolResult",
    "Turn",
    "openai_tools",
]
