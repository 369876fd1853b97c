"""What editors decide about stories. Nothing automatic undoes it."""

from collections.abc import Sequence
from typing import Any

from dejacheck.errors import InputError
from dejacheck.inbox import outbox, stories
from dejacheck.inbox.database import IN_LIST, Inbox, column
from dejacheck.store.sqlite import Connection

DECISIONS = {"checking": "checking", "dismissed": "dismissed", "open": ""}


class NoSuchStory(InputError):
    pass


def _change(connection: Connection, id: int, **values: Any) -> None:
    settings = "".join(f"{name} = ?, " for name in values)
    update = f"UPDATE stories SET {settings}is_edited = 1 WHERE id = ? RETURNING id"
    if not 0 < id < 2**63 or not column(connection, update, *values.values(), id):
        raise NoSuchStory(f"there is no story {id}: it may have been merged into another")


def edit(
    inbox: Inbox,
    id: int,
    *,
    name: str | None = None,
    note: str | None = None,
    mark: str | None = None,
    seen: bool = False,
) -> None:
    """`seen` takes away a flag, and the sign that the story is now answerable."""
    if mark is not None and mark not in DECISIONS:
        raise InputError(f"a story cannot be marked {mark}: use {', '.join(DECISIONS)}")
    given = {"name": name, "note": note, "decision": mark and DECISIONS[mark]}
    values: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    with inbox.write() as connection:
        _change(connection, id, **values, **({"flag": "", "is_answerable": 0} if seen else {}))
        stories.restate(connection, [id])


def answer(inbox: Inbox, id: int, fact_check: str, up_to: int | None = None) -> int:
    """Confirm a story's answer, for its tips up to a number. Gives how many replies will go out."""
    if inbox.archive.get(fact_check) is None:
        raise InputError(f"no fact-check has the id {fact_check}: `dejacheck find` lists the ids")
    with inbox.write() as connection:
        (last,) = column(connection, "SELECT coalesce(max(number), 0) FROM tips")
        last = min(last, up_to or last)
        settled = {"decision": "", "flag": "", "is_answerable": 0}
        _change(connection, id, confirmed=fact_check, confirmed_up_to=last, **settled)
        column(
            connection, "DELETE FROM rejected WHERE story = ? AND fact_check = ?", id, fact_check
        )
        stories.restate(connection, [id])
        return outbox.queue_story(connection, id, fact_check, last)


def reject(inbox: Inbox, id: int, fact_check: str) -> None:
    with inbox.write() as connection:
        _change(connection, id)
        connection.execute("INSERT OR IGNORE INTO rejected VALUES (?, ?)", (id, fact_check))
        update = "UPDATE stories SET confirmed = NULL WHERE id = ? AND confirmed = ?"
        connection.execute(update, (id, fact_check))
        stories.restate(connection, [id])


def merge(inbox: Inbox, ids: Sequence[int]) -> int:
    """Into the first. What it has not decided itself, it takes from the others."""
    first, *others = dict.fromkeys(ids)
    if not others:
        raise InputError("name at least two stories to merge")
    with inbox.write() as connection:
        for id in (first, *others):
            _change(connection, id)
        for other in others:
            _take_over(connection, first, other)
        stories.restate(connection, [*others, first])
    return first


def _take_over(connection: Connection, id: int, other: int) -> None:
    """A dismissal does not spread to tips that nobody dismissed."""
    connection.execute(
        """UPDATE stories AS own SET
            name = iif(own.name = '', other.name, own.name),
            flag = iif(own.flag = '', other.flag, own.flag),
            note = trim(own.note || char(10) || other.note, char(10)),
            decision = iif(
                own.decision = '' AND other.decision = 'checking', 'checking', own.decision),
            confirmed = coalesce(own.confirmed, other.confirmed),
            confirmed_up_to = coalesce(own.confirmed_up_to, other.confirmed_up_to),
            has_no_claim = own.has_no_claim AND other.has_no_claim
        FROM stories AS other WHERE own.id = ? AND other.id = ?""",
        (id, other),
    )
    for table in ("tips", "rejected"):
        connection.execute(f"UPDATE OR IGNORE {table} SET story = ? WHERE story = ?", (id, other))


def split(inbox: Inbox, id: int, tips: Sequence[str]) -> int:
    """These tips become a new story."""
    with inbox.write() as connection:
        _change(connection, id)
        own = set(column(connection, "SELECT id FROM tips WHERE story = ?", id))
        for tip in set(tips) - own:
            raise InputError(f"story {id} has no tip {tip}")
        if not tips or own == set(tips):
            raise InputError("choose some of the story's tips, but not all")
        (new,) = column(
            connection, "INSERT INTO stories (leader, is_edited) VALUES (0, 1) RETURNING id"
        )
        column(connection, f"UPDATE tips SET story = ? WHERE id {IN_LIST}", new, list(tips))
        stories.restate(connection, [id, new])
        return int(new)
