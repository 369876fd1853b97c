"""Which stories to list: the inbox's lists, orders and filters."""

import datetime as dt
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from dejacheck.archive.store.personal.keys import searchable
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox.editing import plain_tag
from dejacheck.desk.inbox.outbox import ANSWERS, AWAITS_A_REPLY, MAY_BE_SENT_TO, REPLY_THAT_COVERS
from dejacheck.desk.inbox.stories import STATUSES
from dejacheck.desk.team import users
from dejacheck.errors import InputError
from dejacheck.text.language import language_code

_MOST_WORDS = 50  # Of a search, which are more than enough to tell a pasted tip from any other.
BOTS_TIPS = "tips INDEXED BY tips_of_bots WHERE story = stories.id AND message != ''"
HELD = "FROM replies CROSS JOIN tips ON number = tip WHERE state = 'held'"
FAILED = f"""FROM replies AS failed CROSS JOIN tips ON number = failed.tip
    WHERE failed.state IN ('failed', 'expired') AND failed.{ANSWERS} AND {MAY_BE_SENT_TO}
    AND NOT EXISTS ({REPLY_THAT_COVERS} AND replies.id > failed.id AND {ANSWERS}
        AND state != 'cancelled')"""
LISTS = {
    **{status: f"status = '{status}'" for status in STATUSES},
    "answerable": "is_answerable",
    "flagged": "flag != ''",
    "awaiting": f"status = 'answered' AND EXISTS (SELECT 1 FROM {BOTS_TIPS} AND {AWAITS_A_REPLY})",
    "held": f"stories.id IN (SELECT story {HELD})",
    "failed": f"stories.id IN (SELECT story {FAILED})",
    "all": "true",
}
ORDERS = {
    "size": "size DESC, recent DESC",
    "growth": "recent DESC, size DESC",
    "newest": "newest DESC",
}


@dataclass(frozen=True, kw_only=True)
class View:
    """Which stories to list. With a channel, language or day, only such tips are counted.

    All of the `words` must be in one of a story's tips, or in its name, note and tags. Days are
    those of the time zone `zone`, such as Asia/Kolkata.
    """

    show: str = "all"
    order: str = "size"
    channel: str | None = None
    language: str | None = None
    since: dt.date | None = None
    until: dt.date | None = None
    story: int | None = None
    words: str | None = None
    tag: str | None = None
    assignee: str | None = None
    zone: str = "UTC"

    def __post_init__(self) -> None:
        for value, known in ((self.show, LISTS), (self.order, ORDERS)):
            if value not in known:
                raise InputError(f"{value} is not one of {', '.join(known)}")
        if self.language and not language_code(self.language):
            raise InputError(
                f"{self.language} is not a language code, such as pt", field="language"
            )
        if self.since and self.until and self.since > self.until:
            raise InputError(f"the date range is empty: {self.since} is after {self.until}")
        try:
            ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            raise InputError("not a time zone, such as Asia/Kolkata", field="zone") from None

    def local(self, seconds: float) -> dt.datetime:
        return dt.datetime.fromtimestamp(seconds, ZoneInfo(self.zone))

    def seconds_at(self, day: dt.date, time: dt.time = dt.time.min) -> int:
        return int(dt.datetime.combine(day, time, ZoneInfo(self.zone)).timestamp())

    @property
    def tip_filter(self) -> tuple[str, list[Any]]:
        """The filters as an SQL condition on a tip, and its parameters."""
        conditions = {
            "channel = ?": self.channel and self.channel.lower(),
            "language = ?": self.language and language_code(self.language),
            "time >= ?": self.since and self.seconds_at(self.since),
            "time <= ?": self.until and self.seconds_at(self.until, dt.time(23, 59, 59)),
            "story = ?": self.story and min(self.story, 2**63 - 1),
        }
        used = {text: value for text, value in conditions.items() if value}
        return " AND ".join(used) or "true", list(used.values())

    def story_filter(self, connection: Connection) -> str:
        """The other filters, as an SQL condition on a story."""
        found = []
        if words := searchable(self.words or "").replace('"', " ").split():
            found.append(_with_words(connection, words))
        if self.tag:
            select = (
                "SELECT stories.id FROM stories, json_each(tags) WHERE tags != '[]' AND value = ?"
            )
            found.append(set(column(connection, select, plain_tag(self.tag))))
        if self.assignee:
            rows = connection.execute("SELECT id, assignee FROM stories WHERE assignee != ''")
            wanted = users.key_of(self.assignee)
            found.append({id for id, name in rows if users.key_of(name) == wanted})
        return f"id IN ({', '.join(map(str, set.intersection(*found)))})" if found else "true"


def _with_words(connection: Connection, words: list[str]) -> set[int]:
    """Parts of words count too, since Thai has no spaces and other languages have endings."""
    words = words[:_MOST_WORDS]
    wordings = f"SELECT number FROM wordings WHERE {' AND '.join(['instr(words, ?)'] * len(words))}"
    found = set(column(connection, f"SELECT story FROM tips WHERE wording IN ({wordings})", *words))
    select = "SELECT id, name || ' ' || note || ' ' || tags FROM stories WHERE is_edited"
    written = ((id, searchable(text)) for id, text in connection.execute(select))
    return found | {id for id, text in written if all(word in text for word in words)}
