"""The JSON of Messenger's and Instagram's exports, and of Messenger's encrypted chats."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats.files import OnProblem
from dejacheck.formats.messages import ChatMessage, report_notices
from dejacheck.formats.platforms import Item, objects_in
from dejacheck.formats.times import epoch_seconds

_FILES = ("photos", "videos", "audio_files", "files", "media")
_NOT_MESSAGES = ("is_unsent", "isUnsent", "users", "sticker", "gifs")
# What follows a first name, or "You", in the app's English notices.
_DEEDS = re.compile(
    r"(?:sent an attachment|sent a link|shared a (?:story|post|reel)|liked a message"
    r"|reacted .{1,12} to your message|(?:added|removed) .+ (?:to|from) the group"
    r"|(?:left|joined|named|created) the (?:group|call)"
    r"|(?:set|cleared) (?:the|your|\w+ own) nickname|started an? (?:audio|video)"
    r"|changed the (?:theme|group photo)|missed (?:a|your) (?:video )?call|(?:un)?pinned a message"
    r"|wasn.t notified about)\b",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 200  # Characters.


def is_chat(item: Item) -> bool:
    first = objects_in(item.get("messages"))[:1]
    return "participants" in item and any({"sender_name", "senderName"} & set(m) for m in first)


def messages(place: str, chat: Item, on_problem: OnProblem) -> Iterator[ChatMessage]:
    """Numbered from the oldest. Each further file of a message is a message of its own."""
    number = notices = 0
    for time, message in sorted(map(_with_time, objects_in(chat["messages"])), key=lambda m: m[0]):
        sender = _mended(message.get("sender_name")) or str(message.get("senderName") or "")
        text, files = _words(message, sender), _files(message)
        is_other = "call_duration" in message or any(map(message.get, _NOT_MESSAGES))
        if is_other or not (text or files):
            notices += 1
            continue
        senders = (sender,) if sender else ()
        for file in files or [""]:
            number += 1
            yield ChatMessage(f"{place}, message {number}", str(number), time, text, file, senders)
            text = ""
    report_notices(place, notices, on_problem)


def _with_time(message: Item) -> tuple[str, Item]:
    written = message.get("timestamp_ms") or message.get("timestamp") or ""
    with suppress(InputError):
        written = dt.datetime.fromtimestamp(epoch_seconds(written), dt.UTC).isoformat()
    return str(written), message


def _words(message: Item, sender: str) -> str:
    """Its own words, and those of a post that it shares, with the link."""
    own = _mended(message.get("content")) or str(message.get("text") or "")
    own = "" if _is_notice(own.strip(), sender) else own
    shared = (
        _mended(share.get(key))
        for share in objects_in([message.get("share")])
        for key in ("share_text", "link")
    )
    return "\n".join(filter(None, [own, *(part for part in shared if part not in own)]))


def _is_notice(text: str, sender: str) -> bool:
    """The app tells of a sender by name, in any language. People seldom start with their own."""
    if len(text) > _LONGEST_NOTICE or "?" in text:
        return False
    if " " in sender and text.startswith(f"{sender} "):
        return True
    names = (sender, sender.partition(" ")[0], "You", "")
    return any(
        _DEEDS.match(text.removeprefix(name).lstrip()) for name in names if text.startswith(name)
    )


def _files(message: Item) -> list[str]:
    """A path starts at the export's top, but the file lies in a folder beside the chat."""
    paths = (str(each.get("uri")) for key in _FILES for each in objects_in(message.get(key)))
    return ["/".join(PurePosixPath(path).parts[-2:]) for path in paths]


def _mended(value: Any) -> str:
    """Meta writes each byte of UTF-8 as a character of its own."""
    text = str(value or "")
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text
