"""The files of bots' tips that are still to be fetched. Until one is read, its tip is unread."""

import time
from collections.abc import Iterable, Mapping

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import tips
from dejacheck.desk.inbox.database import Inbox
from dejacheck.records import Media

SHORTEST_WAIT = 5  # Seconds between two tries.
LONGEST_WAIT = 3600  # Seconds between two tries.
GIVE_UP_AFTER = 7 * DAY
"""WhatsApp keeps the file of a message for seven days."""
HAS_ITS_FILES = "NOT EXISTS (SELECT 1 FROM downloads WHERE tip = tips.number)"
"""An SQL condition on a tip."""


def add(connection: Connection, tip: int, files: Iterable[str]) -> None:
    rows = ((tip, file) for file in files)
    connection.executemany("INSERT OR IGNORE INTO downloads VALUES (?, ?, 0)", rows)


def take(inbox: Inbox, channel: str) -> tuple[int, list[str]] | None:
    """The next tip with files that are due, as its number and those files.

    The retry is scheduled first, so a crash loses nothing. The pause equals the tip's age, so it
    doubles with each try.
    """
    select = """SELECT tip, stored FROM downloads CROSS JOIN tips ON number = tip
        WHERE due <= ? AND channel = ? ORDER BY due, tip LIMIT 1"""
    with inbox.read() as connection:
        if not (found := connection.execute(select, (now := time.time(), channel)).fetchone()):
            return None
    tip, stored = found
    with inbox.write() as connection:
        due = int(now + min(max(SHORTEST_WAIT, now - stored), LONGEST_WAIT))
        update = "UPDATE downloads SET due = ? WHERE tip = ? AND due <= ? RETURNING rowid, file"
        return tip, [file for _, file in sorted(connection.execute(update, (due, tip, now)))]


def finish(inbox: Inbox, tip: int, read: Mapping[str, Media]) -> None:
    """Add the contents of these files to their tip."""
    with inbox.write() as connection, tips.writing(connection) as writer:
        delete = "DELETE FROM downloads WHERE tip = ? AND file = ? RETURNING 1"
        if files := [
            media for file, media in read.items() if column(connection, delete, tip, file)
        ]:
            writer.extend(tip, files=files)


def failed(inbox: Inbox, tip: int, file: str, cause: str, *, is_temporary: bool) -> None:
    """Record the cause on the tip. A temporary failure is retried until `GIVE_UP_AFTER`."""
    with inbox.write() as connection, tips.writing(connection) as writer:
        select = "SELECT 1 FROM tips WHERE number = ? AND stored > ?"
        if is_temporary and column(connection, select, tip, time.time() - GIVE_UP_AFTER):
            cause += ", and it will be tried again"
        else:
            connection.execute("DELETE FROM downloads WHERE tip = ? AND file = ?", (tip, file))
            if column(connection, "SELECT 1 FROM tips WHERE number = ? AND unread = ''", tip):
                writer.remark(tip, f"[Another file was not read: {cause}.]")
        update = "UPDATE tips SET unread = ? WHERE number = ? AND unread != ''"
        connection.execute(update, (cause, tip))
