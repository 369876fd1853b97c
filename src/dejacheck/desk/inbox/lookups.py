"""Storing what a lookup found for a wording, and putting the wording in its story."""

from collections.abc import Mapping
from typing import NamedTuple

from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import stories
from dejacheck.desk.inbox.database import tick
from dejacheck.records import Result


def warned_of(result: Result | None) -> frozenset[str]:
    matches = result.matches if result else ()
    return frozenset(match.fact_check.id for match in matches if match.evidence.warnings)


class Answer(NamedTuple):
    fact_check: str
    probability: float
    is_match: bool
    is_disputed: bool
    claim: int


def answers_of(result: Result | None, thresholds: Mapping[str, float]) -> list[Answer]:
    """Rows of the table `answers`. A match is the best one, or another check of its claim.

    A tip that also makes unchecked claims has no match, so that an editor sees it.
    """
    if not result or result.status not in {"match", "possible"}:
        return []
    best = result.matches[0]
    answers = []
    for match in result.matches:
        probability = match.probability or 0
        if probability >= thresholds["possible"] or match is best:
            is_best_claim = result.status == "match" and match.group == best.group
            is_match = is_best_claim and probability >= thresholds["match"] and not result.unchecked
            id = match.fact_check.id
            answers.append(Answer(id, probability, is_match, match.ratings_disagree, match.group))
    return answers


def store_answers(connection: Connection, wording: int, answers: list[Answer]) -> list[int]:
    """This and the next two return the stories whose status may change."""
    connection.execute("DELETE FROM answers WHERE wording = ?", (wording,))
    rows = ((wording, *answer) for answer in answers)
    connection.executemany("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)", rows)
    return stories.of_wordings(connection, [wording])


def place(connection: Connection, wording: int, found: list[int], is_small_talk: bool) -> list[int]:
    """The other stories that were found merge into the first, if nobody has dealt with any."""
    if found and column(connection, "SELECT 1 FROM stories WHERE id = ?", found[0]):
        untouched = f"""SELECT id FROM stories WHERE id {IN_LIST}
            AND NOT is_edited AND status != 'answered' ORDER BY id"""
        merged = column(connection, untouched, found)
        story, *others = merged if found[0] in merged else found[:1]
        own = column(
            connection, "SELECT id FROM stories WHERE leader = ? AND NOT is_edited", wording
        )
        stories.absorb(connection, story, [*{*own, *others} - {story}])
        return [story]
    if is_small_talk:
        update = "UPDATE stories SET has_no_claim = 1 WHERE leader = ? AND leader NOT IN "
        connection.execute(f"{update} (SELECT wording FROM media)", (wording,))
    return []


def take_out(connection: Connection, wording: int) -> list[int]:
    """A late fact-check covers a part of this wording, which must not be answered with the rest."""
    shared = """SELECT DISTINCT story FROM tips JOIN stories ON stories.id = story
        WHERE wording = ?1 AND NOT is_edited AND EXISTS
        (SELECT 1 FROM tips AS others WHERE others.story = stories.id AND others.wording != ?1)"""
    if not (left := column(connection, shared, wording)):
        return []
    (own,) = column(connection, "INSERT INTO stories (leader) VALUES (?) RETURNING id", wording)
    update = f"UPDATE tips SET story = ?, joined = ? WHERE wording = ? AND story {IN_LIST}"
    column(connection, update, own, tick(connection), wording, left)
    return [own]
