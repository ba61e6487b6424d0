"""What the SDK raises."""

from notewell.shared.errors import Code


class NotewellError(Exception):
    """`code` is stable and `detail` says what to change. `status` is None when there was no answer."""

    def __init__(self, code: Code, detail: str, status: int | None = None) -> None:
        super().__init__(code, detail, status)
        self.code, self.detail, self.status = code, detail, status

    def __str__(self) -> str:
        return self.detail


class NotewellUnavailable(NotewellError):
    """Notewell gave no usable answer in time, retries included."""
