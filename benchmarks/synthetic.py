"""Large archives for timing only: records spliced from real ones, with synthetic vectors."""

import random
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks import datasets, processes
from dejacheck import Archive
from dejacheck.archive import store_of
from dejacheck.index import embedding

_POOL = 1_000
_ROWS_A_FILE = 1_000_000


def records(count: int) -> Iterator[dict[str, str]]:
    """The real fact-checks without their bodies, then halves of two in one language joined."""
    real = [
        r for name in datasets.FOLDERS for r in datasets.fact_checks(name) if r.claim or r.title
    ]
    rng, seen = random.Random(0), set()
    rng.shuffle(real)
    alike: dict[object, list] = {}
    for record in real:
        alike.setdefault(_kind(record), []).append(record)
    for turn in range(100 * count):
        record = real[turn % len(real)]
        other = record if turn < len(real) else rng.choice(alike[_kind(record)])
        texts = {
            name: _spliced(getattr(record, name), getattr(other, name))
            for name in ("claim", "title", "summary")
        }
        if (key := hash(tuple(texts.values()))) not in seen:
            seen.add(key)
            link = f"{record.url}?copy={turn}" if record.url else ""
            yield {"id": str(len(seen)), **texts, "url": link, "date": str(record.date or "")}
            if len(seen) == count:
                return


def _kind(record) -> object:
    """Records with the same fields, whose highest characters are in the same block of Unicode."""
    letters = filter(str.isalpha, record.claim or record.title)
    return bool(record.claim), bool(record.title), ord(max(letters, default="a")) // 128


def _spliced(first: str, second: str) -> str:
    if first is second:
        return first
    start, end = first.split(), second.split()
    return " ".join(start[: (len(start) + 1) // 2] + end[(len(end) + 1) // 2 :])


def source(count: int) -> Path:
    """A folder of files, each under the limit on a file's size."""
    folder = datasets.work_folder() / f"spliced-{count}"
    if not folder.exists():
        partial, rows = folder.with_suffix(".part"), records(count)
        partial.mkdir(exist_ok=True)
        for start in range(0, count, _ROWS_A_FILE):
            processes.write_lines(partial / f"{start}.jsonl", islice(rows, _ROWS_A_FILE))
        partial.rename(folder)
    return folder


def fill_vectors(archive: Archive) -> None:
    """Give each text a blend of three real claims' vectors, in place of running the encoder."""
    claims = [record.claim.lower() for record in datasets.fact_checks("2a")[:_POOL]]
    pools = {}

    def run(system, batches):
        for batch in batches:
            if batch.retriever not in pools:
                pools[batch.retriever] = system.encoder(batch.retriever).encode(claims, "document")
            rng = np.random.default_rng(zlib.crc32("".join(batch.texts[:1]).encode()))
            chosen = pools[batch.retriever][rng.integers(_POOL, size=(len(batch.texts), 3))]
            blend = np.einsum("tcd,tc->td", chosen, rng.dirichlet([1, 1, 1], len(batch.texts)))
            yield batch, blend / np.linalg.norm(blend, axis=1, keepdims=True)

    embedding.embed(store_of(archive), run, lambda stage, done, total: None)
