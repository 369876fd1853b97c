"""Stories as they are shown and exported. Nothing here reads a reply address."""

import datetime as dt
import json
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import column, setting
from dejacheck.archive.store.personal.schema import NEW
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.cluster import fact_check_cells
from dejacheck.desk.inbox import history
from dejacheck.desk.inbox.database import Inbox, moment
from dejacheck.desk.inbox.likeness import typical_wording
from dejacheck.desk.inbox.outbox import ANSWERS, AWAITS_A_REPLY, MAY_BE_SENT_TO
from dejacheck.desk.inbox.pictures import thumbnail
from dejacheck.desk.inbox.stories import check_exists
from dejacheck.desk.inbox.views import BOTS_TIPS, FAILED, HELD, LISTS, ORDERS, View
from dejacheck.desk.team import users
from dejacheck.formats import output
from dejacheck.formats.files import OnProblem
from dejacheck.formats.sheets import write_sheet
from dejacheck.formats.times import latest_possible

__all__ = ["View", "export", "page", "stories", "tips_of"]
CHART_DAYS = 14
_WORDINGS_SHOWN = 5
_DISPUTED = """SELECT 1 FROM answers CROSS JOIN tips USING (wording)
    WHERE story = ? AND fact_check = ? AND is_disputed LIMIT 1"""
_FIELDS = {
    "id": "id", "status": "status", "count": "size", "fact_check_id": "fact_check",
    "probability": "probability", "confirmed": "confirmed IS NOT NULL", "name": "name",
    "note": "note", "flag": "flag", "answerable": "is_answerable", "no_claim": "has_no_claim",
    "recent": "recent", "first": "first", "last": "last", "assignee": "assignee", "tags": "tags",
}  # fmt: skip


def _now(connection: Connection) -> int:
    """The time of the newest tip. Growth is measured up to it, so an old export has growth too."""
    select = "SELECT coalesce(max(time), ?1) FROM tips WHERE time <= ?1"
    return int(column(connection, select, int(time.time()))[0])


