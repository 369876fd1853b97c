"""Whether a fact-check is too old for a claim that is tied to its day, or has expired."""

import datetime as dt

from dejacheck.formats.dates import parse_date
from dejacheck.records import FactCheck, Post
from dejacheck.search.verifier.verdicts import Verdict
from dejacheck.text.lexicon import common_rating
from dejacheck.text.timely import days_it_holds

_UNITS = (("year", 365), ("month", 30), ("day", 1))


def age_if_outdated(verdict: Verdict, post: Post) -> str | None:
    """Its age on the post's day, such as "7 years". None if it may be about the same event.

    A scam presses for payment "today" on every day, and so is never outdated.
    """
    record, reading = verdict.pair.document.record, verdict.reading
    if not record.date or verdict.is_lure:
        return None
    holds = days_it_holds(reading.statement.text, reading.statement.wording.language)
    # A hoax is the same whenever it is told. What once truly happened did not happen today.
    if holds is None and common_rating(record.rating) == "true":
        holds = days_it_holds(reading.passage.wording.text, reading.passage.language)
    days = ((post.date or reading.passage.date or dt.date.today()) - record.date).days
    if holds is None or days <= holds:
        return None
    unit, size = next((unit, size) for unit, size in _UNITS if days >= 2 * size)
    return f"{days // size} {unit}s"


def expiry_of(record: FactCheck) -> dt.date | None:
    """The day that its publisher gave as its last, if that has passed."""
    written = record.extra.get("expires")
    day = parse_date(str(written)) if written else None
    return day if day and day < dt.date.today() else None
