"""Commands for the tips that a desk keeps."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.errors import InputError
from dejacheck.formats.files import parse_options

if TYPE_CHECKING:
    from dejacheck.desk.inbox.database import Inbox

commands = typer.Typer(name="inbox", no_args_is_help=True)
Story = Annotated[int, typer.Argument(metavar="STORY", help="A story's id.")]
_NEEDS_AN_EDITOR = {
    "answerable": "now answerable",
    "flagged": "flagged",
    "awaiting": "awaiting a reply",
    "held": "holding replies",
}


@commands.callback()
def _inbox() -> None:
    """Keep tips, see the stories that they form, and answer them.

    \b
    Example:
      dejacheck inbox add my-archive tips.csv
      dejacheck inbox list my-archive --show unanswered
    """


def _opened(folder: Path) -> "Inbox":
    from dejacheck.desk.inbox.database import Inbox

    return Inbox(opt.opened(folder))


def caught_up(folder: Path) -> "Inbox":
    """The inbox, once its waiting tips are grouped and looked up."""
    from dejacheck.desk.inbox.matching import catch_up

    inbox = _opened(folder)
    with console.progress_bars() as progress:
        catch_up(inbox, progress)
    return inbox


def report_waiting_stories(folder: Path) -> None:
    """Say how many stories need an editor, now that fact-checks have changed."""
    if not _opened(folder).exists:
        return
    from dejacheck.desk.inbox import listing

    totals = listing.page(caught_up(folder), listing.View(), 0, 0)["totals"]
    for name, label in _NEEDS_AN_EDITOR.items():
        if totals[name]:
            command = f"dejacheck inbox list {folder} --show {name}"
            console.note(f"Stories that are {label}: {totals[name]:,}. See `{command}`.")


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

    inbox, problems = _opened(archive), console.Problems()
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
        str, typer.Option(help="A status, answerable, flagged, awaiting, held or all.")
    ] = "all",
    order: Annotated[
        str, typer.Option(metavar="size|growth|newest", help="The sort order.")
    ] = "size",
    channel: Annotated[str | None, typer.Option(help="Only tips from this channel.")] = None,
    language: opt.Language = None,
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
        show=show, order=order, channel=channel, language=language, since=first, until=last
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
        status = "now answerable" if story["answerable"] else story["status"]
        if story["no_claim"] and status == "unanswered":
            status = "no claim"
        answer = f", fact-check {story['fact_check_id']}" if story["fact_check_id"] else ""
        if story["confirmed"]:
            answer += " (confirmed)"
        console.say(f"Story {story['id']}: {story['count']:,} tip(s), {status}{answer}")
        lines = [story["name"], story["text"][:200], story["note"], story["flag"]]
        if story["unread"]:
            lines.append(f"Not read: {story['unread']}.")
        if senders := story["awaiting"]["senders"]:
            lines.append(f"{senders:,} sender(s) have no reply yet.")
        for line in filter(None, lines):
            console.say(line, 2)
    if page["held"]:
        _report_held(archive, page["held"])


def _report_queued(count: int) -> None:
    console.say(f"{count:,} {'reply' if count == 1 else 'replies'} queued.")


def _report_held(archive: Path, count: int) -> None:
    console.note(
        f"Replies held: {count:,}. This inbox may be a copy, whose original may have sent them. "
        f"If it did not, run `dejacheck inbox release {archive}`."
    )


@commands.command("show")
def show_story(archive: opt.ArchivePath, story: Story, as_json: opt.AsJson = False) -> None:
    """Show a story's tips.

    \b
    Example:
      dejacheck inbox show my-archive 12
    """
    from dejacheck.desk.inbox.listing import tips_of

    found = tips_of(_opened(archive), story)
    if as_json:
        console.show_json(found)
        return
    for tip in found["tips"]:
        reply = f", reply {tip['reply']}" if tip["reply"] else ""
        text = f"{tip['text']} [not read: {tip['unread']}]" if tip["unread"] else tip["text"]
        console.say(f"{tip['id']} ({tip['time']}, {tip['channel']}{reply}): {text}")


@commands.command()
def edit(
    archive: opt.ArchivePath,
    story: Story,
    name: Annotated[str | None, typer.Option(help="What the desk calls it.")] = None,
    note: Annotated[str | None, typer.Option(help="A note for the desk.")] = None,
    mark: Annotated[
        str | None, typer.Option(metavar="checking|dismissed|open", help="What is to be done.")
    ] = None,
    seen: Annotated[bool, typer.Option("--seen", help="Take its flag away.")] = False,
) -> None:
    """Name, annotate or mark a story.

    \b
    Example:
      dejacheck inbox edit my-archive 12 --mark checking --note "Asked the ministry"
    """
    from dejacheck.desk.inbox import editing

    editing.edit(_opened(archive), story, name=name, note=note, mark=mark, seen=seen)


@commands.command()
def answer(
    archive: opt.ArchivePath,
    story: Story,
    fact_check: Annotated[str, typer.Argument(metavar="FACT-CHECK", help="A fact-check's id.")],
    reject: Annotated[bool, typer.Option("--reject", help="It is not the answer.")] = False,
    text: Annotated[str | None, typer.Option(help="The reply, in place of the template.")] = None,
    language: Annotated[
        str | None, typer.Option(help="Of the template. By default, each tip's own.")
    ] = None,
) -> None:
    """Confirm a story's answer. The bots of `serve` then reply to its senders.

    \b
    Example:
      dejacheck inbox answer my-archive 12 garlic-2024
    """
    from dejacheck.desk.inbox import answering, editing

    if reject:
        editing.reject(caught_up(archive), story, fact_check)
        return
    done = answering.answer(caught_up(archive), story, fact_check, text=text, language=language)
    _report_queued(done.replies)
    for reply in done.texts:
        console.say(reply, 2)
    if not done.texts:
        console.note("This fact-check has no rating and no link, so write its reply with --text.")
    if done.held:
        _report_held(archive, done.held)


@commands.command()
def release(
    archive: opt.ArchivePath,
    story: Annotated[int | None, typer.Option(min=1, help="Only this story's replies.")] = None,
) -> None:
    """Send the replies that are held.

    They are held if this inbox is a copy, or was moved or upgraded. Release them only if the
    original has sent nothing since the copy was made.

    \b
    Example:
      dejacheck inbox release my-archive
    """
    from dejacheck.desk.inbox import outbox

    _report_queued(outbox.release(_opened(archive), story))


@commands.command()
def merge(
    archive: opt.ArchivePath,
    stories: Annotated[list[int], typer.Argument(metavar="STORY...", help="The first stays.")],
    answer: Annotated[
        str | None, typer.Option(metavar="FACT-CHECK", help="The confirmed one that it keeps.")
    ] = None,
    no_answer: Annotated[bool, typer.Option("--no-answer", help="It keeps none.")] = False,
) -> None:
    """Make several stories one. If their confirmed answers differ, say which one it keeps.

    \b
    Example:
      dejacheck inbox merge my-archive 12 31
    """
    from dejacheck.desk.inbox import merging

    if answer and no_answer:
        raise InputError("give --answer or --no-answer, and not both")
    try:
        id = merging.merge(_opened(archive), stories, "" if no_answer else answer)
    except merging.WhichAnswer as question:
        flags = ", ".join(f"--answer {choice}" for choice in question.choices)
        raise InputError(f"{question}, with {flags} or --no-answer") from None
    console.say(f"They are now story {id}. `dejacheck inbox unmerge {archive} {id}` undoes it.")


@commands.command()
def unmerge(archive: opt.ArchivePath, story: Story) -> None:
    """Undo the last merge into a story.

    \b
    Example:
      dejacheck inbox unmerge my-archive 12
    """
    from dejacheck.desk.inbox import merging

    ids = merging.unmerge(_opened(archive), story)
    console.say(f"They are stories {', '.join(map(str, ids))} again.")


@commands.command()
def split(
    archive: opt.ArchivePath,
    story: Story,
    tips: Annotated[list[str], typer.Argument(metavar="TIP...", help="The tips that leave it.")],
) -> None:
    """Move some of a story's tips to a new story.

    \b
    Example:
      dejacheck inbox split my-archive 12 t7 t9
    """
    from dejacheck.desk.inbox import editing

    console.say(f"They are now story {editing.split(_opened(archive), story, tips)}.")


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

    done = erasing.forget(_opened(archive), tips or (), sender or ())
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
) -> None:
    """Show or change how long tips are kept, and who approves replies.

    \b
    Example:
      dejacheck inbox settings my-archive --keep-days 30
    """
    from dejacheck.desk.inbox.database import preferences

    console.show_json(preferences(_opened(archive), keep_days, approve_replies))
