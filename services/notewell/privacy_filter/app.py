"""Wires the privacy filter."""

from notewell.privacy_filter.handlers import PrivacyFilter
from notewell.shared.events.topics import CANDIDATES
from notewell.shared.models.tagger import Tagger
from notewell.shared.runtime import Runtime


async def start(runtime: Runtime, tagger: Tagger) -> None:
    await runtime.consume("privacy-filter", CANDIDATES, PrivacyFilter(runtime, tagger).handle)
