"""The server, put together: routes, the page, metrics, and background tasks."""

import mimetypes
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import prometheus_client as prometheus
from fastapi import Depends, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dejacheck import __version__
from dejacheck.archive.archive import Archive
from dejacheck.desk.team import credentials
from dejacheck.server import (
    archive_routes,
    background,
    errors,
    file_routes,
    google_routes,
    hook_routes,
    inbox_routes,
    job_routes,
    lookup_routes,
    message_routes,
    reply_routes,
    report_routes,
    source_routes,
    team_routes,
    verify_routes,
)
from dejacheck.server.access import Access
from dejacheck.server.guard import Guard
from dejacheck.server.metrics import DeskMetrics
from dejacheck.server.page import STATIC
from dejacheck.server.service import Service
from dejacheck.server.settings import Settings


class _Timed:
    """Counts requests by the name of their route, never by their link, which may hold a post."""

    def __init__(self, app: ASGIApp, seconds: prometheus.Histogram) -> None:
        self._app, self._seconds = app, seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "name", "other")
                self._seconds.labels(route, message["status"]).observe(time.perf_counter() - start)
            await send(message)

        await self._app(scope, receive, timed)


def create_app(archive: Archive, settings: Settings) -> FastAPI:
    settings.check_it_is_guarded(has_team=credentials.are_in_use(archive.personal_data))
    service = Service(archive, settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with background.running(service):
            yield
        service.close()

    # FastAPI's own documentation pages load scripts from a CDN.
    app = FastAPI(
        title="dejacheck", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.service = service
    errors.install_handlers(app)
    # The guard checks tokens. This only has the description say so, and its viewer ask for one.
    bearer = Depends(HTTPBearer(auto_error=False, description="Only if the server has a token."))
    for routes in (
        lookup_routes,
        verify_routes,
        archive_routes,
        reply_routes,
        file_routes,
        job_routes,
        inbox_routes,
        message_routes,
        report_routes,
        source_routes,
        team_routes,
    ):
        app.include_router(
            routes.router, prefix="/api/v1", dependencies=[bearer], responses=errors.DOCUMENTED
        )
    app.include_router(google_routes.router, responses=errors.DOCUMENTED)
    app.include_router(hook_routes.router)
    registry = prometheus.CollectorRegistry()
    prometheus.ProcessCollector(registry=registry)
    registry.register(DeskMetrics(service))
    seconds = prometheus.Histogram(
        "dejacheck_request_seconds", "Time to answer", ["route", "status"], registry=registry
    )

    @app.get("/api/v1/health", tags=["Operations"])
    def health() -> dict[str, str]:
        """Whether the archive can be read. It needs no token."""
        len(archive)
        return {"status": "ok", "version": __version__}

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(
            prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST
        )

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    mimetypes.add_type("text/javascript", ".js")  # The registry on Windows often says text/plain.
    app.mount(
        "/static/viewer", StaticFiles(packages=[("fastapi_offline", "static")]), name="viewer"
    )
    app.mount("/static", StaticFiles(directory=STATIC), name="static")
    app.add_middleware(errors.LastResort)
    app.add_middleware(Guard, settings=settings, access=Access(settings, archive.personal_data))
    app.add_middleware(_Timed, seconds=seconds)
    return app
