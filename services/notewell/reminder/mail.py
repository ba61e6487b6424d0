"""Sends a reminder by e-mail."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import parseaddr
from zoneinfo import ZoneInfo

from notewell.reminder import relevance
from notewell.reminder.config import DeliveryConfig
from notewell.reminder.courier import NotAccepted, Withdrawn
from notewell.reminder.queue import Letter
from notewell.shared.events.outbound import Notification
from notewell.shared.postgres import Pool

_GOODBYE_SECONDS = 1


def mailbox(email: str | None) -> Address:
    """Exactly one address, so that a directory entry cannot add recipients or headers."""
    if not email:
        raise NotAccepted("no_address", for_good=True)
    try:
        return Address(addr_spec=email.strip())
    except (ValueError, IndexError, MessageError):
        raise NotAccepted("bad_address", for_good=True) from None


def compose(notification: Notification, text: str, zone: ZoneInfo, sender: str, to: Address) -> EmailMessage:
    """The commitment's words go in a plain-text body and nowhere else."""
    message, due = EmailMessage(), notification.due_at.astimezone(zone)
    message["From"], message["To"], message["Subject"] = sender, to, notification.title
    message["Date"] = datetime.now(UTC)
    # The same on every attempt, so that a mailbox can drop a second copy.
    message["Message-ID"] = f"<{notification.id}@{parseaddr(sender)[1].rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(f"{text}\n\nDue {due:%A} {due.day} {due:%B %Y, %H:%M} ({zone.key})\n", cte="quoted-printable")
    return message


async def submit(config: DeliveryConfig, message: EmailMessage, to: Address) -> None:
    import aiosmtplib

    server = aiosmtplib.SMTP(
        hostname=config.smtp_host,
        port=config.smtp_port,
        username=config.smtp_username,
        password=config.smtp_password.get_secret_value() if config.smtp_password else None,
        use_tls=config.smtp_security == "tls",
        start_tls=config.smtp_security == "starttls",
        timeout=config.delivery_timeout_seconds,
    )
    try:
        await server.connect()
        await server.send_message(message, recipients=[to.addr_spec])
    except aiosmtplib.SMTPRecipientsRefused as refused:
        code = refused.recipients[0].code
        raise NotAccepted(f"smtp_{code}", for_good=code >= 500) from None
    except aiosmtplib.SMTPResponseException as refused:
        # A refused login or sender is the operator's to mend, so the e-mail waits for that.
        for_good = isinstance(refused, aiosmtplib.SMTPDataError) and refused.code >= 500
        raise NotAccepted(f"smtp_{refused.code}", for_good=for_good) from None
    else:
        # It is accepted: no answer to the goodbye may turn that into a failure.
        with suppress(aiosmtplib.SMTPException, OSError):
            await server.quit(timeout=_GOODBYE_SECONDS)
    finally:
        server.close()


@dataclass(frozen=True)
class Mailer:
    pool: Pool
    config: DeliveryConfig

    async def send(self, letter: Letter) -> None:
        notification, config = Notification.model_validate(letter.body), self.config
        text, situation = await relevance.confirm(self.pool, notification)
        if "email" not in situation.member.settings.channels:
            raise Withdrawn
        if not (config.smtp_host and config.smtp_from):
            raise NotAccepted("smtp_not_configured", for_good=True)
        to = mailbox(situation.member.email)
        await submit(config, compose(notification, text, situation.zone, config.smtp_from, to), to)
