"""Reading the pages that a source lists, and storing those that are fact-checks."""

import json
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from dejacheck.archive.archive import Archive
from dejacheck.archive.store.feeds import ReadPage, WaitingPage
from dejacheck.errors import InputError
from dejacheck.formats import dates
from dejacheck.formats.fact_checks import read_with_mapping
from dejacheck.formats.files import OnProblem, ReadOptions, TooLarge
from dejacheck.formats.ids import stable_id
from dejacheck.ingest.feeds import articles
from dejacheck.ingest.feeds.addresses import Refused
from dejacheck.ingest.feeds.articles import Page
from dejacheck.ingest.feeds.entries import Entry
from dejacheck.ingest.feeds.polite import Later
from dejacheck.ingest.fetching import Fetched, HttpError
from dejacheck.records import FactCheck, Problem
from dejacheck.text.links import without_tracking
from dejacheck.text.tokens import fold

RECHECK_SECONDS = 7 * 86_400
"""A page whose source does not say when it changed is asked for again after this long."""
RETRY_SECONDS = 6 * 3_600
"""A page that failed is tried again at the next refresh, and from then on after this long."""
_FAILED = "failed"  # These two stand in place of a stamp.
_FAILED_AGAIN = "failed again"
_MAY_PASS = {401, 403, 408, 409, 423, 425}  # A firewall or a busy server gives these now and then.

Get = Callable[[str, dict[str, str]], Fetched]
Add = Callable[[Mapping[str, Iterable[FactCheck]], bool], set[str]]
"""Stores each page's records, with or without a sync. Returns the ids that were left out."""


@dataclass
class _Read:
    """`page` is for one with no ClaimReview. Nothing is withdrawn from one that `is_partial`."""

    entry: Entry
    stamp: str
    conditions: dict[str, str] = field(default_factory=dict)
    records: list[FactCheck] = field(default_factory=list)
    page: Page | None = None
    is_partial: bool = False


def is_final(error: InputError) -> bool:
    """Whether another try is of no use."""
    if isinstance(error, HttpError):
        return httpx.codes.is_client_error(error.status) and error.status not in _MAY_PASS
    return isinstance(error, Refused | TooLarge)


