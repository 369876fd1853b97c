"""What `scan` flags in the ten transcripts of 2B: `python -m benchmarks.scan`.

`--choose` prints the table that its threshold was chosen from, on train and dev sentences alone.
"""

import argparse
from itertools import compress

from benchmarks import archives, datasets
from dejacheck.desk.scan import scan

RUN, EVERY = 20, 5
"""The rate of flags is taken from runs of this many lines, of which every fifth is read."""
LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9)


def choose():
    splits = [datasets.split("2b", part) for part in ("train", "dev")]
    labelled = [(post, split.qrels[post.id]) for split in splits for post in split.posts]
    answers = {id for _, ids in labelled for id in ids}
    without = archives.build(
        "scan", (r for r in datasets.fact_checks("2b") if r.id not in answers), "default"
    )
    posts = [post for post, _ in labelled]
    found, false = (list(archive.match(posts, 3)) for archive in (archives.whole("2b"), without))
    rows = []
    for level in (0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7):
        pairs = zip(found, labelled, strict=True)
        right = sum(
            any((m.probability or 0) >= level and m.fact_check.id in ids for m in r.matches)
            for r, (_, ids) in pairs
        )
        wrong = sum(any((m.probability or 0) >= level for m in result.matches) for result in false)
        rows.append([str(level), right / len(posts), wrong / len(posts)])
    return archives.markdown(
        ["Threshold", "Flagged correctly", "Flagged with the answers removed"], rows
    )


def measure():
    qrels = datasets.split("2b", "test").qrels
    archive, findings, sampled = archives.whole("2b"), {}, []
    transcripts = datasets.data_folder() / datasets.FOLDERS["2b"] / "transcripts"
    for path in sorted(transcripts.glob("*.tsv")):
        lines = path.read_text(encoding="utf-8").splitlines()
        numbers = [line.partition("\t")[0] for line in lines]
        ids = [f"{path.stem}_{number}" for number in numbers]
        in_sample = [at // RUN % EVERY == 0 for at in range(len(lines))]
        sampled += compress(ids, in_sample)
        kept = (
            line if in_sample[at] or qrels.keys() & ids[at : at + 3] else f"{numbers[at]}\t-\tOK."
            for at, line in enumerate(lines)
        )
        for found in scan(archive, kept, threshold=min(LEVELS)):
            id = f"{path.stem}_{found.sentence.place.removeprefix('line ')}"
            findings.setdefault(id, []).extend(found.matches)

    def row(level):
        def flagged(id):
            return {m.fact_check.id for m in findings.get(id, ()) if m.probability >= level}

        right = sum(bool(flagged(post) & ids) for post, ids in qrels.items())
        flags = sum(bool(flagged(id)) for id in sampled)
        return [str(level), right, f"{100 * flags / len(sampled):.1f}"]

    header = ["Threshold", f"Right, of {len(qrels)}", f"Flags in 100, of {len(sampled):,}"]
    return archives.markdown(header, map(row, LEVELS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--choose", action="store_true")
    print(choose() if parser.parse_args().choose else measure())
