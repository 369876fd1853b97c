"""Routes for the sources that the archive is refreshed from."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from dejacheck.errors import InputError
from dejacheck.ingest import trust
from dejacheck.ingest.feeds import addresses, sources, waiting
from dejacheck.server import schemas
from dejacheck.server.errors import refusal
from dejacheck.server.remedies import describe
from dejacheck.server.service import WRITES, Served, Service

router = APIRouter(prefix="/sources", tags=["Sources"], dependencies=WRITES)
_PAGES_SHOWN = 50


class SourceIn(schemas.Request):
    url: schemas.Label = Field(examples=["https://example.org/feed"])
    only: schemas.Label = Field("", description="Read only pages whose link has this text.")
    sync: bool = Field(False, description="Withdraw what a file no longer has.")
    pictures: bool = Field(False, description="Fetch the pictures that ClaimReview names.")


class Decision(schemas.Request):
    ids: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(min_length=1, max_length=1000)
    accept: bool = Field(description="Store them as fact-checks, or leave them out for good.")


class Trust(schemas.Request):
    site: schemas.Label = Field(examples=["example.org"])
    trusted: bool = True


def _shown(service: Service, source: sources.Source) -> dict[str, Any]:
    return source.shown() | {
        "error": source.error and describe(source.error),
        "problems": list(map(describe, source.problems)),
        "has_key": bool(source.secret),
        "refreshing": source.id in service.to_refresh,
        "waiting": service.archive.feeds.count_waiting().get(source.id, 0),
    }


@router.get("")
def list_sources(service: Served) -> dict[str, Any]:
    """Each source, with how its last refresh went, and the first pages that wait for an editor."""
    return {
        "sources": [_shown(service, source) for source in sources.everything(service.archive)],
        "refresh_minutes": service.settings.refresh_minutes,
        "data_commons": trust.DATA_COMMONS,
        "waiting_pages": waiting.shown(service.archive, _PAGES_SHOWN),
        "has_open_feed": trust.has_open_feed(service.archive),
        "trusted_sites": trust.trusted_sites(service.archive),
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


@router.post("/waiting", status_code=204)
def decide_on_pages(service: Served, body: Decision) -> None:
    """Accept or reject pages that wait for an editor."""
    try:
        waiting.decide(service.archive, body.ids, accept=body.accept)
    except InputError as error:
        raise refusal(404, "ids", error.message) from None


@router.post("/trust", status_code=204)
def trust_site(service: Served, body: Trust) -> None:
    """Let bots offer the fact-checks that the Data Commons feed has from a site, or stop that."""
    trust.set_trust(service.archive, [body.site], is_trusted=body.trusted)


@router.delete("/{id}", status_code=204)
def remove_source(service: Served, id: int) -> None:
    """Stop reading a source. Its fact-checks stay."""
    try:
        source = sources.find(service.archive, str(id))
    except InputError as error:
        raise refusal(404, "id", error.message) from None
    sources.remove(service.archive, source)
