import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dejacheck import Archive, FactCheck, InputError
from dejacheck.archive import store_of
from dejacheck.search import dense
from dejacheck.store.arrays import map_arrays
from tests import invented
from tests.invented import CLAIMS

SCRIPT = """
from dejacheck import Archive
from tests import invented
Archive.create({!r}, system="english").add(invented.numbered(7000), embed=False)
"""


def index_of(folder):
    (file,) = (folder / "index").iterdir()
    return map_arrays(file)


def test_workers_write_the_same_index_from_a_script_with_no_main_guard(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    for threads in "13":
        monkeypatch.setenv("DEJACHECK_THREADS", threads)
        (script := tmp_path / "script.py").write_text(SCRIPT.format(str(tmp_path / threads)))
        subprocess.run([sys.executable, script], check=True)
    np.testing.assert_equal(index_of(tmp_path / "1"), index_of(tmp_path / "3"))


def test_workers_match_a_long_file_as_one_process_does(archive, cli, write, monkeypatch):
    claims = [record.claim for record in invented.fact_checks() if record.claim]
    texts = [f"{claims[n % len(claims)]} {n}" if n % 8 == 0 else "!" * n for n in range(400)]
    texts[77] = "long " * 100_000
    posts = write("posts.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    outputs, in_children = [], []
    for threads in "12":
        monkeypatch.setenv("DEJACHECK_THREADS", threads)
        out, before = posts.with_name(f"{threads}.jsonl"), os.times().children_user
        ran = cli("match", archive.path, posts, "--out", out, "-k", 2, "--language", "en")
        assert ran.code == 0 and "1 skipped" in ran.err
        outputs.append(out.read_text(encoding="utf-8"))
        in_children.append(os.times().children_user > before)
    assert in_children == [False, True]
    assert outputs[0] == outputs[1] and '"status": "match"' in outputs[0]


def test_a_wrong_number_of_threads_is_named(bm25, monkeypatch):
    monkeypatch.setenv("DEJACHECK_THREADS", "all")
    with pytest.raises(InputError, match="DEJACHECK_THREADS"):
        bm25.add(invented.numbered(1))


def test_ten_more_records_leave_the_large_files_alone(bm25):
    bm25.add(invented.numbered(2000))
    before = set((bm25.path / "index").iterdir())
    bm25.add(invented.numbered(10, 2000))
    (new,) = set((bm25.path / "index").iterdir()) - before
    assert all(path.stat().st_size > 20 * new.stat().st_size for path in before)
    assert bm25.search("item2007").matches[0].fact_check.id == "n2007"


def test_a_post_gets_the_same_answer_alone_and_among_others(archive):
    long = " ".join(f"On day {n} we walked to another village for bread." for n in range(40))
    posts = [*CLAIMS.values(), "🙂", f"{long} {CLAIMS['garlic']}", "Good morning!"]
    assert list(archive.match(posts)) == [archive.search(post) for post in posts]


def test_the_int8_pass_is_near_the_exact_cosines(archive):
    with store_of(archive).reading() as (_, index):
        queries = index.system.encoder("multilingual").encode(list(CLAIMS.values()), "query")
        exact = queries @ index.vectors("multilingual", np.arange(index.size)).T
        rough = [found.values for found in dense.cosines_of(index, "multilingual", queries)]
    assert np.abs(rough - exact).max() < 0.003


def test_a_replica_answers_exactly_as_its_archive(tmp_path):
    """Removed records count towards word frequencies, so a rebuilt index would differ."""
    archive = Archive.create(tmp_path / "archive", system="bm25")
    archive.add([*invented.numbered(600), FactCheck(id="gone", claim="Report on item7")])
    archive.remove("gone")
    assert archive.backup(tmp_path / "replica").search("item7") == archive.search("item7")
