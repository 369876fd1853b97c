"""The int8 path against sentence-transformers in float32: `python -m benchmarks.encoder`."""

import argparse
import sqlite3
import tempfile
from contextlib import closing

import numpy as np

from benchmarks import archives, datasets, processes
from benchmarks.quality import map_at_5
from dejacheck import Archive


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="all of 2A, not only BM25's top 10s")
    split, records = datasets.split("2a", "test"), datasets.fact_checks("2a")
    if not parser.parse_args().all:
        lists = [
            *archives.run_of(archives.whole("2a", "bm25"), split.posts).values(),
            *split.qrels.values(),
        ]
        wanted = {id for ids in lists for id in ids}
        records = [record for record in records if record.id in wanted]
    rows, vectors = [], []
    for label, backend in (("sentence-transformers, float32", "torch"), ("int8", "int8")):
        with tempfile.TemporaryDirectory() as folder:
            archive = Archive.create(folder, system=archives.plain_encoder(backend))
            archive.add(records, embed=False)
            rate = len(records) / processes.timed(archive.embed)
            with closing(sqlite3.connect(archive.path / "vectors.sqlite")) as stored:
                blobs = stored.execute("SELECT vector FROM vectors ORDER BY text")
                found = np.array([np.frombuffer(blob, "<f2") for (blob,) in blobs], np.float32)
            vectors.append(found / np.linalg.norm(found, axis=1, keepdims=True))
            cosine = (vectors[0] * vectors[-1]).sum(axis=1).mean()
            quality = map_at_5(archives.run_of(archive, split.posts), split.qrels)
            rows.append([label, f"{rate:.0f}", f"{cosine:.4f}", f"{quality:.4f}"])
    print(f"{len(records):,} fact-checks; {processes.processor()}\n")
    print(archives.markdown(["e5-small-v2", "Texts a second", "Mean cosine", "MAP@5"], rows))


if __name__ == "__main__":
    main()
