"""Merging stories, and undoing a merge. A merge never sends a reply."""

import json
from collections.abc import Sequence
from typing import Any

from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import history, lessons, stories
from dejacheck.desk.inbox.database import Inbox, tick
from dejacheck.desk.inbox.editing import change, fields_of
from dejacheck.errors import ConflictError, InputError

_DECIDED = ("name", "note", "flag", "decision", "confirmed", "has_no_claim", "assignee", "tags")
Story = dict[str, Any]


class WhichAnswer(ConflictError):
    """Not all of the stories have the same confirmed fact-check. `choices` are those they have."""

    def __init__(self, choices: list[str]) -> None:
        self.choices = choices
        super().__init__(
            "these stories do not all have the same confirmed fact-check: "
            f"choose {', '.join(choices)} or none as the merged story's answer"
        )


def merge(inbox: Inbox, ids: Sequence[int], answer: str | None = None) -> int:
    """Merge the stories into the first, and return its id.

    `answer` is the fact-check that stays confirmed, or empty for none. Without it, stories whose
    confirmed fact-checks differ raise `WhichAnswer`.
    """
    first, *others = dict.fromkeys(ids)
    if not others:
        raise InputError("name at least two stories to merge")
    with inbox.write() as connection:
        for id in (first, *others):
            change(connection, id)
        before = [_snapshot(connection, id) for id in (first, *others)]
        merged = _merged([each["decided"] for each in before], answer)
        change(connection, first, **merged)
        for table in ("rejected", "approvals"):
            update = f"UPDATE OR IGNORE {table} SET story = ? WHERE story {IN_LIST}"
            column(connection, update, first, others)
        delete = "DELETE FROM rejected WHERE story = ? AND fact_check = ?"
        connection.execute(delete, (first, merged["confirmed"]))
        stories.absorb(connection, first, others)
        stories.restate(connection, [first])
        data = json.dumps({"before": before, "merged": merged})
        connection.execute("INSERT INTO merges VALUES (NULL, ?, ?)", (first, data))
        history.record(connection, inbox.editor, first, "merge", stories=others)
    lessons.teach(inbox)
    return first


def _merged(parts: list[Story], answer: str | None) -> Story:
    """The merged story's fields. It inherits no dismissal, and an answer only if all agree."""
    confirmed = dict.fromkeys(each["confirmed"] for each in parts)
    if answer is None and len(confirmed) > 1:
        raise WhichAnswer(list(filter(None, confirmed)))
    if answer and answer not in confirmed:
        raise InputError(f"none of these stories is confirmed with {answer}")
    kept = next(iter(confirmed)) if answer is None else answer or None
    is_being_checked = not kept and any(each["decision"] == "checking" for each in parts)
    tags = {tag for each in parts for tag in json.loads(each["tags"])}
    return {
        "name": next((each["name"] for each in parts if each["name"]), ""),
        "note": "\n".join(each["note"] for each in parts if each["note"]),
        "flag": next((each["flag"] for each in parts if each["flag"]), ""),
        "decision": parts[0]["decision"] or ("checking" if is_being_checked else ""),
        "confirmed": kept,
        "has_no_claim": all(each["has_no_claim"] for each in parts),
        "assignee": next((each["assignee"] for each in parts if each["assignee"]), ""),
        "tags": json.dumps(sorted(tags), ensure_ascii=False),
    }


def _snapshot(connection: Connection, id: int) -> Story:
    select = "SELECT id, data FROM merges WHERE story = ?"
    return {
        "id": id,
        "leader": column(connection, "SELECT leader FROM stories WHERE id = ?", id)[0],
        "decided": fields_of(connection, id, _DECIDED),
        "tips": column(connection, "SELECT number FROM tips WHERE story = ?", id),
        "rejected": column(connection, "SELECT fact_check FROM rejected WHERE story = ?", id),
        "history": column(connection, "SELECT id FROM history WHERE story = ?", id),
        "past": column(connection, "SELECT rowid FROM past_tips WHERE story = ?", id),
        "merges": connection.execute(select, (id,)).fetchall(),
    }


