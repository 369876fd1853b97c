"""Commands that rerun the papers' experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt

if TYPE_CHECKING:
    from dejacheck.research.papers.tables import Table

commands = typer.Typer()
experiments = typer.Typer(no_args_is_help=True)
commands.add_typer(experiments, name="experiment")
Out = Annotated[Path, typer.Option(metavar="FOLDER", help="Where the tables and files go.")]
TaskFolder = Annotated[
    Path,
    typer.Argument(
        metavar="[FOLDER]", help="The shared task's folder. By default, the fetched trial set."
    ),
]
Split = Annotated[
    str | None, typer.Option(metavar="train|dev|test", help="By default test, else dev.")
]
Tide = Annotated[bool, typer.Option("--tide", help="Run TIDE as well as PTEX.")]
_TRIAL = Path("semeval25-trial")


def _show(tables: "list[Table]") -> None:
    print("\n".join(table.markdown() for table in tables))


@experiments.callback()
def _experiments() -> None:
    """Rerun the experiments of the SimBa and PTEX papers.

    \b
    Example:
      dejacheck fetch semeval25-trial
      dejacheck experiment semeval --out results
    """


@experiments.command()
def simba(
    archive: opt.ArchivePath,
    train: Annotated[
        tuple[Path, Path], typer.Option(metavar="POSTS QRELS", help="What to fit on.")
    ],
    test: Annotated[
        tuple[Path, Path], typer.Option(metavar="POSTS QRELS", help="What to measure on.")
    ],
    out: Out,
    transcripts: opt.Transcripts = None,
    seed: opt.Seed = 0,
) -> None:
    """Write the SimBa paper's kinds of table for a labelled set.

    \b
    Example:
      dejacheck add claims vclaims/ --system simba-2b-best
      dejacheck experiment simba claims --train a.tsv a.qrels --test b.tsv b.qrels --out tables
    """
    from dejacheck.formats.posts import read_posts
    from dejacheck.formats.transcripts import with_context
    from dejacheck.research.papers.simba.experiment import analyse
    from dejacheck.research.training.labels import from_files

    opened = opt.opened(archive)
    problems = console.Problems()
    fitted = from_files(opened, read_posts(train[0], on_problem=problems), train[1], problems)
    posts = read_posts(test[0], on_problem=problems)
    judged = from_files(
        opened, with_context(posts, transcripts) if transcripts else posts, test[1], problems
    )
    with console.progress_bars() as progress:
        opened.embed(progress=progress)
        tables = analyse(opened, fitted, judged, out, seed, progress)
    _show(tables[:-1])


@experiments.command()
def semeval(
    out: Out,
    folder: TaskFolder = _TRIAL,
    system: opt.System = "ptex-rerank",
    encoder: opt.Encoder = None,
    split: Split = None,
    device: opt.Device = "cpu",
) -> None:
    """Run both tracks of SemEval-2025 Task 7, and write the submission files.

    \b
    Example:
      dejacheck experiment semeval semeval-2025/ --out results --system ptex-rerank
    """
    from dejacheck.research.papers.ptex.semeval import shared_task
    from dejacheck.research.papers.ptex.task import read_task
    from dejacheck.search.recipes.choosing import load_system

    problems = console.Problems()
    chosen, task = load_system(system or "ptex-rerank", encoder), read_task(folder, split, problems)
    with console.progress_bars() as progress:
        table = shared_task(task, chosen, out, device, problems, progress)
    _show([table])


@experiments.command()
def ptex(
    out: Out,
    folder: TaskFolder = _TRIAL,
    encoder: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL",
            help="Repeat it for several. By default the paper's nine, or its two smallest.",
        ),
    ] = None,
    tide: Tide = False,
    split: Split = None,
    device: opt.Device = "cpu",
    seed: opt.Seed = 0,
) -> None:
    """Write the PTEX paper's tables 1 and 2 and its figure 4.

    Each encoder runs fine-tuned and not, on English and original text, reranked and not.

    \b
    Example:
      dejacheck experiment ptex semeval-2025/ --out grid --encoder intfloat/e5-small-v2
    """
    from dejacheck.research.papers.ptex import published
    from dejacheck.research.papers.ptex.experiment import grid
    from dejacheck.research.papers.ptex.task import read_task

    problems = console.Problems()
    task = read_task(folder, split, problems, needs_training_posts=True)
    with console.progress_bars() as progress:
        tables = grid(
            task,
            encoder or (published.ENCODERS if task.is_official else published.SMALLEST),
            ["ptex", "tide"] if tide else ["ptex"],
            out,
            device=device,
            seed=seed,
            on_problem=problems,
            progress=progress,
        )
    _show(tables)


reproductions = typer.Typer(no_args_is_help=True)
commands.add_typer(reproductions, name="reproduce")


@reproductions.callback()
def _reproductions() -> None:
    """Make a paper's tables from public sets, beside its figures.

    \b
    Example:
      dejacheck fetch
      dejacheck reproduce simba --out simba-tables
    """


@reproductions.command("simba")
def reproduce_simba(out: Out, encoder: opt.Encoder = None, seed: opt.Seed = 0) -> None:
    """Run SimBa's four systems and its analyses on CheckThat! 2022 2A and 2B.

    \b
    Example:
      dejacheck fetch checkthat22-2a checkthat22-2b
      dejacheck reproduce simba --out simba-tables
    """
    from dejacheck.research.papers.simba.reproduction import reproduce

    with console.progress_bars() as progress:
        _show(reproduce(out, encoder, seed, console.Problems(), progress))
    console.note(f"The tables of single features, feature sets and classifiers are in {out}.")


@reproductions.command("ptex")
def reproduce_ptex(
    out: Out,
    encoder: opt.Encoder = None,
    tide: Tide = False,
    device: opt.Device = "cpu",
    seed: opt.Seed = 0,
) -> None:
    """Run PTEX's grid on the trial set, and test its fine-tuning on two larger sets.

    \b
    Example:
      dejacheck fetch semeval25-trial checkthat22-2a checkthat25-multilingual
      dejacheck reproduce ptex --out ptex-tables
    """
    from dejacheck.research.papers.ptex.reproduction import reproduce

    frameworks = ["ptex", "tide"] if tide else ["ptex"]
    with console.progress_bars() as progress:
        _show(reproduce(out, encoder, frameworks, device, seed, console.Problems(), progress))
