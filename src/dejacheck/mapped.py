"""Taking a few rows at a time from a large table in a mapped file."""

import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROWS_HELD = 250


class ScatteredRows:
    """The system maps a row's neighbours with it, so the whole table would soon count as ours.

    Its pages are therefore let go of now and then. They stay in the system's cache.
    """

    def __init__(self, table: NDArray[Any]) -> None:
        self.table, self._taken = table, 0
        owner: Any = table
        while not isinstance(owner, mmap.mmap):
            owner = owner.obj if isinstance(owner, memoryview) else owner.base
        self._file = owner
        self._start = table.ctypes.data - np.frombuffer(owner, np.uint8).ctypes.data

    @classmethod
    def load(cls, path: Path) -> "ScatteredRows":
        return cls(np.asarray(np.load(path, mmap_mode="r")))

    def __getitem__(self, rows: Sequence[int] | NDArray[np.intp]) -> NDArray[Any]:
        found = self.table.take(rows, axis=0)
        self._taken += len(found)
        if self._taken > _ROWS_HELD and hasattr(mmap, "MADV_DONTNEED"):
            self._taken, before = 0, self._start % mmap.PAGESIZE
            self._file.madvise(mmap.MADV_DONTNEED, self._start - before, self.table.nbytes + before)
        return found
