"""Files that appear only once they are whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from notewell.shared.errors import SetupError


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Gives a file that only its owner can read, which takes the place of `path` if the block ends well."""
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe is written to, never replaced.
            yield path
            return
        with NamedTemporaryFile(dir=path.resolve().parent, prefix=".notewell-", delete=False) as opened:
            draft = Path(opened.name)
        try:
            yield draft
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
