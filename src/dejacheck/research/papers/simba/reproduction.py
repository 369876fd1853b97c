"""SimBa's systems and analyses on CheckThat! 2022, beside the figures that its authors give."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.errors import SetupError
from dejacheck.formats.files import OnProblem
from dejacheck.formats.transcripts import with_context
from dejacheck.formats.trec import Run, read_run
from dejacheck.models.load import pin
from dejacheck.records import Problem, Progress
from dejacheck.research.evaluation.compare import compare
from dejacheck.research.evaluation.runs import run_of, set_archive
from dejacheck.research.evaluation.sets import DataSet, fetched_folder, load_set
from dejacheck.research.papers.simba.experiment import analyse
from dejacheck.research.papers.tables import Table, models_of
from dejacheck.research.training.job import fit_scorer
from dejacheck.research.training.labels import Labelled, from_pairs
from dejacheck.search.index.terms import check_tools
from dejacheck.search.recipes.choosing import load_system, with_one_encoder, without_retrievers
from dejacheck.search.recipes.system import System

_HUB_ENCODERS = ("SBERT", "SimCSE")
_ALL_FEATURES = "simba-2b-best"


@dataclass(frozen=True)
class _Row:
    """A built-in system, less any retrievers, with the authors' MAP@5 on the test split."""

    label: str
    system: str
    published: float
    without: frozenset[str] = frozenset()


# The authors' logs have the first figure, and their paper has the others.
_ROWS = {
    "checkthat22-2a": (
        _Row("One encoder alone", "simba-2a", 0.8711, frozenset({"SimCSE", "WordCount"})),
        _Row("simba-2a", "simba-2a", 0.9075),
        _Row("simba-2a-best", "simba-2a-best", 0.9175),
    ),
    "checkthat22-2b": (
        _Row("simba-2b", "simba-2b", 0.459),
        _Row("simba-2b-best", "simba-2b-best", 0.4882),
    ),
}


def reproduce(
    out: Path, encoder: str | None, seed: int, on_problem: OnProblem, progress: Progress
) -> list[Table]:
    """Writes all tables to `out`, and gives those of the systems.

    Raises `SetupError` at the start if a set is not fetched, or a tool is missing.
    """
    splits = {name: _judged_split(name) for name in _ROWS}
    only = encoder or _only_encoder(on_problem)
    everything = _system(_ALL_FEATURES, only)
    tables = []
    for name, split in splits.items():
        training, test = load_set(name, "train"), load_set(name, split)
        archive = set_archive(out / name / "archive", test.fact_checks, progress)
        to_fit = _labelled(archive, training, on_problem)
        rows = []
        for row in _ROWS[name]:
            system = _system(row.system, only, row.without)
            run = _run(archive, system, to_fit, test, seed, progress)
            published = row.published if split == "test" else None
            rows.append([row.label, models_of(system), *_figures(run, test), published])
        tables.append(_table(name, split, [*rows, *_submitted(name, split, test)], test))
        tables[-1].write(out)
        if (transcripts := fetched_folder(name) / "transcripts").is_dir() and split == "test":
            test = replace(test, posts=with_context(test.posts, transcripts))
        cleaning = load_system(_ROWS[name][0].system).recipe.prepare
        archive.use_system(everything.with_recipe(prepare=cleaning), progress=progress)
        analyse(archive, to_fit, _labelled(archive, test, on_problem), out / name, seed, progress)
    return tables


def _judged_split(name: str) -> str:
    """2B's test labels are not published, so a fetched copy has only those of dev."""
    return "test" if (fetched_folder(name) / "test.qrels").exists() else "dev"


def _only_encoder(on_problem: OnProblem) -> str | None:
    """SBERT's model if SimCSE cannot be had, which is reported. None if both can run."""
    dense = load_system("simba-2a").recipe.dense
    try:
        pin(dense["SimCSE"].encoder)
    except SetupError as error:
        on_problem(Problem("SimCSE", error.message.cause))
        return dense["SBERT"].encoder.model
    return None


def _system(name: str, only: str | None, without: frozenset[str] = frozenset()) -> System:
    """With one encoder, or else with the paper's two that are on the hub."""
    system = load_system(name)
    not_on_the_hub = system.recipe.dense.keys() - set(_HUB_ENCODERS)
    system = without_retrievers(system, not_on_the_hub | without)
    check_tools(system.recipe)
    return (with_one_encoder(system, only) if only else system).pinned()


def _labelled(archive: Archive, data: DataSet, on_problem: OnProblem) -> list[Labelled]:
    pairs = ((f"post {post}", post, id, 1.0) for post, ids in data.qrels.items() for id in ids)
    return from_pairs(archive, data.posts, pairs, on_problem)


def _run(
    archive: Archive,
    system: System,
    training: list[Labelled],
    test: DataSet,
    seed: int,
    progress: Progress,
) -> Run:
    archive.use_system(system, progress=progress)
    if not system.can_rank:
        fitted = fit_scorer(archive, training, {}, seed, progress)
        archive.use_system(system.with_fitted(fitted), progress=progress)
    return run_of(archive, test.posts, progress)


def _figures(run: Run, test: DataSet) -> list[Any]:
    figure = compare({"run": run}, test.qrels, ["map@5"]).figures["run"]["map@5"]
    return [figure.value, f"{figure.low:.3f} to {figure.high:.3f}"]


def _submitted(name: str, split: str, test: DataSet) -> Iterator[list[Any]]:
    """The authors' own run, scored on the same labels as ours."""
    path = fetched_folder(name) / f"{split}.simba-submitted.run"
    if path.exists():
        yield ["The authors' submitted run", "theirs", *_figures(read_run(path), test), None]


def _table(name: str, split: str, rows: list[list[Any]], test: DataSet) -> Table:
    note = (
        f"{len(test.posts):,} posts among {len(test.fact_checks):,} fact-checks. The authors' "
        "systems have all-mpnet-base-v2 and sup-simcse-roberta-large, and for 2B also InferSent "
        "and the Universal Sentence Encoder. Their one encoder alone is all-mpnet-base-v2."
    )
    if split != "test":
        published = ", ".join(f"{row.published} for {row.label}" for row in _ROWS[name])
        note += f" The test labels are not public. On those, the authors give {published}."
    header = ["System", "Encoders that ran", "MAP@5", "95% interval", "Published"]
    return Table(name, f"SimBa on {name}, {split} split", header, rows, note)
