"""Ranking quality beside BM25, the plain encoder and SimBa: `python -m benchmarks.quality`."""

from statistics import fmean

from benchmarks import archives, datasets
from benchmarks.archives import markdown, run_of, whole
from dejacheck import evaluate, read_run


def map_at_5(run, qrels):
    return evaluate(run, qrels, ["map@5"])["map@5"]


def success(run, qrels):
    return evaluate(run, qrels, ["success@10"])["success@10"]


def english():
    splits = [
        datasets.split("2a", "test"),
        datasets.split("2b", "test"),
        datasets.split("tweets", "dev"),
    ]
    seen = {id for ids in datasets.split("tweets", "train").qrels.values() for id in ids}
    unseen = {post: ids for post, ids in splits[2].qrels.items() if seen.isdisjoint(ids)}
    submitted = (
        datasets.data_folder() / datasets.FOLDERS[s.archive] / "test.simba-submitted.run"
        for s in splits[:2]
    )
    runs = (read_run(path, on_problem=lambda problem: None) for path in submitted)
    rows = [
        [
            "SimBa's submitted run",
            *(map_at_5(r, s.qrels) for r, s in zip(runs, splits, strict=False)),
            "",
            "",
        ]
    ]
    systems = {
        "`bm25`": "bm25",
        "e5-small-v2 alone": archives.plain_encoder(),
        "`english`": "english",
        "`default`": "default",
    }
    for label, system in systems.items():
        runs = [run_of(whole(split.archive, system), split.posts) for split in splits]
        values = [map_at_5(run, split.qrels) for run, split in zip(runs, splits, strict=True)]
        rows.append([label, *values, map_at_5(runs[2], unseen)])
    header = [
        "MAP@5",
        "2A test",
        "2B test",
        "tweets dev",
        f"its {len(unseen)} with an unseen answer",
    ]
    return markdown(header, rows)


def languages():
    split, cross = datasets.split("multilingual", "test"), datasets.split("crosslingual", "test")
    untuned = archives.recipe(
        "untuned", 'extends = "default"\nretrievers.multilingual.encoder.adapter = ""'
    )
    systems = ("bm25", untuned, "default")
    runs = [run_of(whole("multilingual", system), split.posts) for system in systems]
    rows = []
    for language in datasets.LANGUAGES:
        qrels = {p.id: split.qrels[p.id] for p in split.posts if p.extra["language"] == language}
        label = language + " (left out of training)" * (language == datasets.LEFT_OUT)
        rows.append([label, len(qrels), *(success(run, qrels) for run in runs)])
    rows.append(["Mean", "", *(fmean(row[column] for row in rows) for column in (2, 3, 4))])
    across = [
        success(run_of(whole("tweets", s), cross.posts), cross.qrels) for s in ("bm25", "default")
    ]
    rows.append(["`crosslingual`", len(cross.qrels), across[0], "", across[1]])
    return markdown(["Success@10", "Posts", "`bm25`", "`--no-adapter`", "`default`"], rows)


if __name__ == "__main__":
    print(english(), flush=True)
    print(languages())
