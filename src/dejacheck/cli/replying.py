"""The inbox's commands for what the bots send."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dejacheck.cli import console
from dejacheck.cli import options as opt
from dejacheck.cli.inbox import Story, caught_up, opened, report_held
from dejacheck.errors import InputError

if TYPE_CHECKING:
    from dejacheck.desk.inbox.answering import Queued

commands = typer.Typer()
Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="Without it, all are listed.")]
Text = Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The new text.")]
InLanguage = Annotated[str, typer.Option("--language", "--lang", help="The text's language.")]


def _report_queued(count: int) -> None:
    console.say(f"{count:,} {'reply' if count == 1 else 'replies'} queued.")


def _report(archive: Path, done: "Queued") -> None:
    _report_queued(done.replies)
    for reply in done.texts:
        console.say(reply, 2)
    if done.held:
        report_held(archive, done.held)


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
    _report(archive, done)
    if not done.texts:
        console.note("This fact-check has no rating and no link, so write its reply with --text.")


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

    _report_queued(outbox.release(opened(archive), story))


@commands.command()
def send(
    archive: opt.ArchivePath,
    story: Story,
    text: Annotated[str | None, typer.Option(help="Your own words.")] = None,
    saved: Annotated[
        str | None, typer.Option(metavar="NAME", help="A saved reply, in each sender's language.")
    ] = None,
) -> None:
    """Write to a story's senders. Nobody gets the same words twice.

    \b
    Example:
      dejacheck inbox send my-archive 12 --saved scam
    """
    from dejacheck.desk.inbox import messaging

    if (text is None) == (saved is None):
        raise InputError("give --text or --saved, and not both")
    _report(archive, messaging.send(caught_up(archive), story, text=text, saved=saved))


@commands.command()
def correct(
    archive: opt.ArchivePath,
    fact_check: Annotated[str, typer.Argument(metavar="FACT-CHECK", help="A fact-check's id.")],
    text: Annotated[str | None, typer.Option(help="In place of the built-in correction.")] = None,
) -> None:
    """Tell everyone who got a fact-check that its rating has changed, or that it is withdrawn.

    \b
    Example:
      dejacheck inbox correct my-archive garlic-2024
    """
    from dejacheck.desk.inbox import corrections

    _report(archive, done := corrections.correct(caught_up(archive), fact_check, text=text))
    if not (done.replies or done.held):
        console.note(f"Nobody is owed a correction of a fact-check with the id {fact_check}.")


@commands.command("texts")
def bot_texts(
    archive: opt.ArchivePath,
    name: Name = None,
    text: Text = None,
    language: InLanguage = "en",
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the built-in one.")] = False,
) -> None:
    """Show or change what the bots say.

    \b
    Example:
      dejacheck inbox texts my-archive greeting "Hello, this is the Kelby Post." --language en
    """
    from dejacheck.desk import texts

    _show_or_set(archive, texts.BOT_TEXTS, name, text, language, is_removed=reset)


@commands.command()
def saved(
    archive: opt.ArchivePath,
    name: Name = None,
    text: Text = None,
    language: InLanguage = "en",
    remove: Annotated[bool, typer.Option("--remove", help="Remove the desk's own text.")] = False,
) -> None:
    """Show, add or change the saved replies.

    \b
    Example:
      dejacheck inbox saved my-archive satire "This comes from a satirical site."
    """
    from dejacheck.desk import texts

    _show_or_set(archive, texts.SAVED_REPLIES, name, text, language, is_removed=remove)


def _show_or_set(
    folder: Path, kind: str, name: str | None, text: str | None, language: str, *, is_removed: bool
) -> None:
    from dejacheck.desk import texts
    from dejacheck.text.language import language_code

    archive = opt.opened(folder)
    if is_removed and (name is None or text is not None):
        raise InputError("give the name of a text, and no new text")
    if not (code := language_code(language)):
        raise InputError("not a language code, such as pt", field="language")
    if name is not None and (is_removed or text is not None):
        texts.set_text(archive, kind, name, code, text)
    found = texts.all_of(archive, kind)
    if name is not None and text is None and not is_removed and name not in found:
        raise InputError(f"there is no text {name}: use {', '.join(found)}")
    for each, by_language in found.items():
        if name is None or each.split() == name.split():
            other = "" if code in by_language else f" (there is none in {code})"
            console.say(f"{each}{other}: {texts.in_language(by_language, code)}")
