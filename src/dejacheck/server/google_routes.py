"""`claims:search`, as Google's Fact Check Tools API answers it."""

import base64
import datetime as dt
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from dejacheck.archive.archive import Archive
from dejacheck.desk.results_sheet import likely_matches
from dejacheck.errors import InputError
from dejacheck.formats.dates import parse_date
from dejacheck.records import FactCheck, Filters
from dejacheck.server.schemas import Label, PostText
from dejacheck.server.service import Served
from dejacheck.text.language import language_code
from dejacheck.text.links import host_of
from dejacheck.text.tokens import words

router = APIRouter(tags=["Google-compatible"])
_MAX_KEYWORDS = 6  # A query with more words is a post, and gets only its matches.
_MAX_MATCHES = 50
_MAX_PAGE_SIZE = 100
_INT32 = 2**31  # Google's integer parameters are below this.


class Search(BaseModel):
    """Other parameters, such as `key` and `alt`, are accepted too."""

    query: PostText = ""
    languageCode: Label = ""
    reviewPublisherSiteFilter: Label = ""
    maxAgeDays: int = Field(0, ge=0, lt=_INT32)
    pageSize: int = Field(0, ge=0, lt=_INT32)
    pageToken: Label = ""
    offset: int = Field(0, ge=0, lt=_INT32)


@router.get("/v1alpha1/claims:search")
async def claims_search(service: Served, search: Annotated[Search, Query()]) -> dict[str, Any]:
    """Likely and possible matches; then, for a few keywords, all fact-checks that contain them."""
    if not (search.query.strip() or search.reviewPublisherSiteFilter):
        raise InputError("it is required unless reviewPublisherSiteFilter is set", field="query")
    if search.languageCode and not language_code(search.languageCode):
        raise InputError("not a BCP-47 language code", field="languageCode")
    start = _offset_in(search.pageToken) if search.pageToken else search.offset
    end = start + min(search.pageSize or 10, _MAX_PAGE_SIZE)
    records = await service.compute(
        lambda: _first(service.archive, search, end + 1), is_urgent=True
    )
    token = base64.urlsafe_b64encode(f"{end:012}".encode()).decode() if len(records) > end else ""
    return _filled({"claims": list(map(_claim, records[start:end])), "nextPageToken": token})


def _offset_in(token: str) -> int:
    try:
        offset = int(base64.urlsafe_b64decode(token))
    except ValueError:
        offset = -1
    if not 0 <= offset < _INT32:
        raise InputError("not a token that this server gave", field="pageToken")
    return offset


def _claim_date(record: FactCheck) -> dt.date | None:
    return parse_date(str(record.extra.get("claim_date", "")))


def _first(archive: Archive, search: Search, count: int) -> list[FactCheck]:
    filters = Filters(language=search.languageCode, publisher=search.reviewPublisherSiteFilter)
    oldest = dt.date.today().toordinal() - search.maxAgeDays

    def is_recent(record: FactCheck) -> bool:
        return not search.maxAgeDays or any(
            d and d.toordinal() >= oldest for d in (record.date, _claim_date(record))
        )

    found: dict[str, FactCheck] = {}
    query = search.query.strip()
    if query:
        floor = archive.info().thresholds.get("possible", 0)
        likely = likely_matches(archive.search(query, _MAX_MATCHES, filters=filters), floor)
        found = {m.fact_check.id: m.fact_check for m in likely if is_recent(m.fact_check)}
    if len(words(query)) <= _MAX_KEYWORDS:
        page = slice(0, count)
        listed, _ = archive.catalogue.find(query, filters, page, is_recent, by_words_alone=True)
        found |= {record.id: record for record in listed}
    return list(found.values())[:count]


def _filled(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if value}


def _claim(record: FactCheck) -> dict[str, Any]:
    def time(date: dt.date | None) -> str:
        return f"{date}T00:00:00Z" if date else ""

    review = {
        "publisher": _filled({"name": record.publisher, "site": host_of(record.url)}),
        "url": record.url,
        "title": record.title,
        "reviewDate": time(record.date),
        "textualRating": record.rating,
        "languageCode": record.language,
    }
    claim = {
        "text": record.claim,
        "claimant": record.claimant,
        "claimDate": time(_claim_date(record)),
    }
    return _filled(claim | {"claimReview": [_filled(review)]})
