"""Updating the stories after the archive's fact-checks, system or feedback have changed."""

from collections.abc import Mapping

from dejacheck.archive.changes import Marks
from dejacheck.archive.store.personal.keys import TEXT_DIGEST
from dejacheck.archive.store.personal.queries import IN_LIST, column, remember, setting
from dejacheck.archive.store.personal.schema import AGAIN, NEW
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import outbox, stories
from dejacheck.desk.inbox.database import Inbox
from dejacheck.errors import ConflictError
from dejacheck.records import FactCheck
from dejacheck.text.lexicon import rating_key

WITHDRAWN = 2
"""A reply's `is_outdated` if its fact-check is gone. It is 1 if that has another rating."""


def is_behind(inbox: Inbox) -> bool:
    """Whether the archive has changed since the stories were last updated."""
    with inbox.read() as connection:
        return inbox.exists and setting(connection, "marks") != vars(inbox.archive.changes.marks())


def look_again(connection: Connection, where: str, *values: object) -> None:
    """Mark the wordings that meet an SQL condition to be looked up again."""
    column(connection, f"UPDATE wordings SET due = {AGAIN} WHERE due != {NEW} AND {where}", *values)


def apply_changed_fact_checks(inbox: Inbox, after: int, up_to: int) -> None:
    """Flag the stories whose fact-check was withdrawn, or has another rating."""
    if after == up_to:
        return
    with inbox.read() as connection:
        used = column(connection, "SELECT DISTINCT fact_check FROM answers")
        used += column(connection, "SELECT confirmed FROM stories WHERE confirmed IS NOT NULL")
        used += column(connection, "SELECT DISTINCT fact_check FROM replies WHERE fact_check > ''")
    changed = inbox.archive.changes.ended(used, after, up_to)
    with inbox.write() as connection:
        for before, now in changed:
            if flag := _flag(before, now):
                update = "UPDATE stories SET flag = ? WHERE fact_check = ? AND status = 'answered'"
                connection.execute(update, (flag, before.id))
                outbox.cancel(connection, "fact_check = ? AND kind = 'verdict'", before.id)
            if not now or reply_fields(before) != reply_fields(now):
                outbox.withdraw(connection, before.id)
            _note_outdated_replies(connection, before, now)
            affected = "number IN (SELECT wording FROM answers WHERE fact_check = ?)"
            look_again(connection, affected, before.id)
            if not now:
                delete = "DELETE FROM answers WHERE fact_check = ? RETURNING wording"
                touched = stories.of_wordings(connection, column(connection, delete, before.id))
                update = "UPDATE stories SET confirmed = NULL WHERE fact_check = ? RETURNING id"
                stories.restate(connection, {*touched, *column(connection, update, before.id)})


def _note_outdated_replies(
    connection: Connection, before: FactCheck, now: FactCheck | None
) -> None:
    """A rating that is changed back makes the first reply right again, and its correction wrong.

    Replies from before ratings were kept have none. Neither has the news of a withdrawal.
    """
    old, new = rating_key(before.rating), now and rating_key(now.rating)
    gave_a_rating = "fact_check = ? AND NOT (kind = 'correction' AND rating IS NULL)"
    connection.execute(
        f"""UPDATE replies SET rating = coalesce(rating, iif(is_outdated, '?', ?))
        WHERE {gave_a_rating} AND {outbox.GONE_OUT}""",
        (old, before.id),
    )
    connection.execute(
        f"""UPDATE replies SET is_outdated = iif(?1 IS NULL, {WITHDRAWN}, rating != ?1)
        WHERE {gave_a_rating} AND {outbox.GONE_OUT} AND is_outdated != {WITHDRAWN}""",
        (new, before.id),
    )


def apply_restored_fact_checks(inbox: Inbox, up_to: int) -> None:
    """Nobody is to be told of a withdrawal that has been undone."""
    with inbox.read() as connection:
        select = f"""SELECT DISTINCT fact_check FROM replies
            WHERE is_outdated AND is_outdated = {WITHDRAWN}"""
        withdrawn = column(connection, select)
    changed = inbox.archive.changes.ended(withdrawn, 0, up_to) if withdrawn else []
    if restored := [(rating_key(now.rating), now.id) for _, now in changed if now]:
        with inbox.write() as connection:
            connection.executemany(
                f"""UPDATE replies SET is_outdated = coalesce(rating != ?, true)
                WHERE fact_check = ? AND {outbox.GONE_OUT}""",
                restored,
            )


def reply_fields(record: FactCheck) -> dict[str, object]:
    """The fields that a reply may show. If one changes, an editor must read it again."""
    names = ("claim", "title", "rating", "publisher", "date", "url")
    return {name: getattr(record, name) for name in names}


def check_is_as_seen(record: FactCheck, as_seen: Mapping[str, object] | None) -> None:
    """Raises `ConflictError` if one of these fields is no longer as an editor saw it."""
    for name, value in reply_fields(record).items():
        if as_seen and as_seen.get(name, value) != value:
            raise ConflictError(
                f'the fact-check\'s {name} has changed meanwhile, to "{value or ""}", '
                "so nothing was sent"
            )


def has_changed_unnoticed(inbox: Inbox, fact_check: str) -> bool:
    """Whether the fact-check has changed since the stories were last updated."""
    with inbox.read() as connection:
        noticed = (setting(connection, "marks") or {}).get("ending", 0)
    return inbox.archive.changes.has_ended(fact_check, noticed)


def _flag(before: FactCheck, now: FactCheck | None) -> str:
    if not now:
        return f"Its fact-check {before.id} was withdrawn."
    if rating_key(before.rating) != rating_key(now.rating):
        return f'The rating of its fact-check changed from "{before.rating}" to "{now.rating}".'
    return ""


def apply_changed_settings(inbox: Inbox, seen: Marks, marks: Marks) -> None:
    """After a change of system, thresholds or feedback, mark the affected tips for a new lookup."""
    judged = inbox.archive.changes.posts_with_feedback(seen.feedback[0])
    with inbox.write() as connection:
        if seen.system != marks.system:
            connection.execute("DELETE FROM vectors")
            remember(connection, "marks", vars(seen) | {"system": marks.system})
        if (seen.system, seen.thresholds) != (marks.system, marks.thresholds):
            look_again(connection, "true")
        elif seen.feedback != marks.feedback:
            look_again(connection, f"{TEXT_DIGEST} {IN_LIST}", judged)
            if seen.feedback[1] + len(judged) != marks.feedback[1]:  # Some was undone.
                certain = "SELECT wording FROM answers WHERE probability = 1"
                taught = "SELECT wording FROM lessons WHERE feedback > 0"
                look_again(connection, f"number IN ({certain} EXCEPT {taught})")
