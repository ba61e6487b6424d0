"""Decides whom a commitment reminds."""

from collections.abc import Mapping

from notewell.shared.situation import MemberEntry


def member_named(name: str, members: Mapping[str, MemberEntry]) -> str | None:
    """The one member whom the name fits, by whole words of their name or by their id."""
    wanted = set(name.casefold().lstrip("@").split())
    fitting = [
        member_id
        for member_id, member in members.items()
        if wanted <= set((member.name or "").casefold().split()) or wanted == {member_id.casefold()}
    ]
    return fitting[0] if len(fitting) == 1 else None
