"""`notewell dlq`: records that could not be handled. A replay keeps their first time of arrival, so fences hold."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from notewell.cli import record_store
from notewell.cli.record_store import Letter
from notewell.cli.target import Target
from notewell.shared.errors import SetupError
from notewell.shared.postgres import Connection, transaction

# Says whether the record was still there.
Resend = Callable[[Connection, Letter], Awaitable[bool]]


def _line(letter: Letter) -> str:
    # A cause can name a field of the sender's choosing, which must not drive the terminal.
    cause = "".join(character if character.isprintable() else " " for character in letter.cause)
    where = f"{letter.topic}[{letter.partition}]@{letter.offset}"
    return f"{letter.id:>6}  {letter.at:%Y-%m-%d %H:%M:%S}Z  {letter.service:<14}  {where}  {cause}"


async def listing(target: Target) -> str:
    async with target.pool() as pool:
        return "\n".join(map(_line, await record_store.dead_letters(pool))) or "No dead letters."


@asynccontextmanager
async def _resending(target: Target) -> AsyncIterator[Resend]:
    if target.data:
        yield record_store.unpark
        return
    from notewell.cli.run import kafka

    if not target.config.kafka_brokers:
        raise SetupError("replay needs NOTEWELL_KAFKA_BROKERS beside NOTEWELL_DATABASE_URL.")
    async with kafka(target.config) as bus:

        async def resend(_connection: Connection, letter: Letter) -> bool:
            if record := await bus.fetch(letter.topic, letter.partition, letter.offset):
                await bus.publish([record])
            return record is not None

        yield resend


async def replay(target: Target, ids: Sequence[int] | None) -> str:
    """None replays all."""
    async with target.pool() as pool:
        letters = await record_store.dead_letters(pool, ids)
        if unknown := set(ids or ()) - {letter.id for letter in letters}:
            raise SetupError(f"There is no dead letter {min(unknown)}. See `notewell dlq list`.")
        replayed = 0
        async with _resending(target) as resend:
            for letter in letters:
                async with transaction(pool) as connection:
                    await record_store.close_letter(connection, letter)
                    replayed += await resend(connection, letter)
    gone = (
        f" {len(letters) - replayed} had expired or been erased, and left the list." if replayed < len(letters) else ""
    )
    return f"Replayed {replayed}.{gone} Any that fails again comes back to the list."