class Pages:
    """A page is known by its first link, which stays when its feed gives it another.

    `is_complete` is false once something is left for the next refresh.
    """

    def __init__(
        self, archive: Archive, feed: int, get: Get, add: Add, on_problem: OnProblem
    ) -> None:
        self._archive, self._feed = archive, feed
        self._get, self._add, self._report = get, add, on_problem
        self.known, self._marks = archive.feeds.pages(feed), archive.feeds.marks(feed)
        self._first_links = {without_tracking(link): link for link in self.known}
        self._read: dict[str, _Read] = {}
        self._new_marks: dict[str, str] = {}
        self.is_complete = True

    def __len__(self) -> int:
        """The pages that were read, and are not stored yet."""
        return len(self._read)

    def _first_link(self, entry: Entry) -> str:
        own = self._marks.get(f"link {entry.url}") or self._first_links.get(entry.url, entry.url)
        return self._marks.get(f"guid {entry.guid}", own) if entry.guid else own

    def _mark(self, key: str, link: str) -> None:
        if key not in self._marks:
            self._marks[key] = self._new_marks[key] = link

    def is_due(self, entry: Entry) -> bool:
        if (link := self._first_link(entry)) not in self.known:
            return link not in self._read
        stamp, _, last = self.known[link]
        if stamp == _FAILED_AGAIN:
            return time.time() - last >= RETRY_SECONDS
        return bool(stamp != entry.stamp or (not stamp and time.time() - last > RECHECK_SECONDS))

    def has_failed(self, entry: Entry) -> bool:
        known = self.known.get(self._first_link(entry))
        return known is not None and known.stamp in {_FAILED, _FAILED_AGAIN}

    def note(self, link: str, stamp: str) -> None:
        """Remember a list that was read to its end."""
        self._read[link] = _Read(Entry(link), stamp)

    def read(self, entry: Entry) -> None:
        link = self._first_link(entry)
        if entry.guid:
            self._mark(f"guid {entry.guid}", link)
        self._read[link] = read = _Read(entry, entry.stamp)
        if fault := articles.fault_of_link(entry.url):
            self._report(Problem(entry.url, fault))
            return
        stamp, asked, _ = self.known.get(link, (None, "{}", 0))
        try:
            fetched = self._get(entry.url, json.loads(asked) if stamp == entry.stamp else {})
        except Later:
            del self._read[link]
            raise
        except InputError as error:
            self._without_its_page(link, error.message, is_final=is_final(error))
            return
        read.conditions = fetched.conditions
        if not fetched.path:
            return
        if is_top(fetched.url) and not is_top(entry.url):
            self._without_its_page(link, articles.A_WALL, is_final=False)
            return
        data = fetched.path.read_bytes()
        read.records = self._reviews(read, fetched.path) if b"ClaimReview" in data else []
        read.page = None if read.records else articles.page_of(data, entry.url)
        link = self._follow_a_move(link)
        read.records = [self._with_first_id(link, record) for record in read.records]

    def _follow_a_move(self, link: str) -> str:
        """A new page with a known one's words is that one, if its old link now leads here."""
        read = self._read[link]
        words = read.page.title if read.page else read.records[0].claim
        key = f"words {fold(words)}"
        self._mark(key, link)
        if not words or link in self.known or (old := self._marks[key]) not in self.known:
            return link
        with suppress(InputError):
            if without_tracking(self._get(old, {}).url) == str(httpx.URL(read.entry.url)):
                self._mark(f"link {link}", old)
                self._read[old] = self._read.pop(link)
                return old
        return link

    def _with_first_id(self, link: str, record: FactCheck) -> FactCheck:
        """An id is made from the link and the claim, so a move would change it."""
        earlier = stable_id(link, record.claim or record.title)
        has_moved = link != self._read[link].entry.url and self._archive.get(earlier)
        return replace(record, id=earlier) if has_moved else record

    def _without_its_page(self, link: str, reason: str, *, is_final: bool) -> None:
        """What the list says is better than nothing, but must not replace what the page said."""
        read = self._read[link]
        has_words = link not in self.known and read.entry.has_words
        read.page, read.is_partial, read.conditions = Page() if has_words else None, True, {}
        self._report(Problem(read.entry.url, reason, skipped=not has_words))
        if not is_final:
            read.stamp = _FAILED_AGAIN if self.has_failed(read.entry) else _FAILED
            self.is_complete = False

    def _reviews(self, read: _Read, path: Path) -> list[FactCheck]:
        entry = read.entry

        def report(problem: Problem) -> None:
            read.is_partial |= problem.skipped
            self._report(Problem(entry.url, problem.reason, problem.skipped))

        def completed(record: FactCheck) -> FactCheck:
            return replace(record, url=record.url or entry.url, date=record.date or entry.date)

        with suppress(InputError):
            page = path.rename(path.with_suffix(".html"))
            return list(
                map(completed, read_with_mapping(page, ReadOptions(), report, is_own=False))
            )
        return []

    def store(self) -> None:
        """A page is a source of its own, so a claim that it no longer has is withdrawn."""
        waiting = self._judge_articles()
        read, self._read = self._read, {}
        pages = {link: each.records for link, each in read.items() if each.records}
        left_out: set[str] = set()
        for is_partial, links in groupby(pages, lambda link: read[link].is_partial):
            left_out |= self._add({link: pages[link] for link in links}, not is_partial)
        rows = {}
        for link, each in read.items():
            is_settled = left_out.isdisjoint(record.id for record in each.records)
            stamp = each.stamp if is_settled else "conflict"
            rows[link] = ReadPage(stamp, json.dumps(each.conditions), int(time.time()))
        self.known |= rows
        self._archive.feeds.remember(self._feed, rows, self._new_marks, waiting, stored=pages)
        self._new_marks = {}

    def _judge_articles(self) -> list[WaitingPage]:
        """Give each plain article its record. Returns those that an editor must look at."""
        waiting, repeated = [], self._with_a_repeated_title()
        for link, read in self._read.items():
            if read.page != Page() and _is_another_page(read, link in repeated):
                self._without_its_page(link, articles.A_WALL, is_final=False)
            if (page := read.page) is None:
                continue
            if page.is_list and not read.entry.has_words:
                self._report(Problem(read.entry.url, articles.NO_ARTICLE))
            elif not (record := _article(link, read.entry, page)):
                self._report(Problem(read.entry.url, "it has no text"))
            elif self._archive.get(record.id) or not (
                doubt := _doubt(read.entry, page, link in repeated)
            ):
                read.records = [record]
            else:
                waiting.append(WaitingPage(link, doubt, record))
        return waiting

    def _with_a_repeated_title(self) -> set[str]:
        """Pages that share their title with another, unless their feed gives them that title."""
        keys = {
            link: f"title {fold(read.page.title)}"
            for link, read in self._read.items()
            if read.page and fold(read.page.title) not in fold(read.entry.title)
        }
        for link, key in keys.items():
            self._mark(key, link)
        shared = {key for link, key in keys.items() if self._marks[key] != link}
        return {link for link, key in keys.items() if key in shared}


def is_top(url: str) -> bool:
    """Whether it is a site's home page, perhaps in one of its languages."""
    parts = urlsplit(url)
    is_root = re.fullmatch(r"/?(?:[a-z]{2}(?:-[a-z]{2})?/?)?", parts.path, re.IGNORECASE)
    return bool(is_root) and not parts.query


def _is_another_page(read: _Read, has_repeated_title: bool) -> bool:
    if not (page := read.page) or page.is_marked:
        return False
    title = read.entry.title
    return page.is_wall or has_repeated_title or bool(title and not page.may_be(title))


def _article(link: str, entry: Entry, page: Page) -> FactCheck | None:
    """What the source itself lists goes first."""
    stamp_date = entry.stamp[:10] if "-" in entry.stamp else ""  # Other stamps are digests.
    whole = replace(
        entry,
        title=entry.title or page.title,
        summary=entry.summary or page.summary,
        body=entry.body or page.body,
        date=entry.date or dates.parse_date(page.date or stamp_date),
    )
    return whole.fact_check(stable_id(link, "page"))


def _doubt(entry: Entry, page: Page, has_repeated_title: bool) -> str:
    """A feed or WordPress lists only posts, with their titles. A sitemap lists every page."""
    if articles.is_notice(entry.title or page.title):
        return articles.A_NOTICE
    if has_repeated_title and not entry.has_words:
        return articles.SAME_TITLE
    is_unmarked = page.is_list or not (entry.has_words or page.is_marked)
    return articles.UNMARKED if is_unmarked else ""
