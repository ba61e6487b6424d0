"""Daily suggestions."""

from notewell.extractor.handlers import Extractor


async def start(extractor: Extractor) -> None: ...
