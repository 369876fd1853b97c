"""Asking a sender whether their tip is one of a few checked claims, and taking their choice."""

import json
import re
import secrets
import time

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.bots.commands import has_only
from dejacheck.desk.bots.events import Button
from dejacheck.desk.bots.voice import Voice
from dejacheck.desk.inbox import outbox
from dejacheck.desk.inbox.chats import Chat
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.editing import claim_of
from dejacheck.desk.languages import phrases
from dejacheck.desk.replies import Replies, shortened
from dejacheck.desk.texts import catalogue
from dejacheck.ingest import trust
from dejacheck.records import FactCheck
from dejacheck.search.age import expiry_of
from dejacheck.text.lexicon import folded_phrase, has_no_claim

MOST_CLAIMS = 3
_CLAIM_LENGTH = 260  # Three of them and the question fit in WhatsApp's 1,024 characters.
_LONGEST_CHOICE = 40  # Characters that are typed in place of pressing a button.
_DIGIT = re.compile(r"(?<![\w.,])\d(?![\w]|[.,]\d)")
_KEYCAP = "\ufe0f\u20e3"
_NO_BUTTON = "?"
_IS_CHOSEN = "EXISTS (SELECT 1 FROM picks WHERE picks.tip = replies.tip)"
# What an editor has confirmed for the story comes first, even if this wording did not find it.
_CANDIDATES = """
SELECT confirmed, (SELECT claim FROM answers WHERE wording = ?2 AND fact_check = confirmed), 2
    FROM stories WHERE id = ?1 AND confirmed IS NOT NULL
UNION ALL SELECT fact_check, claim, probability FROM answers WHERE wording = ?2 AND NOT is_disputed
    AND fact_check NOT IN (SELECT fact_check FROM rejected WHERE story = ?1)
ORDER BY 3 DESC"""


def offer(inbox: Inbox, connection: Connection, voice: Voice, chat: Chat, tip: int) -> bool:
    """Queue the question, and return whether there was anything new to offer."""
    has_one = f"SELECT 1 FROM replies WHERE tip = ? AND buttons IS NOT NULL AND {outbox.STANDS}"
    if column(connection, has_one, tip) or not (records := _candidates(inbox, connection, tip)):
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


def needs_no_editor(inbox: Inbox, record: FactCheck) -> bool:
    """Whether it may go to the public before an editor has chosen it."""
    return not expiry_of(record) and trust.is_trusted(inbox.archive, record)


def _may_send(inbox: Inbox, connection: Connection, tip: int, record: FactCheck) -> bool:
    select = """SELECT 1 FROM tips JOIN stories ON stories.id = story
        WHERE number = ? AND confirmed = ?"""
    return bool(column(connection, select, tip, record.id)) or needs_no_editor(inbox, record)


def _candidates(inbox: Inbox, connection: Connection, tip: int) -> list[FactCheck]:
    """One for each claim. A fact-check with no ready reply could not be sent."""
    select = "SELECT story, wording FROM tips WHERE number = ?"
    rows = connection.execute(_CANDIDATES, connection.execute(select, (tip,)).fetchone()).fetchall()
    if not rows:
        return []
    replies, records, seen = Replies(inbox.archive), [], set[object]()
    for id, claim, _ in rows:
        record = inbox.archive.get(id)
        if not (record and _may_send(inbox, connection, tip, record)):
            continue
        if replies.text(record, "en") and not {claim, claim_of(record)} & seen:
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


def withdraw(connection: Connection, tip: int) -> None:
    """The tip has been edited, so its offer and any choice were about other words."""
    outbox.cancel(connection, "tip = ? AND kind = 'choices'", tip)
    connection.execute("UPDATE replies SET buttons = NULL WHERE tip = ?", (tip,))
    connection.execute("DELETE FROM picks WHERE tip = ?", (tip,))


def is_open(connection: Connection, chat: Chat) -> bool:
    """Whether the last thing that the bot asked was an offer, which has had no choice yet."""
    select = f"""SELECT buttons IS NOT NULL AND NOT {_IS_CHOSEN} FROM replies
        WHERE chat = ? AND kind != 'which' ORDER BY id DESC LIMIT 1"""
    return any(column(connection, select, chat.id))


