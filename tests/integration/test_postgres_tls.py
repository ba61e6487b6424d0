import ssl

import pytest

from notewell.shared.postgres import open_pool
from tests.support import servers
from tests.support.tls import certificate


async def test_the_pool_connects_over_verified_tls_and_refuses_another_certificate(tmp_path):
    (tmp_path / "other").mkdir()
    (trusted, key), (other, _) = certificate(tmp_path), certificate(tmp_path / "other")
    with servers.postgres_server(tmp_path) as server:
        async with open_pool(server.dsn) as pool:
            for name, path in (("server.crt", trusted), ("server.key", key)):
                lines = f"SELECT unnest(string_to_array('{path.read_text()}', chr(10)))"
                await pool.execute(f"COPY ({lines}) TO PROGRAM 'umask 077; cat > {name}'")
            await pool.execute("ALTER SYSTEM SET ssl = on")
        server.restart()
        verifying = server.dsn.partition("?")[0] + "?sslmode=verify-full&sslrootcert="
        async with open_pool(f"{verifying}{trusted}") as pool:
            assert await pool.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        with pytest.raises(ssl.SSLCertVerificationError):
            async with open_pool(f"{verifying}{other}"):
                pass
