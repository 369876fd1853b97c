"""The one pool of threads, and worker processes for jobs that Python's lock would keep to one core.

Work is either urgent, because a person is waiting for it, or batch work. Each kind may use one
thread for each core, and batch work pauses between its steps while anything urgent is running. A
task has the urgency of the code that submits it.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from dejacheck.errors import InputError, SetupError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_THREADS = 4
"""How many posts one process verifies at once before Python's lock holds it back."""
# Each worker process holds about 100 MB to index, and its own encoders to match.
_MOST_WORKERS = 4
_IDLE_SECONDS = 30
# After this long, batch work takes a step anyway, so that a busy server still embeds.
_LONGEST_PAUSE_SECONDS = 1.0
_PATIENCE_SECONDS = 2.0
# Only an upper limit: a thread is started when a task needs one.
_THREAD_LIMIT = 1024


def core_count() -> int:
    """The cores to use: all that this process may run on, unless DEJACHECK_THREADS says."""
    if wanted := os.environ.get("DEJACHECK_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(f"DEJACHECK_THREADS is {wanted!r}: set it to 1 or more, or unset it")
        return int(wanted)
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _ThisThread(threading.local):
    is_urgent = False
    is_in_pool = False


@dataclass
class _Queue:
    """The tasks of one urgency that have not started, oldest first, and the threads serving it."""

    waiting: dict[Future[Any], Callable[[], Any]] = field(default_factory=dict)
    threads: int = 0


class _Pool:
    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self._executor = ThreadPoolExecutor(_THREAD_LIMIT, thread_name_prefix="dejacheck")
        self._changed = threading.Condition()
        self._queues = {True: _Queue(), False: _Queue()}
        self._urgent_running = 0
        self._this_thread = _ThisThread()

    @contextmanager
    def urgently(self) -> Iterator[None]:
        was_urgent, self._this_thread.is_urgent = self._this_thread.is_urgent, True
        with self._changed:
            self._urgent_running += 1
        try:
            yield
        finally:
            self._this_thread.is_urgent = was_urgent
            with self._changed:
                self._urgent_running -= 1
                self._changed.notify_all()

    def submit(self, work: Callable[[], Outcome]) -> Future[Outcome]:
        future: Future[Outcome] = Future()
        is_urgent, cores = self._this_thread.is_urgent, core_count()
        with self._changed:
            queue = self._queues[is_urgent]
            queue.waiting[future] = work
            if queue.threads < cores:
                self._executor.submit(self._serve, is_urgent)
                queue.threads += 1
        return future

    def help_with(self, future: Future[Any]) -> None:
        """Run a task here rather than wait for it to start, so that no wait can deadlock.

        A thread outside the pool first gives the pool time, to keep to one thread a core.
        """
        if not self._this_thread.is_in_pool and wait([future], _PATIENCE_SECONDS).done:
            return
        with self._changed:
            work = self._queues[self._this_thread.is_urgent].waiting.pop(future, None)
        if work:
            self._run(future, work)

    def _serve(self, is_urgent: bool) -> None:
        self._this_thread.is_in_pool = True
        queue = self._queues[is_urgent]
        with self.urgently() if is_urgent else nullcontext():
            while True:
                with self._changed:
                    if not queue.waiting:
                        queue.threads -= 1
                        return
                    future = next(iter(queue.waiting))
                    work = queue.waiting.pop(future)
                self._run(future, work)

    def _run(self, future: Future[Any], work: Callable[[], Any]) -> None:
        if not self._this_thread.is_urgent:
            with self._changed:
                self._changed.wait_for(lambda: not self._urgent_running, _LONGEST_PAUSE_SECONDS)
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)


_POOL = _Pool()
if hasattr(os, "register_at_fork"):  # A forked process has none of its parent's threads.
    os.register_at_fork(after_in_child=_POOL.start)

urgently = _POOL.urgently
"""A context for work that a person is waiting for."""
submit = _POOL.submit
"""Start a call in the pool. Wait for it with `result_of`."""


def result_of(future: Future[Outcome]) -> Outcome:
    """Wait for a call that was submitted, and give what it returns or raise what it raises."""
    _POOL.help_with(future)
    return future.result()


def run_all(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`work` for each item, side by side in the pool. The results are in the items' order."""
    futures = [submit(partial(work, item)) for item in items]
    try:
        for future in futures:
            _POOL.help_with(future)
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _in_order(
    start: Callable[[Item], Future[Outcome]], items: Iterable[Item], at_once: int
) -> Generator[Outcome, None, None]:
    started: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            started.append(start(item))
            if len(started) >= at_once:
                yield result_of(started.popleft())
        while started:
            yield result_of(started.popleft())
    finally:
        for future in started:
            future.cancel()


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], at_once: int
) -> Generator[Outcome, None, None]:
    """A lazy `map` in the pool, with up to `at_once` items under way."""
    return _in_order(lambda item: submit(partial(work, item)), items, at_once)


def _end_with(parent: int) -> None:
    """A worker that is handing over a result when its parent is killed would wait for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    # On Windows a launcher may stand between the two, and the id of a dead parent does not change.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def in_processes(
    work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Generator[Outcome, None, None]:
    """A lazy `map` in worker processes. `work` and its items must pickle.

    Raises `SetupError` if a worker dies.
    """
    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    import loky

    workers = min(core_count(), _MOST_WORKERS)
    # loky would take the pages of a mapped index for a leak, and restart the worker.
    env = {"DEJACHECK_THREADS": str(core_count() // workers), "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    with loky.ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, initializer=_end_with, initargs=(os.getpid(),), env=env
    ) as pool:
        try:
            yield from _in_order(partial(pool.submit, work), items, 4 * workers)
        except loky.BrokenProcessPool as error:
            raise SetupError(
                "a worker process died, perhaps for want of memory, and nothing was changed: "
                "run this again with DEJACHECK_THREADS=1"
            ) from error
