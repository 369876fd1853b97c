"""What a post costs one worker with `default`, and the cluster that follows from it.

`python -m benchmarks.post_cost [SIZE]`. Like a Ray worker, it has one thread and takes 64 posts at
a time. It needs Linux.
"""

import math
import os
import random
import sys
import time

import psutil

from benchmarks import datasets, synthetic
from benchmarks.archives import markdown
from benchmarks.processes import processor
from benchmarks.speed import real_posts

WARMING, TASK, POSTS = 16, 64, 320
A_DAY, PEAK, CORES_A_NODE = 100_000_000, 3, 16


def seconds_a_post(archive, posts):
    """Of the processor's time, once the models are loaded."""
    list(archive.match(posts[-WARMING:]))
    start = time.process_time()
    for at in range(0, POSTS, TASK):
        list(archive.match(posts[at : at + TASK]))
    return (time.process_time() - start) / POSTS


def main():
    size = int(sys.argv[1]) if sys.argv[1:] else synthetic.SIZE
    archive = synthetic.archive(size)
    others = [post.text for post in datasets.split("multilingual", "train").posts]
    kinds = {
        "English tweets": real_posts(),
        "Posts in 10 other languages": random.Random(0).sample(others, POSTS + WARMING),
    }
    os.environ["DEJACHECK_THREADS"] = "1"
    before, rows = psutil.Process().memory_info(), []
    for name, posts in kinds.items():
        seconds = seconds_a_post(archive, posts)
        cores = A_DAY / 86_400 * seconds
        nodes = [math.ceil(load * cores / CORES_A_NODE) for load in (1, PEAK)]
        rows.append([name, f"{1000 * seconds:.0f} ms", f"{cores:,.0f}", *nodes])
    after = psutil.Process().memory_info()
    print(f"{processor()}; {size:,} fact-checks in {archive.info().size_bytes / 1e6:,.0f} MB\n")
    print(markdown(["Posts", "A post", "Cores", "Nodes", "Nodes at the peak"], rows))
    own = (after.rss - after.shared) - (before.rss - before.shared)
    print(f"Searching took {own / 1e6:,.0f} MB, and mapped {after.shared / 1e6:,.0f} MB.")


if __name__ == "__main__":
    main()
