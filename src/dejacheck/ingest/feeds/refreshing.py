"""Reading an archive's sources again. One that fails keeps its cause, and withdraws nothing."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path

import httpx

from dejacheck.archive.archive import Archive
from dejacheck.archive.store.conflicts import LeftOut
from dejacheck.drafts import lock_if_free, private_scratch
from dejacheck.errors import DejacheckError, InputError
from dejacheck.formats import claimreview
from dejacheck.formats.files import ReadOptions
from dejacheck.ingest import importing, trust
from dejacheck.ingest.download import download
from dejacheck.ingest.feeds import entries, pictures, sources
from dejacheck.ingest.feeds.addresses import site_of
from dejacheck.ingest.feeds.entries import Entry
from dejacheck.ingest.feeds.pages import Pages, is_final, is_top
from dejacheck.ingest.feeds.polite import Later, Polite
from dejacheck.ingest.feeds.sources import Source
from dejacheck.ingest.fetching import Fetched, HttpError, explained, fetch, new_client
from dejacheck.records import FactCheck, Problem, Progress, no_progress
from dejacheck.text.credentials import without_credentials
from dejacheck.text.links import is_web_link

PAGES_PER_REFRESH = 300  # For one source. The next refresh reads on.
SITEMAPS_PER_REFRESH = 200
WORDPRESS_LISTS_PER_REFRESH = 2_000  # Of 100 posts each.
PAGE_LIMIT = 10_000_000  # Bytes in a page or a picture.
SECONDS_PER_SOURCE = 900
SECONDS_PER_PAGE = 60
_PAGES_PER_IMPORT = 20
_PROBLEMS_KEPT = 20  # With a source, from its last refresh.
_TO_SETTLE = "to take the new one, remove the stored one or correct it to the new wording"


def refresh(
    archive: Archive,
    chosen: Sequence[Source],
    *,
    allow_private: bool = False,
    progress: Progress = no_progress,
) -> Iterator[Source]:
    """Each source, with how its refresh went. The new fact-checks are not embedded yet."""
    visits: dict[str, float] = {}
    with lock_if_free(archive.path / ".refresh.lock", wait=True):
        for source in chosen:
            if source.not_before <= time.time():
                polite = Polite(is_guarded=source.is_guarded and not allow_private, visits=visits)
                # Pictures lie on any site. A page must not be able to name a private address.
                off_site = Polite(is_guarded=not allow_private, visits=visits)
                with (
                    private_scratch() as scratch,
                    new_client(transport=polite) as client,
                    new_client(transport=off_site) as other,
                ):
                    clients = (client, other)
                    _Refresh(archive, source, clients, polite, scratch, progress).run()
                sources.save(archive, source)
            yield source


class _Refresh:
    def __init__(
        self,
        archive: Archive,
        source: Source,
        clients: tuple[httpx.Client, httpx.Client],
        polite: Polite,
        folder: Path,
        progress: Progress,
    ) -> None:
        self._archive, self._source, self._polite = archive, source, polite
        self._client, self._off_site = clients
        self._folder, self._progress = folder, progress
        self._changes: Counter[str] = Counter()
        self._problems: list[str] = []
        self._left_out: set[str] = set()
        self._pages = Pages(archive, source.id, self._get, self._add, self._report)

    def run(self) -> None:
        source = self._source
        source.error = None
        try:
            try:
                conditions = self._read_source(source.whole_link())
            finally:
                self._pages.store()
            source.conditions = conditions if self._pages.is_complete else {}
        except DejacheckError as error:
            source.error = error.message.edited(without_credentials)
            source.not_before = error.until if isinstance(error, Later) else 0
        source.time, source.changes = int(time.time()), dict(self._changes)
        source.problems = self._problems[:_PROBLEMS_KEPT]
        if more := len(self._problems[_PROBLEMS_KEPT:]):
            source.problems.append(f"and {more:,} more")

    def _report(self, problem: Problem) -> None:
        if isinstance(problem, LeftOut):  # It is read and listed again until it is settled.
            self._left_out.add(problem.id)
            self._pages.is_complete = False
            problem = Problem(problem.place, f"{problem.reason}: {_TO_SETTLE}", skipped=False)
        self._changes["skipped"] += problem.skipped
        self._problems.append(problem.message.edited(without_credentials))

    def _read_source(self, link: str, *, may_follow_link: bool = True) -> dict[str, str]:
        """Gives the conditions for next time, if an unchanged reply means that nothing is new."""
        link, source = re.sub(r"/wp-json(?:/wp/v2)?/?$", "/wp-json/wp/v2/posts", link), self._source
        asked = source.conditions if may_follow_link else {}
        fetched = download(
            self._client,
            link,
            self._folder,
            asked,
            self._progress,
            resume=source.resume,
            seconds=SECONDS_PER_SOURCE,
        )
        path, conditions = fetched.path, fetched.conditions
        if not path:
            return self._note_its_end(fetched)
        self._polite.keep_to_site()
        kind = source.kind = entries.kind_of(data := entries.content_of(path))
        if kind == "feed":
            self._read_pages(iter(entries.feed_entries(data, link)))
        elif kind == "sitemap":
            self._read_pages(self._sitemap(data))
            return {} if entries.sitemap_entries(data)[1] else conditions
        elif kind == "wordpress":
            self._read_pages(self._wordpress(link))
            return {}
        elif kind == "page" and may_follow_link and (inner := _feed_of(data, link)):
            self._read_source(inner, may_follow_link=False)
            return {}
        else:
            path = path.rename(path.with_suffix(".html")) if kind == "page" else path
            if trust.is_open_feed(path):
                trust.note_open_feed(self._archive, source.url)
            records = importing.Source(source.url, path).records(ReadOptions(), self._report)
            self._add({source.url: records}, source.sync and fetched.is_whole)
        return self._note_its_end(fetched)

    def _note_its_end(self, fetched: Fetched) -> dict[str, str]:
        """Once its pages are stored: where it goes on, and what stopped it."""
        self._source.resume = fetched.resume
        if fetched.resume:
            self._report_more()
        if fetched.failure:
            raise fetched.failure
        return fetched.conditions

    def _report_more(self) -> None:
        self._pages.is_complete = False
        self._report(Problem(self._source.url, "the next refresh reads more", False))

    def _get(self, link: str, conditions: dict[str, str], limit: int = PAGE_LIMIT) -> Fetched:
        with explained(link):
            return fetch(
                self._client, link, self._folder, conditions, no_progress, SECONDS_PER_PAGE, limit
            )

    def _list(self, link: str) -> bytes:
        path = self._get(link, {}, entries.LIST_LIMIT).path
        if path is None:
            raise InputError("the server said that it is unchanged, and did not send it")
        return entries.content_of(path)

    def _sitemap(self, data: bytes) -> Iterator[Entry]:
        pages, waiting = entries.sitemap_entries(data)
        yield from pages
        seen: set[str] = set()
        while waiting and len(seen) < SITEMAPS_PER_REFRESH:
            inner = waiting.pop(0)
            if inner.url in seen or (
                inner.stamp and self._pages.known.get(inner.url, [""])[0] == inner.stamp
            ):
                continue
            seen.add(inner.url)
            try:
                pages, more = entries.sitemap_entries(self._list(inner.url))
            except Later:
                raise
            except InputError as error:
                self._report(Problem(inner.url, error.message))
                self._pages.is_complete &= is_final(error)
                continue
            waiting += more
            yield from pages
            if self._pages.is_complete and not more:
                self._pages.note(inner.url, inner.stamp)

    def _wordpress(self, link: str) -> Iterator[Entry]:
        """The latest changes come first, so a page of known posts ends a later refresh."""
        end = f"{self._source.url} was read to its end"
        last: list[Entry] = []
        for page in count(1):
            asked = {"per_page": "100", "page": str(page), "orderby": "modified", "order": "desc"}
            try:
                found = entries.wordpress_entries(
                    self._list(str(httpx.URL(link).copy_merge_params(asked)))
                )
            except HttpError as error:
                # WordPress answers 400 for a page past its last.
                if page == 1 or error.status != httpx.codes.BAD_REQUEST:
                    raise
                break
            if found == last:  # A cache may ignore the page's number.
                break
            last = found
            is_old = end in self._pages.known and not any(map(self._pages.is_due, found))
            yield from found
            if not found or is_old or page >= WORDPRESS_LISTS_PER_REFRESH:
                break
        if self._pages.is_complete:
            self._pages.note(end, "")

    def _read_pages(self, listed: Iterator[Entry]) -> None:
        deadline = time.monotonic() + SECONDS_PER_SOURCE
        for done, entry in enumerate(self._due(listed)):
            if done >= PAGES_PER_REFRESH or time.monotonic() > deadline:
                self._report_more()
                return
            self._progress("reading pages", done + 1, 0)
            if entry.unread_date:
                reason = f"kept with no date: cannot read {entry.unread_date[:60]!r}"
                self._report(Problem(entry.url, reason, skipped=False))
            self._pages.read(entry)
            if len(self._pages) >= _PAGES_PER_IMPORT:
                self._pages.store()

    def _due(self, listed: Iterator[Entry]) -> Iterator[Entry]:
        """Pages that failed before come last, so that they never keep new ones from being read."""
        failed = {}
        for entry in listed:
            if not is_web_link(entry.url):
                self._report(Problem(entry.title or "an entry", "it has no link"))
            elif self._source.only not in entry.url or _is_home(entry):
                continue
            elif self._pages.has_failed(entry):
                failed[entry.url], self._pages.is_complete = entry, False
            elif self._pages.is_due(entry):
                yield entry
        yield from filter(self._pages.is_due, failed.values())

    def _picture(self, link: str) -> bytes:
        is_own = site_of(sources.check_link(link)) == site_of(httpx.URL(self._source.url))
        client = self._client if is_own else self._off_site
        with explained(link), private_scratch() as folder:
            path = fetch(client, link, folder, {}, no_progress, SECONDS_PER_PAGE, PAGE_LIMIT).path
            return path.read_bytes() if path else b""

    def _with_pictures(self, records: Iterable[FactCheck]) -> Iterator[FactCheck]:
        for record in records:
            stored = self._archive.media_of(record)
            yield pictures.with_pictures(record, stored, self._picture, self._report)

    def _add(self, records: Mapping[str, Iterable[FactCheck]], sync: bool) -> set[str]:
        if self._source.pictures:
            records = {name: self._with_pictures(own) for name, own in records.items()}
        changes = self._archive.add(
            records,
            on_conflict="keep",
            sync=sync,
            embed=False,
            on_problem=self._report,
            progress=self._progress,
        )
        self._changes.update(asdict(changes))
        return self._left_out


def _feed_of(page: bytes, link: str) -> str | None:
    """An article with a review is a source itself. A home page may show reviews too."""
    reviews = claimreview.page_rows(page, link, lambda problem: None)
    return entries.listed_by(page, link) if is_top(link) or not any(reviews) else None


def _is_home(entry: Entry) -> bool:
    return not entry.title and not re.sub(r"^https?://[^/]*/?", "", entry.url)
