"""Encoding passages and comparing them with the archive's vectors, in the background."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from dejacheck.errors import PluginError
from dejacheck.models.base import Vectors
from dejacheck.search.index.reader import Index
from dejacheck.search.prepare import Passage, Query
from dejacheck.search.retrievers.dense import Cosines, cosines_of
from dejacheck.search.retrievers.shortlist import is_too_large_to_scan, shortlisted_cosines
from dejacheck.search.scope import Scope
from dejacheck.workers import result_of, submit

Awaited = Mapping[str, Callable[[], Cosines]]
"""For each dense retriever that takes a passage, a call that waits for its cosines."""
CosineSource = Callable[[Passage], Awaited]
PassageVectors = dict[Passage, dict[str, Vectors]]

# Cosines take a number for every fact-check, so only a few groups of passages are under way.
_GROUP = 8
_GROUPS_AHEAD = 2


class InBackground:
    """A `CosineSource` that works on the next passages while the caller ranks the present one."""

    def __init__(self, scope: Scope, queries: Sequence[Query]) -> None:
        self._scope = scope
        self._passages = [passage for query in queries for passage in query.passages]
        self._places = {passage: place for place, passage in enumerate(self._passages)}
        self._groups: dict[int, dict[Passage, Awaited]] = {}

    def __call__(self, passage: Passage) -> Awaited:
        group = self._places[passage] // _GROUP
        self._groups = {
            number: self._groups.get(number) or self._start(number * _GROUP)
            for number in range(group, group + _GROUPS_AHEAD + 1)
        }
        return self._groups[group][passage]

    def _start(self, first: int) -> dict[Passage, Awaited]:
        index, passages = self._scope.index, self._passages[first : first + _GROUP]

        def work(name: str, texts: dict[Passage, str]) -> list[Cosines]:
            vectors = index.system.encoder(name).encode(list(texts.values()), "query")
            if not is_too_large_to_scan(self._scope, name):
                return cosines_of(index, name, vectors)
            both = zip(vectors, texts, strict=True)
            return [shortlisted_cosines(self._scope, name, v, p.script) for v, p in both]

        def wait(name: str, texts: dict[Passage, str], future: Future[Any], at: Passage) -> Cosines:
            try:
                found: list[Cosines] = result_of(future)
            except PluginError:
                if len(texts) == 1:
                    raise
                return work(name, {at: texts[at]})[0]  # Another post's text may be at fault.
            return found[list(texts).index(at)]

        found: dict[Passage, dict[str, Callable[[], Cosines]]] = {p: {} for p in passages}
        for name, texts in _texts(index, passages).items():
            future = submit(partial(work, name, texts))
            for passage in texts:
                found[passage][name] = partial(wait, name, texts, future, passage)
        return dict(found)


def _texts(index: Index, passages: Sequence[Passage]) -> dict[str, dict[Passage, str]]:
    """For each dense retriever that takes any of the passages, their texts."""
    found = {
        name: {passage: text for passage in passages if (text := passage.for_encoder(dense))}
        for name, dense in index.system.recipe.dense.items()
    }
    return {name: texts for name, texts in found.items() if texts}


def encode(index: Index, queries: Sequence[Query]) -> PassageVectors:
    """Vectors to keep, for looking the same posts up in several archives with `from_vectors`."""
    found: PassageVectors = {passage: {} for query in queries for passage in query.passages}
    for name, texts in _texts(index, list(found)).items():
        vectors = index.system.encoder(name).encode(list(texts.values()), "query")
        for passage, vector in zip(texts, vectors, strict=True):
            found[passage][name] = vector
    return found


def from_vectors(index: Index, vectors: PassageVectors) -> CosineSource:
    def one(name: str, vector: Vectors) -> Cosines:
        return cosines_of(index, name, vector[None])[0]

    return lambda passage: {name: partial(one, name, v) for name, v in vectors[passage].items()}