def unmerge(inbox: Inbox, id: int) -> list[int]:
    """Undo the last merge into a story, and return the resulting ids. Raises `InputError` if none.

    What editors have decided since stays with the first. Replies that were sent stay sent.
    """
    with inbox.write() as connection:
        first, *others = undo_last(inbox, connection, id)
        last = "SELECT max(id) FROM history WHERE origin = ? AND action = 'merge' AND NOT is_undone"
        connection.execute(f"UPDATE history SET is_undone = 1 WHERE id = ({last})", (first,))
        description = history.describe("merge", {"stories": others})
        history.record(connection, inbox.editor, first, "undo", description=description)
        stories.restate(connection, [first])
        ids = column(connection, f"SELECT id FROM stories WHERE id {IN_LIST}", [first, *others])
    lessons.teach(inbox)
    return ids


def undo_last(inbox: Inbox, connection: Connection, id: int) -> list[int]:
    """Returns the ids from before the merge. The caller must restate the first, which is `id`."""
    change(connection, id)
    delete = "DELETE FROM merges WHERE id = (SELECT max(id) FROM merges WHERE story = ?)"
    if not (found := column(connection, f"{delete} RETURNING data", id)):
        raise InputError(
            f"no merge into story {id} is on record: split tips off to take them out of it"
        )
    data = json.loads(found[0])
    first, *others = data["before"]
    for other in others:
        _bring_back(connection, other, first)
    now = fields_of(connection, id, data["merged"])
    untouched = {key for key, value in data["merged"].items() if now[key] == value}
    change(connection, id, **{key: first["decided"][key] for key in untouched})
    _restore_rejections(connection, first, others)
    ids = [each["id"] for each in data["before"]]
    for story in ids:
        confirmed = fields_of(connection, story, ["confirmed"])["confirmed"]
        if confirmed and not inbox.archive.get(confirmed):
            flag = f"Its fact-check {confirmed} was withdrawn."
            change(connection, story, confirmed=None, flag=flag)
    stories.restate(connection, ids[1:])
    return ids


def _bring_back(connection: Connection, other: Story, first: Story) -> None:
    """Restore a merged story with its tips, and any later tips that have one of its wordings."""
    id = other["id"]
    connection.execute("INSERT INTO stories (id, leader) VALUES (?, ?)", (id, other["leader"]))
    change(connection, id, **other["decided"])
    column(
        connection,
        f"""UPDATE tips SET story = ?, joined = ? WHERE story = ? AND number NOT {IN_LIST}
        AND wording IN (SELECT wording FROM tips WHERE number {IN_LIST})""",
        *(id, tick(connection), first["id"], first["tips"], other["tips"]),
    )
    copy = (
        "INSERT INTO approvals SELECT ?, wording, fact_check, text FROM approvals WHERE story = ?"
    )
    connection.execute(copy, (id, first["id"]))  # `restate` drops those that do not apply.
    for table, key in (("history", "history"), ("past_tips", "past")):
        update = f"UPDATE {table} SET story = ? WHERE story = ? AND rowid {IN_LIST}"
        column(connection, update, id, first["id"], other.get(key, []))
    earlier = [(number, id, data) for number, data in other["merges"]]
    connection.executemany("INSERT INTO merges VALUES (?, ?, ?)", earlier)


def _restore_rejections(connection: Connection, first: Story, others: list[Story]) -> None:
    theirs = [fact_check for other in others for fact_check in other["rejected"]]
    delete = f"DELETE FROM rejected WHERE story = ? AND fact_check {IN_LIST}"
    column(connection, delete, first["id"], theirs)
    rows = [(each["id"], id) for each in (first, *others) for id in each["rejected"]]
    connection.executemany("INSERT OR IGNORE INTO rejected VALUES (?, ?)", rows)
