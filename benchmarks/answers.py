"""How far statuses and probabilities can be trusted: `python -m benchmarks.answers`."""

import random
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import altered, archives, datasets
from benchmarks.archives import markdown
from dejacheck import Post

PLOT = Path(__file__).parents[1] / "docs" / "reliability.png"
BINS = 10


def half_removed(name, part, size=None):
    """Each post's result, and its answers, in an archive that lacks half of the answers."""
    split, rng = datasets.split(name, part), random.Random(0)
    answers = sorted({id for ids in split.qrels.values() for id in ids})
    records, posts = datasets.fact_checks(split.archive), split.posts
    gone = set(rng.sample(answers, len(answers) // 2))
    if size:
        own = set(rng.sample(sorted(set(answers) - gone), min(size // 2, len(answers) - len(gone))))
        others = [record.id for record in records if record.id not in set(answers)]
        kept = own | set(rng.sample(others, size - len(own)))
        records = [record for record in records if record.id in kept]
        absent = [post for post in posts if split.qrels[post.id] <= gone]
        posts = [post for post in posts if split.qrels[post.id] & own] + absent[: len(own)]
        archive = archives.build("half", records, "default")
    else:
        archive = archives.build(
            "half", (record for record in records if record.id not in gone), "default"
        )
    present = {record.id for record in archive}
    return [
        (result, split.qrels[result.post.id] & present)
        for result in archives.results_of(archive, posts, 1)
    ]


def reliability(outcomes):
    """For each bin of the best match's probability: its posts, mean probability and share right."""
    best = [
        (r.matches[0].probability, r.matches[0].fact_check.id in ids)
        for r, ids in outcomes
        if r.matches
    ]
    chance, right = np.array(best).T
    bins = np.minimum((chance * BINS).astype(int), BINS - 1)
    return np.array(
        [
            [(bins == b).sum(), chance[bins == b].mean(), right[bins == b].mean()]
            for b in np.unique(bins)
        ]
    )


def figures(label, outcomes):
    said = [
        result.matches[0].fact_check.id in ids
        for result, ids in outcomes
        if result.status == "match"
    ]
    answerable = [result for result, ids in outcomes if ids]
    noticed = np.mean([result.status in {"match", "possible"} for result in answerable])
    counts, chance, right = reliability(outcomes).T
    error = counts @ np.abs(chance - right) / counts.sum()
    precision = float(np.mean(said)) if said else ""
    return [label, len(outcomes), len(said), precision, sum(said) / len(answerable), noticed, error]


def swapped(name):
    records, rng = datasets.fact_checks(name), random.Random(0)
    answers = {id for ids in datasets.split(name, "test").qrels.values() for id in ids}
    claims = [record.claim for record in records if record.id in answers][:400]
    pairs = [(claim, other) for claim in claims if (other := altered.swapped(claim, records, rng))]
    archive = archives.whole(name)
    same, other = (
        sum(r.status == "match" for r in archive.match(map(Post, side), 1))
        for side in zip(*pairs, strict=True)
    )
    return [name, len(pairs), same, other, same / (same + other)]


def draw(curves):
    figure = Figure(figsize=(5.2, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for label, outcomes in curves.items():
        counts, chance, right = reliability(outcomes).T
        axes.plot(chance, right, linewidth=0.8)
        axes.scatter(chance, right, s=8 + 900 * counts / counts.sum(), alpha=0.6, label=label)
    axes.set(xlabel="Probability of the best match", ylabel="Share that is labelled right")
    figure.legend(markerscale=0.5, loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(PLOT, dpi=110)


def main():
    curves = {
        "2A test": half_removed("2a", "test"),
        "11 languages": half_removed("multilingual", "test"),
        "Across languages, 86,000 records": half_removed("crosslingual", "test"),
    }
    rows = [figures(label, outcomes) for label, outcomes in curves.items()]
    rows += [
        figures(f"2A test, {size:,} records", half_removed("2a", "test", size))
        for size in (50, 5000)
    ]
    rows.append(
        figures("Across languages, 5,000 records", half_removed("crosslingual", "test", 5000))
    )
    rows.append(figures("2B test", half_removed("2b", "test")))
    for language in datasets.LANGUAGES:
        rows.append(
            figures(
                language,
                [o for o in curves["11 languages"] if o[0].post.extra["language"] == language],
            )
        )
    print(
        markdown(
            ["Set", "Posts", "Said `match`", "Precision", "Recall", "At least `possible`", "ECE"],
            rows,
        )
    )
    header = ["Claims of", "Pairs", "`match`, as it is", "`match`, swapped", "Precision"]
    print(markdown(header, map(swapped, ("2a", "multilingual"))))
    draw(curves)


if __name__ == "__main__":
    main()
