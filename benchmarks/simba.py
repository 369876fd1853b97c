"""SimBa's figures with the encoders that the hub has: `python -m benchmarks.simba 2a|2b|time`."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import archives, datasets, processes, synthetic
from benchmarks.quality import map_at_5
from dejacheck import Archive, read_run

SBERT = "sentence-transformers/all-mpnet-base-v2"
SECOND = "intfloat/e5-small-v2"


def matched(archive, name):
    folder, out = (
        datasets.data_folder() / datasets.FOLDERS[name],
        datasets.work_folder() / "simba.run",
    )
    measured = processes.dejacheck("match", archive.path, folder / "test.queries.tsv", "--out", out)
    return [f"{map_at_5(read_run(out), datasets.split(name, 'test').qrels):.4f}", measured]


def task_2a():
    alone = archives.recipe("sbert", 'extends = "simba-2a"\nretrievers.WordCount = false')
    rows = []
    for label, system in (
        ("SBERT alone", alone),
        ("`simba-2a`", "simba-2a"),
        ("`simba-2a-best`", "simba-2a-best"),
    ):
        archive = archives.build("simba", datasets.fact_checks("2a"), system, encoder=SBERT)
        rows.append([label, *matched(archive, "2a")])
    return rows


def task_2b():
    """Two small encoders stand for SBERT and SimCSE, and there is no InferSent or USE."""
    folder, work = datasets.data_folder() / datasets.FOLDERS["2b"], datasets.work_folder()
    train = (folder / "train-dev.queries.tsv", folder / "train.qrels")
    rows = []
    for name in ("simba-2b", "simba-2b-best"):
        text = f"""extends = "{name}"
            retrievers.InferSent = false
            retrievers.UniversalSE = false
            retrievers.SBERT.encoder = {{ model = "sentence-transformers/all-MiniLM-L6-v2" }}
            retrievers.SimCSE.encoder = {{ model = "{SECOND}" }}"""
        archive = archives.build("simba", datasets.fact_checks("2b"), archives.recipe(name, text))
        shutil.rmtree(work / "simba-trained", ignore_errors=True)
        processes.dejacheck("train", archive.path, *train, "--out", work / "simba-trained")
        archive.upgrade(work / "simba-trained")
        rows.append([f"`{name}`", *matched(archive, "2b")])
    test = (folder / "test.queries.tsv", folder / "test.qrels")
    options = ("--train", *train, "--test", *test, "--transcripts", folder / "transcripts")
    print(
        processes.dejacheck(
            "experiment", "simba", archive.path, *options, "--out", work / "simba-tables"
        ).output
    )
    return rows


def timing():
    """With synthetic vectors for the claims, so the ranking says nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = Archive.create(Path(scratch) / "simba", system="simba-2a", encoder=SBERT)
        archive.add(datasets.fact_checks("2a"), embed=False)
        synthetic.fill_vectors(archive)
        return [["`simba-2a`", "", matched(archive, "2a")[1]] for _ in range(3)]


if __name__ == "__main__":
    found = {"2a": task_2a, "2b": task_2b, "time": timing}[sys.argv[1]]()
    print(archives.markdown(["System", "MAP@5, test", "`match`, whole process"], found))
