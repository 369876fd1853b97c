"""The replies that bots owe. Each is marked before it is sent, so that none goes out twice."""

import time
from dataclasses import dataclass, field

from dejacheck.inbox.database import DONE, ONCE_EMBEDDED, Inbox, column, setting
from dejacheck.store.sqlite import Connection

# A tip is owed its story's answer if its own words match that fact-check, or if an editor has
# confirmed the answer for those words. Being in the story is not enough.
_IS_SURE = """(
    EXISTS (SELECT 1 FROM answers WHERE answers.wording = tips.wording
        AND answers.fact_check = stories.fact_check AND is_match AND NOT is_disputed
        AND (confirmed IS NOT NULL OR NOT :approve))
    OR (confirmed IS NOT NULL AND EXISTS (SELECT 1 FROM tips AS seen
        WHERE seen.wording = tips.wording AND seen.story = tips.story
        AND seen.number <= confirmed_up_to)))"""


@dataclass(frozen=True)
class Owed:
    """`last_heard` is when this sender last wrote."""

    tip: int
    fact_check: str
    text: str = field(repr=False)
    address: str = field(repr=False)
    message: str
    last_heard: int


def queue_waiting(connection: Connection) -> None:
    """A tip that has been looked up gets its reply now, or waits for an editor from here on."""
    ready = f"""waits AND (SELECT due FROM wordings WHERE number = tips.wording)
        IN ({DONE}, {ONCE_EMBEDDED})"""
    connection.execute(
        f"""INSERT OR IGNORE INTO replies (tip, fact_check, state)
        SELECT tips.number, fact_check, 'queued' FROM tips JOIN stories ON stories.id = story
        WHERE {ready} AND status = 'answered' AND flag = '' AND {_IS_SURE}""",
        {"approve": setting(connection, "approve_replies", False)},
    )
    connection.execute(f"UPDATE tips SET waits = 0 WHERE {ready}")


def queue_story(connection: Connection, story: int, fact_check: str, up_to: int) -> int:
    """One reply for each sender who has not had this one."""
    insert = """
        INSERT OR REPLACE INTO replies (tip, fact_check, state)
        SELECT max(number), ?2, 'queued' FROM tips WHERE story = ?1 AND message != ''
        AND number <= ?3 GROUP BY channel, address HAVING NOT sum(EXISTS (SELECT 1 FROM replies
            WHERE tip = number AND fact_check = ?2 AND state IN ('queued', 'sending', 'sent')))
        RETURNING tip"""
    queued = column(connection, insert, story, fact_check, up_to)
    column(connection, "UPDATE tips SET waits = 0 WHERE story = ? AND number <= ?", story, up_to)
    return len(queued)


def take(inbox: Inbox, channel: str) -> Owed | None:
    """The next reply, now marked as `sending`. One whose story has changed is cancelled."""
    select = """
        SELECT tip, replies.fact_check, text, address, message,
            (SELECT max(time) FROM tips AS all_ WHERE all_.address = tips.address
                AND all_.address != '' AND all_.channel = tips.channel),
            status = 'answered' AND flag = '' AND stories.fact_check = replies.fact_check
        FROM replies JOIN tips ON number = tip JOIN stories ON stories.id = story
        WHERE state = 'queued' AND due <= ? AND channel = ? ORDER BY due, tip LIMIT 1"""
    with inbox.read() as connection:
        if not column(connection, select, time.time(), channel):
            return None
    with inbox.write() as connection:
        while found := connection.execute(select, (time.time(), channel)).fetchone():
            owed, still_holds = Owed(*found[:-1]), found[-1]
            _set(connection, owed, "sending" if still_holds else "cancelled", 0)
            if still_holds:
                return owed
    return None


def settle(inbox: Inbox, owed: Owed, state: str, wait: float = 0) -> None:
    """`sent`, `failed`, `expired`, or `queued` again. One that stays `sending` may have arrived."""
    with inbox.write() as connection:
        _set(connection, owed, state, int(time.time() + wait))


def _set(connection: Connection, owed: Owed, state: str, due: int) -> None:
    update = "UPDATE replies SET state = ?, due = ? WHERE tip = ? AND fact_check = ?"
    connection.execute(update, (state, due, owed.tip, owed.fact_check))
