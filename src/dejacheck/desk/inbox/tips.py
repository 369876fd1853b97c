"""Storing tips. A new wording is a story of its own, until matching.py has looked at it."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, count

from dejacheck.archive.store.personal.keys import Keys
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.personal.schema import FOR_ANOTHER_REPLY, FOR_ANYTHING
from dejacheck.archive.store.sqlite import Connection, let_others_write
from dejacheck.desk.inbox import pictures, stories, tallies, wordings
from dejacheck.desk.inbox.database import Inbox, tick
from dejacheck.desk.inbox.recognising import Tip, keys_of, note_sheet_rows, plain_address
from dejacheck.desk.inbox.wordings import Content, content_of
from dejacheck.records import POST_LIMIT, Media
from dejacheck.text.masking import is_personal, masked

__all__ = ["Stored", "Tip", "Writer", "store", "writing"]
_ALL_OR_NONE = 500  # Up to this many tips are stored in one transaction.
_LONGEST_TURN = 0.3  # Seconds after which a larger import lets the bots and the editors write.


@dataclass
class Stored:
    """`ids` has an id for each tip that was given, or an empty string for a forgotten one."""

    ids: list[str] = field(default_factory=list)
    added: int = 0
    known: int = 0
    forgotten: int = 0


def store(inbox: Inbox, tips: Iterable[Tip]) -> Stored:
    """Mask and store the tips. They are on disk when this returns.

    If it is killed, storing the same tips again adds those that are missing.
    """
    given = list(tips)
    contents = [content_of(tip.text, tip.media, tip.unread) for tip in given]
    with inbox.read() as connection:
        keys, sheet_rows = keys_of(connection, given)
    waiting, found = deque(zip(given, contents, keys, strict=True)), Stored()
    while True:
        with inbox.write() as connection, writing(connection) as writer:
            note_sheet_rows(connection, () if found.ids else sheet_rows)
            end = time.monotonic() + _LONGEST_TURN
            while waiting and (len(found.ids) < _ALL_OR_NONE or time.monotonic() < end):
                tip, content, (key, earlier) = waiting.popleft()
                writer.store(tip, content, key, earlier, found)
        if not waiting:
            return found
        let_others_write()


@contextmanager
def writing(connection: Connection) -> Iterator["Writer"]:
    """The stories that were touched are brought up to date at the end of the block."""
    yield (writer := Writer(connection))
    stories.restate(connection, writer.changed)
    for story in writer.grown - writer.changed:
        stories.decide(connection, story)


class Writer:
    """Writes tips in one transaction. It notes the stories that have only `grown`, and the rest."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._keys, self._clock = connection, Keys(connection), tick(connection)
        self.grown: set[int] = set()
        self.changed: set[int] = set()

    def store(
        self, tip: Tip, content: Content, key: bytes, earlier: bytes | None, found: Stored
    ) -> None:
        """A tip that is imported again may bring its file, or more names for its sender."""
        select = "SELECT number, id FROM tips WHERE key = ?"
        if known := self._connection.execute(select, (earlier or key,)).fetchone():
            number, id = known
            self._note_senders(number, tip)
            if content.media:
                update = "UPDATE tips SET key = ? WHERE number = ? RETURNING unread"
                if any(column(self._connection, update, key, number)):
                    self._reword(number, content)
            found.known += 1
            found.ids.append(id)
        elif earlier:
            found.forgotten += 1
            found.ids.append("")
        else:
            found.added += 1
            found.ids.append(self._insert(tip, key, content)[1])

    def store_from_bot(self, tip: Tip) -> int | None:
        """Returns its number, or None if it was stored or forgotten before."""
        ((key, earlier),), _ = keys_of(self._connection, [tip])
        if earlier:
            return None
        return self._insert(tip, key, content_of(tip.text, tip.media, tip.unread))[0]

    def _insert(self, tip: Tip, key: bytes, content: Content) -> tuple[int, str]:
        connection, now = self._connection, int(time.time())
        sent = tip.possible_time or now
        wording = wordings.number_for(connection, self._keys, key, content, sent)
        story, id = self._story_for(wording), self._free_id(tip.name, key)
        row = {
            "id": id,
            "key": key,
            "story": story,
            "wording": wording,
            "time": sent,
            "stored": now if tip.chat is None else time.time(),  # Its sender counts the seconds.
            "channel": masked(tip.channel.strip()).lower(),
            "language": content.language,
            "address": plain_address(tip.address),
            "message": tip.message,
            "waits": 0 if tip.chat is None else FOR_ANYTHING,
            "text": content.text,
            "unread": content.unread,
            "joined": self._clock,
            "chat": tip.chat,
        }
        insert = f"INSERT INTO tips ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        (number,) = column(connection, f"{insert} RETURNING number", *row.values())
        stories.count_in(connection, story, wording)
        self.grown.add(story)
        sender = self._note_senders(number, tip)
        if sender := self._keys.person(tip.channel, tip.person) if tip.person else sender:
            tallies.note_sender(connection, sender, sent, number)
        return number, id

    def extend(self, number: int, text: str = "", files: Sequence[Media] = ()) -> None:
        """Add words, or the contents of files that have been read, to a stored tip."""
        select = "SELECT text, unread, wording FROM tips WHERE number = ?"
        if not (found := self._connection.execute(select, (number,)).fetchone()):
            return
        before, unread, wording = found
        earlier = pictures.media_of(self._connection, wording)
        # The words of the earlier pictures are in the tip's text already.
        media = pictures.as_one([*([replace(earlier, words="")] if earlier else []), *files])
        whole = "\n".join(filter(None, (before, text)))
        content = content_of(whole, media, "" if files else unread)
        if earlier and content.media:
            words = "\n".join(filter(None, (earlier.words, content.media.words)))
            content = replace(content, media=replace(content.media, words=words))
        self._reword(number, content)

    def rewrite(self, number: int, text: str) -> None:
        """Its sender has edited a tip that has no file."""
        self._reword(number, content_of(text, None))

    def respond_again(self, number: int) -> None:
        """Its sender gets another response once it has been looked up."""
        update = f"UPDATE tips SET waits = {FOR_ANOTHER_REPLY} WHERE number = ?"
        self._connection.execute(update, (number,))

    def remark(self, number: int, text: str) -> None:
        """Keep what a sender said about their tip beside it. It is not looked up."""
        if safe := masked(text.encode(errors="replace").decode()).strip():
            update = """UPDATE tips
                SET remark = substr(ltrim(remark || char(10) || ?, char(10)), 1, ?)
                WHERE number = ?"""
            self._connection.execute(update, (safe, POST_LIMIT, number))

    def _reword(self, number: int, content: Content) -> None:
        """The tip stays in its story if an editor has worked on that story."""
        connection = self._connection
        select = """SELECT key, wording, story, is_edited, time
            FROM tips JOIN stories ON stories.id = story WHERE number = ?"""
        key, before, story, is_edited, sent = connection.execute(select, (number,)).fetchone()
        wording = wordings.number_for(connection, self._keys, key, content, sent)
        new_story = story if is_edited or wording == before else self._story_for(wording)
        connection.execute(
            """UPDATE tips SET wording = ?, story = ?, text = ?, language = ?, unread = ?,
            joined = ?, waits = chat IS NOT NULL WHERE number = ?""",
            (
                wording,
                new_story,
                content.text,
                content.language,
                content.unread,
                self._clock,
                number,
            ),
        )
        wordings.drop_unused(connection, [before])
        self.changed.add(story)
        stories.count_in(connection, new_story, wording)
        self.grown.add(new_story)

    def _note_senders(self, number: int, tip: Tip) -> bytes | None:
        """Returns the digest by which reports know the sender, if the tip names one."""
        fields = [tip.address, *tip.senders, *filter(is_personal, (tip.name, tip.channel))]
        found = self._keys.of_sender(fields)
        rows = [(digest, number, owner) for digest, owner in found]
        self._connection.executemany("INSERT OR IGNORE INTO senders VALUES (?, ?, ?)", rows)
        owners = [owner for _, owner in found if owner]
        return min(owners or [digest for digest, _ in found], default=None)

    def _story_for(self, wording: int) -> int:
        """If an editor has split a wording's tips, a new one goes where most of the latest are."""
        select = "SELECT story FROM tips WHERE wording = ? ORDER BY number DESC LIMIT 25"
        insert = "INSERT INTO stories (leader) VALUES (?) RETURNING id"
        found = column(self._connection, select, wording)
        found = found or column(self._connection, insert, wording)
        return int(Counter(found).most_common(1)[0][0])

    def _free_id(self, name: str, key: bytes) -> str:
        """A second file often numbers its rows from 1 again, so a duplicate id gets a suffix."""
        has_name = name and not is_personal(name)
        first = [name, f"{name}-{key.hex()[-6:]}"] if has_name else [f"t{key.hex()[-10:]}"]
        more = (f"{first[-1]}-{number}" for number in count(2))
        taken = "SELECT 1 FROM tips WHERE id = ?"
        return next(id for id in chain(first, more) if not column(self._connection, taken, id))
