"""The int8 path against sentence-transformers in float32: `python -m benchmarks.encoder`."""

import numpy as np

from benchmarks import archives, datasets, inside
from benchmarks.quality import map_at_5


def main():
    splits = {part: datasets.split("2a", part) for part in ("test", "train", "dev", "devtest")}
    sizes = [len(split.qrels) for split in splits.values()]
    rows, vectors = [], []
    for label, backend in (("sentence-transformers, float32", "torch"), ("int8", "auto")):
        archive = archives.whole("2a", archives.plain_encoder(backend))
        vectors.append(inside.vectors(archive)[1])
        cosine = (vectors[0] * vectors[-1]).sum(axis=1).mean()
        quality = {
            p: map_at_5(archives.run_of(archive, s.posts), s.qrels) for p, s in splits.items()
        }
        overall = np.average(list(quality.values()), weights=sizes)
        rows.append([label, *(f"{value:.4f}" for value in (cosine, quality["test"], overall))])
    header = ["e5-small-v2 on 2A", "Mean cosine", "MAP@5, test", f"All {sum(sizes):,} tweets"]
    print(archives.markdown(header, rows))


if __name__ == "__main__":
    main()
