"""What every request passes first: its host, origin, token, rate, size and speed."""

import asyncio
import time
from collections import Counter
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from dejacheck.errors import DejacheckError
from dejacheck.server.access import Access
from dejacheck.server.errors import error_reply, refusal
from dejacheck.server.forwarding import sign_of_forwarding
from dejacheck.server.page import CONTENT_POLICY
from dejacheck.server.settings import (
    JSON_LIMIT,
    SLOWEST_BYTES_A_SECOND,
    STALL_SECONDS,
    UPLOAD_LIMIT,
    Settings,
    is_loopback,
)

# WhatsApp's requests have a signature in place of a token.
_PAGES = ("/", "/docs", "/openapi.json", "/api/v1/health", "/hooks/whatsapp")
_SIGNING_IN = "/api/v1/sessions"
_UPLOADS = ("/api/v1/jobs/", "/api/v1/imports", "/api/v1/previews")
_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# These need no token. WhatsApp's events are 3 MB at most.
_SMALLER_LIMITS = {_SIGNING_IN: 10**6, "/hooks/whatsapp": 4 * 10**6}


def _host_name(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


class _Body:
    """A request's body, which may be neither too large nor too slow."""

    def __init__(self, receive: Receive, limit: int) -> None:
        self._receive, self._limit = receive, limit
        self._size, self._waited, self._is_whole = 0, 0.0, False
        self.too_large = refusal(413, "body", f"the limit is {limit // 10**6} MB")

    async def receive(self) -> Event:
        if self._is_whole:  # A response is only listening for the client to leave.
            return await self._receive()
        earned, start = STALL_SECONDS + self._size / SLOWEST_BYTES_A_SECOND, time.monotonic()
        try:
            async with asyncio.timeout(min(STALL_SECONDS, earned - self._waited)):
                event = await self._receive()
        except TimeoutError:
            cause = "it stalled, or came too slowly: send it again"
            raise refusal(408, "body", cause, {"Connection": "close"}) from None
        self._waited += time.monotonic() - start
        self._size += len(event.get("body", b""))
        self._is_whole = not event.get("more_body")
        if self._size > self._limit:
            raise self.too_large
        return event


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, access: Access) -> None:
        self._app, self._settings, self._access = app, settings, access
        self._minute, self._counts = 0, Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        limit = UPLOAD_LIMIT if scope["path"].startswith(_UPLOADS) else JSON_LIMIT
        limit = _SMALLER_LIMITS.get(scope["path"], limit)
        body = _Body(receive, limit)

        async def with_headers(event: Event) -> None:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(_HEADERS)
            await send(event)

        try:
            self._check_host(request)
            if scope["path"] not in _PAGES and not scope["path"].startswith("/static/"):
                self._check_origin(request)
                self._check_rate(request)
                if scope["path"] != _SIGNING_IN:
                    request.state.visitor = await self._access.visitor(request)
                    request.state.can_write = not request.state.visitor.why_read_only
            if int(request.headers.get("content-length", 0)) > limit:
                raise body.too_large
        except HTTPException as error:
            await error_reply(error.status_code, error.detail, error.headers)(
                scope, receive, with_headers
            )
        except DejacheckError as error:  # The accounts cannot be read, so nobody is let in.
            await error_reply(503, error.message)(scope, receive, with_headers)
        else:
            await self._app(scope, body.receive, with_headers)

    def _check_host(self, request: Request) -> None:
        """Another site can point its own name at this address, and would then share our origin."""
        settings, name = self._settings, _host_name(request.headers.get("host", ""))
        is_address = bool(name) and (":" in name or name.replace(".", "").isdigit())
        known = {host.lower() for host in (settings.host, *settings.allowed_hosts)}
        if not (
            is_loopback(name) or name in known or (is_address and not is_loopback(settings.host))
        ):
            raise refusal(
                403, "Host", "not a name of this server: whoever runs it must allow this host"
            )

    def _check_origin(self, request: Request) -> None:
        origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
        foreign = origin is not None and origin.partition("://")[2] != request.headers["host"]
        # A proxy that rewrites Host hides our own origin. Its requests all need a token, which a
        # browser never adds for another site.
        if is_loopback(_host_name(request.headers["host"])) and sign_of_forwarding(request):
            foreign = False
        if foreign or site in {"cross-site", "same-site"}:
            raise refusal(403, "Origin", "requests from other sites are refused")

    def _check_rate(self, request: Request) -> None:
        minute, second = divmod(int(time.monotonic()), 60)
        if minute != self._minute:
            self._minute, self._counts = minute, Counter()
        client = request.client.host if request.client else ""
        self._counts[client] += 1
        if self._counts[client] > self._settings.rate_limit:
            message = f"the limit is {self._settings.rate_limit:,} requests a minute"
            raise HTTPException(429, message, {"Retry-After": str(60 - second)})
