"""Finds out from its content what an upload is, and sets the person's own words aside from the rest of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, Any
from uuid import UUID

from notewell.gateway.importing import claude, stores, zips
from notewell.gateway.importing.chatgpt import ChatGpt
from notewell.gateway.importing.items import Found, Item, Skip, Unreadable, text_in
from notewell.gateway.importing.listed import LARGEST_LIST, pasted_reply
from notewell.gateway.importing.records import Bad, Envelope, records
from notewell.gateway.importing.report import combined, note_skip
from notewell.shared.errors import Code, Refused
from notewell.shared.fields import storable
from notewell.shared.transfer import ImportFormat, ImportReport, LeftOut

MOST_RECORDS = MOST_ITEMS = 1_000_000
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[\]{"]|\[\s*null|[\[{]\s*$)')
# JSON as people pass it on: in a code fence, or below a line or two about it.
_JSON_IN_TEXT = re.compile(r'\s*+(?:[^-*•\d\[{][^\n]*+\s*+){0,3}(?=(?:\[\s*+)?\{\s*+")')
_CLOSING_FENCE = re.compile(r"^ *```.*", re.MULTILINE | re.DOTALL)
_ONLY_FOR_READING = re.compile(r"\s*(?:# Notewell memory\s|\"?id\"?[,;\t]\"?text\"?[,;\t])")
_NOT_A_LIST = re.compile(r"\A\s*(?:<!doctype|<html|<\?xml|%PDF-|\{\\rtf)|[\x00-\x08]", re.IGNORECASE)
# Only these names are repeated in a report: any other is the upload's own words.
_STOCK_NAME = re.compile(r"(?:conversations|memories)(?:-\d{1,6})?\.json")
_EXPECTED = 'Send {"text": …} with a list of memories, or a ChatGPT, Claude, mem0 or Notewell export.'
_MANIFEST = (
    "This is the manifest of a Claude export, which holds only links. "
    "Download the conversations and memories zips that it lists, and import those."
)
_Reader = Callable[[dict[str, Any], str], Found]


@dataclass
class _Part:
    """What one file gave. Its items are lines of the spool."""

    offset: int
    format: ImportFormat | None = None
    items: int = 0
    report: ImportReport = field(default_factory=ImportReport)
    error: str | None = None
    people: set[str] = field(default_factory=set)


class Upload:
    """Reading blocks, so it belongs in a thread."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool, self._chatgpt = spool, ChatGpt()
        self._parts: list[_Part] = []
        self._links: dict[UUID, UUID] = {}
        self._items = self._records = 0
        self._has_manifest = False

    @property
    def format(self) -> ImportFormat:
        return next(part.format for part in self._parts if part.format)

    @property
    def total(self) -> int:
        return sum(part.items for part in self._parts)

    @property
    def report(self) -> ImportReport:
        report = ImportReport()
        for part in self._parts:
            report = combined(report, part.report)
        return report

    @property
    def error(self) -> str | None:
        """Why a part of it was lost."""
        return next((part.error for part in self._parts if part.error), None)

    def staged_items(self) -> Iterator[tuple[int, Item]]:
        stages = stores.stages(self._links)
        for part in self._parts:
            self._spool.seek(part.offset)
            for _ in range(part.items):
                item = Item.model_validate_json(self._spool.readline())
                yield stages.get(item.exported.id, 0) if item.exported else 0, item

    def read(self, file: IO[bytes]) -> None:
        """Refuses an upload that has nothing to import, and says why."""
        try:
            if zips.is_zip(_head(file)):
                self._read_zip(file)
            else:
                self._read_alone(file)
        except Unreadable as error:
            raise Refused(Code.INVALID, str(error)) from None
        if not any(part.format for part in self._parts):
            cause = self.error or f"Nothing in this can be imported. {_EXPECTED}"
            raise Refused(Code.INVALID, _MANIFEST if self._has_manifest else cause)
        if any(len(part.people) > 1 for part in self._parts):
            raise Refused(Code.INVALID, "This mem0 export has more than one user_id. Export one person's memories.")
        self._add(self._new_part(), self._chatgpt.standing())

    def _read_zip(self, file: IO[bytes]) -> None:
        for number, (name, member) in enumerate(zips.Unpacker().files(file), start=1):
            is_stock = bool(_STOCK_NAME.fullmatch(name))
            part = self._read_json(member, name if is_stock else f"JSON file {number}")
            if part.format is None:
                self._parts.pop()
                if is_stock and part.error:
                    self._parts.append(part)
        # Whatever else is in an assistant's export is a file that was attached to a chat.
        if any(part.format in ("chatgpt", "claude") for part in self._parts):
            self._parts = [part for part in self._parts if part.format not in ("mem0", "notewell")]

    def _read_alone(self, file: IO[bytes]) -> None:
        if _JSON.match(_head(file)):
            self._read_json(file, None)
            return
        content = file.read(LARGEST_LIST + 1)
        _check_size(content)
        try:
            self._read_text(content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise Unreadable("The file is neither a zip nor text in UTF-8. Save it as UTF-8.") from None

    def _read_text(self, text: str) -> None:
        if not text.strip():
            raise Unreadable(f"The upload is empty. {_EXPECTED}")
        if preamble := _JSON_IN_TEXT.match(text):
            self._read_json(BytesIO(_CLOSING_FENCE.sub("", text[preamble.end() :]).encode()), None, is_pasted=True)
            return
        _check_size(text.encode())
        if _ONLY_FOR_READING.match(text):
            raise Unreadable("Notewell's Markdown and CSV exports are for reading. Import its JSON export.")
        if _NOT_A_LIST.search(text):
            raise Unreadable(f"This is not plain text in UTF-8. {_EXPECTED}")
        self._add(part := self._new_part("list"), pasted_reply(text))
        if not part.items and not part.report.left_out.keys() - {LeftOut.NOT_A_MEMORY}:
            raise Unreadable("The text lists no memories. Paste the other assistant's reply, not the prompt.")

    def _read_json(self, file: IO[bytes], name: str | None, *, is_pasted: bool = False) -> _Part:
        part, number, noun = self._new_part(), 0, "record"
        prefix, pasted = f"{name}, " if name else "", None
        try:
            for record in records(file):
                if isinstance(record, Envelope):
                    part.format = part.format or _format_named_by(record)
                    continue
                number, self._records = number + 1, self._records + 1
                if self._records > MOST_RECORDS:
                    raise Refused(Code.TOO_LARGE, f"The upload holds more than {MOST_RECORDS:,} records.")
                pasted = text_in(record, "text") if number == 1 else None
                if known := self._reader_for(record, part):
                    part.format, noun, reader = known
                    self._add(part, reader(record, f"{prefix}{noun} {number}"))
                else:
                    why = record.value if isinstance(record, Bad) else "It is not a conversation or memory."
                    note_skip(part.report, Skip(f"{prefix}{noun} {number}", LeftOut.UNREADABLE, why))
        except (Unreadable, *zips.DAMAGE) as error:
            fault = str(error) if isinstance(error, Unreadable) else "is damaged"
            rest = f" after {noun} {number}. Only what came before that is imported" if part.format else ""
            part.error = f"{name or 'The file'} {fault}{rest}."
        if part.format or part.error:
            return part
        if pasted and not (name or is_pasted):
            self._parts.pop()
            self._read_text(str(storable(pasted)).removeprefix("\ufeff"))
        elif part.report.problems:
            first = part.report.problems[0]
            part.error = f"Nothing in {name or 'this'} can be imported. Its first record: {first.detail} {_EXPECTED}"
        return part

    def _reader_for(self, record: object, part: _Part) -> tuple[ImportFormat, str, _Reader] | None:
        if not isinstance(record, dict):
            return None
        self._has_manifest |= "data_files" in record
        if "mapping" in record and (part.format == "chatgpt" or isinstance(record["mapping"], dict)):
            return "chatgpt", "conversation", self._chatgpt.conversation
        if "chat_messages" in record:
            return "claude", "conversation", claude.conversation
        if not claude.MEMORY_FIELDS.isdisjoint(record) or record.keys() == {"account_uuid"}:
            return "claude", "record", claude.memory
        if part.format == "notewell" or {"text", "subject", "status"} <= record.keys():
            return "notewell", "memory", stores.notewell
        if "memory" in record:
            if (person := text_in(record, "user_id")) and len(part.people) < 2:
                part.people.add(person)
            return "mem0", "memory", stores.mem0
        return None

    def _new_part(self, format: ImportFormat | None = None) -> _Part:
        self._parts.append(_Part(self._spool.tell(), format))
        return self._parts[-1]

    def _add(self, part: _Part, found: Found) -> None:
        for one in found:
            if isinstance(one, Skip):
                note_skip(part.report, one)
                continue
            part.items, self._items = part.items + 1, self._items + 1
            if self._items > MOST_ITEMS:
                raise Refused(Code.TOO_LARGE, f"The upload holds more than {MOST_ITEMS:,} messages and entries.")
            if one.exported and one.exported.points_at:
                self._links[one.exported.id] = one.exported.points_at
            self._spool.write(one.model_dump_json(exclude_defaults=True).encode() + b"\n")


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(4096)
    file.seek(0)
    return head


def _check_size(content: bytes) -> None:
    if len(content) > LARGEST_LIST:
        raise Refused(Code.TOO_LARGE, f"A list is limited to {LARGEST_LIST // 2**20} MiB. Import it in parts.")


def _format_named_by(envelope: Envelope) -> ImportFormat | None:
    if envelope.fields.get("format") != "notewell":
        return None
    if str(envelope.fields.get("version", 1)) != "1":
        raise Refused(Code.INVALID, "This export is from a newer Notewell. Upgrade Notewell to import it.")
    return "notewell"
