"""Edits that the verifier's training did not make: `python -m benchmarks.near_misses [PAIRS]`.

PAIRS is a table with the columns `claim`, `post` and `relation`, separated by tabs.
"""

import argparse
import csv
import random
from collections import defaultdict
from pathlib import Path

from benchmarks import archives, datasets, pair_sets
from dejacheck import FactCheck, Filters
from dejacheck.research.evaluation import twins
from dejacheck.workers import in_threads


def _rows(path):
    with Path(path).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def written(path, system):
    """All the claims are in one archive."""
    rows, found = _rows(path), defaultdict(list)
    records = {FactCheck(id=twins.digest(row["claim"]), claim=row["claim"]) for row in rows}
    archive = archives.build("pairs", records, system)
    for row, result in zip(rows, archive.match((row["post"] for row in rows), 1), strict=True):
        found[row["relation"]].append(result)
    return found


def _each_alone(rows, system):
    """The result for each row's post `a`, with only its own claim `b` in the search."""
    records = (FactCheck(id=str(n), claim=r["b"], publisher=f"p{n}") for n, r in enumerate(rows))
    archive = archives.build("pairs", records, system)

    def search(number):
        return archive.search(rows[number]["a"], 1, filters=Filters(publisher=f"p{number}"))

    return in_threads(search, range(len(rows)), 2)


def labelled(system):
    """Pairs that people made or labelled. None of them is trained on."""
    edits = _rows(datasets.data_folder() / "nli-edits" / "test.tsv")
    rows = [
        {"a": row["sentence1"], "b": row["sentence2"], "kinds": [f"nli-edits, {row['gold_label']}"]}
        for row in random.Random(0).sample(edits, 300)
    ]
    for row in pair_sets.rows("demetr"):
        kinds = ["unchanged"] if row["edit"] == "none" else ["edited", f"edited: {row['edit']}"]
        rows.append(row | {"kinds": [f"DEMETR, {kind}" for kind in kinds]})
    for row in pair_sets.rows("emergent"):
        if row["split"] == "test":
            rows.append(row | {"kinds": [f"Emergent, {row['source_label']}"]})
    found = defaultdict(list)
    for row, result in zip(rows, _each_alone(rows, system), strict=True):
        for kind in row["kinds"]:
            found[kind].append(result)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?")
    path, rows = parser.parse_args().pairs, []
    found = (written(path, "default") if path else {}) | labelled("default")
    for label, results in sorted(found.items()):
        matched = sum(result.status == "match" for result in results)
        denied = sum(m.relation == "denies" for result in results for m in result.matches)
        rows.append([label, len(results), matched, denied])
    print(archives.markdown(["Pairs", "Posts", "`match`", "`denies`"], rows))


if __name__ == "__main__":
    main()
