"""The PTEX paper's tables from the public sets, and a test of its finding that fine-tuning helps.

The trial set is too small to show a gain, so that test runs on two larger sets.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dejacheck.archive.archive import Archive
from dejacheck.formats.files import OnProblem
from dejacheck.formats.trec import Qrels, Run
from dejacheck.records import FactCheck, Post, Progress
from dejacheck.research.evaluation import multilingual
from dejacheck.research.evaluation.compare import bootstrap_interval, compare
from dejacheck.research.evaluation.runs import run_of, set_archive
from dejacheck.research.evaluation.sets import DataSet, load_set
from dejacheck.research.papers.ptex import published
from dejacheck.research.papers.ptex.experiment import grid, system_of, with_reranker
from dejacheck.research.papers.ptex.task import TRIAL, read_task
from dejacheck.research.papers.tables import Table, write_record
from dejacheck.research.training.tuning import tune_encoders
from dejacheck.search.recipes.system import System

METRICS = ("success@10", "map@5")
_FIGURES = ["Success@10", "Gain in Success@10", "MAP@5", "Gain in MAP@5"]


@dataclass(frozen=True)
class Study:
    """A set, with the split that is trained on, and the paper's smallest encoder that suits it."""

    name: str
    training_split: str
    encoder: str
    text: str


ENGLISH = Study("checkthat22-2a", "train", published.SMALL_ENGLISH, "english")
MULTILINGUAL = Study(multilingual.NAME, "tune", published.SMALL_MULTILINGUAL, "original")


def reproduce(
    out: Path,
    encoder: str | None,
    frameworks: Sequence[str],
    device: str,
    seed: int,
    on_problem: OnProblem,
    progress: Progress,
) -> list[Table]:
    """Writes the tables to `out`. Raises `SetupError` at the start if a set is not fetched."""
    task = read_task(Path(TRIAL), None, on_problem, needs_training_posts=True)
    splits = {
        study: (load_set(study.name, study.training_split), load_set(study.name, "test"))
        for study in (ENGLISH, MULTILINGUAL)
    }
    tables = grid(
        task,
        [encoder] if encoder else published.SMALLEST,
        frameworks,
        out,
        device=device,
        seed=seed,
        on_problem=on_problem,
        progress=progress,
    )
    for study, (training, test) in splits.items():
        folder, model, pairs = out / study.name, encoder or study.encoder, _pairs_of(training)
        archive = set_archive(folder / "archive", test.fact_checks, progress)
        rows: list[list[Any]] = []
        systems: dict[str, System] = {}
        for framework in frameworks:
            plain = system_of(framework, model, study.text)
            (folder / framework).mkdir(exist_ok=True)
            tuned, _ = tune_encoders(plain, pairs, folder / framework, seed, progress)
            steps = {
                framework.upper(): plain,
                f"{framework.upper()}, fine-tuned": tuned,
                f"{framework.upper()}, fine-tuned and reranked": with_reranker(tuned),
            }
            runs = {n: _run_with(archive, s, test, device, progress) for n, s in steps.items()}
            rows += _rows_with_gains(runs, test.qrels)
            systems |= steps
        note = (
            f"Trained on {len(pairs):,} pairs, and tested on {len(test.posts):,} posts among "
            f"{len(archive):,} fact-checks. A gain is over the row above, with its 95% interval. "
            f"{published.GAINS}"
        )
        title = f"Fine-tuning {Path(model).name} on {study.name}"
        tables.append(Table(f"fine-tuning-{study.name}", title, ["System", *_FIGURES], rows, note))
        tables[-1].write(out)
        recipes = {name: system.recipe.to_dict() for name, system in systems.items()}
        write_record(folder, systems=recipes, data={"pairs": len(pairs)}, seed=seed)
    return tables


def _pairs_of(data: DataSet) -> list[tuple[Post, FactCheck]]:
    """Each post with one of its fact-checks."""
    records = {record.id: record for record in data.fact_checks}
    answers = ((post, sorted(data.qrels[post.id] & records.keys())) for post in data.posts)
    return [(post, records[ids[0]]) for post, ids in answers if ids]


def _run_with(
    archive: Archive, system: System, test: DataSet, device: str, progress: Progress
) -> Run:
    archive.use_system(system, device=device, progress=progress)
    return run_of(archive, test.posts, progress)


def _rows_with_gains(runs: dict[str, Run], qrels: Qrels) -> Iterator[list[Any]]:
    """Each run's `_FIGURES`. A gain is over the run before it, post by post."""
    earlier = None
    for name, by_metric in compare(runs, qrels, METRICS).per_post.items():
        scores = [np.array(list(by_metric[metric].values())) for metric in METRICS]
        row: list[Any] = [name]
        for at, own in enumerate(scores):
            row += [float(own.mean()), earlier and _gain(own - earlier[at])]
        yield row
        earlier = scores


def _gain(differences: np.ndarray[Any, Any]) -> str:
    low, high = bootstrap_interval(differences)
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"
