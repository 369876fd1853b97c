"""Pairwise precision and recall of `cluster`: `python -m benchmarks.cluster`.

The archive is empty, so posts are grouped by their own text alone. `--part dev` is for choosing
settings, and `--memory` groups 50,000 posts.
"""

import argparse
import json
from collections import defaultdict
from itertools import combinations

from benchmarks import archives, datasets, processes
from benchmarks.answers import read_by_a_model
from dejacheck.research.evaluation import twins


def clusters(texts, system):
    folder = datasets.work_folder()
    posts = processes.write_lines(
        folder / "posts.jsonl", ({"id": n, "text": t} for n, t in enumerate(texts))
    )
    empty = archives.build("empty", [], system)
    measured = processes.dejacheck("cluster", empty.path, posts, "--out", folder / "groups.jsonl")
    with (folder / "groups.jsonl").open(encoding="utf-8") as stream:
        found = [group for group in map(json.loads, stream) if group["status"] != "no_text"]
    return [sorted(map(int, group["post_ids"])) for group in found], measured


def quality(split, system, lists_unread):
    """Two posts belong together when they share a fact-check.

    A model reads one pair of posts for each two fact-checks whose posts are grouped together.
    """
    labelled = list({post.text: split.qrels[post.id] for post in split.posts}.items())
    true = {
        (a, b)
        for a, b in combinations(range(len(labelled)), 2)
        if not labelled[a][1].isdisjoint(labelled[b][1])
    }
    groups, _ = clusters([text for text, _ in labelled], system)
    found = {pair for group in groups for pair in combinations(group, 2)}
    read, wrong = read_by_a_model(), defaultdict(list)
    for pair in sorted(found - true):
        key = twins.digest(" ".join(sorted(min(labelled[at][1]) for at in pair)))
        wrong[key].append([labelled[at][0] for at in pair])
    for key in sorted(wrong.keys() - read.keys()) if lists_unread else ():
        print(key, *map(repr, wrong[key][0]), sep="\t")
    copies = sum(len(pairs) for key, pairs in wrong.items() if read.get(key))
    return [
        len(labelled),
        len(true),
        len(found),
        len(found & true) / max(1, len(found)),
        (len(found & true) + copies) / max(1, len(found)),
        len(found & true) / len(true),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", default="default")
    parser.add_argument("--part", default="test", choices=["dev", "test"])
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--unread", action="store_true", help="list wrong pairs to be read")
    arguments = parser.parse_args()
    if arguments.memory:
        titles = dict.fromkeys(r.title for r in datasets.fact_checks("tweets") if r.title)
        _, measured = clusters(sorted(titles, key=len)[5000:55000], arguments.system)
        print(f"50,000 distinct posts: {measured}")
        return
    header = ["Set", "Posts", "True pairs", "Pairs found", "Precision", "Model-labelled", "Recall"]
    sets = {"11 languages": "multilingual", "2B": "2b"}
    rows = (
        [x, *quality(datasets.split(name, arguments.part), arguments.system, arguments.unread)]
        for x, name in sets.items()
    )
    print(archives.markdown(header, rows))


if __name__ == "__main__":
    main()
