"""The fact-checks that a search runs over, and picking the best of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dejacheck.records import FactCheck
from dejacheck.search.filters import OwnColumns
from dejacheck.search.index.documents import Document
from dejacheck.search.index.postings import Floats, Positions
from dejacheck.search.index.reader import Index, Mask
from dejacheck.search.recipes.recipe import Recipe

USUAL_DEPTH = 10
"""Candidates are first retrieved as for this many matches, whatever `k` is."""
_SAMPLE = 20_000


class Stored(OwnColumns, Protocol):
    """What a search reads from its archive, as it was when the index was."""

    def records(self, rows: Sequence[int]) -> dict[int, FactCheck]:
        """The fact-check in each of these rows."""

    def row_of(self, id: str) -> int | None:
        """The row of the fact-check with this id, if there is one."""

    def feedback_on(self, post: str) -> dict[int, bool]:
        """By row: whether a user said that the fact-check has this post's claim."""

    def vectors(self, fingerprint: str, keys: Sequence[int]) -> dict[int, NDArray[np.float16]]:
        """An encoder's vectors of the texts with these keys, where they have been computed."""


@dataclass(frozen=True)
class Scope:
    """An archive at one moment. A fact-check is known by its position in the `index`.

    Scores are judged against the `present` fact-checks, and only the `allowed` may be returned.
    Without `uses_known`, links and feedback play no part, as when a system is measured or trained.
    """

    index: Index
    stored: Stored
    present: Mask
    allowed: Mask
    thresholds: dict[str, float] = field(default_factory=dict)
    depth: int = USUAL_DEPTH
    uses_known: bool = True

    @property
    def recipe(self) -> Recipe:
        return self.index.system.recipe

    def documents(self, positions: Sequence[int]) -> list[Document]:
        return self.index.documents(positions, self.stored.records)

    def position_of(self, id: str) -> int | None:
        row = self.stored.row_of(id)
        return None if row is None else self.index.position_of(row)

    def without(self, positions: Sequence[int]) -> "Scope":
        """The same scope, in which these fact-checks may not be returned."""
        if not positions:
            return self
        allowed = self.allowed.copy()
        allowed[list(positions)] = False
        return replace(self, allowed=allowed)

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.present))

    @cached_property
    def sample(self) -> Positions:
        """Evenly spread positions, enough to give the mean and spread of a retriever's scores."""

        def spread() -> Positions:
            return np.flatnonzero(self.present)[:: max(1, self.size // _SAMPLE)].copy()

        is_whole = self.present is self.index.live
        return np.asarray(self.index.cached("sample", spread) if is_whole else spread())


def highest(scores: Floats, among: Mask) -> float:
    """The highest score among these positions, and 0 at least."""
    at = scores.argmax()  # Far faster than a masked maximum, and nearly always among them.
    return max(0.0, float(scores[at] if among[at] else scores[among].max()))


def best(scores: Floats, among: Mask, count: int, floor: float) -> Positions:
    """The `count` highest scores above `floor`. Of equal scores, the later added come first."""
    # A cut taken from every 64th score discards nearly all the rest in one cheap pass.
    sampled = scores[::64][among[::64]]
    if len(sampled) > 4 * count:
        floor = max(floor, np.nextafter(np.partition(sampled, -count)[-count], np.float32(-np.inf)))
    positions = np.flatnonzero((scores > floor) & among)[::-1]
    if len(positions) > 4 * count:
        positions = positions[scores[positions] >= np.partition(scores[positions], -count)[-count]]
    return positions[np.argsort(-scores[positions], kind="stable")[:count]]
