"""`notewell backup` and `restore`: the record as one pg_dump archive. Vectors are left out, and rebuilt from it."""

import os
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

from notewell.cli import record_store
from notewell.cli.files import drafted
from notewell.cli.postgres_install import postgres_bin
from notewell.cli.target import Target
from notewell.shared.errors import SetupError, Unavailable
from notewell.shared.postgres import Pool, migrate, transaction
from notewell.shared.vectors import catalog

_MOVED_AT_ONCE = 200


def _run(target: Target, program: str, *arguments: str, connect: bool = True) -> str:
    # The password stays off the command line, which every user of the machine can read.
    url = urlsplit(target.config.database_url.get_secret_value())
    environment = os.environ | ({"PGPASSWORD": unquote(url.password)} if url.password else {})
    address = url._replace(netloc=f"{url.username or ''}@{url.netloc.rpartition('@')[2]}") if url.password else url
    command = [str(postgres_bin(target.config.cache_dir) / program), *arguments]
    command += ["--no-password", f"--dbname={address.geturl()}"] if connect else []
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        # Later lines may quote a row.
        raise SetupError(done.stderr.partition("\n")[0] or f"{program} failed.")
    return done.stdout


async def backup(target: Target, file: Path) -> str:
    """One consistent moment, also while services are writing. The file appears only once it is whole."""
    if file.exists():
        raise SetupError(f"{file} exists already. Choose another name.")
    async with target.pool() as pool:
        memories = await record_store.memory_count(pool)
    with drafted(file) as draft:
        _run(target, "pg_dump", "--format=custom", f"--file={draft}")
    return f"Backed up {target} to {file}: {memories:,} memories, {file.stat().st_size / 2**20:,.1f} MB."


async def restore(target: Target, file: Path) -> str:
    """Into an empty database, in one transaction: it never overwrites, and a failure leaves it empty."""
    if target.is_served:
        raise SetupError(f"Notewell is running on {target}. Restore into a new folder.")
    if not (target.data or target.config.kafka_brokers):
        raise SetupError("restore needs NOTEWELL_KAFKA_BROKERS too, for the turns that the backup had yet to handle.")
    if " vector_indexes " not in _run(target, "pg_restore", "--list", str(file.resolve()), connect=False):
        raise SetupError(f"{file} is not a Notewell backup.")
    async with target.pool() as pool:
        if await record_store.has_tables(pool):
            place = "a new folder" if target.data else "a new database, before `notewell migrate` or any service runs"
            raise SetupError(f"There is data in {target} already. Restore into {place}.")
        if target.data:
            await _load(target, pool, file)
        else:
            await _load_onto_kafka(target, pool, file)
        memories = await record_store.memory_count(pool)
    return (
        f"Restored {memories:,} memories into {target}. "
        "Once Notewell starts it refills the vector index, and searches by words until that is done."
    )


async def _load(target: Target, pool: Pool, file: Path) -> None:
    _run(target, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", str(file.resolve()))
    await migrate(pool)
    async with transaction(pool) as connection:
        await catalog.start_afresh(connection)
    await pool.execute("ANALYZE")


async def _load_onto_kafka(target: Target, pool: Pool, file: Path) -> None:
    from notewell.cli.run import kafka

    # Connected first, so that a wrong address is found while the database is still empty.
    async with kafka(target.config) as bus:
        await _load(target, pool, file)
        try:
            while waiting := await record_store.take_from_embedded_bus(pool, _MOVED_AT_ONCE):
                await bus.publish(waiting)
        except Unavailable:
            raise SetupError("Kafka did not take the unhandled turns. Drop the database, and restore again.") from None
