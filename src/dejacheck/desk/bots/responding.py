"""What a bot says to a tip once that has been looked up, or while it is taking long."""

import time

from dejacheck.archive.store.personal.queries import column, setting
from dejacheck.archive.store.personal.schema import (
    DONE,
    FOR_ANOTHER_REPLY,
    FOR_ITS_LOOKUP,
    ONCE_EMBEDDED,
)
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.bots import offers
from dejacheck.desk.bots.voice import Voice
from dejacheck.desk.inbox import chats, outbox
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.downloads import HAS_ITS_FILES
from dejacheck.desk.languages import language_shown_by

_LONGEST_SILENCE = 1.2
"""A tip that is not looked up within this many seconds is acknowledged meanwhile."""
_IS_READY = f"""{HAS_ITS_FILES} AND
    (SELECT due FROM wordings WHERE number = tips.wording) IN ({DONE}, {ONCE_EMBEDDED})"""
_DUE = f"""SELECT number, {_IS_READY} FROM tips INDEXED BY tips_that_wait
    WHERE waits AND ({_IS_READY} OR (waits != {FOR_ITS_LOOKUP} AND stored <= ?)) LIMIT 20"""
_IS_ANSWERED = "number = ? AND status = 'answered' AND flag = ''"
_APPROVED = f"""SELECT confirmed, approvals.text FROM tips JOIN stories ON stories.id = story
    JOIN approvals USING (story, wording)
    WHERE {_IS_ANSWERED} AND approvals.fact_check = confirmed"""
_MATCHED = f"""SELECT stories.fact_check FROM tips JOIN stories ON stories.id = story
    JOIN answers USING (wording, fact_check)
    WHERE {_IS_ANSWERED} AND is_match AND NOT is_disputed"""


def respond(inbox: Inbox) -> bool:
    """Respond to a few of the tips that wait, and return whether there were any."""
    with inbox.read() as connection:
        if not column(connection, _DUE, time.time() - _LONGEST_SILENCE):
            return False
    voice = Voice(inbox)
    with inbox.write() as connection:
        for tip, is_ready in connection.execute(_DUE, (time.time() - _LONGEST_SILENCE,)).fetchall():
            _respond(inbox, connection, voice, tip, is_ready)
            update = "UPDATE tips SET waits = ? WHERE number = ?"
            connection.execute(update, (0 if is_ready else FOR_ITS_LOOKUP, tip))
    return True


def _respond(inbox: Inbox, connection: Connection, voice: Voice, tip: int, is_ready: bool) -> None:
    select = """SELECT chat, text, unread, waits, has_no_claim, status = 'dismissed' OR flag != ''
        FROM tips JOIN stories ON stories.id = story WHERE number = ?"""
    id, text, unread, waits, has_no_claim, is_closed = connection.execute(select, (tip,)).fetchone()
    chat = chats.get(connection, id)
    if not chat.language and (shown := language_shown_by(text)) in voice.languages:
        chats.change(connection, id, language=shown)  # It was in their picture or voice note.
        chat = chats.get(connection, id)
    select = f"SELECT kind FROM replies WHERE tip = ? AND {outbox.STANDS}"
    said = set(column(connection, select, tip))
    if chat.is_stopped or said & {"verdict", "pick"}:
        return
    if is_ready and _queue_verdict(inbox, connection, voice, chat.id, tip):
        return
    if tip <= setting(connection, "copied_up_to", 0):  # The original may have responded.
        return
    if not is_ready:
        name = "received"
    elif unread:
        name = "unreadable"
    elif has_no_claim:
        name = "greeting" if "greeting" in said else "ask"  # A greeting asks for the claim.
    else:
        may_offer = voice.settings["offer_choices"] and not is_closed
        if may_offer and offers.offer(inbox, connection, voice, chat, tip):
            return
        name = "received"
    if name not in said and not (name == "received" and said - {"greeting"}):
        voice.say(connection, chat, name, tip=tip)
    elif waits == FOR_ANOTHER_REPLY:
        voice.say(connection, chat, "noted", tip=tip)


def _queue_verdict(inbox: Inbox, connection: Connection, voice: Voice, chat: int, tip: int) -> bool:
    """Being in an answered story is not enough, since a near miss can join one too.

    An editor must have approved a reply to this very wording or, with approval off, the tip itself
    must match.
    """
    if approved := connection.execute(_APPROVED, (tip,)).fetchone():
        id, text = approved
        outbox.queue(connection, chat, "verdict", text, tip=tip, fact_check=id, is_approved=True)
        return True
    if voice.settings["approve_replies"] or not (matched := column(connection, _MATCHED, tip)):
        return False
    if not ((record := inbox.archive.get(matched[0])) and offers.needs_no_editor(inbox, record)):
        return False
    tried = "SELECT 1 FROM replies WHERE tip = ? AND fact_check = ?"
    if column(connection, tried, tip, matched[0]):
        return False
    outbox.queue(connection, chat, "verdict", None, tip=tip, fact_check=matched[0])
    return True
