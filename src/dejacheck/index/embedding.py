"""Computing the vectors that an archive lacks, in batches that are kept as they are made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from dejacheck.encoders.base import Vectors
from dejacheck.index.documents import Document
from dejacheck.records import FactCheck
from dejacheck.store.vectors import VectorStore, text_key
from dejacheck.systems.system import System

BATCH = 256


@dataclass(frozen=True)
class Batch:
    """Distinct texts for one dense retriever. `records` counts the fact-checks that they settle."""

    retriever: str
    texts: list[str]
    records: int


Runner = Callable[[System, Iterable[Batch]], Iterable[tuple[Batch, Vectors | None]]]
"""Encodes batches, here or elsewhere, and gives them back in any order."""


def on_device(device: str) -> Runner:
    def run(system: System, batches: Iterable[Batch]) -> Iterator[tuple[Batch, Vectors | None]]:
        for batch in batches:
            encoder = system.encoder(batch.retriever, device) if batch.texts else None
            yield batch, encoder.encode(batch.texts, "document") if encoder else None

    return run


def missing(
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


def keep(store: VectorStore, system: System, batch: Batch, vectors: Vectors | None) -> None:
    if vectors is not None:
        store.put(system.fingerprints[batch.retriever], list(map(text_key, batch.texts)), vectors)
