"""The report's figures, from the stored tips and from the counts that erased tips have left."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.editing import claim_of
from dejacheck.desk.inbox.tallies import ANSWERED, FACTS, NEVER
from dejacheck.errors import InputError

_EPOCH = dt.date(1970, 1, 1)
_LARGEST_STORIES = 10
_MOST_DAYS = 62  # A longer period is shown by week, and one of more weeks than this by month.


class _Fact(NamedTuple):
    day: int
    channel: str
    language: str
    story: int
    outcome: str
    seconds: int | None
    failed: int
    tips: int


@dataclass(frozen=True)
class Step:
    """A day, week or month of the period, from its `first_day`."""

    first_day: dt.date
    tips: int
    answered: int
    new_senders: int
    returning_senders: int


@dataclass(frozen=True)
class Story:
    """`name` is the editors' name for it, or else its fact-check's claim. It is never a tip."""

    id: int
    name: str
    status: str
    tips: int
    answered: int
    is_stored: bool


@dataclass(frozen=True, kw_only=True)
class Report:
    """Tips count on the UTC day on which they were sent, with whatever has become of them since.

    `tips` leaves out the `messages_with_no_claim`. `answered_by` counts the answered tips by the
    outcomes in desk/inbox/tallies.py. A new sender's first message is in the period, and a
    returning one had written before it. `median_seconds` is over the tips that a bot answered.
    """

    since: dt.date
    until: dt.date
    tips: int
    messages_with_no_claim: int
    new_senders: int
    returning_senders: int
    answered: int
    answered_share: float | None
    answered_by: dict[str, int]
    median_seconds: float | None
    failed_replies: int
    languages: dict[str, int]
    channels: dict[str, int]
    step: str
    steps: list[Step]
    stories: list[Story]

    def to_dict(self) -> dict[str, Any]:
        steps = [asdict(step) | {"first_day": str(step.first_day)} for step in self.steps]
        return asdict(self) | {"since": str(self.since), "until": str(self.until), "steps": steps}


def report(inbox: Inbox, since: dt.date | None = None, until: dt.date | None = None) -> Report:
    """By default, from the first tip to the last. Raises `InputError` if the days are reversed."""
    if since and until and since > until:
        raise InputError(f"the period ends on {until}, which is before its first day")
    first, last = _number(since or dt.date.min), _number(until or dt.date.max)
    keys = "day, channel, language, story, outcome, seconds"
    select = f"""SELECT {keys}, sum(failed), sum(count) FROM (
        {FACTS} WHERE time >= ?1 * {DAY} AND time < (?2 + 1) * {DAY}
        UNION ALL SELECT * FROM past_tips WHERE day BETWEEN ?1 AND ?2) GROUP BY {keys}"""
    with inbox.read() as connection:
        messages = list(map(_Fact._make, connection.execute(select, (first, last))))
        select = "SELECT day, previous, count FROM visits WHERE day BETWEEN ? AND ?"
        visits = connection.execute(select, (first, last)).fetchall()
        facts = [fact for fact in messages if fact.outcome != "no_claim"]
        answered = [fact for fact in facts if fact.outcome in ANSWERED]
        sizes, answers = _sums(facts, "story"), _sums(answered, "story")
        stories = [
            _story(inbox, connection, id, sizes[id], answers[id])
            for id in sorted(sizes, key=lambda id: (-sizes[id], id))[:_LARGEST_STORIES]
        ]
    days = [_date(fact.day) for fact in messages] or [
        since or until or dt.datetime.now(dt.UTC).date()
    ]
    since, until = since or min(days), until or max(days)
    step, starts = _steps(since, until)
    by_day, answered_by_day = _sums(facts, "day"), _sums(answered, "day")
    steps = [
        Step(
            _date(start),
            sum(count for day, count in by_day.items() if start <= day < end),
            sum(count for day, count in answered_by_day.items() if start <= day < end),
            *_senders(visits, start, end),
        )
        for start, end in zip(starts, [*starts[1:], _number(until) + 1], strict=True)
    ]
    new, returning = _senders(visits, _number(since), _number(until) + 1)
    return Report(
        since=since,
        until=until,
        tips=sizes.total(),
        messages_with_no_claim=sum(fact.tips for fact in messages) - sizes.total(),
        new_senders=new,
        returning_senders=returning,
        answered=answers.total(),
        answered_share=answers.total() / sizes.total() if sizes else None,
        answered_by={outcome: _sums(answered, "outcome")[outcome] for outcome in ANSWERED},
        median_seconds=_median(_sums((f for f in answered if f.seconds is not None), "seconds")),
        failed_replies=sum(fact.failed for fact in messages),
        languages=dict(_sums(facts, "language").most_common()),
        channels=dict(_sums(facts, "channel").most_common()),
        step=step,
        steps=steps,
        stories=stories,
    )


def _number(day: dt.date) -> int:
    return (day - _EPOCH).days


def _date(number: int) -> dt.date:
    return _EPOCH + dt.timedelta(days=number)


def _sums(facts: Iterable[_Fact], key: str) -> Counter[Any]:
    sums: Counter[Any] = Counter()
    for fact in facts:
        sums[getattr(fact, key)] += fact.tips
    return sums


def _senders(visits: list[tuple[int, int, int]], start: int, end: int) -> tuple[int, int]:
    """The new ones and the returning ones, from the day `start` to the one before `end`."""
    own = [(previous, count) for day, previous, count in visits if start <= day < end]
    new = sum(count for previous, count in own if previous == NEVER)
    return new, sum(count for previous, count in own if NEVER < previous < start)


def _median(counts: Counter[int]) -> float | None:
    if not counts:
        return None
    middle, found, passed = [(counts.total() - 1) // 2, counts.total() // 2], [], 0
    for value in sorted(counts):
        found += [value for place in middle if passed <= place < passed + counts[value]]
        passed += counts[value]
    return sum(found) / 2


def _steps(since: dt.date, until: dt.date) -> tuple[str, list[int]]:
    """Their kind, and the first day of each. Weeks start on Monday."""
    first, last = _number(since), _number(until)
    if last - first < _MOST_DAYS:
        return "day", list(range(first, last + 1))
    if last - first < 7 * _MOST_DAYS:
        return "week", [first, *range(first + 7 - since.weekday(), last + 1, 7)]
    if until.year - since.year <= 5:
        months = range(12 * since.year + since.month, 12 * until.year + until.month)
        return "month", [first, *(_number(dt.date(n // 12, n % 12 + 1, 1)) for n in months)]
    years = range(since.year + 1, until.year + 1)
    return "year", [first, *(_number(dt.date(year, 1, 1)) for year in years)]


def _story(inbox: Inbox, connection: Connection, id: int, tips: int, answered: int) -> Story:
    select = """SELECT name, status, fact_check FROM stories WHERE id = ?1
        UNION ALL SELECT name, status, fact_check FROM past_stories WHERE id = ?1"""
    name, status, fact_check = connection.execute(select, (id,)).fetchone() or ("", "", None)
    record = inbox.archive.get(fact_check) if fact_check and status == "answered" else None
    is_stored = bool(column(connection, "SELECT 1 FROM stories WHERE id = ?", id))
    return Story(
        id, name or (claim_of(record) if record else ""), status, tips, answered, is_stored
    )
