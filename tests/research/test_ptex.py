import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from dejacheck import Archive, FactCheck, Post, read_qrels
from dejacheck.models import hub
from dejacheck.models.base import EncoderSpec, unit
from dejacheck.research.papers.ptex.ensemble import Ensemble
from dejacheck.research.papers.ptex.published import ENCODERS
from dejacheck.research.papers.ptex.task import read_task
from dejacheck.research.papers.ptex.text import clean_for_ptex

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def test_preparation_spares_other_scripts():
    assert (
        clean_for_ptex(r"Caf\u00e9\n\t(open) [now] 🎉 \ud83d\ude00 *** $5!") == "Café open now $5!"
    )
    for text in ("नरेंद्र मोदी ने कहा।", "ดื่มน้ำมะพร้าว", "الحكومة تلغي", "政府将禁止。"):
        assert clean_for_ptex(text) == text


def test_only_the_e5_family_gets_prefixes(tmp_path):
    usages = [hub.read_usage(EncoderSpec(model=name), tmp_path) for name in ENCODERS]
    prefixes = [(usage.query_prefix, usage.document_prefix) for usage in usages]
    assert prefixes == [("", "")] * 3 + [("query: ", "passage: ")] * 3 + [("", "")] * 3


class Table:
    def __init__(self, *rows):
        self.rows = unit(np.array(rows, dtype=np.float32))

    def encode(self, texts, role):
        return self.rows


def test_ensembles():
    same = Ensemble([(3, Table([1, 0])), (4, Table([0, 1]))]).encode(["a"], "query")
    assert same[0] == pytest.approx([0.6, 0.8])
    a, b = Ensemble([(3, Table([1, 0], [1, 0])), (1, Table([1, 0, 0], [0, 1, 0]))]).encode(
        ["a", "b"], "query"
    )
    assert a @ b == pytest.approx(0.75)


def test_an_ensemble_in_a_recipe(write, tmp_path):
    members = f'[{{ model = "{SMALL}", weight = 2 }}, {{ model = "intfloat/e5-small-v2" }}]'
    recipe = 'extends = "ptex"\n[retrievers.cosine]\n'
    recipe += f'encoder = {{ model = "two", backend = "ensemble", members = {members} }}'
    archive = Archive.create(tmp_path / "a", system=write("r.toml", recipe))
    archive.add(
        [FactCheck(id="a", claim="Garlic cures malaria"), FactCheck(id="b", claim="Taxes rose")]
    )
    assert archive.search("Levies went up").matches[0].fact_check.id == "b"


def test_the_reranker_adds_shared_keywords_to_the_cosine_of_english_text(tmp_path):
    record = FactCheck(
        id="a", claim="A cúpula foi cancelada", claim_english="The summit in Paris was cancelled"
    )
    post, scores = Post("Começa hoje", english="A big summit in Paris begins"), {}
    for system in ("ptex", "ptex-rerank"):
        archive = Archive.create(tmp_path / system, system=system, encoder=SMALL)
        archive.add([record])
        scores[system] = archive.search(post).matches[0].score
    assert scores["ptex"] > 0.6
    assert scores["ptex-rerank"] == pytest.approx(0.95 * scores["ptex"] + 0.05 * 2, abs=1e-4)


def test_the_reranker_for_any_language(tmp_path):
    scores = []
    for system in ("ptex", "ptex-rerank-any"):
        archive = Archive.create(tmp_path / system, system=system, encoder=SMALL)
        archive.add([FactCheck(id="a", claim="Narendra resigned")])
        scores.append(archive.search("नरेंद्र ने कहा").matches[0].score)
    assert scores[1] == pytest.approx(0.95 * scores[0] + 0.05, abs=1e-4)


