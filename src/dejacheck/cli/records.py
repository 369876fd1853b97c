"""Commands on single fact-checks: finding, correcting, removing and restoring them."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError

commands = typer.Typer()
Text = Annotated[str | None, typer.Option(metavar="TEXT", show_default=False)]


@commands.command()
def find(
    archive: opt.ArchivePath,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="With none, all are listed.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    as_json: opt.AsJson = False,
    language: opt.Language = None,
    publisher: opt.Publisher = None,
    rating: opt.Rating = None,
    since: opt.Since = None,
    until: opt.Until = None,
    where: opt.Where = None,
) -> None:
    """List fact-checks by their words, newest first.

    A fact-check must have all of the words.

    \b
    Example:
      dejacheck find my-archive lemon water --rating false
    """
    filters = opt.filters(language, publisher, rating, since, until, where)
    page = slice(offset, offset + limit)
    records, total = opt.opened(archive).catalogue.find(" ".join(words or ()), filters, page)
    if as_json:
        console.show_json({"total": total, "fact_checks": [record.to_dict() for record in records]})
        return
    for number, record in enumerate(records, offset + 1):
        console.say(f"{number}. {console.heading(record)}")
        console.say(console.details(record), 3)
    more = f": --offset {offset + limit} gives the next" if offset + limit < total else ""
    console.note(f"{len(records):,} of {total:,} fact-check(s){more}.")


@commands.command()
def edit(
    archive: opt.ArchivePath,
    id: Annotated[str, typer.Argument(metavar="ID", help="The fact-check's id.")],
    claim: Text = None,
    title: Text = None,
    summary: Text = None,
    body: Text = None,
    url: Text = None,
    rating: Text = None,
    publisher: Text = None,
    claimant: Text = None,
    language: Text = None,
    date: Annotated[str | None, typer.Option(metavar="2024-01-31")] = None,
) -> None:
    """Correct fields of a fact-check. An empty text clears one. Later imports leave them alone.

    \b
    Example:
      dejacheck edit my-archive fc-12 --rating Misleading --date 2024-03-01
    """
    given = {"claim": claim, "title": title, "summary": summary, "body": body, "url": url}
    given |= {"rating": rating, "publisher": publisher, "claimant": claimant, "language": language}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if date is not None:
        changes["date"] = opt.day("date", date)
    if not changes:
        raise InputError("name a field to correct, such as --rating False")
    opened = opt.opened(archive)
    record = opened.edit(id, **changes)
    console.say(console.heading(record))
    console.say(console.details(record), 3)


@commands.command()
def remove(
    archive: opt.ArchivePath,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The fact-checks' ids.")],
) -> None:
    """Remove fact-checks. Later imports leave them out, unless they have --replace.

    \b
    Example:
      dejacheck remove my-archive fc-12 fc-31
    """
    opt.opened(archive).remove(*ids)
    console.say(f"{len(set(ids)):,} removed.")


@commands.command()
def history(
    archive: opt.ArchivePath,
    id: Annotated[str, typer.Argument(metavar="ID", help="The fact-check's id.")],
    as_json: opt.AsJson = False,
) -> None:
    """List the earlier versions of a fact-check.

    It also works for one that was removed or withdrawn.

    \b
    Example:
      dejacheck history my-archive fc-12
    """
    versions = opt.opened(archive).history(id)
    if as_json:
        rows = [asdict(v) | {"fact_check": v.fact_check.to_dict()} for v in versions]
        console.show_json({"versions": rows})
        return
    for version in versions:
        console.say(f"{version.number}. {console.heading(version.fact_check)}")
        console.say(f"{console.details(version.fact_check)} · {version.reason} {version.time}", 3)
    if not versions:
        console.say(f"There is no earlier version of {id}.")


@commands.command()
def restore(
    archive: opt.ArchivePath,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The fact-checks' ids.")],
    version: Annotated[
        int | None, typer.Option(help="Its number in `history`; by default the last.")
    ] = None,
) -> None:
    """Bring back overwritten, withdrawn or removed fact-checks.

    \b
    Example:
      dejacheck restore my-archive fc-12 fc-31
    """
    opened = opt.opened(archive)
    for id in dict.fromkeys(ids):
        console.say(f"Restored {id}. {console.heading(opened.restore(id, version))}")
