"""Telling a command, such as STOP or `/check`, from a tip."""

import re
from typing import NamedTuple

from dejacheck.desk.bots.events import Message
from dejacheck.desk.languages import phrases
from dejacheck.text.lexicon import folded_phrase

_WITH_A_SLASH = re.compile(r"\s*/([a-z_]{1,32})(?:@\w+)?(?:\s+|$)", re.IGNORECASE)
_NAMES = {
    "start": "start", "help": "start", "privacy": "start", "stop": "stop", "delete": "delete",
    "deletemydata": "delete", "delete_my_data": "delete", "check": "check",
}  # fmt: skip
_LONGEST = 100  # Characters in a command that is typed as words.


class Command(NamedTuple):
    """`name` is start, stop, delete, check, or empty for none. `text` is the message's rest."""

    name: str
    text: str


def command_in(message: Message) -> Command:
    """Words are a command only if they are the whole message: "Stop eating rice" is a tip."""
    text = message.text
    if message.is_forwarded:
        return Command("", text)
    if found := _WITH_A_SLASH.match(text):
        name, rest = _NAMES.get(found[1].lower()), text[found.end() :]
        if name or not rest:
            return Command(name or "start", rest)
    if message.file or len(text) > _LONGEST:
        return Command("", text)
    whole = bare = folded_phrase(text)
    for phrase in sorted(phrases("polite"), key=len, reverse=True):
        bare = bare.replace(phrase, " ")
    for name in ("delete", "stop", "start"):
        if whole in phrases(name) or bare in phrases(name):
            return Command(name, "")
    return Command("", text)
