"""How far statuses and probabilities can be trusted: `python -m benchmarks.answers`."""

import argparse
import random
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import archives, datasets, pair_sets, translations
from benchmarks.archives import markdown
from dejacheck.research.evaluation import twins

PLOT = Path(__file__).parents[1] / "docs" / "answers.png"
BINS, MARKED = 10, (0.5, 0.7, 0.9)
HEADER = [
    "Posts", "`match`", "Precision", "Model-labelled", "Recall", "Denials", "Noticed", "Warned",
    "ECE",
]  # fmt: skip
SAME_CLAIMS = Path(__file__).with_name("same_claims.txt")


def _xclaim(part):
    """Each row in one of its five translations, against all the English originals."""
    rows, rng = translations.xclaim(), random.Random(0)
    asked = [row for row in rows if row.part == part and len(row.texts) > 1]
    posts = [row.post(rng.choice(sorted(row.texts.keys() - {"en"}))) for row in asked]
    qrels = {post.id: set(row.copies) for post, row in zip(posts, asked, strict=True)}
    return posts, qrels, [row.fact_check("en") for row in rows]


def _forwards(part):
    """Long quoted posts, against claims that go on with their rebuttal."""
    posts = pair_sets.forwards(part, pair_sets.LONG_FORWARD if part == "test" else 8)
    records = list(map(pair_sets.with_rebuttal, pair_sets.poynter()))
    return posts, {post.id: {post.id} for post in posts}, records


def half_removed(name, part, system, size=None):
    """Each post's result, and its answers, in an archive that lacks half of the answers."""
    if name in {"xclaim", "forwards"}:
        posts, qrels, records = (_xclaim if name == "xclaim" else _forwards)(part)
    else:
        split = datasets.split(name, part)
        posts, qrels, records = split.posts, split.qrels, datasets.fact_checks(split.archive)
    answers, rng = {id for ids in qrels.values() for id in ids}, random.Random(0)
    gone = set(rng.sample(sorted(answers), len(answers) // 2))
    kept = {record.id for record in records} - gone
    if size:
        others = [record.id for record in records if record.id not in answers]
        kept = (answers - gone) | set(rng.sample(others, size - len(answers - gone)))
    archive = archives.build("half", (record for record in records if record.id in kept), system)
    return [(r, qrels[r.post.id] & kept) for r in archives.results_of(archive, posts, 1)]


def _best(outcomes):
    """For each post's best match: its probability, whether it is right, and whether a denial."""
    best = [(r.matches[0], ids) for r, ids in outcomes if r.matches]
    rows = [(m.probability, m.fact_check.id in ids, m.relation == "denies") for m, ids in best]
    chance, right, denied = np.array(rows).T
    return chance, right > 0, denied > 0


def reliability(outcomes):
    """For each bin of probability: its posts, their mean probability and the share that is right.

    The labels pair a debunk with its fact-check too, so posts marked as denials are left out.
    """
    chance, right, denied = _best(outcomes)
    chance, right = chance[~denied], right[~denied]
    bins = np.minimum((chance * BINS).astype(int), BINS - 1)
    inside = (bins == number for number in np.unique(bins))
    return np.array([[at.sum(), chance[at].mean(), right[at].mean()] for at in inside]).T


def key_of(result):
    """It names a post with its best match, and holds none of their text."""
    return twins.digest(f"{result.post.text} {result.matches[0].fact_check.id}")


def read_by_a_model():
    """For each key of a match that the labels call wrong: whether a model found the same claim."""
    lines = (line for line in SAME_CLAIMS.read_text().splitlines() if not line.startswith("#"))
    return {key: word == "same" for key, word in map(str.split, lines)}


def unlabelled(outcomes):
    said = [(result, ids) for result, ids in outcomes if result.status == "match"]
    return [result for result, ids in said if result.matches[0].fact_check.id not in ids]


def figures(outcomes):
    """A wrong match that no model has read stays wrong."""
    read = read_by_a_model()
    copies = sum(read.get(key_of(result), False) for result in unlabelled(outcomes))
    said = [(r.matches[0], ids) for r, ids in outcomes if r.status == "match"]
    right = [match for match, ids in said if match.fact_check.id in ids]
    answerable = [result for result, ids in outcomes if ids]
    _, is_right, denied = _best(outcomes)
    counts, chance, share = reliability(outcomes)
    return [
        len(outcomes),
        len(said),
        len(right) / len(said) if said else "",
        (len(right) + copies) / len(said) if said else "",
        len(right) / len(answerable),
        float((is_right & denied).sum() / len(answerable)),
        float(np.mean([result.status in {"match", "possible"} for result in answerable])),
        float(np.mean([bool(match.evidence.warnings) for match in right])) if right else "",
        float(counts @ np.abs(chance - share) / counts.sum()),
    ]


def _precision_and_recall(outcomes, levels):
    chance, right, _ = _best(outcomes)
    said = [at for level in levels if (at := chance >= level).sum() >= 5]
    answerable = sum(bool(ids) for _, ids in outcomes)
    return [right[at].sum() / answerable for at in said], [right[at].mean() for at in said]


def draw(sets):
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    trade, trust = figure.subplots(1, 2)
    trust.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    for label, outcomes in sets.items():
        (line,) = trade.plot(*_precision_and_recall(outcomes, np.arange(0.1, 1, 0.01)), label=label)
        for level, marker in zip(MARKED, "so^", strict=True):
            point = _precision_and_recall(outcomes, [level])
            trade.plot(*point, marker, color=line.get_color(), markersize=6)
        counts, chance, right = reliability(outcomes)
        trust.plot(chance, right, linewidth=0.8, color=line.get_color())
        trust.scatter(
            chance, right, 8 + 900 * counts / counts.sum(), color=line.get_color(), alpha=0.6
        )
    for level, marker in zip(MARKED, "so^", strict=True):
        trade.plot([], [], marker, color="grey", label=f"Threshold {level}")
    trade.set(xlabel="Recall, without denials", ylabel="Precision", xlim=(0, 1), ylim=(0.2, 1.01))
    trust.set(xlabel="Probability of the best match", ylabel="Share that is labelled right")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(PLOT, dpi=100)


def measure(system, part):
    return {
        "2A": half_removed("2a", part, system),
        "11 languages": half_removed("multilingual", part, system),
        "`xclaim`, to English": half_removed("xclaim", part, system),
        "`crosslingual`, 5,000 records": half_removed("crosslingual", part, system, 5000),
        "Long forwards": half_removed("forwards", part, system),
        "2B": half_removed("2b", part, system),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", default="default")
    parser.add_argument("--part", default="test", choices=["dev", "test"])
    parser.add_argument("--unread", action="store_true", help="list wrong matches to be read")
    arguments = parser.parse_args()
    sets = measure(arguments.system, arguments.part)
    for label, outcomes in sets.items() if arguments.unread else ():
        for result in (r for r in unlabelled(outcomes) if key_of(r) not in read_by_a_model()):
            record = result.matches[0].fact_check
            print(key_of(result), label, repr(result.post.text), repr(record.claim or record.title))
    if (arguments.system, arguments.part) == ("default", "test"):
        draw({label.replace("`", ""): outcomes for label, outcomes in sets.items()})
    for result, ids in list(sets["11 languages"]):
        sets.setdefault(result.post.extra["language"], []).append((result, ids))
    rows = ([label, *figures(outcomes)] for label, outcomes in sets.items())
    print(markdown([f"`{arguments.system}`", *HEADER], rows))


if __name__ == "__main__":
    main()
