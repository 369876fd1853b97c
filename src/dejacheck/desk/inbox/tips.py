"""Storing tips. A new wording is a story of its own, until matching.py has looked at it."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, count

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.keys import Keys, unread_wording
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.personal.schema import DONE, NEW
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import pictures, stories
from dejacheck.desk.inbox.database import Inbox, tick
from dejacheck.desk.inbox.recognising import Tip, keys_of, plain_address
from dejacheck.records import POST_LIMIT, Media
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.links import canonical_link, find_links
from dejacheck.text.masking import is_personal, masked, personal_values
from dejacheck.text.timely import days_it_holds

__all__ = ["Stored", "Tip", "complete", "store"]
_LANGUAGE_SAMPLE = 1000  # Characters from which a tip's language is detected.


@dataclass
class Stored:
    """`ids` has an id for each tip that was given, or an empty string for a forgotten one."""

    ids: list[str] = field(default_factory=list)
    added: int = 0
    known: int = 0
    forgotten: int = 0


@dataclass(frozen=True)
class _Content:
    """What is kept of a tip's text and file. `hidden` is what was masked, and is not kept."""

    text: str
    language: str
    media: Media | None
    unread: str
    hidden: list[str] = field(repr=False)


def _content(text: str, media: Media | None, unread: str = "") -> _Content:
    text = text.encode(errors="replace").decode()
    safe, hidden = masked(text), []
    if safe != text:
        hidden = personal_values(text)
    if media:
        if not (media.frames or media.words.strip()):
            unread = "no words were found in its file"
        media = replace(media, words=masked(media.words), name="")
        safe = "\n".join(filter(None, (safe, media.words)))
    if not (safe.strip() or media or unread):
        unread = "it has nothing that can be read"
    safe = safe[: POST_LIMIT - 1]
    return _Content(safe, language_of(clean(safe[:_LANGUAGE_SAMPLE])), media, unread, hidden)


def store(inbox: Inbox, tips: Iterable[Tip]) -> Stored:
    """Mask and store the tips, all or none. They are on disk when this returns."""
    given = list(tips)
    contents = [_content(tip.text, tip.media, tip.unread) for tip in given]
    found = Stored()
    with inbox.write() as connection:
        writer = _Writer(connection)
        for tip, content, (key, earlier) in zip(
            given, contents, keys_of(connection, given), strict=True
        ):
            select = "SELECT number, id FROM tips WHERE key = ?"
            if known := connection.execute(select, (earlier or key,)).fetchone():
                writer.add_to(known[0], tip, key, content)
                found.known += 1
                found.ids.append(known[1])
            elif earlier:
                found.forgotten += 1
                found.ids.append("")
            else:
                found.added += 1
                found.ids.append(writer.insert(tip, key, content))
        stories.restate(connection, writer.touched)
    return found


def complete(inbox: Inbox, number: int, media: Media) -> None:
    """Add the contents of a tip's file, once that has been read."""
    with inbox.read() as connection:
        texts = column(connection, "SELECT text FROM tips WHERE number = ?", number)
    content = _content("".join(texts), media)
    with inbox.write() as connection:
        writer = _Writer(connection)
        writer.complete(number, content)
        stories.restate(connection, writer.touched)


