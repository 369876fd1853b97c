"""Commands that keep an archive fresh."""

from typing import TYPE_CHECKING, Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.cli.inbox import report_waiting_stories

if TYPE_CHECKING:
    from dejacheck.archive.archive import Archive
    from dejacheck.ingest.feeds.sources import Source

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True)
commands.add_typer(group, name="sources")


@group.callback()
def _sources() -> None:
    """Name the links that `refresh` reads.

    \b
    Example:
      dejacheck sources add my-archive https://example.org/feed
    """


@group.command()
def add(
    archive: opt.ArchivePath,
    links: Annotated[
        list[str],
        typer.Argument(metavar="LINK...", help="A file, feed, sitemap, WordPress or Google API."),
    ],
    only: Annotated[str, typer.Option(help="Read only pages whose link has this text.")] = "",
    sync: Annotated[
        bool, typer.Option("--sync", help="Withdraw what a file no longer has.")
    ] = False,
    pictures: Annotated[
        bool, typer.Option("--pictures", help="Fetch the pictures that ClaimReview names.")
    ] = False,
    system: opt.System = None,
) -> None:
    """Add sources. A new folder becomes an empty archive.

    \b
    Example:
      dejacheck sources add my-archive https://example.org/sitemap.xml --only /fact-check/
    """
    from dejacheck.archive.archive import Archive
    from dejacheck.ingest.feeds import sources

    for link in links:
        sources.check_link(link)
    opened = Archive.create(archive, system=system or "default", exist_ok=True)
    for link in links:
        source = sources.add(opened, link, sync=sync, only=only, pictures=pictures)
        console.say(f"Source {source.id}: {source.url}")
    console.note(f"`dejacheck refresh {archive}` reads them.")


def _show(source: "Source", archive: "Archive") -> None:
    counts = ", ".join(f"{n:,} {name}" for name, n in source.changes.items() if n) or "nothing new"
    console.say(f"{source.id}. {source.url}")
    state = f"Failed: {source.error}" if source.error else f"{source.kind}: {counts}"
    console.say(state if source.time else "Not read yet.", 3)
    for problem in source.problems:
        console.say(problem, 3)
    if count := archive.feeds.count_waiting().get(source.id):
        console.say(
            f"{count:,} page(s) wait for your look: `dejacheck sources waiting` lists them.", 3
        )


@group.command("list")
def list_sources(archive: opt.ArchivePath, as_json: opt.AsJson = False) -> None:
    """List the sources, with how their last refresh went.

    \b
    Example:
      dejacheck sources list my-archive
    """
    from dejacheck.ingest.feeds import sources

    found = sources.everything(opened := opt.opened(archive))
    if as_json:
        console.show_json({"sources": [source.shown() for source in found]})
        return
    for source in found:
        _show(source, opened)


@group.command()
def remove(
    archive: opt.ArchivePath,
    names: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Ids or links.")],
) -> None:
    """Stop reading these sources. Their fact-checks stay.

    \b
    Example:
      dejacheck sources remove my-archive 2
    """
    from dejacheck.ingest.feeds import sources

    opened = opt.opened(archive)
    for source in [sources.find(opened, name) for name in names]:
        sources.remove(opened, source)
        console.say(f"Removed {source.url}")


@group.command("waiting")
def list_waiting(archive: opt.ArchivePath, as_json: opt.AsJson = False) -> None:
    """List the pages that may not be fact-checks, and wait to be accepted or rejected.

    \b
    Example:
      dejacheck sources waiting my-archive
    """
    from dejacheck.ingest.feeds import waiting

    pages = waiting.shown(opt.opened(archive))
    if as_json:
        console.show_json({"pages": pages})
        return
    for page in pages:
        console.say(f"{page['id']}. {page['title']}")
        for name in ("url", "doubt"):
            console.say(page[name], 3)
    advice = f"Decide with `dejacheck sources accept {archive} ID...`, or with `reject`."
    console.note(advice if pages else "No page is waiting.")


PageIds = Annotated[list[int], typer.Argument(metavar="ID...", help="From `sources waiting`.")]


@group.command()
def accept(archive: opt.ArchivePath, ids: PageIds) -> None:
    """Store pages that wait as fact-checks.

    \b
    Example:
      dejacheck sources accept my-archive 1 2
    """
    from dejacheck.ingest.feeds import waiting

    waiting.decide(opened := opt.opened(archive), ids, accept=True)
    with console.progress_bars() as progress:
        opened.embed(progress=progress)
    console.say(f"Accepted {len(set(ids)):,} page(s).")
    report_waiting_stories(archive)


@group.command()
def reject(archive: opt.ArchivePath, ids: PageIds) -> None:
    """Leave pages that wait out of the archive.

    \b
    Example:
      dejacheck sources reject my-archive 3
    """
    from dejacheck.ingest.feeds import waiting

    waiting.decide(opt.opened(archive), ids, accept=False)
    console.say(f"Rejected {len(set(ids)):,} page(s).")


@group.command("trust")
def trust_sites(
    archive: opt.ArchivePath,
    sites: Annotated[
        list[str] | None, typer.Argument(metavar="[SITE]...", help="With none, list them.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Stop trusting these sites.")] = False,
) -> None:
    """Let bots offer the fact-checks that the Data Commons feed has from these sites.

    \b
    Example:
      dejacheck sources trust my-archive example.org
    """
    from dejacheck.ingest import trust

    opened = opt.opened(archive)
    if sites:
        trust.set_trust(opened, sites, is_trusted=not undo)
    console.say(f"Trusted sites: {', '.join(trust.trusted_sites(opened)) or 'none'}")


@commands.command()
def refresh(
    archive: opt.ArchivePath,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="By default, all of them.")
    ] = None,
    allow_private_sources: opt.AllowPrivate = False,
) -> None:
    """Read what is new in the sources. The exit status is 1 if one of them failed.

    \b
    Example:
      dejacheck refresh my-archive
    """
    from dejacheck.ingest.feeds import refreshing, sources

    opened = opt.opened(archive)
    chosen = [sources.find(opened, name) for name in names or ()] or sources.everything(opened)
    if not chosen:
        console.note(f"There are no sources: add one with `dejacheck sources add {archive} LINK`.")
    with console.progress_bars() as progress:
        for source in refreshing.refresh(
            opened, chosen, allow_private=allow_private_sources, progress=progress
        ):
            _show(source, opened)
        opened.embed(progress=progress)
    report_waiting_stories(archive)
    raise typer.Exit(1 if any(source.error for source in chosen) else 0)
