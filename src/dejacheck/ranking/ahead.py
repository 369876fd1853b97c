"""Encoding and scanning passages on helper threads, ahead of the steps that run in Python."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from dejacheck.encoders.base import Vectors, core_count
from dejacheck.ranking.dense import Scan, Scans, scan
from dejacheck.ranking.index import Index
from dejacheck.ranking.prepare import Passage, Query

QueryVectors = list[dict[str, Vectors]]
"""For each passage, its vector by dense retriever."""

# A scan holds a score for every fact-check, so only a few groups of passages are under way.
_GROUP, _GROUPS_AHEAD = 8, 2
_HELPERS = ThreadPoolExecutor(core_count(), thread_name_prefix="dense")


def scans_ahead(index: Index, queries: Sequence[Query]) -> Iterator[Scans]:
    """An item for each passage of each query, in order."""
    passages = [passage for query in queries for passage in query.passages]
    started: deque[Sequence[Scans]] = deque()
    for start in range(0, len(passages), _GROUP):
        started.append(_start(index, passages[start : start + _GROUP]))
        if len(started) > _GROUPS_AHEAD:
            yield from started.popleft()
    while started:
        yield from started.popleft()


def _start(index: Index, passages: Sequence[Passage]) -> Sequence[Scans]:
    def work(name: str, texts: list[str]) -> list[Scan]:
        return scan(index, name, index.system.encoder(name).encode(texts, "query"))

    def wait(future: Future[list[Scan]], place: int) -> Scan:
        return future.result()[place]

    found: list[dict[str, Callable[[], Scan]]] = [{} for _ in passages]
    for name, texts in _texts(index, passages).items():
        future = _HELPERS.submit(work, name, list(texts.values()))
        for place, number in enumerate(texts):
            found[number][name] = partial(wait, future, place)
    return found


def _texts(index: Index, passages: Sequence[Passage]) -> dict[str, dict[int, str]]:
    """For each dense retriever that takes any of the passages, their texts by number."""
    found = {
        name: {n: text for n, p in enumerate(passages) if (text := p.for_encoder(dense))}
        for name, dense in index.system.recipe.dense.items()
    }
    return {name: texts for name, texts in found.items() if texts}


def encode(index: Index, queries: Sequence[Query]) -> list[QueryVectors]:
    """Vectors to keep, for looking the same posts up in several archives with `scans_of`."""
    passages = [passage for query in queries for passage in query.passages]
    found: QueryVectors = [{} for _ in passages]
    for name, texts in _texts(index, passages).items():
        vectors = index.system.encoder(name).encode(list(texts.values()), "query")
        for number, vector in zip(texts, vectors, strict=True):
            found[number][name] = vector
    rest = iter(found)
    return [[next(rest) for _ in query.passages] for query in queries]


def scans_of(index: Index, vectors: QueryVectors) -> Iterator[Scans]:
    def one(name: str, vector: Vectors) -> Scan:
        return scan(index, name, vector[None])[0]

    return ({name: partial(one, name, v) for name, v in named.items()} for named in vectors)
