"""Commands that measure and train systems."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError

commands = typer.Typer()


@commands.command()
def evaluate(
    paths: Annotated[
        list[Path], typer.Argument(metavar="RUN... QRELS", help="Runs, then the judgements.")
    ],
    metric: Annotated[
        list[str] | None, typer.Option(help="Only this metric, such as map@5.")
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Score runs, with 95% intervals and a paired test against the first.

    \b
    Example:
      dejacheck evaluate baseline.run mine.run test.qrels
    """
    from dejacheck.evaluation.compare import compare
    from dejacheck.evaluation.metrics import DEFAULT_METRICS
    from dejacheck.formats.trec import read_qrels, read_run

    if len(paths) < 2:
        raise InputError("give at least one run, and then the qrels: evaluate mine.run test.qrels")
    problems = console.Problems()
    runs = [read_run(path, on_problem=problems) for path in paths[:-1]]
    qrels = read_qrels(paths[-1], on_problem=problems)
    compared = dict(
        zip(map(str, paths), compare(runs, qrels, metric or DEFAULT_METRICS), strict=False)
    )
    for path, run in zip(paths, runs, strict=False):
        if missing := sorted(qrels.keys() - run.keys()):
            console.note(
                f"{path} lacks {len(missing):,} judged post(s), which score 0: {', '.join(missing[:5])}"
            )
    if as_json:
        console.show_json(
            {path: {m: asdict(f) for m, f in found.items()} for path, found in compared.items()}
        )
        return
    for path, figures in compared.items():
        console.say(f"{path} ({len(qrels):,} judged posts)")
        for name, figure in figures.items():
            label = name.capitalize() if name.startswith(("success", "recall")) else name.upper()
            test = "" if figure.p_value is None else f"  p = {figure.p_value:.4f}"
            print(f"  {label:<11}{figure.value:.4f}  [{figure.low:.3f}, {figure.high:.3f}]{test}")
