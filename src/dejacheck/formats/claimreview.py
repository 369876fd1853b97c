"""schema.org ClaimReview, in pages, JSON-LD and feeds, and Google's version of it."""

import html
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urljoin

from dejacheck.formats.files import OnProblem
from dejacheck.formats.json_items import loads_leniently
from dejacheck.records import FactCheck, Problem
from dejacheck.text.links import host_of, is_web_link

Row = dict[str, Any]
_FINGERPRINT = "dejacheck:fingerprint"
_CDATA = re.compile(r"(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>) ?(?:\*/)?")


def is_markup(item: Mapping[str, Any]) -> bool:
    """Whether an object is JSON-LD or a claim from Google's API, rather than a plain row."""
    marks = {"@type", "@graph", "claimReview", "dataFeedElement"} & item.keys()
    return not {"id", "claim"} <= item.keys() and (bool(marks) or _is_feed_item(item))


def has_next_page(item: Any) -> bool:
    """Whether it is a reply of Google's API that has more pages."""
    return isinstance(item, dict) and "claims" in item and bool(item.get("nextPageToken"))


def _is_feed_item(item: Mapping[str, Any]) -> bool:
    return "item" in item and isinstance(item["item"], list | dict | None)


def rows_in(value: Any, page: Row | None = None) -> Iterator[Row]:
    """A row for each review at any depth. `page` has what a page says outside its markup."""
    nodes = list(_objects(value))
    named = {n["@id"]: n for n in nodes if isinstance(n.get("@id"), str) and "name" in n}
    for node in nodes:
        if _has_type(node, "ClaimReview") or "claimReviewed" in node:
            yield _filled(_review_row(node, named, page or {}))
        elif "claimReview" in node:
            yield from map(_filled, _google_rows(node))


def _filled(row: Row) -> Row:
    """The row without its empty values, so that they erase nothing that is stored."""
    return {name: value for name, value in row.items() if value}


