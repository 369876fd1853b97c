"""Commands that look posts up."""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import PluginError, is_from_plugin
from dejacheck.formats.files import decode, parse_options
from dejacheck.records import POST_LIMIT, Post, Problem, Result

commands = typer.Typer()


@commands.command()
def demo(system: opt.System = None) -> None:
    """Look up a few posts in a small, invented archive.

    \b
    Example:
      dejacheck demo
    """
    from dejacheck.archive import demo
    from dejacheck.archive.archive import Archive

    console.note("Loading the models. The first run downloads them (about 800 MB).")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        archive = Archive.create(folder, system=system or "default")
        archive.add(demo.fact_checks())
        console.say(
            f"An archive of {len(archive)} fact-checks. They and the posts are all invented."
        )
        for result in archive.match(demo.POSTS, k=1):
            console.say()
            console.say("─" * 72)
            console.say(f"Post: {result.post.text}")
            console.show_result(result)
    console.say()
    console.say("─" * 72)
    console.say("Now with your own files:")
    console.say("dejacheck add my-archive fact-checks.csv", 2)
    console.say('dejacheck search my-archive "the text of a post"', 2)


@commands.command()
def search(
    archive: opt.ArchivePath,
    text: Annotated[
        str, typer.Argument(metavar="[TEXT]", help="The post; - reads standard input.")
    ] = "",
    k: opt.K = 5,
    as_json: opt.AsJson = False,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A screenshot or another picture.")
    ] = None,
    media: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A picture, a clip or a voice note.")
    ] = None,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The post's day, if it is not today.")
    ] = None,
    whisper: opt.Whisper = None,
    language: opt.Language = None,
    publisher: opt.Publisher = None,
    rating: opt.Rating = None,
    since: opt.Since = None,
    until: opt.Until = None,
    where: opt.Where = None,
    translator: opt.Translator = None,
) -> None:
    """Look up one post.

    \b
    Example:
      dejacheck search my-archive "Hot lemon water kills the flu virus"
      dejacheck search my-archive --image screenshot.png --language pt --json
      dejacheck search my-archive --media voice-note.opus
    """
    from dejacheck.desk.privacy import Privacy

    opened = opt.opened(archive)
    filters = opt.filters(language, publisher, rating, since, until, where)
    if text == "-":
        text = decode(sys.stdin.buffer.read(4 * POST_LIMIT + 4), "standard input")
    post = Post(text, image=image, media=media, date=opt.day("date", date))
    result = opened.search(post, k, filters=filters, translator=translator)
    result = Privacy().result(result)
    if as_json:
        console.show_json({k: v for k, v in result.to_dict().items() if k not in {"id", "error"}})
    else:
        console.show_result(result)


@commands.command()
def match(
    archive: opt.ArchivePath,
    posts: opt.PostsPath,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="A .xlsx, .csv, .jsonl, .parquet or .run file, or SemEval's .json."
        ),
    ],
    k: opt.K = 10,
    language: opt.Language = None,
    publisher: opt.Publisher = None,
    rating: opt.Rating = None,
    since: opt.Since = None,
    until: opt.Until = None,
    where: opt.Where = None,
    translator: opt.Translator = None,
    column: opt.Column = None,
    encoding: opt.Encoding = None,
    header_row: opt.HeaderRow = None,
    transcripts: opt.Transcripts = None,
    ray: opt.Ray = None,
    whisper: opt.Whisper = None,
    unmasked: opt.Unmasked = False,
) -> None:
    """Look up a file of posts.

    \b
    Example:
      dejacheck match my-archive tips.csv --out results.xlsx
      dejacheck match my-archive queries.tsv --out mine.run
    """
    from dejacheck.archive.scaling import on_cores
    from dejacheck.desk import results_sheet
    from dejacheck.desk.batch import each_once
    from dejacheck.desk.privacy import Privacy
    from dejacheck.formats import output, submission
    from dejacheck.formats.posts import posts_of, read_sheets
    from dejacheck.formats.transcripts import with_context

    opened = opt.opened(archive)
    filters = opt.filters(language, publisher, rating, since, until, where)
    suffix = output.check_name(out, output.RESULTS)
    is_workbook = suffix == ".xlsx"
    k = min(k, results_sheet.SHOWN) if is_workbook else k
    k = submission.LENGTH if suffix == ".json" else k
    problems = console.Problems()
    options = parse_options(column, encoding, header_row=header_row)
    sheets = read_sheets(posts, options, problems, keeps_looks=is_workbook)
    found, privacy = posts_of(sheets), Privacy(sheets)
    if not unmasked:
        privacy.report_new_ids(posts, problems)
    if transcripts:
        found = with_context(found, transcripts)
    statuses: Counter[str] = Counter()
    notes: Counter[str] = Counter()
    failures: list[str] = []

    def watched(results: Iterator[Result]) -> Iterator[Result]:
        for done, result in enumerate(results, 1):
            if is_from_plugin(result.error):
                failures.append(result.post.id)
            if result.error:
                shown = result if unmasked else privacy.result(result)
                problems(Problem(f"{posts}, post {shown.post.id}", shown.error or ""))
            else:
                statuses[result.status or "ranked"] += 1
            notes.update(result.notes)
            progress("matching", done, len(found))
            yield result

    def looked_up(distinct: list[Post]) -> Iterator[Result]:
        if ray is None:
            return on_cores.match(opened, distinct, k, filters, translator)
        from dejacheck.archive.scaling import on_ray

        return on_ray.match(opened, ray, distinct, k, filters, translator)

    with console.progress_bars() as progress:
        results = watched(each_once(found, looked_up))
        if is_workbook:
            results_sheet.write_results_sheet(
                out, opened, sheets, results, problems, is_masked=not unmasked
            )
        else:
            written = results if unmasked else map(privacy.result, results)
            if suffix == ".json":
                unread = (row.given_id for sheet in sheets for row in sheet.rows if row.note)
                ids = [id if unmasked else privacy.id(id) for id in unread if id]
                pool = opened.catalogue.find("", filters, slice(submission.LENGTH))[0]
                submission.write_results(out, written, ids, [each.id for each in pool], problems)
            else:
                output.write_results(out, written, opened.info().system, problems)
    for text, count in notes.items():
        console.note(text if count == statuses.total() else f"{count:,} post(s): {text}")
    counts = "".join(f"{count:,} {status}, " for status, count in statuses.most_common())
    console.note(f"Wrote {out}: {counts}{problems.skipped:,} skipped.")
    if failures and not statuses:
        raise PluginError("no post was answered, since a plugin failed")
