"""What editors decide about stories. Nothing automatic undoes it."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import history, lessons, stories
from dejacheck.desk.inbox.database import Inbox, tick
from dejacheck.desk.team import users
from dejacheck.errors import ConflictError, InputError
from dejacheck.records import FactCheck

DECISIONS = {"checking": "checking", "dismissed": "dismissed", "open": ""}
_LONGEST_TAG = 40  # Characters.
_MOST_TAGS = 20  # On one story.


def change(connection: Connection, id: int, **values: Any) -> None:
    """Set columns of a story, which from now on counts as edited."""
    stories.check_exists(connection, id)
    settings = "".join(f"{name} = ?, " for name in values)
    update = f"UPDATE stories SET {settings}is_edited = 1 WHERE id = ?"
    connection.execute(update, (*values.values(), id))


def fields_of(connection: Connection, id: int, names: Iterable[str]) -> dict[str, Any]:
    """Columns of a story. Raises `NoSuchStory`."""
    stories.check_exists(connection, id)
    cursor = connection.execute(f"SELECT {', '.join(names)} FROM stories WHERE id = ?", (id,))
    return dict(sqlite3.Row(cursor, cursor.fetchone()))


def edit(
    inbox: Inbox,
    id: int,
    *,
    name: str | None = None,
    note: str | None = None,
    mark: str | None = None,
    assignee: str | None = None,
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
    seen: bool = False,
    previous: Mapping[str, str | None] | None = None,
    last_change: int | None = None,
) -> None:
    """Change what is given of a story. `seen` clears its flag, and that it is now answerable.

    `previous` has the `name`, `note` or `assignee` that the editor started from, and `last_change`
    is the last entry of its history that they had seen. Raises `ConflictError` if a colleague's
    change would be replaced unseen, and `NoSuchStory` for an unknown id.
    """
    if mark is not None and mark not in DECISIONS:
        raise InputError(f"a story cannot be marked {mark}: use {', '.join(DECISIONS)}")
    with inbox.write() as connection:
        names = ("name", "note", "decision", "assignee", "tags", "flag", "is_answerable")
        now = fields_of(connection, id, (*names, "newcomer"))
        history.check_nothing_was_decided(connection, id, last_change if mark else None)
        wanted = {
            "name": name,
            "note": note,
            "decision": mark and DECISIONS[mark],
            "assignee": assignee and users.name_to_assign(connection, assignee),
            "tags": _changed_tags(now["tags"], add_tags, remove_tags),
        }
        after: dict[str, Any] = {
            key: value for key, value in wanted.items() if value not in {None, now[key]}
        }
        for key in after.keys() & {"name", "note", "assignee"}:
            if (previous or {}).get(key) not in {None, now[key]}:
                raise ConflictError(f"someone has changed the {key} meanwhile, to: {now[key]}")
        if seen and now["flag"]:
            after["flag"] = ""
        if (seen or mark) and now["is_answerable"]:
            after |= {"is_answerable": 0, "newcomer": None}
        change(connection, id, **after)
        if after:
            before = {key: now[key] for key in after}
            history.record(connection, inbox.editor, id, "edit", before=before, after=after)
        stories.decide(connection, id)


def plain_tag(tag: str) -> str:
    return " ".join(tag.encode(errors="replace").decode().lower().split()).lstrip("#")


def _changed_tags(stored: str, add: Sequence[str], remove: Sequence[str]) -> str:
    tags = {*json.loads(stored), *map(plain_tag, add)} - {"", *map(plain_tag, remove)}
    if add and (len(tags) > _MOST_TAGS or any(len(tag) > _LONGEST_TAG for tag in tags)):
        raise InputError(f"a story takes {_MOST_TAGS} tags, of {_LONGEST_TAG} characters each")
    if any("," in tag for tag in tags):
        raise InputError("a tag cannot have a comma")
    return json.dumps(sorted(tags), ensure_ascii=False)


def claim_of(record: FactCheck) -> str:
    """What a fact-check is about, in one line."""
    return " ".join((record.claim or record.title or record.summary or record.body[:300]).split())


def reject(inbox: Inbox, id: int, fact_check: str, last_change: int | None = None) -> None:
    """Record that a fact-check does not answer a story. It raises as `edit` does."""
    record = inbox.archive.get(fact_check)
    select = """SELECT wording, text, wording IN (SELECT wording FROM media)
        FROM tips JOIN answers USING (wording)
        WHERE story = ? AND fact_check = ? GROUP BY wording"""
    with inbox.write() as connection:
        before = fields_of(connection, id, ("confirmed", "is_answerable", "newcomer"))
        history.check_nothing_was_decided(connection, id, last_change)
        was_confirmed = before.pop("confirmed") == fact_check
        change(connection, id, **({"confirmed": None} if was_confirmed else {}))
        insert = "INSERT OR IGNORE INTO rejected VALUES (?, ?) RETURNING 1"
        if column(connection, insert, id, fact_check):
            entry = history.record(
                *(connection, inbox.editor, id, "reject"),
                fact_check=fact_check,
                claim=claim_of(record) if record else fact_check,
                was_confirmed=was_confirmed,
                before=before,
            )
            wordings = [
                wording
                for wording, text, has_picture in connection.execute(select, (id, fact_check))
                if lessons.can_teach(text, has_picture=has_picture)
            ]
            lessons.add(connection, wordings, fact_check, entry, same=False)
        stories.restate(connection, [id])
    lessons.teach(inbox)


def split(inbox: Inbox, id: int, tips: Sequence[str]) -> int:
    """Move some of a story's tips to a new story, and return its id. Raises `InputError`.

    Tips that were dismissed stay so.
    """
    with inbox.write() as connection:
        change(connection, id)
        own = set(column(connection, "SELECT id FROM tips WHERE story = ?", id))
        if unknown := set(tips) - own:
            raise InputError(f"story {id} has no tip {unknown.pop()}")
        if not tips or own == set(tips):
            raise InputError("choose some of the story's tips, but not all")
        insert = """INSERT INTO stories (leader, is_edited, decision)
            SELECT 0, 1, iif(decision = 'dismissed', decision, '') FROM stories WHERE id = ?"""
        (new,) = column(connection, f"{insert} RETURNING id", id)
        update = f"UPDATE tips SET story = ?, joined = ? WHERE id {IN_LIST} RETURNING number"
        moved = column(connection, update, new, tick(connection), list(tips))
        history.record(connection, inbox.editor, id, "split", tips=moved, story=new)
        history.record(connection, inbox.editor, new, "start", story=id)
        stories.restate(connection, [id, new])
    lessons.teach(inbox)
    return int(new)
