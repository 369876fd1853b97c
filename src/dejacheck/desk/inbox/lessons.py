"""Turning editors' decisions into feedback, so that a search for the same words knows them too.

A lesson is stored with the decision, and `teach` then gives its feedback. That is taken back once
the decision no longer holds: after an undo, another answer, or a split.
"""

from collections.abc import Iterable

from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox.changes import look_again
from dejacheck.desk.inbox.database import Inbox
from dejacheck.drafts import lock_if_free
from dejacheck.records import FeedbackOnTip
from dejacheck.text.language import language_of
from dejacheck.text.masking import without_placeholders
from dejacheck.text.timely import days_it_holds

_RESTING = -1  # The `feedback` of a lesson that does not hold now, but may again after an undo.
_ITS_STORIES = "SELECT story FROM tips WHERE tips.wording = lessons.wording"
_HOLDS = f"""iif(same,
    EXISTS ({_ITS_STORIES}
        AND (SELECT confirmed FROM stories WHERE id = story) = lessons.fact_check),
    EXISTS ({_ITS_STORIES} AND EXISTS (SELECT 1 FROM rejected
        WHERE rejected.story = tips.story AND rejected.fact_check = lessons.fact_check)))"""
_IS_UNDONE = "coalesce((SELECT is_undone FROM history WHERE id = entry), false)"
_ENDED = f"""SELECT rowid, wording, fact_check, feedback FROM lessons
    WHERE {_IS_UNDONE} OR (feedback IS NOT {_RESTING} AND NOT {_HOLDS})"""
_DUE = """SELECT rowid, (SELECT text FROM tips WHERE tips.wording = lessons.wording LIMIT 1),
    fact_check, same, (SELECT max(stored) FROM tips WHERE tips.wording = lessons.wording)
    FROM lessons WHERE feedback IS NULL ORDER BY entry"""


def can_teach(text: str, *, has_picture: bool) -> bool:
    """Feedback holds for ever, and for a text alone.

    So none is given where a picture, a masked number or the day is a part of the claim.
    """
    is_whole = without_placeholders(text).split() == text.split()
    is_timeless = days_it_holds(text, language_of(text)) is None
    return bool(text.strip()) and not has_picture and is_whole and is_timeless


def add(
    connection: Connection, wordings: Iterable[int], fact_check: str, entry: int, *, same: bool
) -> None:
    """`entry` is the decision's in the history. `teach` must follow the transaction."""
    insert = f"""INSERT INTO lessons SELECT number, ?, ?, ?, NULL FROM wordings
        WHERE number = ? AND key NOT LIKE 'unread %'
        ON CONFLICT DO UPDATE SET feedback = NULL WHERE feedback = {_RESTING}"""
    connection.executemany(insert, ((fact_check, same, entry, wording) for wording in wordings))


def are_due(connection: Connection) -> bool:
    """They are if a process was killed before it could teach them."""
    return bool(column(connection, "SELECT 1 FROM lessons WHERE feedback IS NULL LIMIT 1"))


def teach(inbox: Inbox) -> None:
    """Bring the archive's feedback in line with the editors' decisions."""
    with lock_if_free(inbox.path.with_name(".inbox-lessons.lock"), wait=True):
        _take_back(inbox)
        with inbox.read() as connection:
            due = connection.execute(_DUE).fetchall()
        if not due:
            return
        ids = inbox.archive.give_feedback_on_tips([FeedbackOnTip(*row[1:]) for row in due])
        with inbox.write() as connection:
            rows = [(id, row[0]) for id, row in zip(ids, due, strict=True)]
            connection.executemany("UPDATE lessons SET feedback = ? WHERE rowid = ?", rows)


def _take_back(inbox: Inbox) -> None:
    with inbox.read() as connection:
        ended = connection.execute(_ENDED).fetchall()
    for *_, feedback in ended:
        if feedback and feedback != _RESTING:
            inbox.archive.undo_feedback(feedback)
    with inbox.write() as connection:
        rows = [row[0] for row in ended]
        column(connection, f"UPDATE lessons SET feedback = {_RESTING} WHERE rowid {IN_LIST}", rows)
        column(connection, f"DELETE FROM lessons WHERE rowid {IN_LIST} AND {_IS_UNDONE}", rows)
        revive = f"UPDATE lessons SET feedback = NULL WHERE feedback = {_RESTING} AND {_HOLDS}"
        connection.execute(revive)
        look_again(connection, f"number {IN_LIST}", [row[1] for row in ended])
