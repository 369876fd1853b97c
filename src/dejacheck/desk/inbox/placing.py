"""Finding the story that a new wording belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.personal.schema import NEW
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.nearness import VectorIndex
from dejacheck.desk.inbox.pictures import Gallery, media_of
from dejacheck.models.base import unit
from dejacheck.records import Media
from dejacheck.search.by_picture import says_more
from dejacheck.search.grouping import (
    JOIN_THRESHOLD,
    MOST_LEADERS,
    POST_COSINE,
    Claim,
    are_one,
    as_record,
    compared_text,
    likeness,
)
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.verdicts import Verifier
from dejacheck.text.language import language_of
from dejacheck.text.timely import days_it_holds

# Two tips with this probability of one claim are in one story if a third is the same as both.
_NEARLY_ONE = 0.2
# A tip that is nearly one with a story's leader is compared with this many of its other wordings.
_MOST_MEMBERS = 3
_LEADERS = f"""SELECT wording, data FROM vectors WHERE part = 0 AND wording IN
    (SELECT leader FROM stories JOIN wordings ON number = leader WHERE due != {NEW})"""
_STORIES = f"SELECT id FROM stories JOIN wordings ON number = leader WHERE due != {NEW}"


def text_of(connection: Connection, wording: int) -> str:
    """Empty if its tip is unread, or if its tips were erased meanwhile."""
    select = "SELECT text FROM tips WHERE wording = ? AND unread = '' LIMIT 1"
    return "".join(column(connection, select, wording))


@dataclass(frozen=True)
class NewWording:
    """`match` is the fact-check that answers all of it. With `says_more`, one answers a part.

    `warned_of` names the fact-checks that it differs from, or denies.
    """

    number: int
    text: str
    vector: bytes
    media: Media | None
    match: str | None
    says_more: bool
    has_no_claim: bool
    warned_of: frozenset[str]


class Placer:
    def __init__(
        self, inbox: Inbox, verifier: Verifier | None, gallery: Gallery, match_threshold: float
    ) -> None:
        self._inbox, self._verifier, self._gallery = inbox, verifier, gallery
        self._match_threshold = match_threshold
        self._leaders = VectorIndex(inbox, _LEADERS)

    def stories_for(self, new: NewWording) -> list[int]:
        """The story with the same answer, claim or picture, or the same link and no words.

        Any further stories are ones that this wording shows to be of the same rumour.
        """
        with self._inbox.read() as connection:
            found: list[int] = []
            if new.match or not (new.media and new.has_no_claim):
                found = self._stories(connection, new)
            if new.media and not found:
                found = list(islice(self._by_picture(connection, new, new.media), 1))
        if not found and new.vector:
            self._leaders.add(new.number, new.vector)
        return found

    def _by_picture(self, connection: Connection, new: NewWording, media: Media) -> Iterator[int]:
        """One photo gets many captions, so a tip with a claim joins only a story with none."""
        select = """SELECT id, status = 'answered', fact_check FROM stories
            WHERE id IN (SELECT story FROM tips WHERE wording = ?)"""
        texts = "SELECT wording, text FROM tips WHERE story = ? GROUP BY wording LIMIT 50"
        for other in self._gallery.showing(media, before=new.number):
            has_claim = says_more(new.text, media, media_of(connection, other) or media)
            for story, is_answered, answer in connection.execute(select, (other,)).fetchall():
                if is_answered and new.match != answer and (new.match or has_claim):
                    continue
                tips_with_claims = (
                    says_more(own, media_of(connection, each) or Media(), media)
                    for each, own in connection.execute(texts, (story,)).fetchall()
                )
                if not (has_claim and any(tips_with_claims)):
                    yield story

    def _stories(self, connection: Connection, new: NewWording) -> list[int]:
        if new.match:
            select = f"{_STORIES} AND fact_check = ? AND status = 'answered' ORDER BY id LIMIT 1"
            if answered := column(connection, select, new.match):
                return answered
        elif new.has_no_claim:
            links = "SELECT link FROM links WHERE wording = ?"
            if not column(connection, links, new.number):
                return column(connection, f"{_STORIES} AND has_no_claim LIMIT 1")
            select = f"{_STORIES} AND leader IN (SELECT wording FROM links WHERE link IN ({links}))"
            return column(connection, f"{select} LIMIT 1", new.number)
        if self._verifier and (claim := _claim_of(new.text, new.vector)):
            return self._by_claim(connection, self._verifier, new, claim)
        return []

    def _by_claim(
        self, connection: Connection, verifier: Verifier, new: NewWording, claim: Claim
    ) -> list[int]:
        """Which tip came first must not matter, so any of a story's tips may take a new one in.

        It must still be near the leader, so that a vague tip cannot chain two claims.
        """
        others = """SELECT DISTINCT wording FROM tips JOIN stories ON stories.id = story
            WHERE story = ? AND wording != leader LIMIT ?"""
        found: dict[int, Claim] = {}
        for story, leader in islice(self._near_stories(connection, new), MOST_LEADERS):
            if (probability := likeness(verifier, claim, leader)) < _NEARLY_ONE:
                continue
            wordings = column(connection, others, story, _MOST_MEMBERS)
            members = filter(None, (stored_claim(connection, wording) for wording in wordings))
            is_taken_in = probability >= JOIN_THRESHOLD or any(
                are_one(verifier, claim, member) for member in members
            )
            if is_taken_in and all(
                likeness(verifier, leader, other) >= _NEARLY_ONE for other in found.values()
            ):
                found[story] = leader
        return list(found)

    def _near_stories(self, connection: Connection, new: NewWording) -> Iterator[tuple[int, Claim]]:
        """The stories that a tip may join by its claim, nearest first, each with its leader."""
        select = f"{_STORIES} AND leader = ? AND NOT has_no_claim LIMIT 1"
        for leader in self._leaders.nearest(np.frombuffer(new.vector, np.int8), POST_COSINE):
            for story in column(connection, select, leader):
                claim = stored_claim(connection, leader)
                if claim and self._may_join(connection, new, story):
                    yield story, claim

    def _may_join(self, connection: Connection, new: NewWording, story: int) -> bool:
        """An answer must hide no claim that it does not cover."""
        select = "SELECT leader, fact_check, status = 'answered' FROM stories WHERE id = ?"
        leader, answer, is_answered = connection.execute(select, (story,)).fetchone()
        if not is_answered:
            covered_in_part = """SELECT 1 FROM answers
                WHERE wording = ? AND fact_check = ? AND NOT is_match AND probability >= ?"""
            return not column(connection, covered_in_part, leader, new.match, self._match_threshold)
        if new.match:  # Two stories with two answers are two claims, however alike they sound.
            return bool(new.match == answer)
        if new.says_more or answer in new.warned_of:
            return False
        return not _is_of_another_day(connection, new, story)


def _is_of_another_day(connection: Connection, new: NewWording, story: int) -> bool:
    """Whether a tip about "tomorrow" came long before or after all of a story's."""
    if (days := days_it_holds(new.text, language_of(new.text))) is None:
        return False
    select = """SELECT 1 FROM tips WHERE story = ?
        AND abs(time - (SELECT max(time) FROM tips WHERE wording = ?)) <= ? LIMIT 1"""
    return not column(connection, select, story, new.number, days * DAY)


def stored_claim(connection: Connection, wording: int) -> Claim | None:
    whole = column(connection, "SELECT data FROM vectors WHERE wording = ? AND part = 0", wording)
    return _claim_of(text_of(connection, wording), b"".join(whole))


def _claim_of(text: str, vector: bytes) -> Claim | None:
    """None for a tip with no words, or one that was erased meanwhile."""
    if not (vector and (compared := compared_text(text))):
        return None
    exact = unit(np.frombuffer(vector, np.int8).astype(np.float32))
    return Claim(document_of(as_record(compared)), exact)
