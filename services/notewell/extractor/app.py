"""Wires the extractor."""

from notewell.extractor import suggesting
from notewell.extractor.handlers import Extractor
from notewell.shared.events.topics import COMMANDS, TURNS
from notewell.shared.models.tagger import Tagger
from notewell.shared.runtime import Runtime

SERVICE = "extractor"


async def start(runtime: Runtime, tagger: Tagger) -> None:
    extractor = Extractor(runtime, tagger)
    await runtime.consume(SERVICE, TURNS, extractor.handle_turns)
    await runtime.consume(SERVICE, COMMANDS, extractor.handle_commands)
    await suggesting.start(extractor)
