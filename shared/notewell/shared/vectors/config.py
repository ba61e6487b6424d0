"""The operator's settings for the vector index."""

from pydantic import Field

from notewell.shared.config import FromEnvironment


class VectorConfig(FromEnvironment):
    # How long a turn or a search waits for a Qdrant server before it goes on without.
    qdrant_seconds: float = Field(2, gt=0, le=60)
    # For new collections. Unset, the server's own defaults apply.
    qdrant_shards: int | None = Field(None, gt=0)
    qdrant_replicas: int | None = Field(None, gt=0)
    vector_purge_seconds: float = Field(15, ge=0)
    # Lets a service follow the index onto a provider's model without naming that model.
    provider_embeddings: bool = False
    provider_embedding_seconds: float = Field(10, gt=0, le=600)
