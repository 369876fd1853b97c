"""The verifier's examples from sentence pairs that people labelled. No test split is read."""

import csv

from benchmarks import datasets, pair_sets
from dejacheck.research.evaluation import twins
from dejacheck.text.clean import clean
from make_weights.verifier_examples import Example

SHARES = {"tune": 17, "train": 2, "dev": 1}
_LONGEST = 260  # Characters in a text.
_LABELS = {
    "same": "same", "paraphrase": "same", "entails": "same", "entailment": "same",
    "denies": "denies", "contradicts": "contradicts", "contradiction": "contradicts",
    "not_paraphrase": "not same", "neutral": "not same", "unrelated": "wrong",
}  # fmt: skip
# How many pairs of each. PAWS has no train split here, so its dev split serves as one.
_SIZES = {
    "emergent": 1100, "ans-arabic": 1100, "paws-x": 900, "wikifactcheck-refuted": 500,
    "fever-symmetric": 300, "rte": 300,
}  # fmt: skip


def _example(row, label, source):
    part = twins.part_of(row["group"], SHARES)
    return Example(clean(row["a"]), clean(row["b"]), label, source, part)


def usable(name):
    return [r for r in pair_sets.rows(name) if r["split"] != "test" and len(r["a"]) < _LONGEST]


def _scored(rng):
    """Pairs with a score between 3 and 4.4 differ in a detail that may or may not matter."""
    rows = usable("stsb-multi")
    for label, size, low, high in (("same", 700, 4.4, 5), ("not same", 700, 1.4, 3)):
        for row in rng.sample([row for row in rows if low <= row["score"] <= high], size):
            yield _example(row, label, "stsb")


def _captions(rng):
    with (datasets.data_folder() / "nli-edits" / "train.tsv").open(encoding="utf-8") as stream:
        rows = rng.sample(list(csv.DictReader(stream, delimiter="\t")), 500)
    for row in rows:
        pair = {"a": row["sentence1"], "b": row["sentence2"], "group": row["sentence1"]}
        yield _example(pair, _LABELS[row["gold_label"]], "captions")


def reordered(rng):
    """More pairs of nearly the same words, which do say the same. Most such pairs are edits."""
    rows = [row for row in usable("paws-x") if row["label"] == "paraphrase" and len(row["a"]) < 130]
    return [_example(row, "same", "reordered") for row in rng.sample(rows, 900)]


def public_examples(rng):
    for name, size in _SIZES.items():
        for row in rng.sample([row for row in usable(name) if row["label"] in _LABELS], size):
            yield _example(row, _LABELS[row["label"]], name)
    yield from _scored(rng)
    yield from _captions(rng)
