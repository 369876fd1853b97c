"""How an import tells a reworded claim from another: `python -m benchmarks.rewording [SPLIT]`.

SPLIT is train or dev. Fact-checks have no split of their own, so a digest of each claim gives one.
"""

import argparse
import gzip
import json
import random
from collections import defaultdict
from itertools import combinations, pairwise

from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import archives, datasets
from dejacheck import read_fact_checks
from dejacheck.research.evaluation import twins
from dejacheck.text.rewording import is_reworded

MOST_PAIRS = 2000


def _lines(name):
    with gzip.open(datasets.data_folder() / "pairs" / f"{name}.jsonl.gz", "rt") as stream:
        return list(map(json.loads, stream))


def _in_split(pairs, split):
    shares = {"train": 10, "dev": 10}
    return [pair for pair in pairs if twins.part_of(min(pair), shares) == split]


def _nearest(claims):
    """Some of the claims, each with the one that is most like it. Some are true duplicates."""
    rows = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4)).fit_transform(claims)
    chosen = random.Random(0).sample(range(len(claims)), min(len(claims), 2 * MOST_PAIRS))
    for start in range(0, len(chosen), 500):
        places = chosen[start : start + 500]
        cosines = (rows[places] @ rows.T).toarray()
        cosines[range(len(places)), places] = 0
        yield from zip(
            (claims[at] for at in places), (claims[at] for at in cosines.argmax(1)), strict=True
        )


def other_claims(split):
    snopes, politifact = ([r.claim for r in datasets.fact_checks(name)] for name in ("2a", "2b"))
    for name, claims in {"Snopes": snopes, "PolitiFact": politifact}.items():
        claims = list(dict.fromkeys(filter(None, claims)))
        yield f"{name}, the next row", _in_split(pairwise(claims), split)
        yield f"{name}, the most similar claim", _in_split(_nearest(claims), split)
    answers = set().union(*datasets.split("multilingual", split).qrels.values())
    multilingual = [r.claim for r in datasets.fact_checks("multilingual") if r.id in answers]
    yield "11 languages, the next row", list(pairwise(multilingual))
    yield "11 languages, the most similar claim", list(_nearest(multilingual))
    by_link = defaultdict(dict)
    table = datasets.data_folder() / "exports" / "factckbr.tsv"
    for record in read_fact_checks(table, on_problem=lambda problem: None):
        by_link[record.url][record.claim] = None
    together = (pair for claims in by_link.values() for pair in combinations(claims, 2))
    yield "FACTCK.BR, a claim with the same link", _in_split(filter(all, together), split)
    falsified = [row for row in _lines("ans-arabic") if row["label"] == "contradicts"]
    yield (
        "Arabic headlines, falsified",
        [(r["b"], r["a"]) for r in falsified if r["split"] == split],
    )
    refuted = ((row["b"], row["a"]) for row in _lines("wikifactcheck-refuted"))
    yield "WikiFactCheck, refuted", _in_split(refuted, split)


def rewordings(split):
    same = [row for row in _lines("ans-arabic") if (row["label"], row["split"]) == ("same", split)]
    yield "Arabic headlines, reworded", [(row["b"], row["a"]) for row in same]
    equal = [row for row in _lines("stsb-multi") if row["score"] >= 4.8 and row["split"] == split]
    for languages in ("en", "de es fr it nl pl pt", "ru", "zh"):
        rows = (row for row in equal if row["lang_a"] in languages.split())
        yield f"STS-B from 4.8 of 5: {languages}", [(r["b_translated"], r["a"]) for r in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", default="dev", choices=["train", "dev"])
    split, rows = parser.parse_args().split, []
    for right, sets in (("conflict", other_claims(split)), ("update", rewordings(split))):
        for name, pairs in sets:
            pairs = [(old, new) for old, new in pairs if old != new][:MOST_PAIRS]
            updates = sum(
                is_reworded(*pair, may_add_numbers=True, may_negate=False) for pair in pairs
            )
            rows.append([name, right, len(pairs), f"{updates / len(pairs):.1%}"])
    print(archives.markdown(["Pairs", "Right", "Number", "Taken as an update"], rows))


if __name__ == "__main__":
    main()
