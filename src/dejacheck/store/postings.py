"""Inverted indexes over hashed terms, for one segment of an archive."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dejacheck.store.arrays import Arrays

Terms = NDArray[np.uint32]
Floats = NDArray[np.floating[Any]]
Positions = NDArray[np.intp]

SEGMENT_LIMIT = 1 << 16
"""The most fact-checks in a segment, so that a posting names one in two bytes."""
_STEP = 1 << 21


def idf(frequencies: NDArray[Any], size: int) -> Floats:
    """Lucene's BM25 idf: ln(1 + (N - n + 0.5) / (n + 0.5))."""
    return np.asarray(np.log((size + 1) / (frequencies + 0.5)))


@dataclass(frozen=True)
class Postings:
    """The postings of `terms[i]` are `documents[starts[i]:starts[i + 1]]`, with their `counts`.

    For each document, `lengths` counts its terms, `distinct` its different ones, and `norms` is
    the length of its vector of idf weights when the segment was written.
    """

    terms: Terms
    starts: NDArray[np.uint32]
    documents: NDArray[np.uint16]
    counts: NDArray[np.uint8]
    lengths: NDArray[np.float32]
    distinct: NDArray[np.float32]
    norms: NDArray[np.float32]

    def to_arrays(self, name: str) -> Arrays:
        return {f"{name}/{part.name}": getattr(self, part.name) for part in fields(self)}

    @classmethod
    def from_arrays(cls, name: str, arrays: Arrays) -> "Postings":
        return cls(*(arrays[f"{name}/{part.name}"] for part in fields(cls)))

    def spans(self, terms: Terms) -> tuple[Positions, Positions]:
        """Where each term's postings start and end; an empty span for an unknown term."""
        if not len(self.terms):
            return np.zeros(len(terms), np.intp), np.zeros(len(terms), np.intp)
        at = np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)
        return self.starts[at].astype(np.intp), self.starts[at + (self.terms[at] == terms)].astype(
            np.intp
        )


Counted = tuple[NDArray[np.uint64], Positions]
"""Postings, each packed as term, document and count, and the documents' lengths."""


def count_terms(terms: Terms, owners: Positions, size: int) -> Counted:
    """For `size` documents, given each occurrence of a term and its document among them."""
    keys = terms.astype(np.uint64) << 32 | owners.astype(np.uint64) << 16
    keys, counts = np.unique(keys, return_counts=True)
    return keys | np.minimum(counts, 255).astype(np.uint64), np.bincount(owners, minlength=size)


class PostingsBuilder:
    def __init__(self) -> None:
        self._chunks: list[NDArray[np.uint64]] = []
        self._lengths: list[Positions] = []
        self._size = 0

    def add(self, counted: Counted) -> None:
        keys, lengths = counted
        self._chunks.append(keys + np.uint64(self._size << 16))
        self._lengths.append(lengths)
        self._size += len(lengths)

    def build(self, elsewhere: Callable[[Terms], NDArray[Any]], size_elsewhere: int) -> Postings:
        """`elsewhere` counts each term's documents in the archive's earlier segments."""
        keys = np.empty(sum(map(len, self._chunks)), dtype="<u8")
        filled = 0
        while self._chunks:  # One at a time, so that the postings are never held twice.
            chunk = self._chunks.pop()
            keys[filled : filled + len(chunk)] = chunk
            filled += len(chunk)
        keys.sort()
        all_terms = keys.view("<u4")[1::2]
        firsts = np.flatnonzero(np.r_[True, all_terms[1:] != all_terms[:-1]][: len(keys)])
        terms, starts = all_terms[firsts], np.r_[firsts, len(keys)]
        documents, counts = keys.view("<u2")[1::4].copy(), keys.view("u1")[::8].copy()
        del keys, all_terms
        frequencies = np.diff(starts)
        weights = idf(frequencies + elsewhere(terms), self._size + size_elsewhere) ** 2
        squares = np.repeat(weights.astype(np.float32), frequencies)
        norms, distinct = np.zeros(self._size), np.zeros(self._size)
        for at in range(0, len(documents), _STEP):
            norms += np.bincount(documents[at : at + _STEP], squares[at : at + _STEP], self._size)
            distinct += np.bincount(documents[at : at + _STEP], minlength=self._size)
        return Postings(
            terms=terms,
            starts=starts.astype(np.uint32),
            documents=documents,
            counts=counts,
            lengths=np.concatenate(self._lengths).astype(np.float32),
            distinct=distinct.astype(np.float32),
            norms=np.sqrt(norms).astype(np.float32),
        )
