"""An export as JSON, Markdown or CSV. In each, stored text stays text."""

import csv
import io
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from notewell.shared.memory import Memory, Scope, Status
from notewell.shared.transfer import Export, ExportFormat

Pages = AsyncIterator[list[Memory]]

# Also after a semicolon, tab or line break, where a spreadsheet set to another separator starts a cell.
_FORMULA_START = re.compile(r"""^(?=\s*[=+\-@＝＋－＠]|[\t\r])|(?<=[;\t\r\n])(?="*[=+\-@＝＋－＠])""")
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+-]|(?<= )#(?=#*$)")
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))")
_COLUMNS: dict[str, Callable[[Memory], object]] = {
    "id": lambda m: m.id,
    "text": lambda m: m.text,
    "kind": lambda m: m.kind,
    "scope": lambda m: m.scope,
    "status": lambda m: m.status,
    "group": lambda m: m.subject.group,
    "subject": lambda m: m.subject.title,
    "source": lambda m: m.origin.source,
    "said_at": lambda m: m.said_at,
    "ended_at": lambda m: m.ended_at,
    "replaced_by_id": lambda m: m.replaced_by_id,
    "commitment_state": lambda m: m.commitment and m.commitment.state,
    "commitment_owner": lambda m: m.commitment and (m.commitment.owner or m.commitment.owner_id),
    "due_at": lambda m: m.commitment and m.commitment.due_at,
    "workspace_id": lambda m: m.workspace_id,
    "project_id": lambda m: m.project_id,
    "agent_id": lambda m: m.agent_id,
}


async def _json(pages: Pages, now: datetime) -> AsyncIterator[str]:
    yield Export(exported_at=now, memories=[]).model_dump_json().removesuffix("]}")
    separator = "\n"
    async for page in pages:
        yield separator + ",\n".join(memory.model_dump_json() for memory in page)
        separator = ",\n"
    yield "\n]}\n"


def cell(value: object) -> str:
    text = value.isoformat() if isinstance(value, datetime) else "" if value is None else str(value)
    return _FORMULA_START.sub("'", text)


def _rows(rows: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written).writerows(map(cell, row) for row in rows)
    return written.getvalue()


async def _csv(pages: Pages, _now: datetime) -> AsyncIterator[str]:
    # Without the byte order mark, Excel takes the file for the local code page.
    yield "\ufeff" + _rows([_COLUMNS])
    async for page in pages:
        yield _rows((value_of(memory) for value_of in _COLUMNS.values()) for memory in page)


def escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def _holder(memory: Memory) -> str:
    if memory.scope is Scope.WORKSPACE:
        return f"Workspace {escaped(memory.workspace_id or '')}"
    return "Personal" if memory.scope is Scope.PERSONAL else "Organization"


def _particulars(memory: Memory) -> Iterator[str]:
    yield f"{memory.kind}, {memory.said_at:%Y-%m-%d}"
    if memory.status is not Status.KEPT:
        yield f"{memory.status} {memory.ended_at:%Y-%m-%d}" if memory.ended_at else memory.status
    if commitment := memory.commitment:
        yield commitment.state
        if commitment.owner:
            yield f"owner {escaped(commitment.owner)}"
        if commitment.due_at:
            yield f"due {commitment.due_at:%Y-%m-%d %H:%M %Z}"


async def _markdown(pages: Pages, now: datetime) -> AsyncIterator[str]:
    yield f"# Notewell memory\n\nExported {now:%Y-%m-%d %H:%M %Z}.\n"
    holder, subject = None, None
    async for page in pages:
        lines = []
        for memory in page:
            if _holder(memory) != holder:
                lines.append(f"\n## {(holder := _holder(memory))}\n")
            if memory.subject != subject:
                subject = memory.subject
                lines.append(f"\n### {subject.group.title()}: {escaped(subject.title)}\n\n")
            lines.append(f"- {escaped(memory.text)} *({', '.join(_particulars(memory))})*\n")
        yield "".join(lines)


@dataclass(frozen=True)
class Format:
    media_type: str
    suffix: str
    write: Callable[[Pages, datetime], AsyncIterator[str]]


FORMATS: dict[ExportFormat, Format] = {
    "json": Format("application/json", "json", _json),
    "markdown": Format("text/markdown", "md", _markdown),
    "csv": Format("text/csv", "csv", _csv),
}
