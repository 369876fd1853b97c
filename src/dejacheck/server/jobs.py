"""Long work on uploaded files, one job at a time, with its progress."""

import datetime as dt
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from fastapi import HTTPException

from dejacheck.desk.cluster import Cluster
from dejacheck.drafts import private_scratch, sweep_scratch
from dejacheck.errors import DejacheckError
from dejacheck.records import Problem
from dejacheck.server.errors import refusal
from dejacheck.server.log import log_failure
from dejacheck.server.remedies import describe_with_field
from dejacheck.text.masking import masked_name

KEPT_SECONDS = 3600  # How long an ended job's result is kept.
KEPT_JOBS = 20  # How many ended jobs are kept.
OPEN_JOBS = 4  # How many may be uploading, waiting or running.
_SECONDS_TO_STOP = 3  # How long a shutdown waits for the running job to reach its next step.
_PROBLEMS_SHOWN = 100  # In a job's status.
_PROBLEMS_KEPT = 100_000  # For its list of problems. Any more are only counted.


@dataclass
class Job:
    """Its folder holds the upload during the work, and the result until the job is dropped.

    `filename` is masked. `has_posts` is false for a file of fact-checks, whose ids are public.
    """

    kind: str
    filename: str
    needs_write_token: bool
    has_posts: bool
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    created: dt.datetime = field(default_factory=lambda: dt.datetime.now(dt.UTC))
    scratch: ExitStack = field(default_factory=ExitStack)
    state: str = "waiting"
    stage: str = ""
    done: int = 0
    total: int = 0
    all_problems: list[str] = field(default_factory=list)
    problem_count: int = 0
    groups: list[Cluster] = field(default_factory=list)
    error: str | None = None
    result: dict[str, Any] | None = None
    file: Path | None = None
    ended: float | None = None
    cancelled: bool = False

    def __post_init__(self) -> None:
        self.folder = self.scratch.enter_context(private_scratch())

    @property
    def problems(self) -> list[str]:
        return self.all_problems[:_PROBLEMS_SHOWN]

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise DejacheckError("it was cancelled")
        self.stage, self.done, self.total = stage, done, total

    def report(self, problem: Problem) -> None:
        self.problem_count += 1
        if len(self.all_problems) < _PROBLEMS_KEPT:
            self.all_problems.append(self.public(problem.message))

    def public(self, message: str) -> str:
        """A message without the server's own paths. It may name the files inside a package."""
        path = re.escape(str(self.folder / "upload")) + r"(?:\.\w+)+"
        text = re.sub(path, lambda _: self.filename, describe_with_field(message))
        return masked_name(text) if self.has_posts else text


class Jobs:
    def __init__(self) -> None:
        sweep_scratch()
        self._jobs: dict[str, Job] = {}
        self._turn, self._uploads = threading.Lock(), 0
        # Jobs run one at a time. Each hands its heavy steps to the pool, as batch work.
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._runner = threading.Thread(target=self._run_in_turn, name="jobs", daemon=True)
        self._runner.start()

    def _run_in_turn(self) -> None:
        while run := self._queue.get():
            run()

    def drop_old(self) -> None:
        ended = [job for job in list(self._jobs.values()) if job.ended]
        for number, job in enumerate(reversed(ended)):
            if number >= KEPT_JOBS or time.monotonic() - (job.ended or 0) > KEPT_SECONDS:
                self._jobs.pop(job.id, None)
                job.scratch.close()

    @contextmanager
    def uploading(self, *, is_preview: bool) -> Iterator[None]:
        """An upload takes a job's place while it comes in, so it is refused before it is read.

        A preview starts no job, so only other uploads are in its way. The event loop runs this and
        `start` with no pause between them.
        """
        jobs = 0 if is_preview else sum(not job.ended for job in list(self._jobs.values()))
        if self._uploads + jobs >= OPEN_JOBS:
            raise HTTPException(429, f"{OPEN_JOBS} jobs are open already", {"Retry-After": "30"})
        self._uploads += 1
        try:
            yield
        finally:
            self._uploads -= 1

    def start(self, job: Job, upload: Path, work: Callable[[], dict[str, Any]]) -> Job:
        def run() -> None:
            with self._turn:
                if job.ended:
                    return
                job.state = "running"
            try:
                job.progress("reading the file", 0, 0)
                job.result = work()
            except DejacheckError as error:
                job.error = job.public(error.message)
            except Exception as error:
                log_failure("a job", error)
                job.error = job.public(str(error)) if isinstance(error, OSError) else None
            finally:
                upload.unlink(missing_ok=True)
                if job.result is None:
                    job.error = job.error or "the job failed unexpectedly: see the server's log"
                if job.error:
                    job.state = "cancelled" if job.cancelled else "failed"
                else:
                    job.state = "done"
                job.ended = time.monotonic()

        self._jobs[job.id] = job
        self._queue.put(run)
        return job

    def get(self, id: str) -> Job:
        if id not in self._jobs:
            raise refusal(404, "id", "there is no such job; results are kept for an hour")
        return self._jobs[id]

    def newest_first(self) -> list[Job]:
        return list(self._jobs.values())[::-1]

    def cancel(self, id: str, *, can_write: bool) -> None:
        """A running job stops at its next step. One that has ended is dropped, with its result."""
        job = self.get(id)
        if job.needs_write_token and not can_write:
            raise refusal(403, "Authorization", "a read-only token cannot end a writer's job")
        with self._turn:
            job.cancelled = True
            if job.state == "running":
                return
            if job.ended:
                self._jobs.pop(id, None)
            job.state, job.error, job.ended = "cancelled", "it was cancelled", time.monotonic()
        job.scratch.close()

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancelled = True
        self._queue.put(None)
        self._runner.join(_SECONDS_TO_STOP)
        for job in self._jobs.values():
            job.scratch.close()
