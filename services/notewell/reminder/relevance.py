"""Looks again before each attempt, so that a reminder that had to be retried is never stale."""

from notewell.reminder import store
from notewell.reminder.addressing import has_lapsed, held_by
from notewell.reminder.courier import Held, Withdrawn
from notewell.shared import directory
from notewell.shared.events.outbound import Notification
from notewell.shared.postgres import Pool
from notewell.shared.situation import Situation


async def confirm(pool: Pool, notification: Notification) -> tuple[str, Situation]:
    """The commitment's words and its recipient's situation. Raises `Withdrawn` or `Held`."""
    if not (found := await store.still_due(pool, notification)):
        raise Withdrawn
    commitment, text = found
    situation = await directory.situation(pool, *commitment.setting)
    if has_lapsed(commitment, situation) or commitment.recipient_id != notification.recipient_id:
        raise Withdrawn
    if held_by(commitment, situation):
        raise Held
    return text, situation
