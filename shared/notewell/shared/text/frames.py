"""Recognizes Notewell's own context when it comes back inside a turn."""

import re

# A frame that is never closed runs to the end.
CONTEXT_BLOCK = r"<notewell-memory\b.*?(?:</notewell-memory>|\Z)"
_CONTEXT = re.compile(CONTEXT_BLOCK, re.DOTALL | re.IGNORECASE)


def without_context(text: str) -> str:
    return _CONTEXT.sub("", text)
