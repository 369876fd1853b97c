"""Asking a sender whether their tip is one of a few checked claims, and taking their choice."""

import json
import secrets

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.bots.events import Button
from dejacheck.desk.bots.voice import Voice
from dejacheck.desk.inbox import chats, outbox
from dejacheck.desk.inbox.chats import Chat
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.editing import claim_of
from dejacheck.desk.replies import Replies, shortened
from dejacheck.records import FactCheck

MOST_CLAIMS = 3
_CLAIM_LENGTH = 260  # Three of them and the question fit in WhatsApp's 1,024 characters.
# What an editor has confirmed for the story comes first, even if this wording did not find it.
_CANDIDATES = """
SELECT confirmed, (SELECT claim FROM answers WHERE wording = ?2 AND fact_check = confirmed), 2
    FROM stories WHERE id = ?1 AND confirmed IS NOT NULL
UNION ALL SELECT fact_check, claim, probability FROM answers WHERE wording = ?2 AND NOT is_disputed
    AND fact_check NOT IN (SELECT fact_check FROM rejected WHERE story = ?1)
ORDER BY 3 DESC"""


def offer(inbox: Inbox, connection: Connection, voice: Voice, chat: Chat, tip: int) -> bool:
    """Queue the question, and return whether there was anything to offer."""
    if not (records := _candidates(inbox, connection, tip)):
        return False
    language = chat.language or chat.likely_language
    claims = [shortened(_claim_for(record, language), _CLAIM_LENGTH) for record in records]
    lines = [f"{number}. {claim}" for number, claim in enumerate(claims, 1)]
    buttons = {
        "secret": secrets.token_hex(4),
        "labels": [*lines, voice.text("none", language)],
        "fact_checks": [[record.id, claim_of(record)] for record in records],
        "menu": voice.text("choose", language),
    }
    voice.say(connection, chat, "choices", tip=tip, after="\n\n".join(lines), buttons=buttons)
    return True


def _candidates(inbox: Inbox, connection: Connection, tip: int) -> list[FactCheck]:
    """One for each claim. A fact-check with no ready reply could not be sent."""
    select = "SELECT story, wording FROM tips WHERE number = ?"
    rows = connection.execute(_CANDIDATES, connection.execute(select, (tip,)).fetchone()).fetchall()
    if not rows:
        return []
    replies, records, seen = Replies(inbox.archive), [], set[object]()
    for id, claim, _ in rows:
        record = inbox.archive.get(id)
        if record and replies.text(record, "en") and not {claim, claim_of(record)} & seen:
            seen |= {claim, claim_of(record)} - {None}
            records.append(record)
    return records[:MOST_CLAIMS]


def _claim_for(record: FactCheck, language: str) -> str:
    english = " ".join(record.claim_english.split()) if language == "en" else ""
    return english or claim_of(record)


def buttons_of(reply: int, stored: str) -> tuple[tuple[Button, ...], str]:
    """An offer's buttons, and the label of their menu.

    The secret keeps an old button from fitting a new offer in an inbox that was restored.
    """
    data = json.loads(stored)
    ids = (f"{reply}:{data['secret']}:{place}" for place in range(len(data["labels"])))
    return tuple(map(Button, ids, data["labels"])), data["menu"]


def typed_choice(connection: Connection, chat: Chat, text: str) -> str:
    """The button that a typed "2" stands for, if the chat's last reply was an offer."""
    select = """SELECT id, buttons FROM replies WHERE chat = ? AND kind NOT IN ('noted', 'more')
        ORDER BY id DESC LIMIT 1"""
    reply, stored = connection.execute(select, (chat.id,)).fetchone() or (0, None)
    if not stored:
        return ""
    buttons, typed = buttons_of(reply, stored)[0], text.strip().rstrip(".)").casefold()
    if typed in {"0", buttons[-1].label.casefold()}:
        return buttons[-1].id
    is_number = len(typed) == 1 and typed.isdecimal() and 0 < int(typed) <= len(buttons)
    return buttons[int(typed) - 1].id if is_number else ""


def choose(inbox: Inbox, connection: Connection, voice: Voice, chat: Chat, button: str) -> None:
    """Send the fact-check behind a button. The choice is only evidence, and confirms nothing."""
    select = """SELECT chat, tip, buttons FROM replies JOIN chats ON chats.id = chat
        WHERE replies.id = ? AND buttons IS NOT NULL AND chats.channel = ? AND address = ?"""
    reply = button.partition(":")[0]
    found = connection.execute(select, (reply, chat.channel, chat.address)).fetchone()
    ids = [each.id for each in buttons_of(int(reply), found[2])[0]] if found else []
    if button not in ids:
        voice.say(connection, chat, "more")
        return
    asker, tip, stored = found
    id, claim = [*json.loads(stored)["fact_checks"], ("", "")][ids.index(button)]
    insert = "INSERT OR IGNORE INTO picks VALUES (?, ?) RETURNING 1"
    has_it = f"SELECT 1 FROM replies WHERE tip = ? AND fact_check = ? AND {outbox.STANDS}"
    if not column(connection, insert, tip, id) or column(connection, has_it, tip, id):
        voice.say(connection, chat, "more")
    elif id and _still_holds(inbox, connection, tip, id, claim):
        outbox.queue(connection, asker, "pick", None, tip=tip, fact_check=id)
    else:
        voice.say(connection, chats.get(connection, asker), "noted", tip=tip)


def _still_holds(inbox: Inbox, connection: Connection, tip: int, id: str, claim: str) -> bool:
    """Since the offer, the fact-check may have changed, or an editor may have rejected it."""
    record = inbox.archive.get(id)
    rejected = "SELECT 1 FROM rejected JOIN tips USING (story) WHERE number = ? AND fact_check = ?"
    return bool(record and claim_of(record) == claim and not column(connection, rejected, tip, id))
