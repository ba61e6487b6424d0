"""Makes the words of a span into the text of a memory."""

from notewell.shared.memory import LONGEST_MEMORY, SHORTEST_MEMORY

_PAIRS = {"(": ")", "[": "]", "“": "”", "«": "»", "「": "」", "（": "）"}


def tidy(words: str) -> str:
    """On one line, with a capital, and without a bracket or quotation mark that the span's edge cut from its pair."""
    text = " ".join(words.split())
    for opening, closing in _PAIRS.items():
        if text.count(opening) > text.count(closing):
            text = text[1:] if text.startswith(opening) else text[:-1] if text.endswith(opening) else text + closing
        elif text.count(closing) > text.count(opening):
            text = text.removesuffix(closing).removeprefix(closing)
    if text.count('"') % 2:
        text = text.strip('"') if text.startswith('"') or text.endswith('"') else text + '"'
    text = text.strip()
    first = text.partition(" ")[0]
    # "iPhone" and "api.example.com" are spelled as they are.
    is_plain = first.islower() and first.replace("'", "").replace("’", "").isalpha()
    return text[0].upper() + text[1:] if is_plain else text


def fits(text: str) -> bool:
    return SHORTEST_MEMORY <= len(text) <= LONGEST_MEMORY
