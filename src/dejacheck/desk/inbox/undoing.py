"""Taking back an entry of a story's history. What has been sent stays sent."""

import json
from dataclasses import dataclass
from typing import Any

from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import history, lessons, merging, outbox, stories
from dejacheck.desk.inbox.database import Inbox, tick
from dejacheck.desk.inbox.editing import change, fields_of
from dejacheck.errors import ConflictError, InputError

_LATER_FIRST = "the story has changed since, so undo the later change first"
_UNDOABLE = f"""SELECT id, action, data FROM history WHERE story = ?1 AND origin = ?1
    AND NOT is_undone AND action {IN_LIST} AND coalesce(id = ?3, true) ORDER BY id DESC LIMIT 1"""


@dataclass(frozen=True)
class Undone:
    """`cancelled` replies were stopped in time, and `sent` ones had gone out already."""

    description: str
    cancelled: int
    sent: int


def undo(inbox: Inbox, story: int, entry: int | None = None) -> Undone:
    """Undo an entry, by default the latest.

    Raises `ConflictError` if a later change is in the way, and `InputError` if there is no such
    entry, or it cannot be undone.
    """
    with inbox.write() as connection:
        change(connection, story)
        wanted = (story, json.dumps([*history.UNDOABLE]), entry and min(entry, 2**63 - 1))
        if not (found := connection.execute(_UNDOABLE, wanted).fetchone()):
            raise InputError(f"story {story} has no such change that can be undone")
        entry, action, data = found[0], found[1], json.loads(found[2])
        cancelled = outbox.cancel(connection, "entry = ?", entry)
        select = f"SELECT count(*) FROM replies WHERE {outbox.GONE_OUT} AND entry = ?"
        (sent,) = column(connection, select, entry)
        if action in {"confirm", "reject", "merge"}:
            _check_it_is_the_last(connection, story, found[0])
        match action:
            case "edit":
                _undo_edit(connection, story, data)
            case "confirm":
                _undo_confirming(inbox, connection, story, data)
            case "reject":
                _undo_rejecting(inbox, connection, story, data)
            case "merge":
                merging.undo_last(inbox, connection, story)
            case "split":
                _undo_split(connection, story, data)
            case "send" if not cancelled:
                raise InputError("these words have been sent, so that cannot be undone")
        description = history.describe(action, data)
        connection.execute("UPDATE history SET is_undone = 1 WHERE id = ?", (entry,))
        history.record(connection, inbox.editor, story, "undo", description=description)
        stories.restate(connection, [story])
    lessons.teach(inbox)
    return Undone(description, cancelled, sent)


def _check_it_is_the_last(connection: Connection, story: int, entry: int) -> None:
    """Of the decisions on the story's answer. Rejecting another fact-check is not in the way."""
    select = """SELECT 1 FROM history AS later, history AS own
        WHERE own.id = ?2 AND later.story = ?1 AND later.origin = ?1 AND later.id > own.id
        AND NOT later.is_undone AND (later.action IN ('confirm', 'merge') OR later.action = 'reject'
            AND json_extract(later.data, '$.fact_check')
                = json_extract(own.data, '$.fact_check'))"""
    if column(connection, select, story, entry):
        raise ConflictError(_LATER_FIRST)


def _undo_edit(connection: Connection, story: int, data: dict[str, Any]) -> None:
    if fields_of(connection, story, data["after"]) != data["after"]:
        raise ConflictError(_LATER_FIRST)
    change(connection, story, **data["before"])


def _undo_confirming(
    inbox: Inbox, connection: Connection, story: int, data: dict[str, Any]
) -> None:
    before = data["before"]
    if before["confirmed"] and not inbox.archive.get(before["confirmed"]):
        before["confirmed"] = None
    now = fields_of(connection, story, ("decision", "flag"))
    change(connection, story, **before | {key: value for key, value in now.items() if value})
    delete = f"DELETE FROM approvals WHERE story = ? AND wording {IN_LIST}"
    column(connection, delete, story, data["approved"])
    if data["was_rejected"]:
        insert = "INSERT OR IGNORE INTO rejected VALUES (?, ?)"
        connection.execute(insert, (story, data["fact_check"]))


def _undo_rejecting(inbox: Inbox, connection: Connection, story: int, data: dict[str, Any]) -> None:
    """An answer that comes back is not sent until an editor confirms it again."""
    delete = "DELETE FROM rejected WHERE story = ? AND fact_check = ?"
    connection.execute(delete, (story, data["fact_check"]))
    if data["before"]["is_answerable"]:
        change(connection, story, **data["before"])
    if data["was_confirmed"] and inbox.archive.get(data["fact_check"]):
        change(connection, story, confirmed=data["fact_check"])


def _undo_split(connection: Connection, story: int, data: dict[str, Any]) -> None:
    other = data["story"]
    worked_on = """SELECT 1 FROM history
        WHERE story = ? AND NOT is_undone AND action NOT IN ('start', 'undo')"""
    update = f"""UPDATE tips SET story = ?, joined = ? WHERE story = ? AND number {IN_LIST}
        RETURNING number"""
    if column(connection, worked_on, other) or not column(
        connection, update, story, tick(connection), other, data["tips"]
    ):
        raise ConflictError(f"story {other} has changed since, so merge the two instead")
    stories.restate(connection, [other])
