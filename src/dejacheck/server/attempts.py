"""Limiting the guesses at a password."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException

WINDOW_SECONDS = 900
FOR_A_NAME_FROM_AN_ADDRESS = 5
FROM_AN_ADDRESS = 30
FOR_A_NAME = 50
"""This is higher, so that a stranger at one address cannot lock an editor out."""
Key = tuple[str | None, str | None]


class Attempts:
    def __init__(self) -> None:
        self._times: defaultdict[Key, list[float]] = defaultdict(list)
        self._turn = threading.Lock()

    @contextmanager
    def attempt(self, name: str, address: str) -> Iterator[None]:
        """The attempt counts from its start, and stays counted if the block raises.

        So guesses that are sent all at once are limited too. Raises a 429.
        """
        limits: dict[Key, int] = {
            (name, address): FOR_A_NAME_FROM_AN_ADDRESS,
            (None, address): FROM_AN_ADDRESS,
            (name, None): FOR_A_NAME,
        }
        with self._turn:
            now = time.monotonic()
            self._forget_before(now - WINDOW_SECONDS)
            if full := [self._times[k][0] for k, n in limits.items() if len(self._times[k]) >= n]:
                wait = math.ceil(max(full) + WINDOW_SECONDS - now)
                message = f"too many wrong passwords: try again in {math.ceil(wait / 60)} min"
                raise HTTPException(429, message, {"Retry-After": str(wait)})
            for key in limits:
                self._times[key].append(now)
        yield
        with self._turn:
            for key in limits:
                self._times[key] = [each for each in self._times[key] if each != now]
            self._times.pop((name, address))

    def _forget_before(self, start: float) -> None:
        kept = {key: [each for each in times if each > start] for key, times in self._times.items()}
        self._times = defaultdict(list, {key: times for key, times in kept.items() if times})
