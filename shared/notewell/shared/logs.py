"""Structured logs that never quote chat or memory text."""

import logging
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import structlog


def cause_of(error: BaseException) -> str:
    """An error's type and where it was raised. Its message is left out, since libraries quote their input."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "notewell" in Path(frame.filename).parts][-3:]
    return " < ".join([type(error).__name__, *(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(ours))])


class _WithoutErrorMessages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        cause = {"cause": cause_of(error)} if error else {}
        structlog.get_logger().warning(str(record.msg).partition("\n")[0], library=record.name, **cause)


class _Printer(structlog.PrintLogger):
    def msg(self, message: str) -> None:
        # A full disk must not turn the report of one fault into another, which would end the loop that reports it.
        with suppress(OSError):
            super().msg(message)

    debug = info = warning = error = msg


def configure_logs(level: str) -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.TimeStamper(fmt="iso"), renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Printer(sys.stderr),
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_WithoutErrorMessages()], force=True)
