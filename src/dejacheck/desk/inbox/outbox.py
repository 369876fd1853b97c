"""The queue of all that the bots send. delivery.py takes replies from it.

A reply's kind is the name of one of the bot's texts, or one of these:

    verdict     The fact-check that an editor confirmed, or an unattended match
    pick        The fact-check that its sender chose
    correction  A verdict that has changed, or has been withdrawn
    words       An editor's own words, or a saved reply
    nudge       WhatsApp's template, which asks the sender to write so that a reply may follow

Its state is `queued`, then `sending`, `sent`, `delivered` and `read`, or one of these:

    held       The inbox is a copy, and an editor must release it
    waiting    WhatsApp's 24 hours have passed. A nudge was sent, and it goes once its sender writes
    expired    The same, but no nudge could be sent
    failed     The app refused it for good
    cancelled  It no longer holds
"""

import json
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from dejacheck.archive.store.personal.queries import column, remember, setting
from dejacheck.archive.store.personal.schema import FOR_ANOTHER_REPLY
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import chats
from dejacheck.desk.inbox.database import Inbox

STATES = (
    "queued", "sending", "sent", "delivered", "read", "held", "waiting", "expired", "failed",
    "cancelled",
)  # fmt: skip
UNSENT = "state IN ('queued', 'held', 'waiting', 'expired')"
GONE_OUT = "state IN ('sending', 'sent', 'delivered', 'read')"
STANDS = "state NOT IN ('failed', 'cancelled')"
ANSWERS = "kind IN ('verdict', 'pick', 'correction', 'words')"
"""These four are SQL conditions on a reply."""
MAY_BE_SENT_TO = "NOT (SELECT is_stopped FROM chats WHERE id = tips.chat)"
REPLY_THAT_COVERS = """SELECT 1 FROM replies INDEXED BY replies_by_chat
    CROSS JOIN tips AS own ON own.number = replies.tip
    WHERE replies.chat = tips.chat AND own.story = tips.story AND covers >= tips.number"""
"""The replies to a tip's sender, in its story, that were made after it came."""
AWAITS_A_REPLY = f"""message != '' AND NOT (waits AND unread = '') AND {MAY_BE_SENT_TO}
    AND NOT EXISTS ({REPLY_THAT_COVERS} AND replies.fact_check = stories.fact_check
        AND state != 'cancelled')"""
"""An SQL condition on a tip and its story: a bot brought it, and its sender has no reply yet."""


class Sender(NamedTuple):
    """One of a story's senders, with their latest tip in it."""

    chat: int
    tip: int
    wording: int
    language: str


def queue(
    connection: Connection,
    chat: int,
    kind: str,
    text: str | None,
    *,
    tip: int | None = None,
    quotes: str | None = None,
    buttons: Mapping[str, Any] | None = None,
    **columns: object,
) -> str:
    """Queue a reply, which by default quotes its tip, and return its state.

    `columns` are further ones of the table `replies`. One that `is_bulk` lets the others go first.
    """
    if quotes is None:
        quotes = "".join(column(connection, "SELECT message FROM tips WHERE number = ?", tip))
    is_copied = tip is not None and tip <= setting(connection, "copied_up_to", 0)
    row = {
        "chat": chat,
        "channel": column(connection, "SELECT channel FROM chats WHERE id = ?", chat)[0],
        "kind": kind,
        "state": "held" if is_copied and kind in {"verdict", "correction", "words"} else "queued",
        "created": int(time.time()),
        "tip": tip,
        "covers": column(connection, "SELECT coalesce(max(number), 0) FROM tips")[0],
        "quotes": quotes,
        "text": text,
        "buttons": buttons and json.dumps(buttons),
        **columns,
    }
    insert = f"INSERT INTO replies ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    connection.execute(insert, [*row.values()])
    return str(row["state"])


def senders_of(
    connection: Connection, story: int, up_to: int, without: str, *values: object
) -> Iterator[Sender]:
    """Those whose tips an editor has seen, but for any who have a reply that meets `without`."""
    select = f"""SELECT chat, max(number), wording,
            (SELECT {chats.LANGUAGE} FROM chats WHERE id = chat)
        FROM tips WHERE story = ? AND message != '' AND joined <= ? AND {MAY_BE_SENT_TO}
        AND NOT EXISTS ({REPLY_THAT_COVERS} AND {STANDS} AND {without}) GROUP BY chat"""
    return map(Sender._make, connection.execute(select, (story, up_to, *values)).fetchall())


def cancel(connection: Connection, where: str, *values: object) -> int:
    """Cancel the unsent replies that meet an SQL condition, and return how many.

    If its sender was waiting for one just now, they get another.
    """
    update = f"UPDATE replies SET state = 'cancelled' WHERE {UNSENT} AND {where}"
    found = connection.execute(f"{update} RETURNING tip, is_bulk", values).fetchall()
    waiting = f"UPDATE tips SET waits = {FOR_ANOTHER_REPLY} WHERE number = ?"
    connection.executemany(waiting, [(tip,) for tip, is_bulk in found if not is_bulk])
    return len(found)


def withdraw(connection: Connection, fact_check: str) -> None:
    """Cancel the approvals and the approved, unsent replies of a fact-check that has changed."""
    connection.execute("DELETE FROM approvals WHERE fact_check = ?", (fact_check,))
    cancel(connection, "fact_check = ? AND is_approved", fact_check)


def resume(connection: Connection, chat: int) -> int:
    """Queue the replies that were waiting for this sender to write. Returns how many."""
    update = """UPDATE replies INDEXED BY replies_by_chat
        SET state = 'queued', due = 0, is_bulk = 0, cause = ''
        WHERE chat = ? AND state IN ('waiting', 'expired')"""
    cancel(connection, "chat = ? AND kind = 'nudge'", chat)
    return connection.execute(update, (chat,)).rowcount


def release(inbox: Inbox, story: int | None = None) -> int:
    """Queue the replies that are held because this inbox is a copy. Returns how many."""
    with inbox.write() as connection:
        if story is None:
            remember(connection, "copied_up_to", 0)
        update = """UPDATE replies SET state = 'queued', due = 0 WHERE state = 'held'
            AND (?1 IS NULL OR tip IN (SELECT number FROM tips WHERE story = ?1)) RETURNING tip"""
        return len(column(connection, update, story and min(story, 2**63 - 1)))
