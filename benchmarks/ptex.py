"""The PTEX paper's findings, tested: `python -m benchmarks.ptex trial|large|tuning|any`."""

import random
import shutil
import sys
from statistics import fmean

from benchmarks import archives, datasets, processes
from benchmarks.archives import markdown, run_of
from dejacheck import evaluate, read_fact_checks, read_posts, read_qrels

METRICS = ["success@10", "map@5"]
SMALL = "sentence-transformers/all-MiniLM-L6-v2"
MINI = "sentence-transformers/all-MiniLM-L12-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def original():
    return archives.recipe("ptex-original", 'extends = "ptex"\nprepare.text = "original"')


def on_trial(encoders, systems):
    folder = datasets.data_folder() / "semeval25-trial"
    posts, qrels = (
        read_posts(folder / "trial_posts.csv"),
        read_qrels(folder / "trial_data_mapping.csv"),
    )
    rows = []
    for encoder in encoders:
        for label, system in systems.items():
            archive = archives.build(
                "trial", read_fact_checks(folder / "trial_fact_checks.csv"), system, encoder=encoder
            )
            rows.append(
                [
                    encoder.partition("/")[2],
                    label,
                    *evaluate(run_of(archive, posts), qrels, METRICS).values(),
                ]
            )
    return markdown(["Encoder", "System", "Success@10", "MAP@5"], rows)


def trial():
    systems = {
        "`ptex`, original text": original(),
        "`ptex`": "ptex",
        "`ptex-rerank`": "ptex-rerank",
    }
    return on_trial([MINI, MULTILINGUAL], systems)


def large():
    encoders = ["intfloat/e5-large-v2", "sentence-transformers/gtr-t5-large"]
    return on_trial(encoders, {"`ptex`": "ptex", "`ptex-rerank`": "ptex-rerank"})


def tuning():
    """Trained on 400 pairs of 2A's train split, and tested in 2,000 of its fact-checks."""
    work, train, test = (
        datasets.work_folder(),
        datasets.split("2a", "train"),
        datasets.split("2a", "test"),
    )
    posts = processes.write_lines(
        work / "posts.jsonl", ({"id": p.id, "text": p.text} for p in train.posts[:400])
    )
    pairs = [(post.id, id) for post in train.posts[:400] for id in sorted(train.qrels[post.id])]
    (work / "train.qrels").write_text("".join(f"{post} 0 {id} 1\n" for post, id in pairs))
    answers = {id for _, id in pairs} | {id for ids in test.qrels.values() for id in ids}
    shuffled = random.Random(0).sample(datasets.fact_checks("2a"), len(datasets.fact_checks("2a")))
    records = sorted(shuffled, key=lambda record: record.id not in answers)[:2000]
    rows = []
    for system in ("ptex", "tide"):
        archive = archives.build("tuning", records, system, encoder=SMALL)

        def measure(label, cost="", archive=archive):
            rows.append(
                [label, *evaluate(run_of(archive, test.posts), test.qrels, METRICS).values(), cost]
            )

        measure(f"`{system}`")
        shutil.rmtree(work / "tuned", ignore_errors=True)
        cost = processes.dejacheck(
            "train", archive.path, posts, work / "train.qrels", "--out", work / "tuned"
        )
        archive.upgrade(work / "tuned")
        measure(f"`{system}`, fine-tuned", cost)
        if system == "ptex":
            archive.upgrade("ptex-rerank", encoder=str(work / "tuned"))
            measure("`ptex-rerank`, fine-tuned")
    return markdown(["all-MiniLM-L6-v2", "Success@10", "MAP@5", "`train`"], rows)


def any_language():
    split, rows = datasets.split("multilingual", "test"), []
    for label, system in {
        "`ptex`, original text": original(),
        "`ptex-rerank-any`": "ptex-rerank-any",
    }.items():
        run = run_of(
            archives.build(
                "any", datasets.fact_checks("multilingual"), system, encoder=MULTILINGUAL
            ),
            split.posts,
        )
        parts = (
            {p.id: split.qrels[p.id] for p in split.posts if p.extra["language"] == code}
            for code in datasets.LANGUAGES
        )
        values = [evaluate(run, qrels, METRICS)["success@10"] for qrels in parts]
        rows.append([label, fmean(values), min(values)])
    return markdown(["Success@10 in 11 languages", "Mean", "Worst"], rows)


if __name__ == "__main__":
    print({"trial": trial, "large": large, "tuning": tuning, "any": any_language}[sys.argv[1]]())
