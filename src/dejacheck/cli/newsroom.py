"""Commands for a newsroom: transcripts, what to check next, and the tip line's report."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from dejacheck.cli import console, inbox
from dejacheck.cli import options as opt

commands = typer.Typer()


@commands.command()
def scan(
    archive: opt.ArchivePath,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Text, captions or a recording; - follows stdin.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .html report, or .jsonl.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The probability from which to flag.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON line for each flag.")
    ] = False,
    language: opt.Language = None,
    publisher: opt.Publisher = None,
    rating: opt.Rating = None,
    since: opt.Since = None,
    until: opt.Until = None,
    where: opt.Where = None,
    encoding: opt.Encoding = None,
    whisper: opt.Whisper = None,
) -> None:
    """Find the checked claims in a debate, speech or article.

    \b
    Example:
      dejacheck scan my-archive debate.vtt --out report.html
      tail -f captions.txt | dejacheck scan my-archive -
    """
    from dejacheck.desk import scan as scanning
    from dejacheck.desk.scan_report import scan_report
    from dejacheck.formats import files, output
    from dejacheck.text.masking import masked_name

    opened = opt.opened(archive)
    filters = opt.filters(language, publisher, rating, since, until, where)
    kind = out and output.check_name(out, (".html", ".jsonl"))
    live = file == "-"
    with console.progress_bars() as progress:
        lines = (
            io.TextIOWrapper(sys.stdin.buffer, encoding or "utf-8", "replace")
            if live
            else scanning.lines_of(Path(file), encoding, console.Problems(), progress)
        )
    level = scanning.THRESHOLD if threshold is None else threshold
    findings = []
    try:
        for finding in scanning.scan(opened, lines, threshold=level, filters=filters, live=live):
            findings.append(finding)
            if finding.matches and as_json:
                print(output.to_json(finding.to_dict()), flush=True)
            elif finding.matches:
                sentence = finding.sentence
                place = ", ".join(filter(None, (sentence.place, sentence.speaker)))
                console.say(f"[{place}] {sentence.text}")
                console.show_match(finding.matches[0])
                sys.stdout.flush()
    except KeyboardInterrupt:  # The usual end of a live transcript, which still wants its report.
        if not live:
            raise
    if out and kind == ".html":
        with files.whole_text_file(out) as stream:
            title = "a live transcript" if live else masked_name(Path(file).name)
            stream.write(scan_report(title, findings))
    elif out:
        output.write_lines(out, (finding.to_dict() for finding in findings))
    console.note(
        f"{sum(bool(f.matches) for f in findings):,} of {len(findings):,} sentences flagged."
    )


@commands.command()
def cluster(
    archive: opt.ArchivePath,
    posts: opt.PostsPath,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="All groups, as .jsonl, .csv or .xlsx.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many groups to list.")] = 20,
    threshold: Annotated[
        float | None, typer.Option(min=0.1, max=1, help="The lowest cosine of posts that join.")
    ] = None,
    as_json: opt.AsJson = False,
    language: opt.Language = None,
    publisher: opt.Publisher = None,
    rating: opt.Rating = None,
    since: opt.Since = None,
    until: opt.Until = None,
    where: opt.Where = None,
    column: opt.Column = None,
    encoding: opt.Encoding = None,
    header_row: opt.HeaderRow = None,
    unmasked: opt.Unmasked = False,
) -> None:
    """Group posts by claim, and list the largest unchecked groups.

    \b
    Example:
      dejacheck cluster my-archive tips.csv --out groups.xlsx
    """
    from dejacheck.desk import cluster as clustering
    from dejacheck.desk.privacy import Privacy
    from dejacheck.formats import files, output
    from dejacheck.formats.posts import posts_of, read_sheets

    opened = opt.opened(archive)
    problems = console.Problems()
    filters = opt.filters(language, publisher, rating, since, until, where)
    if out:
        output.check_name(out, clustering.OUTPUTS)
    options = files.parse_options(column, encoding, header_row=header_row)
    is_workbook = bool(out) and str(out).lower().endswith(".xlsx")
    sheets = read_sheets(posts, options, problems, keeps_looks=is_workbook)
    found, privacy = posts_of(sheets), Privacy(sheets)
    with console.progress_bars() as progress:
        groups = clustering.cluster(
            opened,
            found,
            threshold=threshold,
            filters=filters,
            unread_ids={r.post.id for sheet in sheets for r in sheet.rows if r.post and r.unread},
            on_problem=problems if unmasked else privacy.reporting_to(problems),
            progress=progress,
        )
    if not unmasked:
        privacy.report_new_ids(posts, problems)
        groups = [privacy.cluster(group) for group in groups]
    if out:
        own = clustering.styled_cells(sheets) if unmasked else privacy.styled_cells(sheets)
        clustering.write_clusters(out, groups, problems, own)
    if as_json:
        console.show_json({"clusters": [group.to_dict() for group in groups]})
        return
    unchecked = clustering.unchecked(groups)
    heading = " The largest with no fact-check yet:" if unchecked[:top] else ""
    console.say(f"{len(found):,} posts in {len(groups):,} groups.{heading}")
    for group in unchecked[:top]:
        maybe = " (possibly checked)" if group.best else ""
        console.say(f"{len(group.posts):,} post(s){maybe}: {group.posts[0].text[:200]}", 2)
    if rest := [len(group.posts) for group in unchecked[top:]]:
        console.say(f"{sum(rest):,} post(s) in {len(rest):,} more group(s): --out has them all.", 2)
    if checked := [len(group.posts) for group in groups if group.status == "match"]:
        console.say(f"{sum(checked):,} post(s) in {len(checked):,} group(s) were checked before.")
    for group in (group for group in groups if group.status == "no_text"):
        reason = "have a file that could not be read" if group.unread else "make no claim"
        console.say(f"{len(group.posts):,} post(s) {reason}.")
    if problems.skipped:
        console.say(f"{problems.skipped:,} more row(s) were skipped, and are in no group.")


@commands.command()
def report(
    archive: opt.ArchivePath,
    since: opt.Since = None,
    until: opt.Until = None,
    where: opt.Where = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A .html page with charts, or a .xlsx spreadsheet."),
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Report what the tip line did in a period.

    \b
    Example:
      dejacheck report my-archive --since 2025-01-01 --out report.html --out report.xlsx
    """
    from dejacheck.desk.report import figures, tables, writing
    from dejacheck.formats import output

    first, last = opt.day("since", since), opt.day("until", until)
    for path in out or ():
        output.check_name(path, writing.KINDS)
    found = figures.report(inbox.caught_up(archive), first, last)
    for path in out or ():
        writing.write(found, path, console.Problems())
    if as_json:
        console.show_json(found.to_dict())
        return
    console.say(f"From {found.since} to {found.until}:")
    for label, value in tables.headline(found):
        console.say(f"{label}: {value}", 2)
    console.say(f"Other messages, which made no claim: {found.messages_with_no_claim:,}", 2)
    for table in (tables.languages, tables.channels, tables.stories) if found.tips else ():
        console.say(f"{(page := table(found)).name}:")
        for name, tips, *_ in page.rows:
            console.say(f"{tips:,} tip(s): {name[:200]}", 2)
