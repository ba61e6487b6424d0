"""Takes a JSON file of any size apart into its records, holding one at a time."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import IO, Any

from notewell.gateway.importing.items import Unreadable

LONGEST_RECORD = 16_000_000
_CHUNK = 256 * 1024
# Of those that are not strings: a number, a word such as `false`, an escape.
_LONGEST_TOKEN = 64
_MOST_BROKEN = 1000
# An export that is an object keeps its records under one of these.
_LISTS = ("memories", "results", "conversations")
_SPACE = re.compile(r"[ \t\r\n]*")
_STRUCTURE, _REST_OF_STRING = re.compile(r'["\[\]{}]'), re.compile(r'(?:[^"\\]++|\\.)*+', re.DOTALL)
# It takes what exports hold and stricter parsers stop at: half an emoji, NaN, a raw line break in a string.
_DECODER = json.JSONDecoder(strict=False)
_CUT_OFF = "is cut off, or is not valid JSON"


class Bad(Enum):
    """Stands for a record that was passed over."""

    RECORD = f"It is not valid JSON in UTF-8, or is over {LONGEST_RECORD:,} characters."


@dataclass(frozen=True)
class Envelope:
    """The fields that an object has before its list of records."""

    fields: dict[str, Any]


class _Window:
    def __init__(self, file: IO[bytes]) -> None:
        # Stray bytes are carried along, so that they spoil one record and not the rest of the file.
        self._file = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")
        self._text = ""
        self._at = self._characters_read = self._broken = 0

    def release(self) -> None:
        """The file is its opener's to close, who may have done so already."""
        if not self._file.closed:
            self._file.detach()

    @property
    def _held(self) -> int:
        return len(self._text) - self._at

    @property
    def position(self) -> int:
        return self._characters_read - self._held

    def _read(self, size: int = _CHUNK) -> bool:
        if more := self._file.read(size):
            self._text, self._at = self._text[self._at :] + more, 0
            self._characters_read += len(more)
        return bool(more)

    def peek(self) -> str:
        """The next character that is not space; empty at the end of the file."""
        self._pass(_SPACE)
        while self._held < _LONGEST_TOKEN and self._read():
            self._pass(_SPACE)
        return self._text[self._at : self._at + 1]

    def _pass(self, pattern: re.Pattern[str]) -> None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()

    def take(self, character: str) -> bool:
        is_next = self.peek() == character
        self._at += is_next
        return is_next

    def expect(self, character: str) -> None:
        if not self.take(character):
            raise Unreadable(_CUT_OFF)

    def value(self) -> Any:
        first = self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                self._text[self._at : end].encode()
            except json.JSONDecodeError as error:
                goes_on = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                # Doubling keeps the attempts at one record linear in its size.
                wanted = min(max(self._held, _CHUNK), LONGEST_RECORD - self._held)
                if not goes_on or wanted <= 0 or not self._read(wanted):
                    break
            except (ValueError, RecursionError):
                break
            else:
                self._at = end
                return value
        self._broken += 1
        if first not in ("{", "[", '"') or self._broken > _MOST_BROKEN:
            raise Unreadable(_CUT_OFF)
        self._pass_over_value()
        return Bad.RECORD

    def _pass_over_value(self) -> None:
        depth = 0
        while True:
            while not (mark := _STRUCTURE.search(self._text, self._at)):
                self._at = len(self._text)
                self._read_or_fail()
            self._at = mark.end()
            if mark[0] == '"':
                self._pass_over_string()
            else:
                depth += 1 if mark[0] in "[{" else -1
            if depth == 0:
                return

    def _pass_over_string(self) -> None:
        self._pass(_REST_OF_STRING)
        while not self._text.startswith('"', self._at):
            self._read_or_fail()
            self._pass(_REST_OF_STRING)
        self._at += 1

    def _read_or_fail(self) -> None:
        if not self._read():
            raise Unreadable(_CUT_OFF)


def _members(window: _Window, closing: str) -> Iterator[None]:
    """Stops before each member of an array or object that has been opened."""
    while not window.take(closing):
        yield
        if window.peek() != closing:
            window.expect(",")


def _of_object(window: _Window) -> Iterator[Any]:
    fields: dict[str, Any] = {}
    has_list, is_whole, start = False, True, window.position
    for _ in _members(window, "}"):
        if not isinstance(name := window.value(), str):
            raise Unreadable(_CUT_OFF)
        window.expect(":")
        if name in _LISTS and window.take("["):
            has_list = True
            yield Envelope(fields)
            yield from (window.value() for _ in _members(window, "]"))
        elif (value := window.value()) is not Bad.RECORD and window.position - start <= LONGEST_RECORD:
            fields[name] = value
        else:
            is_whole = False
    if not has_list:
        yield fields if is_whole else Bad.RECORD


def records(file: IO[bytes]) -> Iterator[Any]:
    """The members of an array, or of an object's list; otherwise the object itself. JSON Lines work too."""
    window = _Window(file)
    try:
        while window.peek():
            if window.take("["):
                yield from (window.value() for _ in _members(window, "]"))
            else:
                window.expect("{")
                yield from _of_object(window)
    finally:
        window.release()
