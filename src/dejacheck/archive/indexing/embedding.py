"""Computing the vectors that an archive lacks, in batches that are kept as they are made."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from dejacheck.archive.indexing import writing as indexing
from dejacheck.archive.indexing.indexed_store import IndexedStore
from dejacheck.archive.store import fact_checks, segments
from dejacheck.archive.store.sqlite import let_others_write
from dejacheck.archive.store.vectors import VectorStore, text_key
from dejacheck.drafts import lock_if_free
from dejacheck.errors import PluginError
from dejacheck.models.base import Vectors
from dejacheck.records import FactCheck, Progress
from dejacheck.search.index.documents import Document
from dejacheck.search.index.postings import Positions
from dejacheck.search.index.reader import Index
from dejacheck.search.recipes.system import System
from dejacheck.workers import in_threads

BATCH = 256
# New vectors reach searches each minute, unless that would take over a fiftieth of the time.
_PUBLISH_SECONDS = 60
_PUBLISH_SHARE = 0.02
LOCK = ".embedding"


@dataclass(frozen=True)
class Batch:
    """Distinct texts for one dense retriever. `records` counts the fact-checks that they settle."""

    retriever: str
    texts: list[str]
    records: int


Runner = Callable[[System, Iterable[Batch]], Iterable[tuple[Batch, Vectors | None]]]
"""Encodes batches, here or elsewhere, and gives them back in any order."""


def on_device(device: str) -> Runner:
    """Two batches are under way, so the cores stay busy while another is read or stored."""

    def encode(system: System, batch: Batch) -> tuple[Batch, Vectors | None]:
        encoder = system.encoder(batch.retriever, device) if batch.texts else None
        return batch, encoder.encode(batch.texts, "document") if encoder else None

    def run(system: System, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Vectors | None]]:
        return in_threads(partial(encode, system), batches, 2)

    return run


def _missing(
    store: VectorStore, system: System, retriever: str, records: Sequence[tuple[FactCheck, str]]
) -> Batch:
    """The texts of these records, given with their languages, that have no stored vector."""
    dense, preparation = system.recipe.dense[retriever], system.recipe.prepare
    texts = (
        Document(record, preparation, language).for_encoder(dense) for record, language in records
    )
    by_key = {text_key(text): text for text in texts if text}
    known = store.known(system.fingerprints[retriever], list(by_key))
    return Batch(
        retriever, [text for key, text in by_key.items() if key not in known], len(records)
    )


def embed(store: IndexedStore, run: Runner, progress: Progress) -> None:
    """Two processes may embed at once, but then they do much of the work twice."""
    with store.reading() as (_, index):
        pending = {name: index.pending(name) for name in index.dense}
    if any(map(len, pending.values())):
        with lock_if_free(store.folder / LOCK):
            try:
                fill(store, index, index.system, pending, run, progress)
            except PluginError:
                _publish(store)  # Searches would else ask the plugin for these vectors again.
                raise
            _publish(store)


def fill(
    store: IndexedStore,
    index: Index,
    system: System,
    positions: dict[str, Positions],
    run: Runner,
    progress: Progress,
) -> None:
    """Store the vectors that `system` lacks for these positions, by dense retriever.

    The newest fact-checks come first, since today's posts most often repeat those.
    """
    languages = index.labels("language")

    def batches() -> Iterator[Batch]:
        for name, unordered in positions.items():
            wanted = unordered[np.lexsort((unordered, index.column("date")[unordered]))[::-1]]
            for start in range(0, len(wanted), BATCH):
                chunk = wanted[start : start + BATCH]
                codes = dict(zip(index.rows[chunk].tolist(), languages.codes[chunk], strict=True))
                with store.database.read() as connection:
                    records = fact_checks.by_row(connection, list(codes))
                given = [(record, languages.values[codes[row]]) for row, record in records.items()]
                yield _missing(store.vectors, system, name, given)

    total, done = sum(map(len, positions.values())), 0
    due = time.monotonic() + _PUBLISH_SECONDS
    for batch, vectors in run(system, batches()):
        if vectors is not None:
            keys = list(map(text_key, batch.texts))
            store.vectors.put(system.fingerprints[batch.retriever], keys, vectors)
        done += batch.records
        progress("embedding", done, total)
        if (start := time.monotonic()) > due:
            _publish(store)
            due = start + max(_PUBLISH_SECONDS, (time.monotonic() - start) / _PUBLISH_SHARE)


def _publish(store: IndexedStore) -> None:
    """Let searches use the vectors that are stored so far. Each segment is one brief write."""
    for place in count():
        with store.changing() as connection:
            if not (entries := segments.entries(connection)[place:]):
                return
            filled = indexing.with_vectors(entries[0], store.folder, store.system(connection))
            if filled != entries[0]:
                segments.put(connection, filled)
                indexing.mark_changed(connection)
        if len(entries) == 1:
            return
        let_others_write()