def _stories(
    connection: Connection, view: View, among: str, offset: int = 0, limit: int = -1
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each story, after the number of its most typical wording. `among` is the view's filter."""
    where, values = view.tip_filter
    possible = f"time <= {latest_possible()}"  # An earlier release stored future times.
    select = f"""SELECT {", ".join(_FIELDS.values())} FROM stories JOIN (
            SELECT story, count(*) AS size, sum(time > ? AND {possible}) AS recent,
                min(time) AS first, max(time) AS last, max(time) FILTER (WHERE {possible}) AS newest
            FROM tips INDEXED BY tips_by_story WHERE {where} GROUP BY story
        ) ON id = story WHERE {LISTS[view.show]} AND {among}
        ORDER BY has_no_claim, {ORDERS[view.order]}, id LIMIT ? OFFSET ?"""
    for row in connection.execute(select, [_now(connection) - DAY, *values, limit, offset]):
        story = dict(zip(_FIELDS, row, strict=True))
        wording = typical_wording(connection, story["id"], where, values)
        first = "SELECT text, unread FROM tips INDEXED BY tips_by_wording WHERE wording = ? LIMIT 1"
        text, unread = connection.execute(first, (wording,)).fetchone()
        story |= {
            "text": text,
            "unread": unread,
            "tags": json.loads(story["tags"]),
            "disputed": not story["confirmed"]
            and bool(column(connection, _DISPUTED, story["id"], story["fact_check_id"])),
            **{name: bool(story[name]) for name in ("confirmed", "answerable", "no_claim")},
            **{name: moment(story[name]) for name in ("first", "last")},
        }
        yield wording, story


def stories(inbox: Inbox, view: View) -> list[dict[str, Any]]:
    """Every story in the view, each with the ids of its tips."""
    where, values = view.tip_filter
    select = f"SELECT id FROM tips WHERE story = ? AND {where} ORDER BY time, number"
    with inbox.read() as connection:
        return [
            story | {"tips": column(connection, select, story["id"], *values)}
            for _, story in _stories(connection, view, view.story_filter(connection))
        ]


def in_short(inbox: Inbox, ids: list[int]) -> list[dict[str, Any]]:
    """Those of these stories that still exist, with no more than tells them apart."""
    names = ("id", "status", "count", "name", "text")
    with inbox.read() as connection:
        return [
            {name: story[name] for name in names}
            for id in ids
            for _, story in _stories(connection, View(story=id), "true")
        ]


def page(inbox: Inbox, view: View, offset: int, limit: int) -> dict[str, Any]:
    """One page of stories with their tips per day, each list's size, and the filters' choices."""
    where, values = view.tip_filter
    with inbox.read() as connection:
        last_day = view.local(_now(connection)).date()
        days = [last_day + dt.timedelta(after) for after in range(1 - CHART_DAYS, 2)]
        on_day = f"""SELECT count(*) FROM tips INDEXED BY tips_by_story
            WHERE story = ? AND time >= ? AND time < ? AND {where}"""
        among, found = view.story_filter(connection), []
        for wording, story in list(_stories(connection, view, among, offset, limit)):
            story["last_change"] = history.last_change(connection, story["id"])
            story["thumbnail"] = thumbnail(connection, wording)
            story["days"] = [
                column(connection, on_day, story["id"], *span, *values)[0]
                for span in pairwise(map(view.seconds_at, days))
            ]
            found.append(story | _replies_of(connection, story["id"]))
        sums = ", ".join(f"coalesce(sum({condition}), 0)" for condition in LISTS.values())
        filtered = f"id IN (SELECT story FROM tips WHERE {where})" if values else "true"
        select = f"SELECT {sums} FROM stories WHERE {filtered} AND {among}"
        totals = connection.execute(select, values).fetchone()
        tags = "SELECT DISTINCT value FROM stories, json_each(tags) WHERE tags != '[]' ORDER BY 1"
        assignees = "SELECT DISTINCT assignee FROM stories WHERE assignee != '' ORDER BY 1"
        pairs = connection.execute("SELECT DISTINCT channel, language FROM tips").fetchall()
        return {
            "stories": found,
            "totals": dict(zip(LISTS, totals, strict=True)),
            "last_day": last_day.isoformat(),
            "channels": sorted({channel for channel, _ in pairs}),
            "languages": sorted({language for _, language in pairs} - {""}),
            "tags": column(connection, tags),
            "assignees": column(connection, assignees),
            "editors": users.assignable(connection),
            "waiting": column(
                connection, f"SELECT count(*) FROM wordings WHERE due AND due = {NEW}"
            )[0],
            "last_tip": setting(connection, "clock", 0),
            "held": column(connection, f"SELECT count(*) {HELD}")[0],
        }


def _replies_of(connection: Connection, id: int) -> dict[str, Any]:
    """Who would get a reply if an editor confirmed the story now, and what they wrote.

    The language that most of them wrote in comes first, and within it the newest wording.
    """
    waiting = f"FROM stories CROSS JOIN {BOTS_TIPS} AND stories.id = ? AND {AWAITS_A_REPLY}"
    order = "sum(count(*)) OVER (PARTITION BY language) DESC, wording DESC"
    select = f"SELECT text, language {waiting} GROUP BY wording ORDER BY {order}"
    wordings = connection.execute(select, (id,)).fetchall()
    approved = "SELECT text FROM approvals WHERE story = ? ORDER BY rowid DESC LIMIT 1"
    senders = f"SELECT count(DISTINCT chat) {waiting}"
    own_tips = "FROM tips INDEXED BY tips_of_bots"
    everyone = f"SELECT count(DISTINCT chat) {own_tips} WHERE story = ? AND message != ''"
    remarked = f"{own_tips} WHERE story = ? AND message != '' AND remark != ''"
    picks = f"""SELECT fact_check, count(DISTINCT chat) {own_tips} JOIN picks ON tip = number
        WHERE story = ? AND message != '' GROUP BY 1 ORDER BY 2 DESC"""
    failed = f"SELECT failed.cause, count(*) {FAILED} AND story = ? GROUP BY 1 ORDER BY 2 DESC"
    return {
        "awaiting": {
            "senders": column(connection, senders, id)[0],
            "wordings": len(wordings),
            "texts": [text[:500] for text, _ in wordings[:_WORDINGS_SHOWN]],
            "languages": [*dict.fromkeys(language for _, language in wordings if language)],
        },
        "senders": column(connection, f"{everyone} AND {MAY_BE_SENT_TO}", id)[0],
        "remarks": column(connection, f"SELECT count(*) {remarked}", id)[0],
        "picks": [
            {"fact_check_id": fact_check or None, "senders": count}
            for fact_check, count in connection.execute(picks, (id,))
        ],
        "failed": [
            {"cause": cause, "replies": n} for cause, n in connection.execute(failed, (id,))
        ],
        "approved_reply": next(iter(column(connection, approved, id)), None),
        "held": column(connection, f"SELECT count(*) {HELD} AND story = ?", id)[0],
        "merged": bool(column(connection, "SELECT 1 FROM merges WHERE story = ? LIMIT 1", id)),
    }


def tips_of(inbox: Inbox, story: int, offset: int = 0, limit: int = -1) -> dict[str, Any]:
    """A story's tips, newest first, each with all that a bot has sent for it.

    `reply` is the state of the last of those that is an answer. Raises `NoSuchStory`.
    """
    names = ("id", "time", "channel", "language", "text", "unread", "remark", "stopped")
    select = f"""SELECT {", ".join(names[:-1])}, coalesce(NOT {MAY_BE_SENT_TO}, false),
        number, wording FROM tips WHERE story = ?
        ORDER BY time DESC, number DESC LIMIT ? OFFSET ?"""
    with inbox.read() as connection:
        check_exists(connection, story)
        (total,) = column(connection, "SELECT count(*) FROM tips WHERE story = ?", story)
        tips = [
            dict(zip(names, row, strict=True))
            | {"time": moment(row[1]), "stopped": bool(row[-1])}
            | {"thumbnail": thumbnail(connection, wording)}
            | _sent_for(connection, number)
            for *row, number, wording in connection.execute(
                select, (story, limit, offset)
            ).fetchall()
        ]
        return {"total": total, "tips": tips}


def _sent_for(connection: Connection, tip: int) -> dict[str, Any]:
    select = f"""SELECT {ANSWERS}, kind, state, cause, text FROM replies
        WHERE tip = ? AND kind != 'greeting' ORDER BY id"""
    rows = connection.execute(select, (tip,)).fetchall()
    messages = [dict(zip(("kind", "state", "cause", "text"), row[1:], strict=True)) for row in rows]
    answers = [message for message, row in zip(messages, rows, strict=True) if row[0]] or [{}]
    picks = column(connection, "SELECT fact_check FROM picks WHERE tip = ?", tip)
    return {
        "reply": answers[-1].get("state"),
        "reply_text": answers[-1].get("text"),
        "messages": messages,
        "picks": [fact_check or None for fact_check in picks],
    }


def export(inbox: Inbox, view: View, path: Path, on_problem: OnProblem) -> None:
    """Write a sheet with a row for each story."""
    output.check_name(path, (".xlsx", ".csv", ".tsv"))
    own = ("id", "status", "count", "recent", "name", "text", "note", "flag", "fact_check_id")
    rows, zone = [], ZoneInfo(view.zone)
    for story in stories(inbox, view):
        record = inbox.archive.get(story["fact_check_id"]) if story["fact_check_id"] else None
        checked = fact_check_cells(record)
        times = [
            dt.datetime.fromisoformat(story[name]).astimezone(zone) for name in ("first", "last")
        ]
        lists = [" ".join(story["tips"]), story["assignee"], ", ".join(story["tags"])]
        rows.append([*(story[name] for name in own), *checked, *times, *lists])
    header = [*own, "claim", "title", "rating", "link", "first", "last", "tips", "assignee", "tags"]
    write_sheet(path, header, rows, on_problem)
