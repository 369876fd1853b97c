"""The queue of what the apps have delivered, and the conversation has not yet dealt with.

It is a file of its own, for two reasons. An app must get its answer at once, even while an import
is writing to the inbox. And these messages are not masked yet, so they must leave nothing behind:
without a write-ahead log, SQLite overwrites a row as soon as it is deleted.
"""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from typing import NamedTuple

from dejacheck.archive.store.personal.database import OWNER_ONLY
from dejacheck.archive.store.sqlite import Connection, connect, explained, writing
from dejacheck.desk.bots.events import Event, Message, Moved, Status
from dejacheck.desk.inbox.database import Inbox

FILE_NAME = ".inbox-arrivals.sqlite"
"""It is hidden, so that a backup leaves it out. A restored one would answer its messages again."""
_KINDS: dict[str, type[Event]] = {"message": Message, "status": Status, "moved": Moved}
_TABLE = """CREATE TABLE IF NOT EXISTS arrivals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, due REAL NOT NULL,
    channel TEXT NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL)"""
_AT_A_TIME = 20
_TURN = threading.Lock()  # SQLite's own waiting sleeps for up to 0.1 s at a time.


class Arrival(NamedTuple):
    id: int
    time: float
    channel: str
    event: Event


class Arrivals:
    def __init__(self, inbox: Inbox) -> None:
        self._path = inbox.path.with_name(FILE_NAME)

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        if not self._path.exists():
            self._path.touch(OWNER_ONLY)
        with _TURN, explained(self._path.parent), closing(connect(self._path)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(_TABLE)
            yield connection

    def add(self, channel: str, events: Iterable[Event]) -> None:
        """They are on disk when this returns."""
        names = {kind: name for name, kind in _KINDS.items()}
        rows = [(time.time(), channel, names[type(e)], json.dumps(asdict(e))) for e in events]
        if rows:
            with self._connected() as connection, writing(connection):
                connection.executemany("INSERT INTO arrivals VALUES (NULL, ?, 0, ?, ?, ?)", rows)

    def due(self) -> list[Arrival]:
        """The oldest few. They stay until they are removed."""
        select = (
            "SELECT id, time, channel, kind, data FROM arrivals WHERE due <= ? ORDER BY id LIMIT ?"
        )
        with self._connected() as connection:
            rows = connection.execute(select, (time.time(), _AT_A_TIME)).fetchall()
        return [
            Arrival(id, stored, channel, _KINDS[kind](**json.loads(data)))
            for id, stored, channel, kind, data in rows
        ]

    def settle(self, done: Iterable[int], later: Iterable[int], seconds: float) -> None:
        """Remove some, and put others off for so many seconds."""
        with self._connected() as connection, writing(connection):
            connection.executemany("DELETE FROM arrivals WHERE id = ?", ((id,) for id in done))
            rows = ((time.time() + seconds, id) for id in later)
            connection.executemany("UPDATE arrivals SET due = ? WHERE id = ?", rows)

    def __len__(self) -> int:
        if not self._path.exists():
            return 0
        with self._connected() as connection:
            return int(connection.execute("SELECT count(*) FROM arrivals").fetchone()[0])
