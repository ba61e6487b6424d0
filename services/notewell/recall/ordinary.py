"""Measures closeness against ordinary statements, since each model has its own range of cosines."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from notewell.shared.vectors.base import Vector

STATEMENTS = (
    "I work in the finance team",
    "We use a shared calendar for bookings",
    "I prefer brief answers",
    "The weekly meeting is on Tuesday morning",
    "Alex is responsible for the supplier contracts",
    "Orders over a set amount need approval from a manager.",
    "We decided to postpone the launch until spring",
    "I live near the coast",
    "Always keep a copy of the original",
    "The new system replaces the old one next year",
    "I'll send the draft by Friday",
    "Our biggest customer is a retail chain",
    "Reports are written in a formal tone and checked by a colleague before they go out.",
    "I enjoy cooking at the weekend",
    "The equipment is checked once a month",
    "My manager is called Robin",
    "The service runs on two servers",
    "Staff can swap shifts with a day's notice",
    "The project is behind schedule because a part arrived late.",
    "I am learning a second language",
    "Die Unterlagen liegen im Büro",
    "El equipo se reúne cada semana",
    "Nous travaillons avec une agence",
    "我们每个月更新一次计划",
)


@dataclass(frozen=True)
class Ordinary:
    """What all statements have in common, to one model."""

    centre: Vector

    @classmethod
    def of(cls, statements: Vector) -> Self:
        return cls(statements.mean(axis=0))

    def aim(self, query: Vector) -> tuple[Vector, float]:
        """A unit vector to search with, and the factor that turns a cosine with it into closeness.

        Closeness is near 0 for an unrelated memory and 1 for the query's own words. Taking the centre out of the query
        also keeps a bland memory from being near to everything.
        """
        own = query - self.centre
        size = max(1e-6, float(np.linalg.norm(own)))
        return own / size, size / max(1e-6, 1 - float(self.centre @ self.centre))