def typed_choice(connection: Connection, chat: Chat, text: str, quoted_id: str) -> str:
    """The button that a typed "2", "yes" or "none" stands for. Empty if the text is no choice.

    It is of the offer that is quoted, or else of the latest that has had no choice yet. A number
    that no button has, or that is not plainly chosen, gives `_NO_BUTTON`.
    """
    if len(text) > _LONGEST_CHOICE:
        return ""
    select = f"""SELECT id, buttons FROM replies WHERE chat = ?1 AND buttons IS NOT NULL
        AND (remote = ?2 OR created > ?3) ORDER BY remote IS ?2 DESC, {_IS_CHOSEN}, id DESC"""
    if not (
        found := connection.execute(select, (chat.id, quoted_id, time.time() - DAY)).fetchone()
    ):
        return ""
    *claims, none = buttons_of(*found)[0]
    text = text.replace(_KEYCAP, "").replace(_KEYCAP[1], "")
    folded, digits = folded_phrase(text), _DIGIT.findall(text)
    if digits:
        rest = _DIGIT.sub(" ", text)
        numbered = dict(enumerate([none, *claims, none]))
        if len(digits) == 1 and has_only(rest, "number", "yes", "polite"):
            return numbered[n].id if (n := int(digits[0])) in numbered else _NO_BUTTON
        is_about_the_offer = any(has_no_claim(rest, language) for language in catalogue())
        return _NO_BUTTON if is_about_the_offer else ""  # As in "not 1".
    if folded == folded_phrase(none.label):
        return none.id
    if not is_open(connection, chat):
        return ""
    if _says(text, "no"):
        return none.id
    return claims[0].id if len(claims) == 1 and _says(text, "yes") else ""


def _says(text: str, kind: str) -> bool:
    """Whether it is a yes or a no, with nothing else but such words as "that one" and "thanks"."""
    folded = folded_phrase(text)
    return any(phrase in folded for phrase in phrases(kind)) and has_only(
        text, kind, "number", "polite"
    )


def choose(inbox: Inbox, connection: Connection, chat: Chat, button: str) -> str:
    """Queue the fact-check behind a button, or else return the name of a text to say.

    The choice is only evidence, and confirms nothing. In a group, only the asker's is kept.
    """
    if button == _NO_BUTTON:
        return "which"
    select = """SELECT chat, tip, buttons FROM replies JOIN chats ON chats.id = chat
        WHERE replies.id = ? AND buttons IS NOT NULL AND chats.channel = ? AND address = ?"""
    reply = button.partition(":")[0]
    found = connection.execute(select, (reply, chat.channel, chat.address)).fetchone()
    ids = [each.id for each in buttons_of(int(reply), found[2])[0]] if found else []
    if button not in ids:
        return "more"
    asker, tip, stored = found
    id, claim = [*json.loads(stored)["fact_checks"], ("", "")][ids.index(button)]
    if asker == chat.id:
        connection.execute("INSERT OR IGNORE INTO picks VALUES (?, ?)", (tip, id))
    has_it = f"SELECT 1 FROM replies WHERE tip = ? AND fact_check = ? AND {outbox.STANDS}"
    if column(connection, has_it, tip, id):
        return "more"
    if not (id and _still_holds(inbox, connection, tip, id, claim)):
        return "noted"
    outbox.queue(connection, asker, "pick", None, tip=tip, fact_check=id)
    return ""


def _still_holds(inbox: Inbox, connection: Connection, tip: int, id: str, claim: str) -> bool:
    """Since the offer, the fact-check may have changed, or an editor may have rejected it."""
    record = inbox.archive.get(id)
    rejected = "SELECT 1 FROM rejected JOIN tips USING (story) WHERE number = ? AND fact_check = ?"
    if not record or claim_of(record) != claim or column(connection, rejected, tip, id):
        return False
    return _may_send(inbox, connection, tip, record)
