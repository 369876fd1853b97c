"""Long work on uploaded files, one job at a time, with its progress."""

import datetime as dt
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from fastapi import HTTPException

from dejacheck.drafts import private_scratch, sweep_scratch
from dejacheck.errors import DejacheckError
from dejacheck.records import Problem
from dejacheck.server.errors import refusal
from dejacheck.server.job_store import KEPT_SECONDS, JobStore, write_list
from dejacheck.server.log import log_failure
from dejacheck.server.remedies import describe_with_field
from dejacheck.text.masking import masked_name

OPEN_JOBS = 4  # How many may be uploading, waiting or running.
KEPT_BYTES = 2_000_000_000  # With more results than this, a new job is refused.
_SECONDS_TO_STOP = 3  # How long a shutdown waits for the running job to reach its next step.
_PROBLEMS_SHOWN = 100  # In a job's status.
_PROBLEMS_KEPT = 100_000  # For its list of problems. Any more are only counted.
_INTERRUPTED = "the server was restarted during this job, so start it again"


@dataclass
class Job:
    """What is known of a job, for an hour after its end.

    `filename` is masked. `owner` is the account or named token that started it, if any. `file`
    names its spreadsheet or report. The next version reads these fields from the disk, so a new
    one needs a default.
    """

    kind: str
    filename: str
    needs_write_token: bool
    owner: str
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    created: str = field(default_factory=lambda: dt.datetime.now(dt.UTC).isoformat())
    state: str = "waiting"
    stage: str = ""
    done: int = 0
    total: int = 0
    problems: list[str] = field(default_factory=list)
    problem_count: int = 0
    error: str | None = None
    result: dict[str, Any] | None = None
    file: str = ""
    ended: float | None = None


class Work:
    """A job until its end. A private folder holds its `upload`, and what it writes to `results`.

    `has_posts` is false for a file of fact-checks, whose ids are public.
    """

    def __init__(self, job: Job, extension: str, *, has_posts: bool) -> None:
        self.job, self.is_cancelled = job, False
        self.problems: list[str] = []
        self._has_posts, self.scratch = has_posts, ExitStack()
        self._folder = self.scratch.enter_context(private_scratch())
        self.upload, self.results = self._folder / f"upload{extension}", self._folder / "results"
        self.results.mkdir()

    def file(self, name: str) -> Path:
        """Where to write the job's spreadsheet or report."""
        self.job.file = name
        return self.results / name

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.is_cancelled:
            raise DejacheckError("it was cancelled")
        self.job.stage, self.job.done, self.job.total = stage, done, total

    def report(self, problem: Problem) -> None:
        self.job.problem_count += 1
        if len(self.problems) < _PROBLEMS_KEPT:
            self.problems.append(self.public(problem.message))
        if len(self.job.problems) < _PROBLEMS_SHOWN:
            self.job.problems.append(self.problems[-1])

    def public(self, message: str) -> str:
        """A message without the server's own paths. It may name the files inside a package."""
        path = re.escape(str(self._folder / "upload")) + r"(?:\.\w+)+"
        text = re.sub(path, lambda _: self.job.filename, describe_with_field(message))
        return masked_name(text) if self._has_posts else text


class Jobs:
    def __init__(self, archive: Path) -> None:
        sweep_scratch()
        self.store = JobStore(archive)
        self.store.sweep()
        found = sorted(self.store.summaries(), key=lambda summary: summary["created"])
        self._jobs = {summary["id"]: Job(**summary) for summary in found}
        for job in (job for job in self._jobs.values() if not job.ended):
            job.state, job.error, job.ended = "failed", _INTERRUPTED, time.time()
        self._open: dict[str, Work] = {}
        self._turn, self._uploads, self._is_closing = threading.Lock(), 0, False
        # Jobs run one at a time. Each hands its heavy steps to the pool, as batch work.
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._runner = threading.Thread(target=self._run_in_turn, name="jobs", daemon=True)
        self._runner.start()

    def _run_in_turn(self) -> None:
        while run := self._queue.get():
            run()

    def drop_old(self) -> None:
        for job in list(self._jobs.values()):
            if job.ended and time.time() - job.ended > KEPT_SECONDS:
                self._drop(job)

    def _drop(self, job: Job) -> None:
        self._jobs.pop(job.id, None)
        self.store.drop(job.id)

    @contextmanager
    def uploading(self, *, is_preview: bool) -> Iterator[None]:
        """An upload takes a job's place while it comes in, so it is refused before it is read.

        A preview starts no job, so only other uploads are in its way. The event loop runs this and
        `start` with no pause between them.
        """
        if self._uploads + (0 if is_preview else len(self._open)) >= OPEN_JOBS:
            raise HTTPException(429, f"{OPEN_JOBS} jobs are open already", {"Retry-After": "30"})
        if not is_preview and self.store.size() > KEPT_BYTES:
            cause = "the server has no room for more results: delete some jobs, or try again later"
            raise HTTPException(429, cause, {"Retry-After": "600"})
        self._uploads += 1
        try:
            yield
        finally:
            self._uploads -= 1

    def start(self, work: Work, do: Callable[[], dict[str, Any]]) -> Job:
        job = work.job
        try:
            self.store.save(job.id, asdict(job))
        except OSError:
            work.scratch.close()
            raise
        self._jobs[job.id], self._open[job.id] = job, work
        self._queue.put(lambda: self._run(work, do))
        return job

    def _run(self, work: Work, do: Callable[[], dict[str, Any]]) -> None:
        with self._turn:
            if work.job.ended:
                return
            work.job.state = "running"
        result, error = None, "the job failed unexpectedly: see the server's log"
        try:
            work.progress("reading the file", 0, 0)
            result = do()
        except DejacheckError as failure:
            error = work.public(failure.message)
        except Exception as failure:
            log_failure("a job", failure)
            error = work.public(str(failure)) if isinstance(failure, OSError) else error
        if result is not None:
            self._end(work, state="done", result=result)
        elif self._is_closing:
            self._end(work, state="failed", error=_INTERRUPTED)
        else:
            self._end(work, state="cancelled" if work.is_cancelled else "failed", error=error)

    def _end(self, work: Work, **outcome: Any) -> None:
        """The job shows as ended only once its results can be read."""
        outcome["ended"] = time.time()
        try:
            with work.scratch:
                write_list(work.results, "problems", (("any", text) for text in work.problems))
                self.store.save(work.job.id, asdict(work.job) | outcome, work.results.iterdir())
        except OSError as failure:
            if not self._is_closing:  # A shutdown removes the folder of a job that is slow to stop.
                log_failure("keeping a job's result", failure)
            outcome |= {"state": "failed", "error": "its result could not be written to the disk"}
        del self._open[work.job.id]
        vars(work.job).update(outcome)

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
            if not (work := self._open.get(id)):
                self._drop(job)
                return
            work.is_cancelled = True
            if job.state == "waiting":
                self._end(work, state="cancelled", error="it was cancelled")

    def close(self) -> None:
        self._is_closing = True
        for work in list(self._open.values()):
            work.is_cancelled = True
        self._queue.put(None)
        self._runner.join(_SECONDS_TO_STOP)
        for work in list(self._open.values()):
            work.scratch.close()
