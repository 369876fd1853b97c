"""The third step: a table of features, one row for each candidate, computed as it is asked for.

A column is a retriever's score (`words`), a form of it (`words.z`), a feature of the pair
(`same_script`), the larger of those (`body.log|bm25.log`), or a product (`words.z*same_script`).
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dejacheck.errors import InputError
from dejacheck.ranking.pair_features import PAIR_FEATURES
from dejacheck.ranking.prepare import Document, Passage
from dejacheck.ranking.recipe import Recipe
from dejacheck.store.database import Connection
from dejacheck.store.postings import Floats, Positions

if TYPE_CHECKING:
    from dejacheck.ranking.index import Index

FORMS = ("z", "ratio", "log", "logz", "gap", "rank")


@dataclass(frozen=True)
class Signal:
    """A retriever's scores of the candidates, and its highest, mean and spread over the archive."""

    scores: Floats
    covered: NDArray[np.bool_]
    highest: float
    mean: float
    spread: float
    size: int

    def form(self, name: str) -> Floats:
        scores = self.scores.astype(np.float64)
        if name == "z":
            scores = (scores - self.mean) / max(self.spread, 1e-6)
        elif name == "logz":  # z, with the long tail of lexical scores drawn in.
            scores = np.arcsinh(self.form("z"))
        elif name == "ratio":  # 0 at the archive's mean, and 1 at its best.
            scores = np.clip((scores - self.mean) / max(self.highest - self.mean, 1e-6), -1, 1)
        elif name == "log":
            scores = np.log1p(np.maximum(scores, 0))
        elif name == "gap":  # 0 for the best, so that having the field at all is no advantage.
            scores = self.form("log") - np.log1p(max(self.highest, 0))
        elif name == "rank":  # The reciprocal rank among the candidates.
            higher = len(scores) - np.searchsorted(np.sort(scores), scores, side="right")
            scores = (scores > 0) / (1 + higher)
        return np.where(self.covered, scores, 0)


@dataclass
class Candidates:
    index: Index
    connection: Connection
    passage: Passage
    positions: Positions
    signals: dict[str, Signal]
    archive_size: int
    _columns: dict[str, Floats] = field(default_factory=dict)

    def __getitem__(self, column: str) -> Floats:
        if column not in self._columns:
            self._columns[column] = self._compute(column)
        return self._columns[column]

    def _compute(self, column: str) -> Floats:
        if "*" in column:
            first, _, rest = column.partition("*")
            return self[first] * self[rest]
        if "|" in column:
            return np.asarray(np.max([self[part] for part in column.split("|")], axis=0))
        name, _, form = column.partition(".")
        if name in self.signals:
            return self.signals[name].form(form)
        values = np.asarray(PAIR_FEATURES[name](self), dtype=np.float64)
        return np.broadcast_to(values, self.positions.shape)

    def matrix(self, columns: tuple[str, ...] | list[str]) -> Floats:
        return np.stack([self[column] for column in columns], axis=1)

    @cached_property
    def documents(self) -> list[Document]:
        return self.index.documents(self.connection, self.positions.tolist())

    @cached_property
    def rarity(self) -> dict[str, float]:
        """Of every content word in the passage and the candidates' claims."""
        texts = (self.passage.wording, *(document.claim for document in self.documents))
        return self.index.rarity(list({stem for text in texts for stem in text.content}))


def factors(column: str) -> list[str]:
    return re.split("[*|]", column)


def check_columns(recipe: Recipe, origin: str) -> None:
    scorer = recipe.scorer
    known = {*PAIR_FEATURES, *recipe.retrievers}
    known |= {f"{name}.{form}" for name in recipe.retrievers for form in FORMS}
    for column in (*scorer.weights, *scorer.features, *scorer.calibrate):
        for factor in set(factors(column)) - known:
            raise InputError(
                f"{origin}: the scorer names {factor}, which is neither one of its retrievers "
                f"({', '.join(recipe.retrievers)}) nor a feature in docs/recipes.md"
            )
