"""Routes for the sources that the archive is refreshed from."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from dejacheck.errors import InputError
from dejacheck.ingest.feeds import addresses, sources
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.remedies import describe
from dejacheck.server.service import WRITES, Served, Service

router = APIRouter(prefix="/sources", tags=["Sources"], dependencies=WRITES)


class SourceIn(schemas.Request):
    url: schemas.Label = Field(examples=["https://example.org/feed"])
    only: schemas.Label = Field("", description="Read only pages whose link has this text.")
    sync: bool = Field(False, description="Withdraw what a file no longer has.")
    pictures: bool = Field(False, description="Fetch the pictures that ClaimReview names.")


def _shown(service: Service, source: sources.Source) -> dict[str, Any]:
    return source.shown() | {
        "error": source.error and describe(source.error),
        "problems": list(map(describe, source.problems)),
        "has_key": bool(source.secret),
        "refreshing": source.id in service.to_refresh,
    }


@router.get("")
def list_sources(service: Served) -> dict[str, Any]:
    """Each source, with how its last refresh went."""
    return {
        "sources": [_shown(service, source) for source in sources.everything(service.archive)],
        "refresh_minutes": service.settings.refresh_minutes,
        "data_commons": sources.DATA_COMMONS,
    }


@router.post("", status_code=201)
def add_source(service: Served, body: SourceIn) -> dict[str, Any]:
    """Add a link to a file, feed, sitemap, WordPress or Google API, and start to read it."""
    source = sources.check_link(body.url)
    if not service.settings.allow_private_sources:
        addresses.refuse_private(source.raw_host.decode())
    added = sources.add(
        service.archive,
        body.url,
        is_guarded=True,
        sync=body.sync,
        only=body.only,
        pictures=body.pictures,
    )
    service.to_refresh.add(added.id)
    return _shown(service, added)


@router.post("/refresh", status_code=202)
def refresh_sources(service: Served) -> dict[str, Any]:
    """Start to read all sources."""
    service.to_refresh.update(source.id for source in sources.everything(service.archive))
    return list_sources(service)


@router.delete("/{id}", status_code=204)
def remove_source(service: Served, id: int) -> None:
    """Stop reading a source. Its fact-checks stay."""
    try:
        source = sources.find(service.archive, str(id))
    except InputError as error:
        raise refusal(404, "id", error.message) from None
    sources.remove(service.archive, source)
