"""Commands for other systems: the verifier alone, and a server for assistants."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError, missing_extra
from dejacheck.formats.files import ReadOptions, decode
from dejacheck.records import POST_LIMIT, PairResult, Post, Problem, Progress

commands = typer.Typer()
_STATUSES = {"none": "no match", "no_text": "nothing to compare"}


@commands.command()
def verify(
    post: Annotated[
        str | None, typer.Argument(metavar="[POST]", help="The post; - reads standard input.")
    ] = None,
    claims: Annotated[
        list[str] | None, typer.Argument(metavar="[CLAIM]...", help="Claims that were checked.")
    ] = None,
    fact_checks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fact-checks, each of which is judged.")
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table with the columns post and claim.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv, .xlsx, .jsonl or .parquet file.")
    ] = None,
    as_json: opt.AsJson = False,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The post's day, if it is not today.")
    ] = None,
    system: opt.System = None,
    encoding: opt.Encoding = None,
    unmasked: opt.Unmasked = False,
) -> None:
    """Judge a post against claims, or many pairs, with no archive.

    \b
    Example:
      dejacheck verify "El ajo cura la malaria" "Garlic cures malaria" "Garlic cures flu"
      dejacheck verify --pairs pairs.csv --out verdicts.csv
    """
    from dejacheck.desk.privacy import Privacy
    from dejacheck.formats import output
    from dejacheck.formats.fact_checks import read_fact_checks
    from dejacheck.formats.pairs import read_pair_rows
    from dejacheck.search import verifying

    is_one_post = post is not None and bool(claims or fact_checks) and not pairs
    if not (is_one_post or (pairs and post is None and not (fact_checks or date))):
        raise InputError("give a post with its claims or --fact-checks, or else only --pairs")
    if out:
        output.check_name(out, output.VERDICTS)
    chosen, problems = verifying.system_named(system or "default", None), console.Problems()
    items: list[Any] = list(claims or ())
    if fact_checks:
        items += read_fact_checks(fact_checks, ReadOptions(encoding=encoding), on_problem=problems)
    if pairs:
        items += read_pair_rows(pairs, encoding, problems)
        results: Iterable[PairResult] = verifying.of_pairs(chosen, chosen.thresholds, items)
    else:
        if post == "-":
            post = decode(sys.stdin.buffer.read(4 * POST_LIMIT + 4), "standard input")
        own = Post(post or "", id="1", date=opt.day("date", date))
        results = verifying.of_one_post(chosen, chosen.thresholds, own, items)
    with console.progress_bars() as progress:
        safe = results if unmasked else map(Privacy().result, results)
        found = list(_watched(safe, len(items), problems, progress))
    if out:
        output.write_verdicts(out, found, problems)
        statuses = Counter(result.status for result in found if result.status)
        counts = "".join(f"{count:,} {status}, " for status, count in statuses.most_common())
        console.note(f"Wrote {out}: {counts}{problems.skipped:,} skipped.")
    if as_json:
        console.show_json({"results": [result.to_dict() for result in found]})
    elif not out:
        for number, result in enumerate(found, 1):
            _show(number, result, with_post=bool(pairs))


def _watched(
    results: Iterable[PairResult], total: int, problems: console.Problems, progress: Progress
) -> Iterator[PairResult]:
    for number, result in enumerate(results, 1):
        if result.error:
            problems(Problem(f"pair {number}", result.error))
        progress("verifying", number, total)
        yield result


def _show(number: int, result: PairResult, *, with_post: bool) -> None:
    if not (result.fact_check and result.status):
        return
    console.say(f"{number}. {console.heading(result.fact_check)}")
    if with_post:
        console.say(f"Post: {result.post.text[:300]}", 3)
    sure = [console.probability_text(match) for match in result.matches]
    console.say(" · ".join([_STATUSES.get(result.status, result.status), *sure]), 3)
    for match in result.matches:
        console.show_evidence(match, result)
    for note in result.notes:
        console.say(note, 3)


@commands.command()
def mcp(archive: opt.ArchivePath) -> None:
    """Serve an archive to an assistant, by the Model Context Protocol.

    The assistant starts this command, and talks to it on standard input and output.

    \b
    Example:
      dejacheck mcp /path/to/my-archive
    """
    if not find_spec("mcp"):
        raise missing_extra("mcp", "serving an assistant")
    from dejacheck.assistant.server import server_for

    server_for(opt.opened(archive)).run("stdio")
