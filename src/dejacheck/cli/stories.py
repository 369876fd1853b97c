"""The inbox's commands that change a story, and take a change back."""

from typing import Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.cli.inbox import Story, opened
from dejacheck.errors import InputError

commands = typer.Typer()


@commands.command("history")
def show_history(archive: opt.ArchivePath, story: Story, as_json: opt.AsJson = False) -> None:
    """List who did what to a story, newest first.

    \b
    Example:
      dejacheck inbox history my-archive 12
    """
    from dejacheck.desk.inbox import history

    entries = history.entries(opened(archive), story)
    if as_json:
        console.show_json({"history": entries})
        return
    for each in entries:
        what = f"{each['editor'] or 'someone'} {each['description']}"
        if each["story"] != story:
            what += f", in story {each['story']} before the merge"
        console.say(f"{each['id']}. {each['time']}: {what}{' (undone)' * each['undone']}")
    if not entries:
        console.say("No editor has changed it.")


@commands.command()
def undo(
    archive: opt.ArchivePath,
    story: Story,
    entry: Annotated[
        int | None, typer.Argument(min=1, help="Its number in the history. By default, the latest.")
    ] = None,
) -> None:
    """Take back a change to a story. Replies that were sent stay sent.

    \b
    Example:
      dejacheck inbox undo my-archive 12
    """
    from dejacheck.desk.inbox import undoing

    done = undoing.undo(opened(archive), story, entry)
    console.say(f"Undone: {done.description}.")
    if done.cancelled or done.sent:
        console.say(f"Replies stopped: {done.cancelled:,}. Sent already: {done.sent:,}.")


@commands.command()
def edit(
    archive: opt.ArchivePath,
    story: Story,
    name: Annotated[str | None, typer.Option(help="What the desk and its reports call it.")] = None,
    note: Annotated[str | None, typer.Option(help="A note for the desk.")] = None,
    mark: Annotated[
        str | None, typer.Option(metavar="checking|dismissed|open", help="What is to be done.")
    ] = None,
    assign: Annotated[
        str | None, typer.Option(metavar="NAME", help='An editor, or "" for nobody.')
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="A tag to add.")] = None,
    untag: Annotated[list[str] | None, typer.Option(metavar="TAG", help="One to remove.")] = None,
    seen: Annotated[bool, typer.Option("--seen", help="Take its flag away.")] = False,
) -> None:
    """Name, annotate, mark, assign or tag a story.

    \b
    Example:
      dejacheck inbox edit my-archive 12 --mark checking --note "Asked the ministry"
    """
    from dejacheck.desk.inbox import editing

    editing.edit(
        opened(archive),
        story,
        name=name,
        note=note,
        mark=mark,
        assignee=assign,
        add_tags=tag or (),
        remove_tags=untag or (),
        seen=seen,
    )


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
        id = merging.merge(opened(archive), stories, "" if no_answer else answer)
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

    ids = merging.unmerge(opened(archive), story)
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

    console.say(f"They are now story {editing.split(opened(archive), story, tips)}.")
