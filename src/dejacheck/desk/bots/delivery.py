"""Following a reply from the queue to its sender. desk/inbox/outbox.py explains its states.

Neither app can be told to ignore a duplicate. So a reply is marked `sending` before it is sent,
and is tried again only if it certainly did not arrive.
"""

import secrets
import sqlite3
import time
from typing import Any

from dejacheck.archive.store.personal import seal
from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk import texts
from dejacheck.desk.bots import offers
from dejacheck.desk.bots.events import App, Outcome, Reply, Status
from dejacheck.desk.inbox import chats, outbox
from dejacheck.desk.inbox.changes import has_changed_unnoticed, is_behind
from dejacheck.desk.inbox.database import Inbox, preferences_in
from dejacheck.desk.replies import Replies
from dejacheck.text.lexicon import rating_key

SHORTEST_WAIT = 5  # Seconds before a retry. Later pauses double.
LONGEST_WAIT = 3600
GIVE_UP_AFTER = DAY
NO_NUDGE = "its sender last wrote over 24 hours ago, and no template is set up"
_LONGEST_SEND = 60  # Seconds. A reply that has been `sending` for longer was interrupted.
_PROGRESS = ("sending", "sent", "delivered", "read")
# A chat's replies keep their order, unless the earlier one is part of a bulk.
_NEXT = f"""SELECT replies.*, address, is_stopped, last_heard, {chats.LANGUAGE} AS language
    FROM replies INDEXED BY replies_by_state CROSS JOIN chats ON chats.id = chat
    WHERE state = 'queued' AND replies.channel = ? AND due <= ? AND NOT EXISTS (
        SELECT 1 FROM replies AS earlier INDEXED BY replies_by_chat
        WHERE earlier.chat = replies.chat AND earlier.id < replies.id
        AND earlier.state = 'queued' AND earlier.is_bulk <= replies.is_bulk)
    ORDER BY is_bulk, replies.id LIMIT 1"""
Row = dict[str, Any]


def _row(connection: Connection, select: str, *values: object) -> Row | None:
    cursor = connection.execute(select, values)
    return dict(sqlite3.Row(cursor, found)) if (found := cursor.fetchone()) else None


def _set(connection: Connection, id: int, **values: object) -> None:
    settings = ", ".join(f"{name} = ?" for name in values)
    connection.execute(f"UPDATE replies SET {settings} WHERE id = ?", (*values.values(), id))


def take(inbox: Inbox, app: App) -> Reply | None:
    """The next reply, now marked as `sending`. Those that no longer hold are cancelled."""
    while True:
        with inbox.read() as connection:
            if not _row(connection, _NEXT, app.channel, time.time()):
                return None
        with inbox.write() as connection:
            row = _row(connection, _NEXT, app.channel, time.time())
            reply = _prepare(inbox, connection, app, row) if row else None
            old_seal = seal.renew(connection, inbox.path.parent) if reply else None
        if old_seal:
            old_seal.unlink(missing_ok=True)
        if reply:
            return reply


def _prepare(inbox: Inbox, connection: Connection, app: App, row: Row) -> Reply | None:
    """None if the reply has been given another state, or must wait."""
    now, id, kind = int(time.time()), row["id"], row["kind"]
    is_unattended = kind == "verdict" and not row["is_approved"]
    if row["fact_check"] and (
        has_changed_unnoticed(inbox, row["fact_check"]) or (is_unattended and is_behind(inbox))
    ):
        _set(connection, id, due=now + 1)
        return None
    text, rating = _text_and_rating(inbox, row)
    if not (text or kind == "nudge") or not _still_holds(connection, row):
        outbox.cancel(connection, "id = ?", id)
        if kind == "nudge":
            chats.change(connection, row["chat"], nudged=0)
        return None
    if app.window and now - row["last_heard"] >= app.window and kind != "nudge":
        _wait_for_sender(connection, row, can_nudge=app.can_nudge)
        return None
    token = secrets.token_hex(12)
    # A text that is written now is kept, to be shown. A retry writes it again.
    _set(
        connection,
        id,
        state="sending",
        sent=now,
        token=token,
        remote=None,
        rating=rating,
        text=text,
    )
    buttons, menu = offers.buttons_of(id, row["buttons"]) if row["buttons"] else ((), "")
    return Reply(
        address=row["address"],
        text=text,
        token=token,
        quotes=row["quotes"],
        language=row["language"],
        buttons=buttons,
        menu=menu,
        is_nudge=kind == "nudge",
    )


def _text_and_rating(inbox: Inbox, row: Row) -> tuple[str, str | None]:
    """The text is empty if its fact-check is gone, or has another rating than the text gives."""
    if not row["fact_check"] or (row["kind"] == "correction" and row["rating"] is None):
        return row["text"] or "", None
    if not (record := inbox.archive.get(row["fact_check"])):
        return "", None
    rating = rating_key(record.rating)
    if row["is_approved"] and row["text"]:
        return row["text"] if row["rating"] in {None, rating} else "", rating
    opening = ""
    if row["kind"] == "pick":
        picked = texts.all_of(inbox.archive, texts.BOT_TEXTS)["picked"]
        opening = texts.in_language(picked, row["language"])
    return Replies(inbox.archive).text(record, row["language"], opening=opening), rating


