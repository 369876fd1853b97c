"""Commands for the tips that a desk keeps."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.formats.files import parse_options

if TYPE_CHECKING:
    from dejacheck.desk.inbox.database import Inbox

commands = typer.Typer(name="inbox", no_args_is_help=True)
Story = Annotated[int, typer.Argument(metavar="STORY", help="A story's id.")]
_STATES = {"sending": "may not have arrived", "waiting": "waiting for its sender to write"}
_NEEDS_AN_EDITOR = {
    "answerable": "now answerable",
    "flagged": "flagged",
    "awaiting": "awaiting a reply",
    "held": "holding replies",
    "failed": "with failed replies",
}


@commands.callback()
def _inbox() -> None:
    """Keep tips, see the stories that they form, and answer them.

    \b
    Example:
      dejacheck inbox add my-archive tips.csv
      dejacheck inbox list my-archive --show unanswered
    """


def opened(folder: Path) -> "Inbox":
    from dejacheck.desk.inbox.database import Inbox
    from dejacheck.desk.team.users import COMMAND_LINE

    return Inbox(opt.opened(folder), COMMAND_LINE)


def caught_up(folder: Path) -> "Inbox":
    """The inbox, once its waiting tips are grouped and looked up."""
    from dejacheck.desk.inbox.matching import catch_up

    inbox = opened(folder)
    with console.progress_bars() as progress:
        catch_up(inbox, progress)
    return inbox


def report_waiting_stories(folder: Path) -> None:
    """Say how many stories need an editor, now that fact-checks have changed."""
    if not opened(folder).exists:
        return
    from dejacheck.desk.inbox import listing

    totals = listing.page(inbox := caught_up(folder), listing.View(), 0, 0)["totals"]
    _report_corrections(inbox)
    for name, label in _NEEDS_AN_EDITOR.items():
        if totals[name]:
            command = f"dejacheck inbox list {folder} --show {name}"
            console.note(f"Stories that are {label}: {totals[name]:,}. See `{command}`.")


def _report_corrections(inbox: "Inbox") -> None:
    from dejacheck.desk.inbox import corrections

    for each in corrections.owed(inbox):
        id, what = (
            each["fact_check_id"],
            "is withdrawn" if each["withdrawn"] else "has a new rating",
        )
        console.note(
            f"The fact-check {id} {what}, and {each['senders']:,} sender(s) got it before. "
            f"`dejacheck inbox correct {inbox.archive.path} {id}` tells them."
        )


@commands.command()
def add(
    archive: opt.ArchivePath,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files of posts.")],
    channel: Annotated[str, typer.Option(help="For tips whose file names none.")] = "",
    column: opt.Column = None,
    encoding: opt.Encoding = None,
    header_row: opt.HeaderRow = None,
    date_order: opt.DateOrder = None,
    whisper: opt.Whisper = None,
) -> None:
    """Store tips, group them into stories, and look them up.

    \b
    Example:
      dejacheck inbox add my-archive chat.zip --channel whatsapp
      dejacheck inbox add my-archive form.xlsx --column time=Sent --column address=Mail
    """
    from dejacheck.desk.inbox import reading, tips

    inbox, problems = opened(archive), console.Problems()
    options = parse_options(column, encoding, date_order, header_row=header_row)
    read = [list(reading.read_tips(path, options, channel, problems)) for path in files]
    stored = [tips.store(inbox, found) for found in read]
    added, known = sum(each.added for each in stored), sum(each.known for each in stored)
    forgotten = sum(each.forgotten for each in stored)
    erased = f"{forgotten:,} forgotten earlier, " if forgotten else ""
    print(
        f"{added:,} added, {known:,} already stored, {erased}{problems.skipped:,} skipped.",
        flush=True,
    )
    _report_no_verifier(caught_up(archive))


def _report_no_verifier(inbox: "Inbox") -> None:
    if not inbox.archive.system.recipe.verifier:
        console.note("This archive's system has no verifier, so only editors answer tips.")


@commands.command("list")
def list_stories(
    archive: opt.ArchivePath,
    show: Annotated[
        str, typer.Option(help="A status, answerable, flagged, awaiting, held, failed or all.")
    ] = "all",
    order: Annotated[
        str, typer.Option(metavar="size|growth|newest", help="The sort order.")
    ] = "size",
    words: Annotated[
        str | None, typer.Option(help="Only those with these words in a tip, name or note.")
    ] = None,
    tag: Annotated[str | None, typer.Option(help="Only those with this tag.")] = None,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help="Only theirs.")] = None,
    channel: Annotated[str | None, typer.Option(help="Only tips from this channel.")] = None,
    language: Annotated[
        str | None, typer.Option("--language", "--lang", help="Only this language, such as pt.")
    ] = None,
    since: opt.Since = None,
    until: opt.Until = None,
    top: Annotated[int, typer.Option(min=1, help="How many to print. JSON has all.")] = 20,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="All of them, as .xlsx or .csv.")
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """List the stories.

    \b
    Example:
      dejacheck inbox list my-archive --show unanswered --order growth
    """
    from dejacheck.desk.inbox import listing

    first, last = opt.day("since", since), opt.day("until", until)
    view = listing.View(
        show=show,
        order=order,
        channel=channel,
        language=language,
        since=first,
        until=last,
        words=words,
        tag=tag,
        assignee=assignee,
    )
    inbox = caught_up(archive)
    _report_no_verifier(inbox)
    if out:
        listing.export(inbox, view, out, console.Problems())
    if as_json:
        console.show_json({"stories": listing.stories(inbox, view)})
        return
    page = listing.page(inbox, view, 0, top)
    console.say(f"{len(page['stories']):,} of {page['totals'][show]:,} stories:")
    for story in page["stories"]:
        _show_story(story)
    _report_corrections(inbox)
    if page["held"]:
        report_held(archive, page["held"])


def _show_story(story: dict[str, Any]) -> None:
    status = "now answerable" if story["answerable"] else story["status"]
    if story["no_claim"] and status == "unanswered":
        status = "no claim"
    answer = f", fact-check {story['fact_check_id']}" if story["fact_check_id"] else ""
    if story["confirmed"]:
        answer += " (confirmed)"
    console.say(f"Story {story['id']}: {story['count']:,} tip(s), {status}{answer}")
    lines = [story["name"], story["text"][:200], story["note"], story["flag"]]
    if story["assignee"]:
        lines.append(f"Assigned to {story['assignee']}.")
    if story["tags"]:
        lines.append(f"Tags: {', '.join(story['tags'])}")
    if story["unread"]:
        lines.append(f"Not read: {story['unread']}.")
    for pick in story["picks"]:
        chosen = pick["fact_check_id"] and f"the fact-check {pick['fact_check_id']}"
        lines.append(f"{pick['senders']:,} sender(s) chose {chosen or 'none of those offered'}.")
    if story["fact_check_id"] and (senders := story["awaiting"]["senders"]):
        lines.append(f"{senders:,} sender(s) have no reply yet.")
    lines += [
        f"Failed replies: {each['replies']:,}, as {each['cause']}" for each in story["failed"]
    ]
    for line in filter(None, lines):
        console.say(line, 2)


def report_held(archive: Path, count: int) -> None:
    console.note(
        f"Replies held: {count:,}. This inbox may be a copy, whose original may have sent them. "
        f"If it did not, run `dejacheck inbox release {archive}`."
    )


@commands.command("show")
def show_story(archive: opt.ArchivePath, story: Story, as_json: opt.AsJson = False) -> None:
    """Show a story with its tips, and what the bots have sent for each.

    \b
    Example:
      dejacheck inbox show my-archive 12
    """
    from dejacheck.desk.inbox import listing

    found = listing.tips_of(inbox := opened(archive), story)
    if as_json:
        console.show_json(found)
        return
    for each in listing.page(inbox, listing.View(story=story), 0, 1)["stories"]:
        _show_story(each)
    for tip in found["tips"]:
        reply = f", reply {tip['reply']}" if tip["reply"] else ""
        text = f"{tip['text']} [not read: {tip['unread']}]" if tip["unread"] else tip["text"]
        console.say(f"{tip['id']} ({tip['time']}, {tip['channel']}{reply}): {text}")
        if tip["remark"]:
            console.say(f"Its sender added: {tip['remark']}", 2)
        for message in tip["messages"]:
            state = _STATES.get(message["state"], message["state"])
            console.say(", ".join(filter(None, (message["kind"], state, message["cause"]))), 2)


@commands.command()
def forget(
    archive: opt.ArchivePath,
    tips: Annotated[list[str] | None, typer.Argument(metavar="[TIP]...", help="Their ids.")] = None,
    sender: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="A number, an e-mail address or a name in a chat."),
    ] = None,
) -> None:
    """Erase tips, or all that a sender has sent, from the archive.

    \b
    Example:
      dejacheck inbox forget my-archive --sender "+1 202 555 0188"
    """
    from dejacheck.desk.inbox import erasing

    done = erasing.forget(opened(archive), tips or (), sender or ())
    console.say(f"{done.erased:,} tip(s) erased. Backups and exports are not changed.")
    if not done.wiped:
        console.note(
            "Another program is reading inbox.sqlite, so their text is still on the disk. "
            "Once it has closed the file, `serve` or the next `inbox list` overwrites that."
        )


@commands.command()
def settings(
    archive: opt.ArchivePath,
    keep_days: Annotated[
        int | None, typer.Option(min=0, help="How long a tip is kept; 0 is for ever.")
    ] = None,
    approve_replies: Annotated[
        bool | None,
        typer.Option("--approve-replies/--reply-at-once", help="Whether bots wait for an editor."),
    ] = None,
    offer_choices: Annotated[
        bool | None,
        typer.Option("--offer-choices/--no-choices", help='Whether they ask "is it one of these?"'),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help='For a sender whose own is not known; "" is to guess.')
    ] = None,
) -> None:
    """Show or change how long tips are kept, and what the bots do by themselves.

    \b
    Example:
      dejacheck inbox settings my-archive --keep-days 30
    """
    from dejacheck.desk.inbox.database import preferences

    console.show_json(
        preferences(opened(archive), keep_days, approve_replies, offer_choices, language)
    )
