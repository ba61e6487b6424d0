"""Errors that callers can act on. The gateway decides their HTTP status."""

from enum import StrEnum


class Code(StrEnum):
    UNAUTHENTICATED = "unauthenticated"
    NOT_ALLOWED = "not_allowed"
    NOT_FOUND = "not_found"
    INVALID = "invalid"
    BLOCKED = "blocked"
    MEMORY_OFF = "memory_off"
    CONFLICT = "conflict"
    TOO_LARGE = "too_large"
    RATE_LIMITED = "rate_limited"
    UNAVAILABLE = "unavailable"


class Refused(Exception):
    """The request cannot be granted. The detail never quotes a user's text."""

    def __init__(self, code: Code, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.code, self.detail, self.retry_after = code, detail, retry_after


class Unavailable(Exception):
    """A passing fault: the same work will succeed once a dependency is back."""


class SetupError(Exception):
    """Notewell cannot start as configured. The message tells the operator what to change."""