def page_rows(markup: str | bytes, name: str, on_problem: OnProblem) -> Iterator[tuple[str, Row]]:
    """Bytes are read in the charset that the page declares."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(markup, encoding=True)

    def attribute(*selectors: str) -> str:
        nodes = (node for selector in selectors for node in tree.css(selector))
        values = (node.attributes.get(key) for node in nodes for key in ("content", "href", "lang"))
        return next(filter(None, values), "").strip()

    blocks = []
    for number, script in enumerate(tree.css('script[type*="ld+json" i]'), 1):
        text = _CDATA.sub("", script.text()).strip().removeprefix("<!--").rstrip("/->; \n")
        place = f"{name}, block {number}"
        report = on_problem if "ClaimReview" in text else lambda problem: None
        try:
            text = text if '"' in text else html.unescape(text)
            blocks.append(loads_leniently(text, place, report))
        except ValueError as error:
            report(Problem(place, f"not valid JSON ({error})"))
    blocks += [_microdata(node) for node in tree.css('[itemtype$="/ClaimReview"]')]
    dates = (_text(node.get("datePublished")) for node in _objects(blocks) if "headline" in node)
    page = {
        "url": attribute('link[rel="canonical"]', 'meta[property="og:url"]'),
        "title": attribute('meta[property="og:title"]'),
        "publisher": attribute('meta[property="og:site_name"]'),
        "date": attribute('meta[property="article:published_time"]')
        or next(filter(None, dates), ""),
    }
    for number, row in enumerate(rows_in(blocks, page), 1):
        yield f"{name}, review {number}", row


def _microdata(scope: Any, depth: int = 0) -> Row:
    item: Row = {"@type": scope.attributes.get("itemtype") or ""}
    pending = list(scope.iter())
    while pending:
        node = pending.pop(0)
        attributes = node.attributes
        nested = "itemscope" in attributes
        if key := attributes.get("itemprop"):
            given = (attributes.get(name) for name in ("content", "datetime", "href"))
            plain = next(filter(None, given), None) or node.text()
            item.setdefault(key, _microdata(node, depth + 1) if nested and depth < 4 else plain)
        if not nested:
            pending += node.iter()
    return item


def _objects(value: Any) -> Iterator[Row]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from _objects(child)


def _each(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _has_type(node: Any, name: str) -> bool:
    kinds = _each(node.get("@type")) if isinstance(node, dict) else []
    return any(str(kind).endswith(name) for kind in kinds)


def _text(value: Any, *keys: str) -> str:
    """The first text in a value that may be a string, a list, or an object with one of `keys`."""
    for item in _each(value):
        if isinstance(item, dict):
            text = next(filter(None, (_text(item.get(key)) for key in (*keys, "@value"))), "")
        else:
            text = "" if item is None or isinstance(item, list) else str(item)
            text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
        if text.strip():
            return " ".join(text.split())
    return ""


def _review_url(review: Row, page_url: str) -> str:
    url = _text(review.get("url")) or _text(review.get("mainEntityOfPage"), "@id", "url")
    if re.match(r"(?:[\w-]+\.)+[a-z]{2,}/", url):
        return f"https://{url}"
    return urljoin(page_url, url) if is_web_link(page_url) and not is_web_link(url) else url


def _review_row(review: Row, named: Mapping[str, Row], page: Row) -> Row:
    def resolved(value: Any) -> list[Any]:
        return [named.get(str(v.get("@id")), v) if isinstance(v, dict) else v for v in _each(value)]

    claims = [*_each(review.get("itemReviewed")), *_each(review.get("claimReviewed"))]
    item = dict(ChainMap(*(node for node in claims if isinstance(node, dict))))
    url = _review_url(review, page.get("url", ""))
    authors = resolved(review.get("author"))
    organisations = [author for author in authors if not _has_type(author, "Person")]
    publisher = (
        _text(organisations, "name")
        or _text(resolved(review.get("publisher")), "name")
        or page.get("publisher")
        or host_of(url)
        or _text(authors, "name")
    )
    seen_at = [*_each(item.get("firstAppearance")), *_each(item.get("appearance")), item.get("url")]
    links = dict.fromkeys(_text(place, "url", "@id") for place in seen_at)
    rating = _text(review.get("reviewRating"), "alternateName", "name")
    return {
        "claim": _text(review.get("claimReviewed"), "text", "name", "description"),
        "title": _text(review.get("headline"))
        or _text(review.get("name"))
        or page.get("title", ""),
        "summary": _text(review.get("reviewBody")) or _text(review.get("description")),
        "url": url,
        "rating": rating,
        "publisher": publisher,
        "claimant": _text(resolved(item.get("author")), "name"),
        "date": _text(review.get("datePublished")) or page.get("date", ""),
        "language": _text(review.get("inLanguage"), "alternateName", "name"),
        "appearances": [link for link in links if is_web_link(link)],
        "id": _text([v for v in _each(review.get("identifier")) if _is_our_id(v)], "value"),
        "claim_date": _text(item.get("datePublished")),
        "expires": _text(review.get("expires")),
        "rating_value": "" if rating else _text(review.get("reviewRating"), "ratingValue"),
        "rating_explanation": _text(
            [v for v in _each(review.get("reviewRating")) if isinstance(v, dict)],
            "ratingExplanation",
        )
        or _text(review.get("ratingExplanation")),
        "claim_pictures": " ".join(dict.fromkeys(_picture_links([*seen_at, item]))),
        "media": [
            each[_FINGERPRINT]
            for each in _each(item.get("associatedMedia"))
            if isinstance(each, dict) and _FINGERPRINT in each
        ],
        "license": _text(review.get("sdLicense"), "url", "@id", "name"),
    }


def _picture_links(places: list[Any]) -> Iterator[str]:
    """Those of appearances that are pictures, or that have one."""
    for place in (each for each in places if isinstance(each, dict)):
        own = [place] if _has_type(place, "ImageObject") else []
        for picture in (*own, *_each(place.get("image"))):
            if is_web_link(link := _text(picture, "contentUrl", "url")):
                yield link.replace(" ", "%20")


def _is_our_id(identifier: Any) -> bool:
    """Publishers' own identifiers name a page, not a claim, and collide with each other's."""
    return isinstance(identifier, dict) and identifier.get("propertyID") == "dejacheck"


def _google_rows(claim: Row) -> Iterator[Row]:
    for review in _each(claim["claimReview"]):
        if isinstance(review, dict):
            yield {
                "claim": _text(claim.get("text")),
                "title": _text(review.get("title")),
                "url": _text(review.get("url")),
                "rating": _text(review.get("textualRating")),
                "publisher": _text(review.get("publisher"), "name", "site"),
                "claimant": _text(claim.get("claimant")),
                "date": _text(review.get("reviewDate")),
                "language": _text(review.get("languageCode")),
                "claim_date": _text(claim.get("claimDate")),
            }


def to_markup(record: FactCheck) -> Row:
    def filled(node: Row) -> Row | None:
        kept = _filled(node)
        return kept if len(kept) > 1 else None

    item = {
        "@type": "Claim",
        "author": filled({"@type": "Person", "name": record.claimant}),
        "datePublished": record.extra.get("claim_date"),
        "appearance": [{"@type": "CreativeWork", "url": link} for link in record.appearances],
        "associatedMedia": [
            {"@type": "MediaObject", _FINGERPRINT: media.to_dict()} for media in record.media
        ],
    }
    rating = {
        "@type": "Rating",
        "alternateName": record.rating,
        "ratingExplanation": record.extra.get("rating_explanation"),
    }
    review = {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "identifier": {"@type": "PropertyValue", "propertyID": "dejacheck", "value": record.id},
        "claimReviewed": record.claim,
        "headline": record.title,
        "reviewBody": record.summary,
        "url": record.url,
        "datePublished": record.date and record.date.isoformat(),
        "expires": record.extra.get("expires"),
        "inLanguage": record.language,
        "author": filled({"@type": "Organization", "name": record.publisher}),
        "reviewRating": filled(rating),
        "sdLicense": record.extra.get("license"),
        "itemReviewed": filled(item),
    }
    return filled(review) or {}
