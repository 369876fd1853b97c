"""The retriever by cosine: an int8 pass over every vector, then exact scores for the best."""

import numpy as np
import simsimd

from dejacheck.encoders.base import Vectors
from dejacheck.ranking.index import Index
from dejacheck.ranking.indexing import quantise
from dejacheck.store.database import Connection
from dejacheck.store.postings import Floats, Positions
from dejacheck.store.vectors import VectorStore

_BORROWED_LIMIT = 50_000


def rough_cosines(index: Index, retriever: str, query: Vectors) -> Floats:
    """Within about 0.001 of the cosine, and 0 where there is no vector."""
    rounded, scale = quantise(query)
    scores = np.zeros(len(index.rows), np.float32)
    for file, start, end in zip(
        index.dense[retriever], index.offsets, index.offsets[1:], strict=False
    ):
        if file:
            dots = np.asarray(simsimd.cdist(rounded[None], file["rounded"], metric="dot"))[0]
            np.multiply(dots, file["scales"] * scale, out=scores[start:end], casting="same_kind")
    return scores


def vectors_at(
    index: Index, connection: Connection, retriever: str, positions: Positions
) -> dict[int, Vectors]:
    """The vectors of these positions. Those that are not embedded yet are embedded now."""
    ready = index.ready(retriever)[positions]
    found = dict(
        zip(positions[ready].tolist(), index.vectors(retriever, positions[ready]), strict=True)
    )
    keys = index.column(f"key/{retriever}")
    pending = [position for position in positions[~ready].tolist() if keys[position]]
    borrowed = index.borrowed
    if len(borrowed) > _BORROWED_LIMIT:
        borrowed = index.borrowed = {}
    if missing := [position for position in pending if (retriever, position) not in borrowed]:
        system = index.system
        stored = VectorStore(index.folder).get(
            system.fingerprints[retriever], keys[missing].tolist()
        )
        if new := [position for position in missing if keys[position] not in stored]:
            dense = system.recipe.dense[retriever]
            texts = [document.for_encoder(dense) for document in index.documents(connection, new)]
            vectors = system.encoder(retriever).encode(texts, "document").astype(np.float16)
            stored.update(zip(keys[new].tolist(), vectors, strict=True))
        borrowed.update({(retriever, p): stored[keys[p]].astype(np.float32) for p in missing})
    return found | {position: borrowed[retriever, position] for position in pending}
