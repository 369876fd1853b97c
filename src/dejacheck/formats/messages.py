"""A message of a chat, from whichever app."""

from dataclasses import dataclass
from pathlib import PurePosixPath

_KINDS = {
    "a picture": ".jpg .jpeg .png .webp .gif .heic",
    "a voice message": ".opus .ogg .oga .m4a .mp3 .aac .wav .amr",
    "a video": ".mp4 .mov .webm .3gp",
}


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
    kind = next((kind for kind, ends in _KINDS.items() if suffix in ends.split()), "")
    return f"{kind} ({attachment})" if kind else "an attachment"
