"""A commitment reminds its owner once."""

from datetime import UTC, datetime, timedelta

from tests.support.topics import events_on


def test_a_promise_reminds_once_when_it_falls_due(platform):
    said = datetime.now(UTC) - timedelta(hours=2)
    platform.chat().say("I'll send the rota in an hour", at=said.isoformat())
    [event] = events_on(platform, "notewell.notifications.v1", seconds=20)
    [notice] = platform.person()("GET", "/v1/notifications")["notifications"]
    assert (notice["id"], notice["title"]) == (event["id"], "A commitment is due")
