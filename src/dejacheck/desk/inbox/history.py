"""Who did what to a story. undoing.py takes an entry back."""

import json
import time
from typing import Any

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import outbox
from dejacheck.desk.inbox.database import Inbox, moment
from dejacheck.desk.inbox.stories import check_exists
from dejacheck.errors import ConflictError

_MARKS = {"checking": "marked it as being checked", "dismissed": "dismissed it", "": "reopened it"}
_LONGEST_QUOTE = 200  # Characters.
UNDOABLE = {"edit", "confirm", "reject", "merge", "split", "send", "apart"}


def record(connection: Connection, editor: str, story: int, action: str, /, **data: Any) -> int:
    """Add an entry, and return its id. `data` is what describes and undoes it."""
    insert = "INSERT INTO history VALUES (NULL, ?1, ?1, ?2, ?3, ?4, ?5, 0) RETURNING id"
    values = (story, int(time.time()), editor, action, json.dumps(data))
    return int(column(connection, insert, *values)[0])


def last_change(connection: Connection, story: int) -> int:
    return int(
        column(connection, "SELECT coalesce(max(id), 0) FROM history WHERE story = ?", story)[0]
    )


def check_nothing_was_decided(connection: Connection, story: int, since: int | None) -> None:
    """Raises `ConflictError` if a story's answer or mark has changed after the entry `since`."""
    select = """SELECT editor, action, data FROM history WHERE story = ? AND id > ?
        AND (action IN ('confirm', 'reject', 'undo')
            OR json_type(data, '$.after.decision') NOT NULL)
        ORDER BY id DESC"""
    if since is not None and (found := connection.execute(select, (story, since)).fetchone()):
        editor, action, data = found
        raise ConflictError(
            f"meanwhile, {editor or 'someone'} {describe(action, json.loads(data))}, "
            "so nothing was changed"
        )


def entries(inbox: Inbox, story: int) -> list[dict[str, Any]]:
    """Newest first. They include what was done to the stories that were merged into this one."""
    select = f"""SELECT id, origin, time, editor, action, data, is_undone,
        action != 'send'
            OR EXISTS (SELECT 1 FROM replies WHERE {outbox.UNSENT} AND entry = history.id)
        FROM history WHERE story = ? ORDER BY id DESC"""
    with inbox.read() as connection:
        check_exists(connection, story)
        rows = connection.execute(select, (story,)).fetchall()
    return [
        {
            "id": id,
            "time": moment(seconds),
            "editor": editor,
            "action": action,
            "description": describe(action, json.loads(data)),
            "parts": _parts(action, json.loads(data)),
            "story": origin,
            "undone": bool(is_undone),
            "can_undo": bool(action in UNDOABLE and origin == story and not is_undone and is_left),
        }
        for id, origin, seconds, editor, action, data, is_undone, is_left in rows
    ]


def describe(action: str, data: dict[str, Any]) -> str:
    """What was done, as words to follow the editor's name."""
    match action:
        case "edit":
            return ", ".join(_describe_edit(data["before"], data["after"]))
        case "confirm":
            replies = f", with a reply to {_senders(data)}" if data["senders"] else ""
            return f"confirmed the fact-check {_quoted(data['claim'])}{replies}"
        case "reject":
            return f"rejected the fact-check {_quoted(data['claim'])}"
        case "merge":
            return f"merged story {', '.join(map(str, data['stories']))} into it"
        case "split":
            return f"split {_count(len(data['tips']), 'tip')} off, as story {data['story']}"
        case "start":
            return f"split it off story {data['story']}"
        case "apart":
            return f"kept it apart from story {data['story']}"
        case "send":
            return f"wrote to {_senders(data)}: {_quoted(data['text'])}"
        case "correct":
            return f"sent a correction to {_senders(data)}"
    return f"undid this: {data['description']}"


def _parts(action: str, data: dict[str, Any]) -> list[str]:
    """The description, with one clause for each thing that was changed."""
    if action == "edit":
        return _describe_edit(data["before"], data["after"])
    return [describe(action, data)]


def _describe_edit(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    parts = []
    for key in ("name", "note"):
        if key in after:
            parts.append(
                f"set its {key} to {_quoted(after[key])}" if after[key] else f"removed its {key}"
            )
    if "decision" in after:
        parts.append(_MARKS[after["decision"]])
    if "assignee" in after:
        parts.append(f"assigned it to {after['assignee'] or 'nobody'}")
    old, new = (json.loads(each.get("tags", "[]")) for each in (before, after))
    parts += [f"tagged it {_quoted(tag)}" for tag in new if tag not in old]
    parts += [f"removed the tag {_quoted(tag)}" for tag in old if tag not in new]
    return parts or ["marked it as seen"]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _senders(data: dict[str, Any]) -> str:
    return _count(data["senders"], "sender")


def _quoted(text: str) -> str:
    return f'"{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"}"'
