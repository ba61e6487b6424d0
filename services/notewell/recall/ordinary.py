"""Measures closeness against ordinary queries, since each model has its own range of cosines."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from notewell.shared.vectors.base import Vector

QUERIES = (
    "what is the policy on this",
    "who is responsible",
    "when does it start",
    "how to cook rice",
    "where can I find the form",
    "best way to travel",
    "history of music",
    "Can you write something for me?",
    "price of the new model",
    "my preferences",
    "wie funktioniert das",
    "天气怎么样",
    "how long does it take",
    "meeting notes",
    "why did that happen",
    "ideas for a gift",
    "what do I like",
    "rules of the game",
    "cómo se hace",
    "how do plants grow",
    "contact details",
    "which one should I choose",
    "tips for beginners",
    "office equipment",
    "date of the event",
    "thank you",
    "famous people",
    "how to repair it",
    "où est la gare",
    "things to do at the weekend",
    "company budget",
    "explain how it works",
)


@dataclass(frozen=True)
class Ordinary:
    """What all queries have in common, to one model."""

    centre: Vector

    @classmethod
    def of(cls, queries: Vector) -> Self:
        return cls(queries.mean(axis=0))

    def aim(self, query: Vector) -> tuple[Vector, float]:
        """A unit vector to search with, and the factor that turns a cosine with it into closeness.

        Closeness is near 0 for an unrelated memory and 1 for the query's own words. With the centre taken out of the
        query, a short or bland memory is no longer near to everything.
        """
        own = query - self.centre
        size = max(1e-6, float(np.linalg.norm(own)))
        return own / size, size / max(1e-6, 1 - float(self.centre @ self.centre))
