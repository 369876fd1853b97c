"""An editor confirms a story's answer, and with it the reply that its senders get."""

from collections.abc import Mapping
from dataclasses import dataclass

from dejacheck.archive.store.personal.queries import column, setting
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import history, lessons, outbox, stories
from dejacheck.desk.inbox.changes import check_is_as_seen
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.editing import change, claim_of, fields_of
from dejacheck.desk.replies import Replies
from dejacheck.desk.texts import checked_text
from dejacheck.errors import InputError, Remedy
from dejacheck.records import FactCheck
from dejacheck.search.grouping import makes_no_claim
from dejacheck.search.verifier.verdicts import verifier_of
from dejacheck.text.language import language_code
from dejacheck.text.lexicon import rating_key
from dejacheck.text.links import find_links


@dataclass(frozen=True)
class Queued:
    """How many `replies` will go out, and how many are `held` because this inbox is a copy.

    `texts` are the different ones. It is empty if there was nothing that could be said.
    """

    replies: int
    held: int
    texts: list[str]

    @classmethod
    def of(cls, states: list[str], texts: list[str]) -> "Queued":
        return cls(states.count("queued"), states.count("held"), [*dict.fromkeys(texts)])


def clock_seen(connection: Connection, up_to: int | None) -> int:
    """The inbox's clock as the editor saw it."""
    clock = int(setting(connection, "clock", 0))
    return min(clock, up_to or clock)


def answer(
    inbox: Inbox,
    id: int,
    fact_check: str,
    up_to: int | None = None,
    *,
    text: str | None = None,
    language: str | None = None,
    as_seen: Mapping[str, object] | None = None,
    last_change: int | None = None,
) -> Queued:
    """Confirm that a fact-check answers a story, and queue the replies to its senders.

    `text` is sent as it is. The default is the template in `language`, or in each sender's own.
    `up_to` is the inbox's clock, `as_seen` the fact-check's fields and `last_change` the story's
    history, as the editor saw them. Tips that joined the story later get no reply. Raises
    `ConflictError` if the fact-check has changed since or a colleague has decided meanwhile, and
    `InputError` for an unknown story, fact-check or language, or a bad text.
    """
    if (record := inbox.archive.get(fact_check)) is None:
        raise InputError(f"no fact-check has the id {fact_check}", Remedy.FIND_ID)
    check_is_as_seen(record, as_seen)
    replies = Replies(inbox.archive)
    text = _chosen_text(replies, record, text, language)
    with inbox.read() as connection:
        seen = clock_seen(connection, up_to)
        select = """SELECT wording, text, wording IN (SELECT wording FROM media) FROM tips
            WHERE story = ? AND joined <= ? GROUP BY wording"""
        wordings = connection.execute(select, (max(0, min(id, 2**63 - 1)), seen)).fetchall()
    in_tip_language = {wording: replies.language(words, record) for wording, words, _ in wordings}

    def text_for(wording: int, own_language: str) -> str:
        own = own_language if own_language in replies.templates else in_tip_language[wording]
        return text or replies.text(record, own)

    # The next "is this true?" will be about something else, so it is neither approved nor taught.
    verifier = verifier_of(inbox.archive.system)
    claims = [
        (wording, words, has_picture)
        for wording, words, has_picture in wordings
        if has_picture or find_links(words) or not makes_no_claim(words, verifier)
    ]
    approved = [wording for wording, _, _ in claims if text_for(wording, "")]
    taught = [n for n, words, picture in claims if lessons.can_teach(words, has_picture=picture)]
    with inbox.write() as connection:
        before = fields_of(
            connection, id, ("confirmed", "decision", "flag", "is_answerable", "newcomer")
        )
        history.check_nothing_was_decided(connection, id, last_change)
        change(connection, id, confirmed=fact_check, decision="", flag="", is_answerable=0)
        _check_it_is_one_story(connection, id)
        delete = "DELETE FROM rejected WHERE story = ? AND fact_check = ? RETURNING 1"
        was_rejected = bool(column(connection, delete, id, fact_check))
        rows = ((id, wording, fact_check, text) for wording in approved)
        connection.executemany("INSERT OR REPLACE INTO approvals VALUES (?, ?, ?, ?)", rows)
        stories.restate(connection, [id])
        _reword_unsent(connection, id, fact_check, text, seen)
        senders = outbox.senders_of(connection, id, seen, "replies.fact_check = ?", fact_check)
        owed = [
            (sender, reply)
            for sender in senders
            if sender.wording in in_tip_language
            and (reply := text_for(sender.wording, sender.language))
        ]
        entry = history.record(
            *(connection, inbox.editor, id, "confirm"),
            fact_check=fact_check,
            claim=claim_of(record),
            senders=len(owed),
            approved=approved,
            before=before,
            was_rejected=was_rejected,
        )
        lessons.add(connection, taught, fact_check, entry, same=True)
        states = [
            outbox.queue(
                *(connection, sender.chat, "verdict", reply),
                tip=sender.tip,
                fact_check=fact_check,
                rating=rating_key(record.rating),
                is_approved=True,
                is_bulk=True,
                entry=entry,
            )
            for sender, reply in owed
        ]
    lessons.teach(inbox)
    texts = [reply for _, reply in owed] or [text_for(wording, "") for wording in in_tip_language]
    return Queued.of(states, [*filter(None, texts)])


def _chosen_text(
    replies: Replies, record: FactCheck, text: str | None, language: str | None
) -> str | None:
    if text is not None:
        return checked_text(text)
    if not language:
        return None
    if (code := language_code(language)) not in replies.templates:
        raise InputError(f"there is no template for {language}", field="language")
    return replies.text(record, code) or None


def _reword_unsent(
    connection: Connection, story: int, fact_check: str, text: str | None, seen: int
) -> None:
    connection.execute(
        f"""UPDATE replies SET text = ?, is_approved = 1 WHERE fact_check = ? AND kind = 'verdict'
        AND {outbox.UNSENT} AND EXISTS
        (SELECT 1 FROM tips WHERE number = tip AND story = ? AND joined <= ?)""",
        (text, fact_check, story, seen),
    )


def _check_it_is_one_story(connection: Connection, id: int) -> None:
    select = """SELECT DISTINCT chat FROM stories CROSS JOIN tips ON story = stories.id
        WHERE stories.id = ? AND has_no_claim AND message != '' LIMIT 2"""
    if len(column(connection, select, id)) > 1:
        raise InputError(
            "these tips make no claim, so their senders did not ask about one thing: "
            "split off the tips that this fact-check answers"
        )
