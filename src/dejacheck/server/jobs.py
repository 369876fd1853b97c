"""Long work on uploaded files, one job at a time, with its progress."""

import secrets
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from dejacheck.errors import DejacheckError
from dejacheck.records import Problem
from dejacheck.server.log import log_failure

KEPT_SECONDS, KEPT_JOBS, OPEN_JOBS = 3600, 20, 4
_PROBLEMS_SHOWN = 100


@dataclass
class Job:
    """Its folder holds the upload during the work, and the result until the job is dropped."""

    id: str = field(default_factory=lambda: secrets.token_hex(16))
    scratch: tempfile.TemporaryDirectory[str] = field(default_factory=tempfile.TemporaryDirectory)
    state: str = "waiting"
    stage: str = ""
    done: int = 0
    total: int = 0
    problems: list[str] = field(default_factory=list)
    error: str | None = None
    result: dict[str, Any] | None = None
    file: Path | None = None
    ended: float | None = None
    cancelled: bool = False

    @property
    def folder(self) -> Path:
        return Path(self.scratch.name)

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise DejacheckError("the server is stopping")
        self.stage, self.done, self.total = stage, done, total

    def report(self, problem: Problem) -> None:
        if len(self.problems) < _PROBLEMS_SHOWN:
            self.problems.append(self.public(problem))

    def public(self, message: object) -> str:
        """A message without the server's own paths."""
        return str(message).replace(str(self.folder / "upload"), "file")


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="job")

    def drop_old(self) -> None:
        ended = [job for job in list(self._jobs.values()) if job.ended]
        for number, job in enumerate(reversed(ended)):
            if number >= KEPT_JOBS or time.monotonic() - (job.ended or 0) > KEPT_SECONDS:
                self._jobs.pop(job.id, None)
                job.scratch.cleanup()

    def start(self, job: Job, upload: Path, work: Callable[[], dict[str, Any]]) -> None:
        if sum(not other.ended for other in list(self._jobs.values())) >= OPEN_JOBS:
            job.scratch.cleanup()
            raise HTTPException(429, f"{OPEN_JOBS} jobs are open already", {"Retry-After": "30"})

        def run() -> None:
            job.state = "running"
            try:
                job.result = work()
            except DejacheckError as error:
                job.error = job.public(error)
            except Exception as error:
                log_failure("a job", error)
                job.error = job.public(error) if isinstance(error, OSError) else None
            finally:
                upload.unlink(missing_ok=True)
                if job.result is None:
                    job.error = job.error or "the job failed unexpectedly: see the server's log"
                job.state, job.ended = "failed" if job.error else "done", time.monotonic()

        self._jobs[job.id] = job
        self._worker.submit(run)

    def get(self, id: str) -> Job:
        if id not in self._jobs:
            raise HTTPException(404, "id: there is no such job; results are kept for an hour")
        return self._jobs[id]

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancelled = True
        self._worker.shutdown(cancel_futures=True)
        for job in self._jobs.values():
            job.scratch.cleanup()
