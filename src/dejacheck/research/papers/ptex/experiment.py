"""The PTEX paper's grid of experiments: its tables 1 and 2 and its figure 4."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from dejacheck.errors import InputError, SetupError
from dejacheck.formats.files import OnProblem, whole_file
from dejacheck.records import Problem, Progress
from dejacheck.research.papers.ptex import published, semeval
from dejacheck.research.papers.ptex.task import CROSS, Task
from dejacheck.research.papers.tables import Table, require_plots, write_record
from dejacheck.research.training.tuning import tunable, tune_encoders
from dejacheck.search.index.terms import check_tools
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.system import System

_RERANKERS = {"english": "ptex-rerank", "original": "ptex-rerank-any"}
_FEWEST_PAIRS = 4


@dataclass(frozen=True)
class Cell:
    framework: str
    encoder: str
    tuned: bool
    text: str
    reranked: bool
    mono: float | None
    cross: float | None

    @property
    def key(self) -> published.Key:
        return self.framework, self.encoder, self.tuned, self.text

    @property
    def labels(self) -> list[str]:
        return [self.framework.upper(), self.encoder, "yes" if self.tuned else "no", self.text]


def system_of(framework: str, encoder: str, text: str) -> System:
    """`text` is `english` or `original`. Raises `SetupError` if the encoder cannot be had."""
    system = load_system(framework, encoder)
    prepare = system.recipe.prepare.model_copy(update={"text": text})
    return System(system.recipe.model_copy(update={"prepare": prepare}), system.parts).pinned()


def with_reranker(system: System) -> System:
    return system.with_recipe(
        scorer=load_system(_RERANKERS[system.recipe.prepare.text]).recipe.scorer
    )


def available(encoders: Sequence[str], on_problem: OnProblem) -> list[str]:
    """Those that can be had. The others are reported. Raises `SetupError` if none is left."""
    found: list[str] = []
    for encoder in encoders:
        try:
            system_of("ptex", encoder, "english")
        except SetupError as error:
            if not found and encoder == encoders[-1]:
                raise
            on_problem(Problem(encoder, error.message.cause))
        else:
            found.append(encoder)
    return found


def grid(
    task: Task,
    encoders: Sequence[str],
    frameworks: Sequence[str],
    out: Path,
    *,
    device: str,
    seed: int,
    on_problem: OnProblem,
    progress: Progress,
) -> list[Table]:
    """Run each framework and encoder with and without tuning and reranking. Writes to `out`."""
    judged = {post for track in task.tracks for post in task.asked(track)}
    training = {
        post for track in task.tracks.values() for post in track.get("posts_train", ())
    } - judged
    ids = [
        (p, a) for p in sorted(training) if p in task.posts for a in sorted(task.qrels.get(p, ()))
    ]
    if len(ids) < _FEWEST_PAIRS or judged.isdisjoint(task.qrels):
        raise InputError(f"the grid needs pairs for both posts_train and posts_{task.split}")
    require_plots()
    check_tools(load_system("ptex-rerank").recipe)
    for framework in frameworks:
        tunable(load_system(framework))
    usable = available(encoders, on_problem)
    archive = semeval.task_archive(task, out / "archive", on_problem, progress)
    pairs = [(task.posts[post], record) for post, id in ids if (record := archive.get(id))]
    recipes = []

    def cells() -> Iterator[Cell]:
        for number, (framework, encoder, text) in enumerate(
            product(frameworks, usable, _RERANKERS)
        ):
            plain = system_of(framework, encoder, text)
            folder = out / "models" / f"{number}-{framework}-{Path(encoder).name}-{text}"
            folder.mkdir(parents=True, exist_ok=True)
            tuned, _ = tune_encoders(plain, pairs, folder, seed, progress)
            for system, reranked in product((plain, tuned), (False, True)):
                variant = with_reranker(system) if reranked else system
                recipes.append(variant.recipe.to_dict())
                runs = semeval.run_tracks(archive, task, variant, device, progress)
                found = semeval.successes(task, runs)
                mono, cross = found["monolingual"], found[CROSS]
                yield Cell(framework, encoder, system is tuned, text, reranked, mono, cross)

    results = list(cells())
    notes = [
        f"Ours are for {task.description}, after training on {len(pairs):,} pairs.",
        task.note,
        published.NOTE,
        *(f"{encoder} could not be had." for encoder in encoders if encoder not in usable),
    ]
    tables = _tables(results[::2], results[1::2], " ".join(filter(None, notes)))
    for table in tables:
        table.write(out)
    _draw([c for c in results[::2] if c.text == "english"], out / "figure-4.png")
    write_record(out, systems=recipes, data=task.facts | {"pairs": len(pairs)}, seed=seed)
    return tables


def _tables(plain: list[Cell], reranked: list[Cell], note: str) -> list[Table]:
    header, unknown = ["Framework", "Encoder", "Fine-tuned", "Text"], (None, None)
    return [
        Table(
            "table-1",
            "Table 1: Success@10 without reranking",
            [*header, "Mono", "Cross", "Paper's mono", "Paper's cross"],
            [[*c.labels, c.mono, c.cross, *published.TABLE_1.get(c.key, unknown)] for c in plain],
            note,
        ),
        Table(
            "table-2",
            "Table 2: cross-lingual Success@10 before and after reranking",
            [*header, "Before", "After", "Paper's before", "Paper's after"],
            [
                [*a.labels, a.cross, b.cross, *published.TABLE_2.get(a.key, unknown)]
                for a, b in zip(plain, reranked, strict=True)
            ],
            note,
        ),
    ]


def _draw(cells: list[Cell], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 5), layout="constrained")
    names = [f"{Path(c.encoder).name} ({c.framework.upper()})" for c in cells if c.tuned]
    places = np.arange(len(names))
    for axes, track in zip(figure.subplots(1, 2, sharey=True), ("cross", "mono"), strict=True):
        for tuned, label in ((False, "Not fine-tuned"), (True, "Fine-tuned")):
            values = [getattr(cell, track) or 0 for cell in cells if cell.tuned == tuned]
            offset = 0.2 if tuned else -0.2
            axes.bar_label(axes.bar(places + offset, values, 0.4, label=label), fmt="%.2f")
        axes.set_xticks(places, names, rotation=30, ha="right")
        axes.set(title=f"{track.capitalize()}lingual", ylabel="Success@10", ylim=(0, 1.1))
    axes.legend(loc="lower right")
    with whole_file(path) as draft:
        figure.savefig(draft)
