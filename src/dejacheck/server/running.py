"""Listening on a port, and leaving it again in time, whatever the clients do."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable
from types import FrameType

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from dejacheck.archive.archive import Archive
from dejacheck.errors import InputError
from dejacheck.server.app import create_app
from dejacheck.server.log import log
from dejacheck.server.settings import STALL_SECONDS, Settings

_SECONDS_FOR_REQUESTS = 8  # How long a shutdown waits for the requests that are under way.
SECONDS_TO_EXIT = 25  # systemd and Docker are told to wait for 30.


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A model's thread cannot be interrupted. All stored work survives a kill."""
        deadline = threading.Timer(SECONDS_TO_EXIT, _exit_now)
        deadline.daemon = True
        deadline.start()
        super().handle_exit(sig, frame)


def _exit_now() -> None:
    log.warning("Some work did not stop in time. It goes on at the next start.")
    os._exit(1)


class _Protocol(H11Protocol):
    """uvicorn waits for ever for a request's headers. The guard watches over its body."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_a_request()

    def on_response_complete(self) -> None:
        self._expect_a_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)

    def _expect_a_request(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        last = self.cycle

        def close_if_none_came() -> None:
            if self.cycle is last:
                self.transport.close()

        self._deadline = self.loop.call_later(STALL_SECONDS, close_if_none_came)


def serve(archive: Archive, settings: Settings, port: int, announce: Callable[[str], None]) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    app = create_app(archive, settings)
    try:
        listener = socket.create_server((settings.host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({error.strerror}): choose another with --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # A stored claim is sure to reach the verifier, so searching for one loads every model.
    archive.search(next((r.claim or r.title for r in archive), "")[:500] or "A first search")
    host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
    announce(f"http://{host}:{listener.getsockname()[1]}")
    config = uvicorn.Config(
        app,
        http=_Protocol,
        access_log=False,  # It would hold the posts of GET requests.
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_FOR_REQUESTS,
    )
    _Server(config).run([listener])
