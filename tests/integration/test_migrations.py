"""Migrations, when replicas start together."""

import asyncio
from importlib import resources

import pytest

from notewell.shared.errors import SetupError
from notewell.shared.postgres import migrate, open_pool


async def replica(url):
    async with open_pool(url) as pool:
        return await migrate(pool)


async def test_of_replicas_that_start_together_one_applies_each_migration(postgres):
    url = postgres.new_database()
    applied = await asyncio.gather(*(replica(url) for _ in range(12)))
    scripts = sorted(file.name for file in (resources.files("notewell.shared") / "migrations").iterdir())
    assert sorted(applied) == [[]] * 11 + [scripts]


async def test_a_database_from_a_newer_version_is_refused(postgres):
    async with open_pool(postgres.new_database()) as pool:
        await migrate(pool)
        await pool.execute("INSERT INTO migrations VALUES ('999_future.sql')")
        with pytest.raises(SetupError, match="newer Notewell"):
            await migrate(pool)
