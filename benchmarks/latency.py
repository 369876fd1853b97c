"""The time for one post, with and without the verifier: `python -m benchmarks.latency`."""

import random
import time

import numpy as np

from benchmarks import archives, datasets

POSTS = 100


def times(name, system):
    archive, found = archives.whole(name, system), []
    first, *posts = random.Random(0).sample(datasets.split(name, "dev").posts, POSTS + 1)
    archive.search(first)
    for post in posts:
        start = time.perf_counter()
        archive.search(post, 5)
        found.append(1000 * (time.perf_counter() - start))
    return [round(value) for value in np.percentile(found, [50, 99])]


if __name__ == "__main__":
    rows = [[n, *times(n, "fast"), *times(n, "default")] for n in ("2a", "multilingual")]
    header = ["Milliseconds", "`fast`: median", "p99", "`default`: median", "p99"]
    print(archives.markdown(header, rows))
