"""The operator's settings for the page."""

import re

from pydantic import HttpUrl, field_validator

from notewell.shared.config import FromEnvironment

# No wildcard, and nothing that could end a directive of the content security policy.
_ORIGIN = re.compile(r"https?://[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]{1,5})?")


def _listed(origins: str) -> list[str]:
    return [origin for part in origins.split(",") if (origin := part.strip().lower().removesuffix("/"))]


class PageConfig(FromEnvironment):
    # Comma-separated. These may embed the page and hand it a token.
    page_origins: str = ""
    # Where the page sends a person who is not signed in.
    page_sign_in_url: HttpUrl | None = None

    @field_validator("page_origins")
    @classmethod
    def _only_origins(cls, origins: str) -> str:
        if not all(_ORIGIN.fullmatch(origin) for origin in _listed(origins)):
            raise ValueError("list origins such as https://chat.example.com, with no path or wildcard")
        return origins

    @property
    def origins(self) -> list[str]:
        """As a browser writes them, which is without a default port."""
        return [o.removesuffix(":443" if o.startswith("https:") else ":80") for o in _listed(self.page_origins)]
