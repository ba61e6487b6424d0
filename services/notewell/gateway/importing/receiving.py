"""Takes an upload in. Only the person's own words reach Postgres; the rest goes with an unnamed temporary file."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import datetime
from io import SEEK_END, BytesIO
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO
from uuid import uuid4

from fastapi import Request
from fastapi.concurrency import iterate_in_threadpool, run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from notewell.gateway.call import Call
from notewell.gateway.importing import store
from notewell.gateway.importing.listed import LARGEST_LIST
from notewell.gateway.importing.upload import Upload
from notewell.gateway.importing.work import why_stopped
from notewell.shared.errors import Code, Refused
from notewell.shared.ids import derived
from notewell.shared.postgres import transaction
from notewell.shared.transfer import Import

MOST_RUNNING = 10
_SMALL = 2**20
# Bounds the memory and processor time that reading takes. A small upload does not wait for it.
_ONE_AT_A_TIME = ThreadPoolExecutor(1, "import")
_ROWS_AT_A_TIME = 500
_ONE_FILE = "Send a form with one file, in the field `file`."


@asynccontextmanager
async def _body_of(request: Request) -> AsyncIterator[IO[bytes]]:
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        try:
            form = await request.form(max_files=1, max_fields=8, max_part_size=LARGEST_LIST)
        except HTTPException:
            raise Refused(Code.INVALID, _ONE_FILE) from None
        try:
            if (sent := form.get("file", form.get("text"))) is None:
                raise Refused(Code.INVALID, _ONE_FILE)
            yield BytesIO(sent.encode()) if isinstance(sent, str) else sent.file
        finally:
            await form.close()
        return
    with SpooledTemporaryFile(_SMALL) as file:
        async for chunk in request.stream():
            await run_in_threadpool(file.write, chunk)
        yield file


def _rows(upload: Upload, started_at: datetime) -> Iterator[list[store.Row]]:
    # Nothing was said after it was uploaded. Dated in the future, it could never be replaced.
    rows = (
        (stage, min(item.said_at or started_at, started_at), position, item.model_dump_json(exclude_defaults=True))
        for position, (stage, item) in enumerate(upload.staged_items())
    )
    while some := list(islice(rows, _ROWS_AT_A_TIME)):
        yield some


def _digest(spool: SpooledTemporaryFile[bytes]) -> str:
    spool.seek(0)
    return hashlib.file_digest(spool, "sha256").hexdigest()


async def _admit(call: Call, started_at: datetime) -> None:
    if stopped := why_stopped(await call.person(), started_at):
        raise Refused(Code.MEMORY_OFF, stopped)


async def _read(request: Request, upload: Upload) -> None:
    try:
        async with _body_of(request) as file:
            executor = _ONE_AT_A_TIME if file.seek(0, SEEK_END) > _SMALL else None
            await asyncio.get_running_loop().run_in_executor(executor, upload.read, file)
    except ClientDisconnect:
        raise Refused(Code.INVALID, "The upload was broken off.") from None


async def receive(call: Call, request: Request) -> Import:
    """Once this returns, the import survives a restart. Until then, nothing of it is stored."""
    caller, started_at = call.outside_chats(), await store.now(call.pool)
    await _admit(call, started_at)
    if await store.count_running(call.pool, caller) >= MOST_RUNNING:
        raise Refused(Code.CONFLICT, f"You have {MOST_RUNNING} imports running. Wait for one, or cancel one.")
    with SpooledTemporaryFile(_SMALL) as spool:
        await _read(request, upload := Upload(spool))
        await _admit(call, started_at)
        import_id = uuid4()
        if call.idempotency_key:
            digest = await run_in_threadpool(_digest, spool)
            import_id = derived("import", caller.org_id, caller.user_id, call.idempotency_key, digest)
        facts = {"format": upload.format, "total": upload.total, "error": upload.error, "started_at": started_at}
        new = Import.model_validate({"id": import_id, "state": "running", **facts, **dict(upload.report)})
        rows = (row async for some in iterate_in_threadpool(_rows(upload, started_at)) for row in some)
        async with transaction(call.pool) as connection:
            await store.add(connection, caller, new, rows)
            return await store.find(connection, caller, import_id) or new
