"""The int8 path against sentence-transformers in float32: `python -m benchmarks.encoder`."""

from benchmarks import archives, datasets, inside
from benchmarks.quality import map_at_5


def main():
    split, rows, vectors = datasets.split("2a", "test"), [], []
    for label, backend in (("sentence-transformers, float32", "torch"), ("int8", "auto")):
        archive = archives.whole("2a", archives.plain_encoder(backend))
        vectors.append(inside.vectors(archive)[1])
        cosine = (vectors[0] * vectors[-1]).sum(axis=1).mean()
        quality = map_at_5(archives.run_of(archive, split.posts), split.qrels)
        rows.append([label, f"{cosine:.4f}", f"{quality:.4f}"])
    print(archives.markdown(["e5-small-v2 on 2A", "Mean cosine", "MAP@5, test"], rows))


if __name__ == "__main__":
    main()
