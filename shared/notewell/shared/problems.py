"""Errors over HTTP, as RFC 9457 problem documents."""

import math
from http import HTTPStatus

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.telemetry import TelemetryConfig
from pydantic import BaseModel, computed_field
from starlette.exceptions import HTTPException

from notewell.shared.errors import Code, Refused, Unavailable
from notewell.shared.fields import explain
from notewell.shared.logs import cause_of
from notewell.shared.postgres import PASSING_FAULTS

# FastAPI would hand validation failures and error messages, which quote users' text, to any OpenTelemetry provider.
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
MEDIA_TYPE = "application/problem+json"
_STATUSES = {
    Code.UNAUTHENTICATED: 401,
    Code.NOT_ALLOWED: 403,
    Code.NOT_FOUND: 404,
    Code.CONFLICT: 409,
    Code.MEMORY_OFF: 409,
    Code.TOO_LARGE: 413,
    Code.INVALID: 422,
    Code.BLOCKED: 422,
    Code.RATE_LIMITED: 429,
    Code.UNAVAILABLE: 503,
}
_HEADERS = {Code.UNAUTHENTICATED: {"WWW-Authenticate": "Bearer"}, Code.UNAVAILABLE: {"Retry-After": "1"}}
log = structlog.get_logger()


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: Code

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        """The same as `detail`, under the only name that OpenAI's client shows in an error."""
        return self.detail


def problem(code: Code, detail: str, status: int | None = None, headers: dict[str, str] | None = None) -> Response:
    status = status or _STATUSES[code]
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, code=code)
    return Response(body.model_dump_json(), status, _HEADERS.get(code, {}) | (headers or {}), MEDIA_TYPE)


def problem_for(error: Exception) -> Response:
    if isinstance(error, Refused):
        wait = None if error.retry_after is None else {"Retry-After": str(math.ceil(error.retry_after))}
        return problem(error.code, error.detail, headers=wait)
    if isinstance(error, RequestValidationError):
        return problem(Code.INVALID, explain(error.errors()))
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, Refused):
            return problem_for(error.__cause__)
        if error.status_code == HTTPStatus.BAD_REQUEST:
            return problem(Code.INVALID, "The body is not valid JSON in UTF-8, or is nested too deeply.")
        code = Code.NOT_FOUND if error.status_code == HTTPStatus.NOT_FOUND else Code.INVALID
        return problem(code, str(error.detail), error.status_code, dict(error.headers or {}))
    log.warning("request_failed", cause=cause_of(error))
    return problem(Code.UNAVAILABLE, "A service that this call needs does not answer. Try again.")


def answer_with_problems(app: FastAPI) -> None:
    async def answer(_request: Request, error: Exception) -> Response:
        return problem_for(error)

    for kind in (Refused, RequestValidationError, HTTPException, Unavailable, *PASSING_FAULTS):
        app.add_exception_handler(kind, answer)
