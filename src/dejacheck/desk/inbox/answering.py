"""An editor confirms a story's answer, and with it the reply that its senders get."""

from collections.abc import Mapping
from dataclasses import dataclass

from dejacheck.archive.store.personal.queries import column, setting
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import outbox, stories
from dejacheck.desk.inbox.changes import reply_fields
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.editing import change
from dejacheck.desk.replies import LONGEST, Replies, length_of
from dejacheck.errors import ConflictError, InputError, Remedy
from dejacheck.records import FactCheck
from dejacheck.search.grouping import makes_no_claim
from dejacheck.search.verifier.verdicts import verifier_of
from dejacheck.text.language import language_code
from dejacheck.text.links import find_links


@dataclass(frozen=True)
class Confirmed:
    """How many `replies` will go out, and how many are `held` because this inbox is a copy.

    `texts` is empty if the fact-check has no ready reply and the editor wrote none.
    """

    replies: int
    held: int
    texts: list[str]


def answer(
    inbox: Inbox,
    id: int,
    fact_check: str,
    up_to: int | None = None,
    *,
    text: str | None = None,
    language: str | None = None,
    as_seen: Mapping[str, object] | None = None,
) -> Confirmed:
    """Confirm that a fact-check answers a story, and queue the replies to its senders.

    `text` is sent as it is. The default is the template in `language`, or in each tip's language.
    `up_to` is the inbox's clock and `as_seen` the fact-check's fields, as the editor saw them.
    Tips that joined the story later get no reply. Raises `ConflictError` if the fact-check has
    changed since, and `InputError` for an unknown story, fact-check or language, or a bad text.
    """
    if (record := inbox.archive.get(fact_check)) is None:
        raise InputError(f"no fact-check has the id {fact_check}", Remedy.FIND_ID)
    for name, value in reply_fields(record).items():
        if as_seen and as_seen.get(name, value) != value:
            raise ConflictError(
                f'the fact-check\'s {name} has changed meanwhile, to "{value or ""}", '
                "so nothing was sent"
            )
    replies = Replies(inbox.archive)
    text = _chosen_text(replies, record, text, language)
    with inbox.read() as connection:
        seen = min(clock := setting(connection, "clock", 0), up_to or clock)
        select = """SELECT wording, text, wording IN (SELECT wording FROM media) FROM tips
            WHERE story = ? AND joined <= ? GROUP BY wording"""
        wordings = connection.execute(select, (max(0, min(id, 2**63 - 1)), seen)).fetchall()
    texts = {
        wording: reply
        for wording, words, _ in wordings
        if (reply := text or replies.text(record, replies.language(words, record)))
    }
    # The next "is this true?" will be about something else, so its approval is not stored.
    verifier = verifier_of(inbox.archive.system)
    approvals = [
        (id, wording, fact_check, texts[wording])
        for wording, words, has_picture in wordings
        if wording in texts
        and (has_picture or find_links(words) or not makes_no_claim(words, verifier))
    ]
    with inbox.write() as connection:
        change(connection, id, confirmed=fact_check, decision="", flag="", is_answerable=0)
        _check_it_is_one_story(connection, id)
        delete = "DELETE FROM rejected WHERE story = ? AND fact_check = ?"
        connection.execute(delete, (id, fact_check))
        connection.executemany("INSERT OR REPLACE INTO approvals VALUES (?, ?, ?, ?)", approvals)
        stories.restate(connection, [id])
        states = outbox.queue_story(connection, id, texts, seen)
    return Confirmed(states.count("queued"), states.count("held"), [*dict.fromkeys(texts.values())])


def _chosen_text(
    replies: Replies, record: FactCheck, text: str | None, language: str | None
) -> str | None:
    if text is None and language:
        if (code := language_code(language)) not in replies.templates:
            raise InputError(f"there is no template for {language}", field="language")
        return replies.text(record, code) or None
    if text is None:
        return None
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if not text:
        raise InputError("a reply cannot be blank", field="text")
    if (length := length_of(text)) > LONGEST:
        raise InputError(
            f"text: the reply has {length:,} characters, and the apps take {LONGEST:,}"
        )
    return text


def _check_it_is_one_story(connection: Connection, id: int) -> None:
    select = """SELECT DISTINCT channel || address FROM tips JOIN stories ON stories.id = story
        WHERE story = ? AND has_no_claim AND message != '' LIMIT 2"""
    if len(column(connection, select, id)) > 1:
        raise InputError(
            "these tips make no claim, so their senders did not ask about one thing: "
            "split off the tips that this fact-check answers"
        )
