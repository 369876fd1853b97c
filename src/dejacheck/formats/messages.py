"""A message of a chat, from whichever app."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from dejacheck.formats.media_files import CLIPS, PICTURES, SOUNDS

_KINDS = {"a picture": PICTURES, "a voice message": SOUNDS, "a video": CLIPS}


@dataclass(frozen=True)
class Message:
    """It has no sender. `attachment` is a file's name, or the app's words in its place."""

    place: str
    id: str
    time: str
    text: str
    attachment: str = ""


def described(attachment: str) -> str:
    """The name of a contact's card or of a document may be personal, so it is not repeated."""
    suffix = PurePosixPath(attachment.lower()).suffix
    kind = next((kind for kind, ends in _KINDS.items() if suffix in ends), "")
    return f"{kind} ({attachment})" if kind else "an attachment"
