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
    forms = {folded_phrase(text), _without(folded_phrase(text), "polite")}
    name = next((n for n in ("delete", "stop", "start") if forms & phrases(n).keys()), "")
    return Command(name, "" if name else text)


def _without(folded: str, *kinds: str) -> str:
    for phrase in sorted((p for kind in kinds for p in phrases(kind)), key=len, reverse=True):
        folded = folded.replace(phrase, " ")
    return folded


def has_only(text: str, *kinds: str) -> bool:
    """Whether all of its words are in these lists of texts.toml."""
    return len(text) <= _LONGEST and not _without(folded_phrase(text), *kinds).strip()


def may_want_to_leave(message: Message) -> bool:
    """Whether it sounds like STOP or "delete my data". It may be a tip, so it is not obeyed."""
    if message.is_forwarded or len(message.text) > 2 * _LONGEST:
        return False
    folded = folded_phrase(message.text)
    if any(phrase in folded for phrase in phrases("others")):
        return False
    return any(all(f" {start}" in folded for start in each.split()) for each in phrases("leaving"))
