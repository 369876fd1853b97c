"""Erasing tips, when someone asks for it and when they are too old."""

import time
from collections.abc import Sequence
from contextlib import closing

from dejacheck.errors import ArchiveError, InputError
from dejacheck.inbox import stories
from dejacheck.inbox.database import DAY, IN_LIST, KEEP_DAYS, Inbox, column, setting
from dejacheck.inbox.tips import plain_address
from dejacheck.store import database, migrations
from dejacheck.store.feedback import variant_digest
from dejacheck.store.sqlite import Connection, connect, explained
from dejacheck.text.masking import masked

EVENT_SECONDS = DAY


def forget(inbox: Inbox, ids: Sequence[str] = (), senders: Sequence[str] = ()) -> int:
    """Erase these tips and all of these senders', with any feedback on their words.

    A digest of each stays, so that the same file cannot bring it back.
    """
    addresses = [address for address in map(plain_address, senders) if address]
    if not (ids or addresses):
        raise InputError("name a tip or a sender to forget")
    with inbox.write() as connection:
        select = f"SELECT id FROM tips WHERE id {IN_LIST}"
        for id in set(ids) - set(column(connection, select, list(ids))):
            raise InputError(f"there is no tip {id}, so nothing was erased")
        select = f"SELECT number FROM tips WHERE id {IN_LIST} OR address {IN_LIST}"
        if not (numbers := column(connection, select, list(ids), addresses)):
            raise InputError(
                "no tip is from that sender: give a phone number with its country code"
            )
        keep = f"INSERT OR IGNORE INTO forgotten SELECT key FROM tips WHERE number {IN_LIST}"
        column(connection, keep, numbers)
        # The feedback goes first: after a kill, the tips are still there to be forgotten again.
        _erase_feedback(inbox, _erase(connection, numbers))
    with inbox.connect() as connection:
        _wipe(connection)
    return len(numbers)


def expire(inbox: Inbox) -> None:
    """Days count from when a tip was stored, so that an old export can still be read in."""
    with inbox.read() as connection:
        days, now = setting(connection, "keep_days", KEEP_DAYS), time.time()
        old = column(
            connection, "SELECT number FROM tips WHERE stored < ?", days and now - days * DAY
        )
        stale = column(
            connection, "SELECT 1 FROM events WHERE time < ? LIMIT 1", now - EVENT_SECONDS
        )
    if old or stale:
        with inbox.write() as connection:
            _erase(connection, old)
            connection.execute("DELETE FROM events WHERE time < ?", (now - EVENT_SECONDS,))
        with inbox.connect() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _erase(connection: Connection, numbers: list[int]) -> set[str]:
    """Gives the keys of the wordings that no tip has any longer."""
    touched, wordings = (
        column(connection, f"SELECT DISTINCT {name} FROM tips WHERE number {IN_LIST}", numbers)
        for name in ("story", "wording")
    )
    column(connection, f"DELETE FROM tips WHERE number {IN_LIST}", numbers)
    column(connection, f"DELETE FROM replies WHERE tip {IN_LIST}", numbers)
    gone = list(
        {*wordings}
        - {*column(connection, f"SELECT wording FROM tips WHERE wording {IN_LIST}", wordings)}
    )
    for table in ("vectors", "media", "links", "answers"):
        column(connection, f"DELETE FROM {table} WHERE wording {IN_LIST}", gone)
    stories.restate(connection, touched)
    keys = column(connection, f"DELETE FROM wordings WHERE number {IN_LIST} RETURNING key", gone)
    return {key.partition(" ")[0] for key in keys}  # A picture's digest may follow the text's.


def _erase_feedback(inbox: Inbox, keys: set[str]) -> None:
    """Also from the copies that a migration has left."""
    folder = inbox.archive.path
    for path in (folder / database.FILE_NAME, *folder.glob(migrations.OLD_COPIES)):
        with explained(folder), closing(connect(path)) as connection:
            given = connection.execute("SELECT id, post FROM feedback").fetchall()
            if ids := [id for id, post in given if variant_digest(masked(post)) in keys]:
                column(connection, f"DELETE FROM feedback WHERE id {IN_LIST}", ids)
                _wipe(connection)


def _wipe(connection: Connection) -> None:
    """Deleted text stays in free pages and in the write-ahead log until they are written anew."""
    connection.execute("VACUUM")
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise ArchiveError("the tips are erased, but a log still has them until all readers close")
