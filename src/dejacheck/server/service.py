"""What the routes share: the archive, the workers, and turning results into replies."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request

from dejacheck.archive.archive import Archive
from dejacheck.desk.bots.setup import Bots, from_environment
from dejacheck.desk.cluster import Cluster
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.replies import Replies
from dejacheck.desk.scan import Finding
from dejacheck.records import FactCheck, Feedback, Match, Result
from dejacheck.server.attempts import Attempts
from dejacheck.server.errors import refusal
from dejacheck.server.jobs import Jobs
from dejacheck.server.remedies import with_own_remedies
from dejacheck.server.settings import Settings
from dejacheck.text.about_files import without_file
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.lexicon import common_rating
from dejacheck.text.links import host_of
from dejacheck.text.publishers import is_publisher
from dejacheck.text.ratings import rating_in_words
from dejacheck.workers import core_count, submit, urgently

T = TypeVar("T")
_QUEUE_LIMIT = 256  # Requests that may wait for the pool, before the rest get 429.
_BODY_CHARACTERS = 400  # How much of an article a reply shows.


def record_out(record: FactCheck) -> dict[str, Any]:
    rating = record.rating
    return replace(record, media=()).to_dict() | {
        "media": [
            each.summary() | {"thumbnail": each.thumbnail, "digest": each.digest}
            for each in record.media
        ],
        "common_rating": common_rating(rating),
        "rating_in_words": rating_in_words(rating),
    }


class Service:
    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.archive, self.settings, self.jobs = archive, settings, Jobs(archive.path)
        self._waiting = 0
        self.inbox, self.bots = Inbox(archive), Bots() if settings.read_only else from_environment()
        self.to_refresh: set[int] = set()
        self.attempts = Attempts()
        self.failing: dict[str, bool] = {}
        self._file_readers = ThreadPoolExecutor(core_count(), thread_name_prefix="files")

    def close(self) -> None:
        self._file_readers.shutdown(wait=False, cancel_futures=True)
        self.jobs.close()

    async def compute(self, work: Callable[[], T], *, is_urgent: bool = False) -> T:
        """Run work in the shared pool, which bounds memory and keeps the event loop free."""

        def start() -> Future[T]:
            with urgently() if is_urgent else nullcontext():
                return submit(work)

        return await self._wait_for(start)

    async def compute_with_file(self, work: Callable[[], T]) -> T:
        """A recording can take minutes, so files have threads of their own, and no text waits."""

        def as_urgent() -> T:
            with urgently():
                return work()

        return await self._wait_for(lambda: self._file_readers.submit(as_urgent))

    async def _wait_for(self, start: Callable[[], Future[T]]) -> T:
        if self._waiting >= _QUEUE_LIMIT:
            raise HTTPException(429, "the server is busy: try again shortly", {"Retry-After": "5"})
        self._waiting += 1
        try:
            return await asyncio.wrap_future(start())
        finally:
            self._waiting -= 1

    def match_out(self, match: Match) -> dict[str, Any]:
        record, newsroom = match.fact_check, self.settings.newsroom
        names = (record.publisher, host_of(record.url))
        own = bool(newsroom) and any(is_publisher(newsroom, name) for name in names)
        # The body is long, and only needed where there is nothing else to show.
        body = (
            "" if record.claim or record.title or record.summary else record.body[:_BODY_CHARACTERS]
        )
        found = {"own": own, "body": body, "evidence": asdict(match.evidence)}
        return match.to_dict() | record_out(record) | found

    def result_out(self, result: Result, replies: Replies) -> dict[str, Any]:
        def reply(match: Match) -> dict[str, str] | None:
            if text := replies.ready(result, match):
                return {
                    "text": text,
                    "language": replies.language(result.post.text, match.fact_check),
                }
            return None

        text = clean(result.post.text[:2000])
        return with_own_remedies(result).to_dict() | {
            "text": result.post.text,
            "language": language_of(text) if text else "",
            "matches": [
                self.match_out(match) | {"reply": reply(match)} for match in result.matches
            ],
        }

    def feedback_out(self, items: list[Feedback]) -> list[dict[str, Any]]:
        records = {id: self.archive.get(id) for id in {item.fact_check_id for item in items}}
        names = {
            id: (r.claim or r.title or r.summary or r.body)[:_BODY_CHARACTERS]
            for id, r in records.items()
            if r
        }
        return [
            asdict(item)
            | {"words": without_file(item.post), "fact_check": names.get(item.fact_check_id, "")}
            for item in items
        ]

    def scan_out(self, findings: list[Finding]) -> dict[str, Any]:
        flagged = (
            f.to_dict() | {"matches": list(map(self.match_out, f.matches))}
            for f in findings
            if f.matches
        )
        return {"sentences": len(findings), "flagged": list(flagged)}

    def cluster_out(self, found: Cluster) -> dict[str, Any]:
        posts = [{"id": post.id, "text": post.text} for post in found.posts]
        return found.to_dict() | {
            "posts": posts,
            "match": found.best and self.match_out(found.best),
        }


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _inbox(request: Request) -> Inbox:
    return Inbox(request.app.state.service.archive, request.state.visitor.name)


async def _must_write(request: Request) -> None:
    if not request.state.can_write:
        raise refusal(403, "Authorization", request.state.visitor.why_read_only)


async def _must_be_admin(request: Request) -> None:
    if request.state.visitor.role != "admin":
        raise refusal(403, "Authorization", "only an admin may do this")


Served = Annotated[Service, Depends(_service)]
Edited = Annotated[Inbox, Depends(_inbox)]
"""The inbox, with the visitor as its editor."""
WRITES = [Depends(_must_write)]
ADMINS = [*WRITES, Depends(_must_be_admin)]
