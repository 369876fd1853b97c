"""Writing the index: lexical segments with their records, and dense files as vectors arrive."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dejacheck.encoders.base import Vectors
from dejacheck.ranking.prepare import Document
from dejacheck.ranking.recipe import Lexical, Recipe
from dejacheck.ranking.system import System
from dejacheck.ranking.terms import terms_of
from dejacheck.records import FactCheck, Progress
from dejacheck.store import fact_checks, segments
from dejacheck.store.arrays import Arrays, map_arrays, write_arrays
from dejacheck.store.database import Connection, set_setting
from dejacheck.store.postings import SEGMENT_LIMIT, Postings, PostingsBuilder, Terms
from dejacheck.store.segments import SegmentEntry
from dejacheck.store.vectors import VectorStore, text_key
from dejacheck.text.links import host_of

LAYOUT = 1
"""Raised whenever terms or files change, so that older indexes are written again."""
LINKS = Lexical(kind="count", terms="links", fields=("claim",))
_CHUNK = 1024


def token_index(retriever: Lexical) -> Lexical:
    return retriever.model_copy(update={"terms": "tokens"})


def lexical_indexes(recipe: Recipe) -> dict[str, Lexical]:
    parts = list(recipe.lexical.values())
    parts += [token_index(part) for part in parts if part.kind == "token_ratio"]
    parts += [LINKS] if recipe.prepare.style == "default" else []
    return {part.index: part for part in parts}


def mark_changed(connection: Connection) -> None:
    set_setting(connection, "revision", uuid.uuid4().hex)


def refresh(
    connection: Connection, folder: Path, system: System, progress: Progress, *, anew: bool = False
) -> None:
    """Bring the index up to date, inside the transaction that changed the records."""
    kept = [] if anew else segments.worth_keeping(connection)
    after = kept[-1].last_row if kept else 0
    segments.drop_after(connection, after)
    total, done = fact_checks.count(connection, after), 0
    records = fact_checks.scan(connection, after)
    while done < total:
        builder = _SegmentBuilder(system.recipe)
        for chunk in _chunks(islice(records, SEGMENT_LIMIT)):
            builder.add(chunk)
            done += len(chunk)
            progress("indexing", done, total)
        entry = with_vectors(builder.write(folder, kept), folder, system)
        segments.put(connection, entry)
        kept.append(entry)
    mark_changed(connection)


def _chunks(records: Iterator[tuple[int, FactCheck]]) -> Iterator[list[tuple[int, FactCheck]]]:
    while chunk := list(islice(records, _CHUNK)):
        yield chunk


class _SegmentBuilder:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._indexes = recipe, lexical_indexes(recipe)
        self._postings = {name: PostingsBuilder() for name in self._indexes}
        self._numbers: dict[str, list[int]] = {}
        self._labels: dict[str, dict[str, int]] = {}

    def add(self, chunk: Sequence[tuple[int, FactCheck]]) -> None:
        documents = [Document(record, self._recipe.prepare) for _, record in chunk]
        languages = [document.language for document in documents]
        for name, index in self._indexes.items():
            texts = [
                "\n".join(d.links) if index is LINKS else d.text(index.fields) for d in documents
            ]
            found = terms_of(index.terms, texts, languages, self._recipe.entities)
            self._postings[name].add(*found, len(documents))
        for (row, record), document in zip(chunk, documents, strict=True):
            numbers = {"row": row, "date": record.date.toordinal() if record.date else 0}
            for name, dense in self._recipe.dense.items():
                numbers[f"key/{name}"] = text_key(document.for_encoder(dense))
            labels = {
                "language": document.own_language,
                "script": document.script,
                "publisher": record.publisher,
                "site": host_of(record.url),
                "rating": record.rating,
            }
            for name, label in labels.items():
                codes = self._labels.setdefault(name, {})
                numbers[name] = codes.setdefault(label, len(codes))
            for name, number in numbers.items():
                self._numbers.setdefault(name, []).append(number)

    def write(self, folder: Path, earlier: list[SegmentEntry]) -> SegmentEntry:
        arrays: Arrays = {
            name: np.array(values, np.int64) for name, values in self._numbers.items()
        }
        others = [map_arrays(folder / segments.FOLDER / entry.file)[0] for entry in earlier]
        for name, builder in self._postings.items():
            elsewhere = partial(
                frequencies, [Postings.from_arrays(name, other) for other in others]
            )
            arrays |= builder.build(elsewhere, sum(entry.size for entry in earlier)).to_arrays(name)
        notes = {"layout": LAYOUT} | {name: list(codes) for name, codes in self._labels.items()}
        file = write_arrays(folder / segments.FOLDER, arrays, notes)
        return SegmentEntry(int(arrays["row"][-1]), len(arrays["row"]), file)


def frequencies(parts: Sequence[Postings], terms: Terms) -> NDArray[Any]:
    """How many fact-checks have each term."""
    total = np.zeros(len(terms), np.intp)
    for part in parts:
        starts, ends = part.spans(terms)
        total += ends - starts
    return total


def quantise(vectors: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    scales = np.maximum(np.abs(vectors).max(axis=-1), 1e-12) / np.float32(127)
    return np.rint(vectors / scales[..., None]).astype(np.int8), scales


def with_vectors(entry: SegmentEntry, folder: Path, system: System) -> SegmentEntry:
    """The entry with new dense files wherever the store has vectors that its files lack."""
    index, dense = folder / segments.FOLDER, dict(entry.dense)
    arrays = map_arrays(index / entry.file)[0]
    for name, fingerprint in system.fingerprints.items():
        keys = arrays[f"key/{name}"]
        had = int(map_arrays(index / dense[name])[0]["ready"].sum()) if name in dense else 0
        if had == np.count_nonzero(keys):
            continue
        stored = VectorStore(folder).get(fingerprint, keys.tolist())
        ready = np.array([key in stored for key in keys.tolist()])
        if ready.sum() > had:
            exact = np.zeros((len(keys), len(next(iter(stored.values())))), np.float16)
            exact[ready] = [stored[key] for key in keys[ready].tolist()]
            rounded, scales = quantise(exact.astype(np.float32))
            parts: Arrays = {"exact": exact, "rounded": rounded, "scales": scales, "ready": ready}
            dense[name] = write_arrays(index, parts, {})
    return replace(entry, dense=dense)
