"""One command for each paper, on small copies of the public sets."""

import csv
import gzip
import json
from itertools import islice

import pytest

from dejacheck import load_set
from dejacheck.research.evaluation import multilingual
from dejacheck.research.papers.ptex import published
from tests import invented

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def sets(tmp_path, monkeypatch):
    """As `fetch` leaves them, so 2B has no test labels."""
    pairs = list(enumerate(invented.labelled()))
    for name, judged in (("checkthat22-2a", "test"), ("checkthat22-2b", "dev")):
        (folder := tmp_path / "sets" / name).mkdir(parents=True)
        records = "".join(json.dumps({"id": r.id, "claim": r.claim}) + "\n" for _, (r, _) in pairs)
        (folder / "articles.jsonl.gz").write_bytes(gzip.compress(records.encode()))
        for posts in ("train-dev", "test"):
            lines = "".join(f"{n}\t{text}\n" for n, (_, text) in pairs)
            (folder / f"{posts}.queries.tsv").write_text(lines)
        for start, split in enumerate(("train", judged)):
            lines = "".join(f"{n} 0 {r.id} 1\n" for n, (r, _) in pairs[start::2])
            (folder / f"{split}.qrels").write_text(lines)
    right = "".join(f"{n} Q0 {r.id} 1 1.0 simba\n" for n, (r, _) in pairs[1::2])
    (tmp_path / "sets/checkthat22-2a/test.simba-submitted.run").write_text(right)
    monkeypatch.setenv("DEJACHECK_DATA", str(tmp_path / "sets"))
    return tmp_path / "sets"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_simba(cli, sets, tmp_path):
    ran = cli("reproduce", "simba", "--out", out := tmp_path / "out", "--encoder", SMALL)
    *ours, theirs = rows_of(out / "checkthat22-2a.csv")
    assert [row["Published"] for row in ours] == ["0.8711", "0.9075", "0.9175"]
    assert {row["Encoders that ran"] for row in ours} == {"all-MiniLM-L6-v2"}
    assert all(0.5 < float(row["MAP@5"]) <= float(theirs["MAP@5"]) == 1 for row in ours)
    assert [row["Published"] for row in rows_of(out / "checkthat22-2b.csv")] == ["", ""]
    assert "dev split" in ran.out and "0.459 for simba-2b" in ran.out
    assert rows_of(out / "checkthat22-2b/single-features.csv")[0]["Feature"] == "all-MiniLM-L6-v2"


def test_ptex(data, cli, sets, tmp_path):
    (sets / "semeval25-trial").symlink_to(data / "semeval25-trial")
    (sets / multilingual.NAME).mkdir()
    for path in (data / multilingual.NAME).glob("*.csv"):
        with (
            path.open(encoding="utf-8", newline="") as whole,
            (sets / multilingual.NAME / path.name).open("w", encoding="utf-8", newline="") as part,
        ):
            csv.writer(part).writerows(
                [c[:80] for c in row] for row in islice(csv.reader(whole), 7)
            )
    encoder = published.SMALL_ENGLISH
    ran = cli("reproduce", "ptex", "--out", out := tmp_path / "out", "--encoder", encoder)
    assert [row["Paper's cross"] for row in rows_of(out / "table-1.csv")][:2] == ["0.602", "0.664"]
    assert f"tested on {len(load_set(multilingual.NAME, 'test').posts)} posts" in ran.out
    plain, tuned, _ = rows_of(out / "fine-tuning-checkthat22-2a.csv")
    gain = float(tuned["MAP@5"]) - float(plain["MAP@5"])
    assert f"{gain:+.3f}" in tuned["Gain in MAP@5"] and not plain["Gain in MAP@5"]
