"""Import and export."""

from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from notewell.gateway.call import Calling
from notewell.gateway.exporting import store as exported
from notewell.gateway.exporting.formats import FORMATS
from notewell.gateway.importing import receiving
from notewell.gateway.importing import store as imports
from notewell.gateway.importing.prompt import PROMPT
from notewell.gateway.routes.browsing import known_id
from notewell.shared.audience import reach
from notewell.shared.errors import Code, Refused
from notewell.shared.transfer import Export, ExportFormat, Import, ImportPrompt, Imports

router = APIRouter(tags=["person"])


def _object_with(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"schema": {"type": "object", "required": [name], "properties": {name: schema}}}


_FILE = {"type": "string", "format": "binary"}
# The route reads its body as a stream, so the body is described here.
_UPLOAD = {
    "required": True,
    "content": {
        "application/json": _object_with("text", {"type": "string", "minLength": 1}),
        "multipart/form-data": _object_with("file", _FILE),
        "application/octet-stream": {"schema": _FILE},
    },
}
_AS_TEXT = {FORMATS[name].media_type: {"schema": {"type": "string"}} for name in ("markdown", "csv")}


@router.post("/imports", status_code=202, openapi_extra={"requestBody": _UPLOAD})
async def start_import(call: Calling, request: Request) -> Import:
    """A pasted list, or a ChatGPT, Claude, mem0 or Notewell export, zipped or not. The content decides which."""
    return await receiving.receive(call, request)


@router.get("/imports")
async def list_imports(call: Calling) -> Imports:
    """The person's latest 50."""
    return Imports(imports=await imports.latest(call.pool, (await call.person()).caller))


@router.get("/imports/prompt")
async def read_import_prompt() -> ImportPrompt:
    return ImportPrompt(prompt=PROMPT)


@router.get("/imports/{import_id}")
async def read_import(call: Calling, import_id: str) -> Import:
    if found := await imports.find(call.pool, (await call.person()).caller, known_id(import_id)):
        return found
    raise Refused(Code.NOT_FOUND, "No such import.")


@router.post("/imports/{import_id}/cancel")
async def cancel_import(call: Calling, import_id: str) -> Import:
    """Stops it and deletes the upload. What it has added stays."""
    await imports.finish(call.pool, (await read_import(call, import_id)).id, "It was cancelled.")
    return await read_import(call, import_id)


@router.get("/export", responses={200: {"model": Export, "content": _AS_TEXT}})
async def export_memories(call: Calling, format: ExportFormat = "json") -> StreamingResponse:
    """All that the caller may see, in every status. The JSON can be imported again."""
    within, chosen, now = reach(await call.viewer()), FORMATS[format], datetime.now(UTC)
    pages = exported.pages(call.pool, within, await exported.ids_in_order(call.pool, within))
    headers = {
        "Content-Disposition": f'attachment; filename="notewell-{now:%Y-%m-%d}.{chosen.suffix}"',
        "Cache-Control": "no-store",
    }
    return StreamingResponse(chosen.write(pages, now), media_type=chosen.media_type, headers=headers)
