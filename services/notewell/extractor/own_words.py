"""Blanks the parts of a message that its layout shows are not the speaker's own words."""

import re

from notewell.shared.text.frames import CONTEXT_BLOCK

# An opening that is never closed runs to the end, as it does when a chat renders it.
_NOT_THEIRS = re.compile(
    rf"{CONTEXT_BLOCK}"
    r"|(?P<fence>```|~~~|\"\"\").*?(?:(?P=fence)[`~]*|\Z)"
    r"|<(?P<tag>document|file|attachment|blockquote|pre|code|tool_result|tool_output|system)\b[^<>\n]{0,300}>"
    r".*?(?:</(?P=tag)>|\Z)"
    r"|(?:^[ \t]{0,3}>[^\n]*(?:\n(?=[ \t]{0,3}>))?)+"
    r"|^-{2,20} ?(?:Forwarded|Original) message ?-{2,20}.*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
# Without a stand-in, what follows a block would look like the text that its lead-in announced.
_STAND_IN = '"…"'


def own_words(message: str) -> tuple[str, list[tuple[int, int]]]:
    """The message at its own length, so that offsets still hold, and the stretches that were blanked."""
    blanked: list[tuple[int, int]] = []

    def blank(block: re.Match[str]) -> str:
        blanked.append(block.span())
        is_context = block[0].lower().startswith("<notewell-memory")
        return ("" if is_context else _STAND_IN).center(len(block[0]))[: len(block[0])]

    return _NOT_THEIRS.sub(blank, message), blanked