@pytest.fixture
def task(data, tmp_path):
    folder = shutil.copytree(
        data / "semeval25-trial", tmp_path / "task", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    qrels = read_qrels(folder / "trial_data_mapping.csv")
    posts = sorted(map(int, qrels))

    def track(own):
        pool = sorted({int(id) for post in own for id in qrels[str(post)]})
        return {"fact_checks": pool, "posts_train": own[:6], "posts_dev": own[6:]}

    layout = {
        "monolingual": {"one": track(posts[:14]), "two": track(posts[14:28])},
        "crosslingual": track(posts[28:]),
    }
    (folder / "tasks.json").write_text(json.dumps(layout))
    return folder, layout


def test_the_shared_task_in_one_command(cli, task, tmp_path):
    folder, layout = task
    ran = cli("experiment", "semeval", folder, "--out", tmp_path / "out", "--encoder", SMALL)
    assert all(
        f"| {name} |" in ran.out for name in ("one", "two", "monolingual mean", "crosslingual")
    )
    for name, tracks in (
        ("monolingual", layout["monolingual"].values()),
        ("crosslingual", [layout["crosslingual"]]),
    ):
        submitted = json.loads((tmp_path / "out" / f"{name}_predictions.json").read_text())
        assert len(submitted) == sum(len(track["posts_dev"]) for track in tracks)
        for track in tracks:
            for post in track["posts_dev"]:
                assert len(set(submitted[str(post)]) & set(track["fact_checks"])) == 10


def test_ids_that_no_table_has_are_reported(cli, task, tmp_path):
    folder, layout = task
    layout["crosslingual"]["fact_checks"].insert(0, 999)
    layout["crosslingual"]["posts_dev"].append(888)
    (folder / "tasks.json").write_text(json.dumps(layout))
    ran = cli("experiment", "semeval", folder, "--out", tmp_path / "out", "--system", "bm25")
    assert "such as 999" in ran.err and "such as 888" in ran.err
    assert "999" not in (tmp_path / "out" / "crosslingual_predictions.json").read_text()


def test_the_grid(cli, task, tmp_path):
    assert (
        cli("experiment", "ptex", task[0], "--out", tmp_path / "out", "--encoder", SMALL).code == 0
    )
    for name in ("table-1.csv", "table-2.csv"):
        assert len((tmp_path / "out" / name).read_text().splitlines()) == 1 + 4
    assert (tmp_path / "out" / "figure-4.png").stat().st_size > 5000
    assert len(json.loads((tmp_path / "out" / "run.json").read_text())["systems"]) == 8


def test_the_trial_set_runs_as_it_is_fetched(cli, data, tmp_path):
    ran = cli("experiment", "semeval", "--out", tmp_path, "--encoder", SMALL)
    assert "ptex-rerank with all-MiniLM-L6-v2, on the 47 posts" in ran.out
    mono, cross = (
        json.loads((tmp_path / f"{name}_predictions.json").read_text())
        for name in ("monolingual", "crosslingual")
    )
    qrels = read_qrels(data / "semeval25-trial" / "trial_data_mapping.csv")
    assert sorted([*mono, *cross]) == sorted(qrels) and mono and cross
    assert {len(set(ids)) for ids in (mono | cross).values()} == {10}


def test_the_trial_set_is_split_with_no_fact_check_on_both_sides(data):
    task = read_task(data / "semeval25-trial", None, print, needs_training_posts=True)
    train, dev = (
        {id for track in task.tracks.values() for p in track.get(key, ()) for id in task.qrels[p]}
        for key in ("posts_train", "posts_dev")
    )
    assert task.split == "dev" and min(len(train), len(dev)) > 15 and train.isdisjoint(dev)


def test_a_set_that_is_not_fetched_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("DEJACHECK_DATA", str(tmp_path))
    for command in (("experiment", "ptex"), ("reproduce", "ptex"), ("reproduce", "simba")):
        assert "run `dejacheck fetch " in cli(*command, "--out", tmp_path / "out").err


def test_everything_in_tensorflow(tmp_path):
    """TensorFlow and PyTorch do not share a process well, so PyTorch's states go through files."""
    texts = [
        "A short text.",
        "A longer text, with enough tokens to reach the far position buckets. " * 3,
    ]
    for family, name, kind in (
        ("bert", "intfloat/e5-small-v2", "BertModel"),
        ("t5", "google-t5/t5-small", "T5EncoderModel"),
    ):
        folder = hub.model_folder(EncoderSpec(model=name))
        inputs = transformers.AutoTokenizer.from_pretrained(folder)(
            texts, padding=True, return_tensors="pt"
        )
        with torch.no_grad():
            outputs = getattr(transformers, kind).from_pretrained(folder)(
                inputs.input_ids, inputs.attention_mask
            )
        states, mask = outputs.last_hidden_state, inputs.attention_mask
        pooled = outputs.pooler_output if family == "bert" else (states * mask[..., None]).sum(1)
        np.savez(
            tmp_path / family,
            model=name,
            ids=inputs.input_ids,
            mask=mask,
            states=states,
            pooled=pooled,
        )
    checks = Path(__file__).with_name("in_tensorflow.py")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        checks,
        "-o",
        f"cache_dir={tmp_path}",
        f"--basetemp={tmp_path / 'run'}",
    ]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-6000:]
