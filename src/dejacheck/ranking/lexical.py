"""Retrievers that compare sets of terms. Each gives a score to every fact-check."""

import numpy as np

from dejacheck.ranking.index import Index
from dejacheck.ranking.indexing import token_index
from dejacheck.ranking.prepare import Passage
from dejacheck.ranking.recipe import Lexical
from dejacheck.ranking.terms import terms_of
from dejacheck.store.postings import Floats, Positions, Postings, Terms, idf

K1, B = 1.2, 0.75
# A term in this many fact-checks, and in this share of them, costs much and tells little.
_COMMON_COUNT, _COMMON_SHARE = 5_000, {"stems": 0.12, "characters": 0.03, "sounds": 0.03}


def lexical_scores(index: Index, retriever: Lexical, passage: Passage) -> Floats:
    if retriever.terms == "sounds" and index.in_script(passage.script).all():
        return np.zeros(len(index.rows), np.float32)
    terms, own = _query_terms(index, retriever, passage)
    parts = index.postings(retriever.index)
    spans = [part.spans(terms) for part in parts]
    found = sum(ends - starts for starts, ends in spans)
    size = len(index.rows)
    weights, used = idf(np.asarray(found), size), np.asarray(found) > 0
    if retriever.kind == "all" and not used[own].all():
        return np.zeros(size, np.float32)
    if retriever.kind in {"bm25", "cosine", "all"}:
        used &= found <= max(_COMMON_COUNT, _COMMON_SHARE.get(retriever.terms, 1) * size)
    spans = [(starts[used], ends[used]) for starts, ends in spans]
    if retriever.kind == "bm25":
        scores = _bm25(index, retriever, spans, weights[used])
    elif retriever.kind == "all":
        needed = np.isin(np.flatnonzero(used), own).astype(float)
        scores = (_sums(parts, spans, needed) >= max(1, needed.sum())).astype(np.float32)
    elif retriever.kind == "cosine":
        sums = _sums(parts, spans, weights[used] ** 2)
        # A term that no fact-check has weighs as much as one that a single fact-check has.
        length = np.linalg.norm(np.minimum(weights[own], idf(np.ones(1), size)))
        scores = np.minimum(
            sums / np.maximum(index.column(f"{retriever.index}/norms") * length, 1e-9), 1
        )
    else:
        scores = _overlap(
            index, retriever, passage, _sums(parts, spans, np.ones(used.sum())), len(terms)
        )
    if retriever.terms == "sounds":
        scores[index.in_script(passage.script)] = 0
    return scores


def holders(index: Index, name: str, terms: Terms) -> Positions:
    """The positions that have any of the terms."""
    parts = index.postings(name)
    return np.flatnonzero(_sums(parts, [part.spans(terms) for part in parts], np.ones(len(terms))))


def _query_terms(index: Index, retriever: Lexical, passage: Passage) -> tuple[Terms, Positions]:
    """The distinct terms, and which of them are the passage's own.

    A short post's language is a guess, so its words are also stemmed as most of the archive is.
    """
    languages = [passage.language]
    if retriever.terms == "stems":
        languages = list(dict.fromkeys([passage.language, *list(index.languages)[:1]]))
    entities = index.system.recipe.entities
    terms, owners = terms_of(retriever.terms, [passage.text] * len(languages), languages, entities)
    distinct, first = np.unique(terms, return_index=True)
    return distinct, np.flatnonzero(owners[first] == 0)


def _gather(array: np.ndarray, starts: Positions, ends: Positions) -> np.ndarray:
    slices = [array[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    return np.concatenate(slices or [array[:0]])


def _sums(
    parts: list[Postings], spans: list[tuple[Positions, Positions]], weights: Floats
) -> Floats:
    """The sparse product of the fact-checks' term sets and the weights."""
    sums = [
        np.bincount(
            _gather(p.documents, *span), np.repeat(weights, span[1] - span[0]), len(p.norms)
        )
        for p, span in zip(parts, spans, strict=True)
    ]
    return np.concatenate(sums, dtype=np.float32)


def _bm25(
    index: Index, retriever: Lexical, spans: list[tuple[Positions, Positions]], weights: Floats
) -> Floats:
    """The sum of idf x tf / (tf + k1 x (1 - b + b x length / mean length))."""

    def damping() -> Floats:
        lengths = index.column(f"{retriever.index}/lengths")
        mean = lengths.sum() / max(1, np.count_nonzero(lengths))
        return np.asarray(K1 * (1 - B + B * lengths / max(mean, 1)), np.float32)

    dampings = index.cached(("damping", retriever.index), damping)
    sums = []
    for part, span, offset in zip(
        index.postings(retriever.index), spans, index.offsets, strict=False
    ):
        documents = _gather(part.documents, *span).astype(np.intp)
        counts = _gather(part.counts, *span).astype(np.float32)
        saturated = counts / (counts + dampings[offset:][documents])
        values = np.repeat(weights, span[1] - span[0]) * saturated
        sums.append(np.bincount(documents, values, len(part.norms)))
    return np.concatenate(sums, dtype=np.float32)


def _overlap(
    index: Index, retriever: Lexical, passage: Passage, shared: Floats, own: int
) -> Floats:
    """SimBa's counts and ratios (sections 4.2.1 to 4.2.3)."""
    if retriever.kind == "count":
        return shared
    if retriever.kind == "jaccard":
        union = own + index.column(f"{retriever.index}/distinct") - shared
        return np.asarray(shared / np.maximum(union, 1))
    counted = token_index(retriever) if retriever.kind == "token_ratio" else retriever
    entities = index.system.recipe.entities
    terms, _ = terms_of(counted.terms, [passage.text], [passage.language], entities)
    total = len(terms) + index.column(f"{counted.index}/lengths")
    return np.asarray(200 * shared / np.maximum(total, 1))
