"""Commands that measure and train systems."""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError
from dejacheck.formats.files import parse_options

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
    posts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The posts, for figures by language.")
    ] = None,
    per_post: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Each post's scores, as .csv or .xlsx.")
    ] = None,
    unmasked: opt.Unmasked = False,
) -> None:
    """Score runs against qrels.

    Each figure has a 95% interval, and a paired test against the first run.

    \b
    Example:
      dejacheck evaluate baseline.run mine.run test.qrels
    """
    from dejacheck.desk.privacy import Privacy
    from dejacheck.formats.output import check_name
    from dejacheck.formats.post_rows import Row, Sheet
    from dejacheck.formats.posts import read_posts
    from dejacheck.formats.sheets import write_sheet
    from dejacheck.formats.trec import read_qrels, read_run
    from dejacheck.records import Post
    from dejacheck.research.evaluation.compare import compare
    from dejacheck.research.evaluation.metrics import DEFAULT_METRICS

    if len(paths) < 2:
        raise InputError("give at least one run, and then the qrels: evaluate mine.run test.qrels")
    problems, metrics = console.Problems(), metric or DEFAULT_METRICS
    runs = {str(path): read_run(path, on_problem=problems) for path in paths[:-1]}
    with warnings.catch_warnings(record=True, action="always") as caught:
        whole = compare(runs, read_qrels(paths[-1], on_problem=problems), metrics)
    for warning in caught or ():
        console.note(warning.message)
    if per_post:
        check_name(per_post, (".csv", ".tsv", ".xlsx"))
        privacy = Privacy([Sheet(rows=[Row([], Post(id=id)) for id in whole.posts])])
        if not unmasked:
            privacy.report_new_ids(paths[-1], problems)
        ids = {post: post if unmasked else privacy.id(post) for post in whole.posts}
        rows = (
            [name, ids[post], *(scores[post] for scores in found.values())]
            for name, found in whole.per_post.items()
            for post in whole.posts
        )
        write_sheet(per_post, ["run", "post_id", *dict.fromkeys(metrics)], rows, problems)
    languages = whole.by_language(read_posts(posts, on_problem=problems)) if posts else {}
    parts = {"": whole} | {f" [{language}]": part for language, part in languages.items()}
    shown = {
        name + language: (len(part.posts), figures)
        for language, part in parts.items()
        for name, figures in part.figures.items()
    }
    if as_json:
        console.show_json(
            {name: {m: asdict(f) for m, f in found.items()} for name, (_, found) in shown.items()}
        )
        return
    for file, (count, figures) in shown.items():
        console.say(f"{file} ({count:,} judged posts)")
        for name, figure in figures.items():
            label = name.capitalize() if name.startswith(("success", "recall")) else name.upper()
            print(f"  {label.replace('NDCG', 'nDCG'):<11}{figure}")


@commands.command()
def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[SET]...", help="By default, all of them.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A server to use in place of GitHub's.")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Only show the sets.")] = False,
) -> None:
    """Download the public benchmark sets, and show their terms.

    \b
    Example:
      dejacheck fetch checkthat22-2a
    """
    from dejacheck.research.evaluation import fetching, sets

    if unknown := set(names or ()) - sets.sources().keys():
        raise InputError(f"there is no set {min(unknown)}: use {', '.join(sets.sources())}")
    failed = False
    for name in names or sets.sources():
        source, folder = sets.sources()[name], sets.data_folder() / name
        console.say(f"{name}, from {source.repository}. {source.terms}")
        try:
            if not only_list and not fetching.is_fetched(source, folder):
                with console.progress_bars() as progress:
                    fetching.fetch_set(source, folder, mirror or fetching.SITE, progress)
        except InputError as error:
            console.note(f"dejacheck: {error}")
            failed = True
        console.say(f"In {folder}" if fetching.is_fetched(source, folder) else "Not here.", 2)
    raise typer.Exit(1 if failed else 0)


@commands.command()
def train(
    archive: opt.ArchivePath,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="A new folder for the trained system.")
    ],
    posts: Annotated[
        Path | None, typer.Argument(metavar="[POSTS]", help="A file of posts.")
    ] = None,
    qrels: Annotated[
        Path | None, typer.Argument(metavar="[QRELS]", help="Their known fact-checks.")
    ] = None,
    part: Annotated[
        str | None,
        typer.Option(
            metavar="encoder|scorer|both|calibration",
            help="By default the scorer, if it is a fitted one.",
        ),
    ] = None,
    seed: opt.Seed = 0,
    column: opt.Column = None,
    header_row: opt.HeaderRow = None,
) -> None:
    """Train an archive's system on your pairs and stored feedback.

    After an interruption, the same command goes on from its last checkpoint.

    \b
    Example:
      dejacheck train my-archive posts.csv pairs.csv --out trained --part both
      dejacheck upgrade my-archive --system trained
    """
    from dejacheck.formats.posts import read_posts
    from dejacheck.research.training import job, labels

    opened = opt.opened(archive)
    problems = console.Problems()
    labelled = labels.from_feedback(opened)
    if posts:
        if not qrels:
            raise InputError(
                "give the pairs after the posts: train ARCHIVE POSTS QRELS --out FOLDER"
            )
        found = read_posts(posts, parse_options(column, header_row=header_row), on_problem=problems)
        labelled += labels.from_files(opened, found, qrels, problems)
    with console.progress_bars() as progress:
        outcome = job.train(opened, labelled, out, part, seed, progress)
    console.say(f"Trained the {' and the '.join(outcome.parts)} on {outcome.trained_on:,} posts.")
    if outcome.brier:
        console.say("Error of the probabilities (Brier score), on verdicts that were held out:")
        console.say("before {:.4f}, after {:.4f}".format(*outcome.brier), 2)
    if outcome.after:
        console.say(f"On {outcome.held_out:,} posts about other fact-checks:")
    for metric, after in outcome.after.items():
        before = f"{outcome.before[metric]:.4f}" if outcome.before else "not fitted"
        console.say(f"{metric}: before {before}, after {after:.4f}", 2)
    if outcome.is_worse:
        console.say(
            f"The result is worse than before. It is in {out}, but keep your present system."
        )
    else:
        console.say(f"To use it: dejacheck upgrade {archive} --system {out}")
