"""Opens the JSON files in a zip. Its limits are checked against its directory, before anything is unpacked."""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, cast

from notewell.gateway.importing.items import Unreadable
from notewell.shared.errors import Code, Refused

MOST_FILES = 50_000
MOST_UNPACKED = 8 * 2**30
# Chats pack to about a fifth of their size, and a file of one repeated byte to a thousandth.
HIGHEST_RATIO = 500
_ANY_RATIO_UP_TO = 32 * 2**20
_LARGEST_DIRECTORY = 10 * 2**20
# Account details, login history, the person's attachments, and what macOS adds.
_NEVER_READ = re.compile(r"users?\.json$|login_history|light_metadata|file[-_]|\._")
_ENCRYPTED = 0x1
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_DAMAGED = "The zip is damaged or incomplete. Download it again."


def _too_many_files() -> Refused:
    return Refused(Code.TOO_LARGE, f"The zip holds more than {MOST_FILES:,} files. Upload only its JSON files.")


class _Bounded:
    """`zipfile` reads a directory in one piece, however large it claims to be."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.tell, self.seekable = file, file.tell, lambda: True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET and not 0 <= offset < 2**62:
            raise zipfile.BadZipFile
        return self._file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if size > _LARGEST_DIRECTORY:
            raise _too_many_files()
        return self._file.read(size)


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _name(member: zipfile.ZipInfo) -> str:
    return PurePosixPath(member.filename.replace("\\", "/")).name.lower()


@dataclass
class Unpacker:
    """The limits are for the upload as a whole, with any zips inside it."""

    _files: int = 0
    _unpacked: int = 0

    def files(self, file: IO[bytes], *, nested: bool = False) -> Iterator[tuple[str, IO[bytes]]]:
        suffixes = (".json", ".jsonl") if nested else (".json", ".jsonl", ".zip")
        try:
            with zipfile.ZipFile(cast(IO[bytes], _Bounded(file))) as archive:
                wanted = [
                    m for m in archive.filelist if _name(m).endswith(suffixes) and not _NEVER_READ.match(_name(m))
                ]
                self._admit(len(archive.filelist), wanted)
                for member in sorted(wanted, key=_name):
                    with archive.open(member) as opened:
                        if _name(member).endswith(".zip"):
                            yield from self._inside(opened)
                        else:
                            yield _name(member), opened
        except (*DAMAGE, UnicodeDecodeError):
            raise Unreadable(_DAMAGED) from None

    def _inside(self, packed: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with TemporaryFile() as unpacked:
            shutil.copyfileobj(packed, unpacked)
            yield from self.files(unpacked, nested=True)

    def _admit(self, files: int, wanted: list[zipfile.ZipInfo]) -> None:
        """`zipfile` never unpacks more than a member declares, so the declared sizes can be trusted."""
        size, packed = sum(m.file_size for m in wanted), sum(m.compress_size for m in wanted)
        self._files, self._unpacked = self._files + files, self._unpacked + size
        if self._files > MOST_FILES:
            raise _too_many_files()
        if self._unpacked > MOST_UNPACKED:
            raise Refused(Code.TOO_LARGE, f"The zip's JSON files unpack to more than {MOST_UNPACKED // 2**30} GiB.")
        if self._unpacked > _ANY_RATIO_UP_TO and size > HIGHEST_RATIO * packed:
            raise Refused(Code.TOO_LARGE, f"The zip's JSON files unpack to more than {HIGHEST_RATIO} times their size.")
        if any(member.flag_bits & _ENCRYPTED for member in wanted):
            raise Unreadable("The zip has a password. Unpack it and upload its JSON files.")
        # The other methods unpack without a bound on memory.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in wanted):
            raise Unreadable("The zip is not packed with Deflate. Unpack it and upload its JSON files.")
