"""What the routes share: the archive, the workers, and turning results into replies."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request

from dejacheck.archive import Archive
from dejacheck.records import Match, Result
from dejacheck.server.jobs import Jobs
from dejacheck.server.settings import Settings
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.lexicon import common_rating
from dejacheck.text.links import host_of
from dejacheck.workers import core_count
from dejacheck.workflows.cluster import Cluster
from dejacheck.workflows.scan import Finding

T = TypeVar("T")
_QUEUE_LIMIT = 256


class Service:
    def __init__(self, archive: Archive, settings: Settings) -> None:
        self.archive, self.settings, self.jobs = archive, settings, Jobs()
        # Searches get their own few threads, so memory stays level and waiting writers block none.
        self._searchers = ThreadPoolExecutor(core_count(), thread_name_prefix="search")
        self._waiting = 0

    async def compute(self, work: Callable[[], T]) -> T:
        if self._waiting >= _QUEUE_LIMIT:
            raise HTTPException(429, "the server is busy: try again shortly", {"Retry-After": "5"})
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._searchers, work)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self.jobs.close()
        self._searchers.shutdown(cancel_futures=True)

    def match_out(self, match: Match) -> dict[str, Any]:
        record, newsroom = match.fact_check, self.settings.newsroom.casefold()
        own = bool(newsroom) and newsroom in {record.publisher.casefold(), host_of(record.url)}
        return match.to_dict() | {"common_rating": common_rating(record.rating), "own": own}

    def result_out(self, result: Result) -> dict[str, Any]:
        text = clean(result.post.text[:2000])
        return result.to_dict() | {
            "text": result.post.text,
            "language": language_of(text) if text else "",
            "matches": list(map(self.match_out, result.matches)),
        }

    def scan_out(self, findings: list[Finding]) -> dict[str, Any]:
        flagged = (
            f.to_dict() | {"matches": list(map(self.match_out, f.matches))}
            for f in findings
            if f.matches
        )
        return {"sentences": len(findings), "flagged": list(flagged)}

    def cluster_out(self, found: Cluster) -> dict[str, Any]:
        return found.to_dict() | {"match": found.best and self.match_out(found.best)}


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _must_write(request: Request) -> None:
    if not request.state.can_write:
        raise HTTPException(403, "Authorization: this token or server is read-only")


Served = Annotated[Service, Depends(_service)]
WRITES = [Depends(_must_write)]
