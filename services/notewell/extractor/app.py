"""Wires the extractor."""

from notewell.extractor import suggesting
from notewell.extractor.handlers import Extractor
from notewell.shared.events.topics import COMMANDS, TURNS
from notewell.shared.models.tagger import Tagger
from notewell.shared.provider import ProviderConfig
from notewell.shared.runtime import Runtime

SERVICE = "extractor"


async def start(runtime: Runtime, tagger: Tagger) -> None:
    model = None
    if (provider := ProviderConfig.load()).llm_model:
        # Importing the openai client takes longer than the rest of this service.
        from notewell.extractor.language_model import LanguageModel

        model = LanguageModel(provider)
        runtime.stack.push_async_callback(model.close)
    extractor = Extractor(runtime, tagger, model)
    runtime.stack.push_async_callback(extractor.queue.close)
    await runtime.repeat("model-queue", extractor.queue.start_calls, every=5, woken_by=extractor.queue.changed)
    await runtime.consume(SERVICE, TURNS, extractor.handle_turns)
    await runtime.consume(SERVICE, COMMANDS, extractor.handle_commands)
    await suggesting.start(extractor)
