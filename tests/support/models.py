"""The real models, loaded once for all the tests that call them directly."""

from functools import cache

from notewell.shared.config import Config
from notewell.shared.models.embedder import LocalEmbedder
from notewell.shared.models.tagger import Tagger

_CACHE_DIR = Config.model_fields["cache_dir"].default


@cache
def tagger() -> Tagger:
    return Tagger.load(_CACHE_DIR)


@cache
def embedder() -> LocalEmbedder:
    return LocalEmbedder.load(_CACHE_DIR)
