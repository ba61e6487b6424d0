"""The lines that a chat shows when memory changes."""

from notewell.shared.memory import StepType

_OPENINGS: dict[StepType, str] = {
    "saved": "Saved to memory",
    "updated": "Updated memory",
    "removed": "Removed from memory",
    "waiting": "Waiting for approval",
    "closed": "Closed a commitment",
}


def label(step: StepType, title: str | None) -> str:
    return f"{_OPENINGS[step]}: {title}" if title else _OPENINGS[step]
