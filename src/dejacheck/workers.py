"""Spreading a job over threads, or over processes where Python's lock would keep it to one core."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from dejacheck.errors import InputError, SetupError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_THREADS = 4
"""How many posts one process verifies at once before Python's share holds it back."""
# Each holds about 100 MB to index, and its own encoders to match.
_MOST_WORKERS = 4
_IDLE_SECONDS = 30


def core_count() -> int:
    """The cores to use: all that this process may run on, unless DEJACHECK_THREADS says."""
    if wanted := os.environ.get("DEJACHECK_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(f"DEJACHECK_THREADS is {wanted!r}: set it to 1 or more, or unset it")
        return int(wanted)
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _in_order(
    pool: Executor, work: Callable[[Item], Outcome], items: Iterable[Item], ahead: int
) -> Generator[Outcome, None, None]:
    waiting: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        for future in waiting:
            future.cancel()


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int, ahead: int = 1
) -> Generator[Outcome, None, None]:
    """`map`, with `ahead` items under way for each thread. It suits work that runs a model."""
    with ThreadPoolExecutor(threads) as pool:
        yield from _in_order(pool, work, items, threads * ahead)


def in_workers(
    work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Generator[Outcome, None, None]:
    """`map`, with only a few items under way. `work` and its items must pickle."""
    # Unlike multiprocessing, loky does not run the caller's script again in each worker.
    import loky

    workers = min(core_count(), _MOST_WORKERS)
    # loky would take the pages of a mapped index for a leak, and restart the worker.
    env = {"DEJACHECK_THREADS": str(core_count() // workers), "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    # With the time-out, workers also end when this process is killed.
    with loky.ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, env=env) as pool:
        try:
            yield from _in_order(pool, work, items, 4 * workers)
        except loky.BrokenProcessPool as error:
            raise SetupError(
                "a worker process died, perhaps for want of memory, and nothing was changed: "
                "run this again with DEJACHECK_THREADS=1"
            ) from error