class _Writer:
    """Writes tips in one transaction, and notes the stories that it has `touched`."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._keys, self._clock = connection, Keys(connection), tick(connection)
        self.touched: set[int] = set()

    def insert(self, tip: Tip, key: bytes, content: _Content) -> str:
        now = int(time.time())
        wording = self._wording(key, content, tip.possible_time or now)
        row = {
            "id": self._free_id("" if is_personal(tip.name) else tip.name, key),
            "key": key,
            "story": self._story_for(wording),
            "wording": wording,
            "time": tip.possible_time or now,
            "stored": now,
            "channel": masked(tip.channel.strip()).lower(),
            "language": content.language,
            "address": plain_address(tip.address),
            "message": tip.message,
            "waits": bool(tip.message) and not content.unread,
            "text": content.text,
            "unread": content.unread,
            "joined": self._clock,
        }
        insert = f"INSERT INTO tips ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        (number,) = column(self._connection, f"{insert} RETURNING number", *row.values())
        self._note_senders(number, tip)
        if tip.download:
            column(self._connection, "INSERT INTO downloads VALUES (?, ?, 0)", number, tip.download)
        return str(row["id"])

    def add_to(self, number: int, tip: Tip, key: bytes, content: _Content) -> None:
        """A tip that is imported again may bring its file, or more names for its sender."""
        self._note_senders(number, tip)
        if content.media:
            self._connection.execute("UPDATE tips SET key = ? WHERE number = ?", (key, number))
            self.complete(number, content)

    def complete(self, number: int, content: _Content) -> None:
        """The tip stays in its story if an editor has worked on that story."""
        connection = self._connection
        select = """SELECT key, wording, story, is_edited, time
            FROM tips JOIN stories ON stories.id = story WHERE number = ? AND unread != ''"""
        if not (found := connection.execute(select, (number,)).fetchone()):
            return
        key, before, story, is_edited, sent = found
        self.touched.add(story)
        wording = self._wording(key, content, sent)
        connection.execute(
            """UPDATE tips SET wording = ?, story = ?, text = ?, language = ?, unread = ?5,
            joined = ?, waits = message != '' AND ?5 = '' WHERE number = ?""",
            (
                wording,
                story if is_edited or wording == before else self._story_for(wording),
                content.text,
                content.language,
                content.unread,
                self._clock,
                number,
            ),
        )
        connection.execute("DELETE FROM downloads WHERE tip = ?", (number,))
        column(connection, "DELETE FROM wordings WHERE number = ? AND number != ?", before, wording)

    def _note_senders(self, number: int, tip: Tip) -> None:
        fields = [tip.address, *tip.senders, *filter(is_personal, (tip.name, tip.channel))]
        rows = [(digest, number, owner) for digest, owner in self._keys.of_sender(fields)]
        self._connection.executemany("INSERT OR IGNORE INTO senders VALUES (?, ?, ?)", rows)

    def _wording(self, tip_key: bytes, content: _Content, sent: int) -> int:
        connection, media = self._connection, content.media
        picture = media if media and media.frames else None
        if content.unread:
            key = unread_wording(tip_key)
        else:
            key = self._keys.wording(
                content.text, picture.digest if picture else "", content.hidden
            )
        if known := column(connection, "SELECT number FROM wordings WHERE key = ?", key):
            if not self._is_of_another_day(known[0], content, sent):
                return int(known[0])
            update = "UPDATE wordings SET key = key || ' ended ' || number WHERE number = ?"
            connection.execute(update, (known[0],))
        insert = "INSERT INTO wordings VALUES (NULL, ?, ?) RETURNING number"
        (wording,) = column(connection, insert, key, DONE if content.unread else NEW)
        if not content.unread:
            links = {canonical_link(link) for link in find_links(content.text)} - {""}
            connection.executemany("INSERT INTO links VALUES (?, ?)", ((x, wording) for x in links))
            if picture:
                pictures.keep(connection, wording, picture)
        return int(wording)

    def _is_of_another_day(self, wording: int, content: _Content, sent: int) -> bool:
        """The answer to "schools are closed tomorrow" is none to the same words a month later."""
        if (days := days_it_holds(content.text, content.language)) is None:
            return False
        first = """SELECT abs(time - ?) > ? AND status = 'answered' FROM tips
            JOIN stories ON stories.id = story WHERE wording = ? ORDER BY number LIMIT 1"""
        return any(column(self._connection, first, sent, days * DAY, wording))

    def _story_for(self, wording: int) -> int:
        """If an editor has split a wording's tips, a new one goes where most of the latest are."""
        select = "SELECT story FROM tips WHERE wording = ? ORDER BY number DESC LIMIT 25"
        insert = "INSERT INTO stories (leader) VALUES (?) RETURNING id"
        found = column(self._connection, select, wording)
        found = found or column(self._connection, insert, wording)
        story = int(Counter(found).most_common(1)[0][0])
        self.touched.add(story)
        return story

    def _free_id(self, name: str, key: bytes) -> str:
        """A second file often numbers its rows from 1 again, so a duplicate id gets a suffix."""
        first = [name, f"{name}-{key.hex()[-6:]}"] if name else [f"t{key.hex()[-10:]}"]
        more = (f"{first[-1]}-{number}" for number in count(2))
        taken = "SELECT 1 FROM tips WHERE id = ?"
        return next(id for id in chain(first, more) if not column(self._connection, taken, id))
