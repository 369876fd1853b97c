"""Storing tips. A new wording is a story of its own, until matching.py has looked at it."""

import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, count

from dejacheck.inbox import pictures, stories
from dejacheck.inbox.database import NEW, Inbox, column
from dejacheck.records import POST_LIMIT, Media
from dejacheck.store.feedback import variant_digest
from dejacheck.store.sqlite import Connection
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.links import canonical_link, find_links
from dejacheck.text.masking import masked

_DETECTED = 1000


@dataclass(frozen=True, kw_only=True)
class Tip:
    """`name` is the id that it would like, and `mark` tells it from others with the same content.

    A bot's tip has the id of its `message`. Without a `time`, that of its storing counts.
    `media` is what was found in its file, whose words are not in `text` yet.
    """

    text: str
    name: str = ""
    mark: str = ""
    time: int | None = None
    channel: str = ""
    address: str = field(default="", repr=False)
    message: str = ""
    media: Media | None = None


@dataclass
class Stored:
    """`ids` has one for each tip that was given. That of a forgotten tip is empty."""

    ids: list[str] = field(default_factory=list)
    added: int = 0
    known: int = 0
    forgotten: int = 0


def plain_address(address: str) -> str:
    """One spelling for a phone number or an e-mail address, so that `forget` finds them all."""
    address = address.strip().casefold()
    if re.fullmatch(r"\+?[\d ().\u2011\xa0-]{7,}", address) and not address.startswith("-"):
        return re.sub(r"\D", "", address).removeprefix("00")
    return found[1] if (found := re.search(r"<([^<>]+@[^<>]+)>", address)) else address


def store(inbox: Inbox, tips: Iterable[Tip]) -> Stored:
    """All of them or none. They are on disk when this returns."""
    seen: Counter[str] = Counter()
    ready = []
    for tip in tips:
        file = [tip.media.digest] if tip.media and not tip.message else []
        content = json.dumps([tip.mark, tip.text, tip.time, plain_address(tip.address), *file])
        seen[content] += not tip.mark  # Two people may send one text in the same minute.
        key = hashlib.sha256(f"{seen[content]}{content}".encode()).digest()[:16]
        text = masked(tip.text.encode(errors="replace").decode())
        if tip.media:
            words = masked(tip.media.words)
            tip = replace(tip, media=replace(tip.media, words=words, name=""))
            text = "\n".join(filter(None, (text, words)))[: POST_LIMIT - 1]
        picture = f" {tip.media.digest}" if tip.media and tip.media.frames else ""
        language = language_of(clean(text[:_DETECTED]))
        ready.append((tip, key, text, variant_digest(text) + picture, language))
    found, touched = Stored(), set()
    with inbox.write() as connection:
        for tip, key, text, variant, language in ready:
            if known := column(connection, "SELECT id FROM tips WHERE key = ?", key):
                found.known += 1
            elif column(connection, "SELECT 1 FROM forgotten WHERE key = ?", key):
                found.forgotten, known = found.forgotten + 1, [""]
            else:
                wording, story = _wording_and_story(connection, variant, text, tip.media)
                known, now = [_free_id(connection, tip.name, key)], int(time.time())
                place = (known[0], key, story, wording, now if tip.time is None else tip.time, now)
                sender = (plain_address(tip.address), tip.message, bool(tip.message))
                connection.execute(
                    "INSERT INTO tips VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*place, tip.channel.strip().lower(), language, *sender, text),
                )
                touched.add(story)
                found.added += 1
            found.ids += known
        stories.restate(connection, touched)
    return found


def _wording_and_story(
    connection: Connection, variant: str, text: str, media: Media | None
) -> tuple[int, int]:
    """If an editor has split a wording's tips, a new one goes where most of the latest are."""
    for wording in column(connection, "SELECT number FROM wordings WHERE key = ?", variant):
        select = "SELECT story FROM tips WHERE wording = ? ORDER BY number DESC LIMIT 25"
        return wording, Counter(column(connection, select, wording)).most_common(1)[0][0]
    insert = "INSERT INTO wordings VALUES (NULL, ?, ?) RETURNING number"
    (wording,) = column(connection, insert, variant, NEW)
    if media and media.frames:
        pictures.keep(connection, wording, media)
    links = {canonical_link(link) for link in find_links(text)} - {""}
    connection.executemany("INSERT INTO links VALUES (?, ?)", ((link, wording) for link in links))
    (story,) = column(connection, "INSERT INTO stories (leader) VALUES (?) RETURNING id", wording)
    return wording, story


def _free_id(connection: Connection, name: str, key: bytes) -> str:
    """A second file often numbers its rows from 1 again."""
    names = (name or key.hex()[:10], *[f"{name}-{key.hex()[:6]}"] * bool(name))
    more = (f"{names[-1]}-{number}" for number in count(2))
    taken = "SELECT 1 FROM tips WHERE id = ?"
    return next(id for id in chain(names, more) if not column(connection, taken, id))
