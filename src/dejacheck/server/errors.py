"""Every error reply has Google's code, message and status, and then the message's parts."""

from asyncio import CancelledError
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from dejacheck.desk.inbox.stories import NoSuchStory
from dejacheck.errors import ConflictError, DejacheckError, InputError, Message
from dejacheck.server.log import log, log_failure
from dejacheck.server.remedies import describe, describe_with_field
from dejacheck.server.validation import cause_of

GOOGLE_PREFIX = "/v1alpha1/"
_STATUSES = {
    401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED", 409: "ALREADY_EXISTS", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL",
    503: "UNAVAILABLE",
}  # fmt: skip


class ErrorDetail(BaseModel):
    code: int
    message: str
    status: str
    field: str | None = Field(None, description="The field or header that the error concerns.")
    description: str | None = Field(None, description="With `field`: the message without it.")
    remedy: str | None = Field(None, description="A name for the message's advice, if it has one.")
    merged_into: int | None = Field(None, description="The story that took in a missing one.")


class ErrorReply(BaseModel):
    error: ErrorDetail


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    code: {"model": ErrorReply} for code in (400, 401, 403, 404, 409, 413, 422, 429, 503)
}


def refusal(
    code: int, field: str, cause: str, headers: dict[str, str] | None = None
) -> HTTPException:
    """An error for a route to raise, about one field or header of the request."""
    return HTTPException(code, Message(cause, field=field), headers)


def error_reply(code: int, text: str, headers: Any = None, **more: int) -> JSONResponse:
    message = Message(text)
    texts = {"message": describe_with_field(message)}
    if message.field:
        texts |= {"field": message.field, "description": describe(message)}
    if message.remedy:
        texts["remedy"] = message.remedy.name
    # A message may quote the request, at any length and with lone surrogates.
    safe = {key: value.encode(errors="replace").decode()[:1000] for key, value in texts.items()}
    detail = {"code": code, **safe, **more, "status": _STATUSES.get(code, "INVALID_ARGUMENT")}
    return JSONResponse({"error": detail}, code, headers)


class LastResort:
    """Logs what no handler took. The server's own logging would print the error's message too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = scope["type"] != "http"

        async def watched(event: Event) -> None:
            nonlocal started
            started = True
            await send(event)

        try:
            await self._app(scope, receive, watched)
        except CancelledError:  # The server is stopping, and this request took too long.
            if not started:
                await error_reply(503, "the server is stopping: try again")(scope, receive, send)
        except ClientDisconnect:
            log.warning("a client went away during its upload, which was dropped")
        except Exception as error:
            log_failure("a request", error)
            if not started:
                await error_reply(500, "the request failed: see the server's log")(
                    scope, receive, send
                )


def install_handlers(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = (
            first["loc"][:1]
            if first["type"] == "json_invalid"
            else first["loc"][1:] or first["loc"]
        )
        code = 413 if first["type"] in {"string_too_long", "too_long"} else 422
        code = 400 if request.url.path.startswith(GOOGLE_PREFIX) else code
        return error_reply(code, Message(cause_of(first), field=".".join(map(str, place))))

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> JSONResponse:
        return error_reply(error.status_code, error.detail, error.headers)

    @app.exception_handler(DejacheckError)
    def failed(request: Request, error: DejacheckError) -> JSONResponse:
        codes = {NoSuchStory: 404, ConflictError: 409, InputError: 400}
        code = next((code for kind, code in codes.items() if isinstance(error, kind)), 503)
        if isinstance(error, NoSuchStory) and error.merged_into:
            return error_reply(code, error.message, merged_into=error.merged_into)
        return error_reply(code, error.message)
