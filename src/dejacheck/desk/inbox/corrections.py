"""Telling everyone who got a fact-check that its rating has changed, or that it was withdrawn."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from dejacheck.desk import texts
from dejacheck.desk.inbox import chats, history, outbox
from dejacheck.desk.inbox.answering import Queued
from dejacheck.desk.inbox.changes import WITHDRAWN, check_is_as_seen, has_changed_unnoticed
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.replies import Replies
from dejacheck.errors import ConflictError, InputError
from dejacheck.records import FactCheck
from dejacheck.text.lexicon import rating_key

# Each sender's last word on a fact-check, where that is out of date.
_OWED = f"""FROM replies AS old INDEXED BY replies_outdated
    CROSS JOIN chats ON chats.id = old.chat CROSS JOIN tips ON number = old.tip
    WHERE old.is_outdated AND old.{outbox.GONE_OUT} AND NOT is_stopped
    AND NOT EXISTS (SELECT 1 FROM replies INDEXED BY replies_by_chat WHERE chat = old.chat
        AND fact_check = old.fact_check AND id > old.id AND {outbox.STANDS}
        AND (kind = 'correction' OR {outbox.GONE_OUT}))"""


def owed(inbox: Inbox) -> list[dict[str, Any]]:
    """The fact-checks that call for a correction, each with what most of its senders would get."""
    select = f"""SELECT old.fact_check, {chats.LANGUAGE}, count(*), max(old.is_outdated)
        {_OWED} GROUP BY 1, 2 ORDER BY 3 DESC"""
    with inbox.read() as connection:
        rows = connection.execute(select).fetchall()
    found: dict[str, dict[str, Any]] = {}
    for id, language, senders, how in rows:
        if id not in found:
            record = None if how == WITHDRAWN else inbox.archive.get(id)
            text = _Wording(inbox, record).text(language)
            found[id] = {"fact_check_id": id, "withdrawn": not record, "senders": 0, "text": text}
        found[id]["senders"] += senders
    return list(found.values())


def correct(
    inbox: Inbox,
    fact_check: str,
    *,
    text: str | None = None,
    as_seen: Mapping[str, object] | None = None,
) -> Queued:
    """Queue one correction for each sender who got an earlier rating, in whichever story.

    `text` is sent as it is. The default is in each sender's language. Raises `ConflictError` if the
    fact-check is not `as_seen`, and `InputError` if there is nothing to say of its new rating.
    """
    own = None if text is None else texts.checked_text(text)
    record = inbox.archive.get(fact_check)
    if record:
        check_is_as_seen(record, as_seen)
    if has_changed_unnoticed(inbox, fact_check):
        raise ConflictError("the fact-check has only just changed, so try again in a moment")
    changed, withdrawn = _Wording(inbox, record), _Wording(inbox, None)
    select = f"""SELECT old.chat, old.tip, story, {chats.LANGUAGE}, old.is_outdated
        {_OWED} AND old.fact_check = ?"""
    states, sent = [], []
    with inbox.write() as connection:
        rows = connection.execute(select, (fact_check,)).fetchall()
        for chat, tip, _, language, how in rows:
            still_there = None if how == WITHDRAWN else record
            if not (words := own or (changed if still_there else withdrawn).text(language)):
                raise InputError("it has no rating and no link now, so write the correction")
            state = outbox.queue(
                *(connection, chat, "correction", words),
                tip=tip,
                fact_check=fact_check,
                rating=rating_key(still_there.rating) if still_there else None,
                is_approved=True,
                is_bulk=True,
            )
            states.append(state)
            sent.append(words)
        for story, senders in Counter(row[2] for row in rows).items():
            history.record(connection, inbox.editor, story, "correct", senders=senders)
            update = """UPDATE stories SET flag = '', is_edited = 1
                WHERE id = ? AND coalesce(fact_check = ?, true)"""
            connection.execute(update, (story, fact_check))
    return Queued.of(states, sent)


class _Wording:
    """The correction for a fact-check as it is now, or for a withdrawn one if there is none."""

    def __init__(self, inbox: Inbox, record: FactCheck | None) -> None:
        self._record, self._replies = record, Replies(inbox.archive)
        self._texts = texts.all_of(inbox.archive, texts.BOT_TEXTS)

    def text(self, language: str) -> str:
        if not self._record:
            return texts.in_language(self._texts["withdrawn"], language)
        opening = texts.in_language(self._texts["correction"], language)
        return self._replies.text(self._record, language, opening=opening)
