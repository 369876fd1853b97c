"""One post's way through a system: prepare, retrieve, compute features, score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dejacheck.ranking import scorers
from dejacheck.ranking.candidates import Scope, retrieve
from dejacheck.ranking.dense import Scans
from dejacheck.ranking.features import Candidates
from dejacheck.ranking.index import Index
from dejacheck.ranking.prepare import Query, prepare_post
from dejacheck.ranking.recipe import Preparation
from dejacheck.records import Post
from dejacheck.store.postings import Floats, Positions
from dejacheck.text.lexicon import stop_words
from dejacheck.text.tokens import fold, stem

NO_POSITIONS: Positions = np.zeros(0, np.intp)


@dataclass(frozen=True)
class Ranking:
    """Fact-checks, best first. Each scored best in row `rows[i]` of `tables[passages[i]]`."""

    tables: list[Candidates]
    positions: Positions
    scores: Floats
    passages: Positions
    rows: Positions

    def calibration_inputs(self, columns: list[str]) -> Floats:
        table = self.tables[self.passages[0]]
        return scorers.calibration_inputs([table[c][self.rows[0]] for c in columns], self.scores)


def prepare(index: Index, post: Post, preparation: Preparation | None = None) -> Query:
    language = next(iter(index.languages), "en")

    def costs(words: Sequence[str]) -> list[float | None]:
        stems = [stem(word, language) for word in words]
        counts, rarity = index.frequencies(stems), index.rarity(stems)
        return [
            rarity[key] if count else 1.0 if fold(word) in stop_words(language) else None
            for word, key, count in zip(words, stems, counts, strict=True)
        ]

    return prepare_post(post, preparation or index.system.recipe.prepare, costs)


def tables_for(
    scope: Scope, query: Query, scans: Iterator[Scans], also: Positions = NO_POSITIONS
) -> list[Candidates]:
    """Takes one item of `scans` for each of the query's passages."""
    passages = zip(query.passages, scans, strict=False)
    tables = (
        retrieve(scope, passage, dense, NO_POSITIONS if passage.is_part else also)
        for passage, dense in passages
        if scope.size
    )
    return [table for table in tables if len(table.positions)]


def rank(index: Index, tables: list[Candidates]) -> Ranking:
    """A fact-check's score is that of its best passage. Of equals, the newer comes first."""
    if not tables:
        return Ranking([], NO_POSITIONS, np.zeros(0), NO_POSITIONS, NO_POSITIONS)
    scores = np.concatenate([scorers.score(index.system, table) for table in tables])
    positions = np.concatenate([table.positions for table in tables])
    passages = np.repeat(np.arange(len(tables)), [len(table.positions) for table in tables])
    rows = np.concatenate([np.arange(len(table.positions)) for table in tables])
    order = np.lexsort((-index.column("date")[positions], -np.round(scores, 5)))
    order = order[np.isfinite(scores[order])]
    order = order[np.sort(np.unique(positions[order], return_index=True)[1])]
    return Ranking(tables, positions[order], scores[order], passages[order], rows[order])
