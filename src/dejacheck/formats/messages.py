"""A message of a chat, from whichever app."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from dejacheck.formats.chat_times import times_of
from dejacheck.formats.files import OnProblem
from dejacheck.formats.media_files import CLIPS, PICTURES, SOUNDS
from dejacheck.records import Problem

_KINDS = {"a picture": PICTURES, "a voice message": SOUNDS, "a video": CLIPS}


@dataclass(frozen=True)
class ChatMessage:
    """`attachment` is a file's name, or the app's words in its place.

    `senders` are the sender's name, number or account. `given_id` is the app's own id, if any.
    """

    place: str
    id: str
    time: str
    text: str
    attachment: str = ""
    senders: tuple[str, ...] = field(default=(), repr=False)
    given_id: str = ""


def described(attachment: str) -> str:
    """The name of a contact's card or of a document may be personal, so it is not repeated."""
    suffix = PurePosixPath(attachment.lower()).suffix
    kind = next((kind for kind, ends in _KINDS.items() if suffix in ends), "")
    return f"{kind} ({attachment})" if kind else "an attachment"


def chat_times(
    stamps: Sequence[tuple[str, str]], name: str, order: str | None, on_problem: OnProblem
) -> list[str]:
    """Each date and time in ISO form, with a note if the order of day and month was a guess."""
    times, guessed = times_of(stamps, order)
    if guessed:
        first = "day" if guessed == "DMY" else "month"
        on_problem(Problem(name, f"its dates were read with the {first} first", False))
    return times


def report_notices(name: str, notices: int, on_problem: OnProblem) -> None:
    if notices:
        on_problem(Problem(name, f"{notices:,} notice(s) of the app were left out", False))
