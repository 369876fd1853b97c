import os
import subprocess
import sys
from pathlib import Path

import pytest

import dejacheck
from dejacheck import Archive, FactCheck, Filters, Post, SetupError

RECORDS = [
    FactCheck(id="tea", claim="Cold tea cures a fever", rating="False"),
    FactCheck(id="tax", claim="The tax on tea was doubled last year", rating="True"),
    FactCheck(id="sun", claim="Sunlight kills every virus", rating="False"),
]


class Longest:
    def rerank(self, post, fact_checks):
        return [len(each.claim) for each in fact_checks]


class Fixed:
    def retrieve(self, post, k):
        return {"sun": -1.0, "tax": -3.0, "gone": -2.0}


def made(write, recipe, **plugins):
    path = write("mine.toml", recipe)
    archive = Archive.create(path.with_name("archive"), system=path, plugins=plugins)
    archive.add(RECORDS)
    return archive


def ids(archive, post="cold tea cures fever", **options):
    return [match.fact_check.id for match in archive.search(post, **options).matches]


def test_a_reranker_reorders_the_best(write):
    archive = made(write, 'extends = "bm25"\nreranker.plugin = "mine"', mine=Longest())
    assert ids(archive) == ["tax", "tea"] and ids(archive, k=1) == ["tax"]
    with pytest.raises(SetupError, match="needs a method"):
        ids(Archive(archive.path, plugins={"mine": Fixed()}))


def test_a_retriever_alone_obeys_filters_and_removals(write):
    recipe = 'retrievers.own = { kind = "python", plugin = "mine" }\nscorer.weights = { own = 1 }'
    archive = made(write, recipe, mine=Fixed())
    assert ids(archive) == ["sun", "tax"]
    assert ids(archive, filters=Filters(rating="true")) == ["tax"]
    archive.remove("sun")
    assert ids(archive) == ["tax"]


def test_an_archive_runs_no_code_that_the_user_has_not_named(write, tmp_path, monkeypatch, cli):
    code = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n"
    write("own_code.py", f"{code}from tests.search.test_plugins import Longest")
    monkeypatch.syspath_prepend(tmp_path)
    archive = made(write, 'extends = "bm25"\nreranker.plugin = "own_code:Longest"')
    assert cli("info", archive.path).code == cli("check", archive.path).code == 0
    assert "DEJACHECK_PLUGINS=own_code:Longest" in cli("search", archive.path, "cold tea").err
    assert not (tmp_path / "ran").exists()
    monkeypatch.setenv("DEJACHECK_PLUGINS", "own_code:Longest")
    assert ids(archive) == ["tax", "tea"] and (tmp_path / "ran").exists()


def test_a_cross_encoder_from_the_hub(write):
    from sentence_transformers import CrossEncoder

    name, post = "cross-encoder/ms-marco-MiniLM-L6-v2", "Did the duty on tea go up?"
    archive = made(write, f'extends = "bm25"\nreranker.model = "{name}"')
    matches = archive.search(post).matches
    assert [match.fact_check.id for match in matches] == ["tax", "tea"]
    expected = CrossEncoder(name).predict([(post, match.fact_check.claim) for match in matches])
    assert [match.score for match in matches] == pytest.approx(list(expected), abs=1e-3)


def test_a_model_that_is_cached_by_its_commit_works_offline(tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    Archive.create(tmp_path / "fetches", system="english")
    cached = Path(HF_HUB_CACHE, name := "models--intfloat--e5-small-v2")
    (own := tmp_path / "hub" / name).mkdir(parents=True)
    for part in ("blobs", "snapshots"):
        (own / part).symlink_to(cached / part)
    code = "import dejacheck as d; d.Archive.create('a', encoder='intfloat/e5-small-v2')"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(own.parent)}
    subprocess.run([sys.executable, "-c", code], env=offline, cwd=tmp_path, check=True)
    assert Archive(tmp_path / "a").info().encoders == ("intfloat/e5-small-v2",)


def test_scan_cluster_and_train_in_python(archive, tmp_path):
    records = [record for record in archive if record.claim]
    claim = records[0].claim
    found = list(dejacheck.scan(archive, f"HOST: Good evening to you all.\nGUEST: {claim}"))
    assert [f.sentence.speaker for f in found if f.matches] == ["GUEST"]
    groups = dejacheck.cluster(archive, [claim, "The harbour froze over in July", claim.upper()])
    assert [([p.id for p in g.posts], g.status) for g in groups] == [
        (["1", "3"], "match"),
        (["2"], "none"),
    ]
    posts = [
        Post(f"{start} {r.claim}", id=start + r.id) for r in records for start in ("Wow", "So")
    ]
    qrels = {post.id: {post.id.removeprefix("Wow").removeprefix("So"): 1} for post in posts}
    outcome = dejacheck.train(archive, posts, qrels, out=tmp_path / "trained")
    assert outcome.trained_on + outcome.held_out == len(posts)
    assert Archive.create(tmp_path / "new", system=tmp_path / "trained").info().calibrated


def test_the_example(data):
    example = Path(__file__).parents[2] / "examples" / "rerank.py"
    ran = subprocess.run(
        [sys.executable, example, "--others", "200"], capture_output=True, text=True, check=True
    )
    rows = [line.split() for line in ran.stdout.splitlines()]
    assert [row[0] for row in rows] == ["199", "ptex", "bm25", "mine"]
    assert all(float(row[1]) > 0.8 for row in rows[1:]) and rows[2][1] != rows[3][1]
