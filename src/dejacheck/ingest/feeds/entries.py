"""What feeds, sitemaps and WordPress list."""

import datetime as dt
import gzip
import hashlib
import io
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from xml.etree import ElementTree

from selectolax.lexbor import LexborHTMLParser

from dejacheck.errors import InputError
from dejacheck.formats import dates
from dejacheck.ingest.feeds.feed_dates import day_of
from dejacheck.records import FIELD_LIMIT, FactCheck
from dejacheck.text.links import host_of, is_web_link, without_tracking

LIST_LIMIT = 50_000_000
"""Bytes in a feed or a sitemap, which is the sitemap protocol's own limit."""
_ROOT = re.compile(rb"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex|html)[\s>]", re.IGNORECASE)
_COMMENTS = re.compile(
    r"\b(?:comments|coment[aá]rios|commentaires|kommentare?|komentar)\b", re.IGNORECASE
)
_KINDS = {b"rss": "feed", b"feed": "feed", b"rdf": "feed", b"html": "page"}


@dataclass(frozen=True)
class Entry:
    """A page that a source lists. Its `stamp` changes when the page does, and its `guid` never.

    `unread_date` is a date that could not be read.
    """

    url: str
    stamp: str = ""
    title: str = ""
    summary: str = ""
    body: str = ""
    date: dt.date | None = None
    guid: str = ""
    unread_date: str = ""

    @property
    def has_words(self) -> bool:
        return bool(self.title or self.summary or self.body)

    def fact_check(self, id: str) -> FactCheck | None:
        """It has no claim, since a headline often says the opposite. None if it has no text."""
        texts: dict[str, Any] = {
            name: getattr(self, name)[:FIELD_LIMIT] for name in ("title", "summary", "body")
        }
        if not any(map(str.strip, texts.values())):
            return None
        return FactCheck(id=id, url=self.url, date=self.date, publisher=host_of(self.url), **texts)


def content_of(path: Path) -> bytes:
    with path.open("rb") as stream, suppress(OSError, EOFError):
        data = stream.read(LIST_LIMIT)
        return (
            gzip.GzipFile(fileobj=io.BytesIO(data)).read(LIST_LIMIT)
            if data[:2] == b"\x1f\x8b"
            else data
        )
    return b""


def kind_of(data: bytes) -> str:
    """`feed`, `sitemap`, `wordpress`, `page`, or `file` for what `add` reads."""
    start = data[:20_000].lstrip(b"\xef\xbb\xbf \r\n\t")
    if start[:1] == b"<" and (root := _ROOT.search(start)):
        return _KINDS.get(root[1].lower(), "sitemap")
    return "wordpress" if start[:1] == b"[" and b'"rendered"' in start else "file"


def _words(markup: str) -> str:
    tree = LexborHTMLParser(re.sub(r"(?i)(?=<(?:p|br|div|li|h\d)\b)", " ", markup))
    tree.strip_tags(["script", "style"])
    return " ".join(tree.text().split())


def _stamp(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def feed_entries(data: bytes, url: str) -> list[Entry]:
    import feedparser

    feed = feedparser.parse(io.BytesIO(data), response_headers={"content-location": url})
    if not feed.entries and feed.bozo and "SAX" in type(feed.bozo_exception).__name__:
        raise InputError(f"it is not a whole feed ({feed.bozo_exception})")
    items, language, found = list(map(dict, feed.entries)), feed.feed.get("language", ""), []
    guids = Counter(item.get("id") for item in items)
    for item in items:
        name = "published" if item.get("published") else "updated"
        written, time = item.get(name, ""), item.get(f"{name}_parsed")
        # feedparser takes 2024年11月5日 for the first of January.
        date = dt.date(*time[:3]) if time and written.isascii() else day_of(written, language or "")
        entry = Entry(
            without_tracking(item.get("link", "")),
            title=_words(item.get("title", "")),
            summary=_words(item.get("summary", "")),
            body=" ".join(_words(part.get("value", "")) for part in item.get("content", ())),
            date=date,
            guid=item.get("id", "") if guids[item.get("id")] == 1 else "",
            unread_date="" if date else written,
        )
        found.append(replace(entry, stamp=_stamp(item.get("updated"), replace(entry, guid=""))))
    return found


def sitemap_entries(data: bytes) -> tuple[list[Entry], list[Entry]]:
    """Its pages and the sitemaps that it names, each with the newest first."""
    try:
        root = ElementTree.fromstring(data.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"it is not a whole sitemap ({error})") from None
    entries = [
        Entry(
            without_tracking(node.findtext("{*}loc", "").strip()),
            node.findtext("{*}lastmod", "").strip(),
        )
        for node in root
    ]
    entries.sort(key=lambda entry: entry.stamp, reverse=True)
    return ([], entries) if root.tag.endswith("sitemapindex") else (entries, [])


def wordpress_entries(data: bytes) -> list[Entry]:
    try:
        return [
            Entry(
                without_tracking(post["link"]),
                post.get("modified_gmt") or post.get("modified") or _stamp(post),
                title=_words(post.get("title", {}).get("rendered", "")),
                summary=_words(post.get("excerpt", {}).get("rendered", "")),
                body=_words(post.get("content", {}).get("rendered", "")),
                date=dates.parse_date(post.get("date") or ""),
                guid=str(post.get("id", "")),
            )
            for post in json.loads(data)
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("it is not a list of WordPress posts") from None


def listed_by(page: bytes, url: str) -> str | None:
    """The feed or the WordPress API that a home page names, but not its feed of comments."""
    tree = LexborHTMLParser(page, encoding=True)
    for selector in ('link[type$="rss+xml"]', 'link[type$="atom+xml"]', 'link[rel*="api.w.org"]'):
        for names in (node.attributes for node in tree.css(selector)):
            href, title = names.get("href") or "", names.get("title") or ""
            is_of_comments = _COMMENTS.search(f"{href} {title.rpartition('»')[2]}")
            if href and not is_of_comments and is_web_link(link := urljoin(url, href)):
                return link
    return None
