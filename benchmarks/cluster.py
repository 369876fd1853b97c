"""Pairwise precision and recall of `cluster`: `python -m benchmarks.cluster`.

The archive is empty, so posts are grouped by their own text alone. `--choose` tries thresholds on
the parts that were trained on; `--memory` groups 50,000 posts.
"""

import argparse
import json
from itertools import combinations

from benchmarks import archives, datasets, processes


def clusters(texts, *options):
    folder = datasets.work_folder()
    posts = processes.write_lines(
        folder / "posts.jsonl", ({"id": n, "text": t} for n, t in enumerate(texts))
    )
    empty = archives.build("empty", [], "default")
    measured = processes.dejacheck(
        "cluster", empty.path, posts, "--out", folder / "groups.jsonl", *options
    )
    with (folder / "groups.jsonl").open(encoding="utf-8") as stream:
        return [sorted(map(int, json.loads(line)["post_ids"])) for line in stream], measured


def quality(parts, *options):
    """Two posts belong together when they share a fact-check."""
    splits = [datasets.split(*part) for part in parts]
    labelled = list(
        {post.text: split.qrels[post.id] for split in splits for post in split.posts}.items()
    )
    true = {
        (a, b)
        for a, b in combinations(range(len(labelled)), 2)
        if not labelled[a][1].isdisjoint(labelled[b][1])
    }
    groups, _ = clusters([text for text, _ in labelled], *options)
    found = {pair for group in groups for pair in combinations(group, 2)}
    return [
        len(labelled),
        len(true),
        len(found),
        len(found & true) / max(1, len(found)),
        len(found & true) / len(true),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--choose", action="store_true")
    parser.add_argument("--memory", action="store_true")
    arguments = parser.parse_args()
    header = ["Posts", "True pairs", "Pairs found", "Precision", "Recall"]
    if arguments.memory:
        titles = dict.fromkeys(
            record.title for record in datasets.fact_checks("tweets") if record.title
        )
        print(f"50,000 distinct posts: {clusters(sorted(titles, key=len)[5000:55000])[1]}")
    elif arguments.choose:
        parts = [
            ("multilingual", "train"),
            ("multilingual", "dev"),
            ("2a", "train"),
            ("2b", "train"),
        ]
        rows = (
            [str(level), *quality(parts, "--threshold", level)] for level in (0.75, 0.8, 0.85, 0.9)
        )
        print(archives.markdown(["Threshold", *header], rows))
    else:
        sets = {
            "11 languages, test": [("multilingual", "test")],
            "2B dev and test": [("2b", "dev"), ("2b", "test")],
            "tweets dev": [("tweets", "dev")],
        }
        print(
            archives.markdown(
                ["Set", *header], ([name, *quality(parts)] for name, parts in sets.items())
            )
        )


if __name__ == "__main__":
    main()
