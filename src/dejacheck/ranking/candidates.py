"""The second step: each retriever's best fact-checks for a passage, scored by all of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dejacheck.ranking.dense import Scan, Scans, vectors_at
from dejacheck.ranking.features import Candidates, Signal
from dejacheck.ranking.index import Index, Mask
from dejacheck.ranking.lexical import lexical_scores
from dejacheck.ranking.prepare import Passage
from dejacheck.store.database import Connection
from dejacheck.store.postings import Floats, Positions

_PART_SHARE, _ACROSS = 4, 4
_SAMPLE = 20_000
# Before the archive is embedded, a search embeds this many candidates, and once as many others.
_EMBEDDED_ON_DEMAND = 24


@dataclass(frozen=True)
class Scope:
    """Scores are judged against the `present` fact-checks; the `allowed` may be returned."""

    index: Index
    connection: Connection
    present: Mask
    allowed: Mask
    depth: int = 10

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.present))

    @cached_property
    def sample(self) -> Positions:
        """Evenly spread positions, enough to give the mean and spread of a retriever's scores."""
        return np.flatnonzero(self.present)[:: max(1, self.size // _SAMPLE)]

    def highest(self, scores: Floats) -> float:
        at = scores.argmax()  # Far faster than a masked maximum, and nearly always present.
        return max(0.0, float(scores[at] if self.present[at] else scores[self.present].max()))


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


def retrieve(scope: Scope, passage: Passage, dense: Scans, also: Positions) -> Candidates:
    """All that needs no vector comes first, since the encoders are still at work."""
    index, recipe = scope.index, scope.index.system.recipe
    scores = {
        name: values
        for name, part in recipe.lexical.items()
        if (values := lexical_scores(index, part, passage)) is not None
    }
    lists = [found for name in scores for found in _lists(scope, passage, name, scores[name])]
    waiting = [name for name in dense if len(index.pending(name))]
    if dense and lists and not waiting and recipe.scorer.calibrate:
        for document in index.documents(scope.connection, np.concatenate(lists).tolist()):
            document.analyse()
    scans = {name: wait() for name, wait in dense.items()}
    lists += [
        found for n, scan in scans.items() for found in _lists(scope, passage, n, scan.cosines)
    ]
    if waiting:
        lists = _on_demand(scope, waiting, lists, max(scope.depth, _EMBEDDED_ON_DEMAND), passage)
    everything = recipe.candidates == "all" and not waiting
    positions = (
        np.flatnonzero(scope.allowed) if everything else np.unique(np.concatenate([also, *lists]))
    )
    signals = {
        name: _dense_signal(scope, name, scans[name], positions, everything)
        if name in scans
        else _signal(scope, name, scores.get(name), positions)
        for name in recipe.retrievers
    }
    return Candidates(index, scope.connection, passage, positions, signals, scope.size)


def _lists(scope: Scope, passage: Passage, name: str, scores: Floats) -> list[Positions]:
    index, retrievers = scope.index, scope.index.system.recipe.retrievers
    if not (top := retrievers[name].top):
        return []
    if scope.depth > 10 or sum(bool(part.top) for part in retrievers.values()) < 4:
        top = max(top, scope.depth)
    top = max(1, top // _PART_SHARE) if passage.is_part else top
    # Matches in another script rank low, so an archive that is mostly in others gets a long list.
    is_foreign = 2 * index.script_sizes.get(passage.script, 0) < index.size
    across = top * _ACROSS if is_foreign else max(1, top // _ACROSS)
    if name not in index.dense:
        top = across if index.system.recipe.lexical[name].terms == "sounds" else top
        return [best(scores, scope.allowed, top, 0)]
    among = scope.allowed & index.ready(name)
    lists = [best(scores, among, top, -2)]
    # An encoder favours the post's own script, so other scripts get a list of their own.
    if (
        index.system.recipe.prepare.style == "default"
        and not index.system.recipe.dense[name].latin_only
    ):
        lists.append(best(scores, among & ~index.in_script(passage.script), across, -2))
    return lists


def _on_demand(
    scope: Scope, waiting: list[str], lists: list[Positions], count: int, passage: Passage
) -> list[Positions]:
    """Keep only as many candidates without a vector as a search can wait for."""
    pending = np.zeros_like(scope.allowed)
    for name in waiting:
        pending[scope.index.pending(name)] = True
    pending &= scope.allowed
    if np.count_nonzero(pending) <= 2 * count or not scope.index.system.recipe.lexical:
        return [*lists, np.flatnonzero(pending)]
    votes: dict[int, float] = {}
    for found in lists:
        for rank in np.flatnonzero(pending[found]).tolist():
            votes[found[rank]] = votes.get(found[rank], 0) + 1 / (rank + 3)
    chosen = sorted(votes, key=votes.__getitem__, reverse=True)
    chosen = chosen[: count // _PART_SHARE if passage.is_part else count]
    return [*(found[~pending[found]] for found in lists), np.array(chosen, np.intp)]


def _signal(scope: Scope, name: str, scores: Floats | None, positions: Positions) -> Signal:
    if scores is None:
        return Signal(np.zeros(len(positions)), np.zeros(len(positions), bool), 0, 0, 0, 1)
    sample = scores[scope.sample]
    highest = scope.highest(scores)
    field = scope.index.system.recipe.lexical[name].index
    covered = scope.index.column(f"{field}/lengths")[positions] > 0
    return Signal(
        scores[positions], covered, highest, float(sample.mean()), float(sample.std()), scope.size
    )


def _dense_signal(
    scope: Scope, name: str, scan: Scan, positions: Positions, everything: bool
) -> Signal:
    index, query, scores = scope.index, scan.vector, scan.cosines

    def exact(at: Positions) -> dict[int, float]:
        found = vectors_at(index, scope.connection, name, at)
        return (
            dict(zip(found, (np.array(list(found.values())) @ query).tolist(), strict=True))
            if found
            else {}
        )

    rescored = best(scores, scope.allowed, max(200, scope.depth), -2) if everything else positions
    cosines = exact(rescored)
    scores[list(cosines)] = list(cosines.values())
    sample = scores[scope.sample[index.ready(name)[scope.sample]]]
    if len(sample) < _EMBEDDED_ON_DEMAND and len(pending := index.pending(name)):
        spread = pending[:: max(1, len(pending) // _EMBEDDED_ON_DEMAND)]
        sample = np.r_[sample, list(exact(spread).values())]
    covered = index.column(f"key/{name}")[positions] != 0
    if not len(sample):
        return Signal(scores[positions], covered, 0, 0, 0, 1)
    highest = scope.highest(scores)
    return Signal(
        scores[positions], covered, highest, float(sample.mean()), float(sample.std()), len(sample)
    )