def _still_holds(connection: Connection, row: Row) -> bool:
    if row["is_stopped"]:
        return bool(row["kind"] in {"stopped", "erased"})
    if row["kind"] == "nudge":
        select = "SELECT 1 FROM replies WHERE chat = ? AND +state = 'waiting'"
        return bool(column(connection, select, row["chat"]))
    if row["kind"] != "verdict":
        return True
    select = """SELECT confirmed IS NOT NULL FROM tips JOIN stories ON stories.id = story
        WHERE number = ? AND status = 'answered' AND flag = '' AND fact_check = ?"""
    if not (found := column(connection, select, row["tip"], row["fact_check"])):
        return False
    return (
        bool(found[0]) if row["is_approved"] else not preferences_in(connection)["approve_replies"]
    )


def _wait_for_sender(connection: Connection, row: Row, *, can_nudge: bool) -> None:
    """Keep an answer until its sender writes again, and nudge them at most once a day."""
    if not (row["fact_check"] or row["is_approved"]):
        _set(
            connection,
            row["id"],
            state="cancelled",
            cause="its sender last wrote over 24 hours ago",
        )
        if row["kind"] == "greeting":
            chats.change(connection, row["chat"], is_greeted=0)
        return
    if not can_nudge:
        _set(connection, row["id"], state="expired", cause=NO_NUDGE)
        return
    _set(connection, row["id"], state="waiting", cause="")
    update = """UPDATE chats SET nudged = ?1 WHERE id = ?2
        AND (nudged <= last_heard OR nudged <= ?1 - ?3) RETURNING 1"""
    if column(connection, update, int(time.time()), row["chat"], DAY):
        outbox.queue(connection, row["chat"], "nudge", "", is_bulk=True)


def retry_expired(inbox: Inbox, channel: str) -> None:
    """For when a bot starts, since it may have got a template that works."""
    select = "SELECT id FROM replies WHERE state = 'expired' AND channel = ?"
    with inbox.read() as connection:
        if not column(connection, f"{select} LIMIT 1", channel):
            return
    with inbox.write() as connection:
        connection.execute(
            f"UPDATE replies SET state = 'queued' WHERE id IN ({select})", (channel,)
        )


def settle(inbox: Inbox, app: App, reply: Reply, outcome: Outcome) -> None:
    """Record what the app said when it was given the reply."""
    with inbox.write() as connection:
        if row := _row(connection, "SELECT * FROM replies WHERE token = ?", reply.token):
            _set(connection, row["id"], remote=outcome.remote or None)
            _record(connection, row, outcome, can_nudge=app.can_nudge)


def follow(inbox: Inbox, channel: str, status: Status, *, can_nudge: bool) -> bool:
    """Record a status. Returns False if it may be about a reply that is only now being sent."""
    select = "SELECT * FROM replies WHERE (token = ? OR remote = ?) AND +channel = ?"
    with inbox.write() as connection:
        if row := _row(connection, select, status.token, status.remote, channel):
            _record(connection, row, Outcome(status.state, status.cause), can_nudge=can_nudge)
            return True
        select = "SELECT 1 FROM replies WHERE state = 'sending' AND channel = ? AND sent > ?"
        recent = time.time() - _LONGEST_SEND
        return bool(status.token) or not column(connection, select, channel, recent)


def _record(connection: Connection, row: Row, outcome: Outcome, *, can_nudge: bool) -> None:
    """Statuses come late, twice and in any order, so a reply never goes back."""
    id, state, now = row["id"], outcome.state, int(time.time())
    if row["state"] not in _PROGRESS:
        return
    if state in _PROGRESS:
        if _PROGRESS.index(state) >= _PROGRESS.index(row["state"]):
            _set(connection, id, state=state, cause=outcome.cause)
        return
    if row["state"] in {"delivered", "read"}:
        return
    _set(connection, id, sent=None, token=None, remote=None, is_outdated=0)
    since = row["failing_since"] or now
    if state == "queued" and now - since < GIVE_UP_AFTER:
        pause = outcome.wait or min(max(SHORTEST_WAIT, now - since), LONGEST_WAIT)
        _set(connection, id, state=state, cause=outcome.cause, due=now + pause, failing_since=since)
    elif state == "expired" and row["kind"] != "nudge":
        _wait_for_sender(connection, row, can_nudge=can_nudge)
    else:
        _set(connection, id, state="failed", cause=outcome.cause)
        if row["kind"] == "nudge":
            chats.change(connection, row["chat"], nudged=0)
            connection.execute(
                """UPDATE replies SET state = 'expired', cause = ?
                WHERE chat = ? AND +state = 'waiting'""",
                (f"the template was not delivered: {outcome.cause}", row["chat"]),
            )
