"""A story's status, which follows from its tips' answers and from what editors decided.

A story keeps the sums of its tips' answers, so that adding to it costs the same at any size.
"""

import secrets
import time
from collections.abc import Iterable

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox.database import tick
from dejacheck.errors import InputError
from dejacheck.formats.times import latest_possible

STATUSES = ("unanswered", "possible", "answered", "checking", "dismissed", "unread")
GROWING = 5
"""A story is announced at this many tips in a day, and again whenever that number doubles."""
_BEST = """
SELECT fact_check, highest, matches FROM votes
WHERE story = ?1 AND fact_check NOT IN (SELECT fact_check FROM rejected WHERE story = ?1)
ORDER BY 2 * matches >= ?2 DESC, fact_check IS ?3 DESC, matches DESC, total DESC LIMIT 1
"""
_ADD_TO_VOTES = """ON CONFLICT DO UPDATE SET matches = matches + excluded.matches,
    total = total + excluded.total, highest = max(highest, excluded.highest)"""
_A_TIP_THAT_WAS_READ = "SELECT 1 FROM tips WHERE story = ? AND unread = '' LIMIT 1"
# An approval ends when its story has another answer, or no tip with its wording.
_DROP_APPROVALS = """
DELETE FROM approvals WHERE story = ?1 AND (
    fact_check IS NOT (SELECT confirmed FROM stories WHERE id = ?1)
    OR NOT EXISTS (SELECT 1 FROM tips INDEXED BY tips_by_wording
        WHERE tips.wording = approvals.wording AND tips.story = ?1))
"""


class NoSuchStory(InputError):
    def __init__(self, cause: str, merged_into: int | None = None) -> None:
        super().__init__(cause)
        self.merged_into = merged_into


def check_exists(connection: Connection, id: int) -> None:
    """Raises `NoSuchStory`, which says where the story went if an editor merged it."""
    number = id if 0 < id < 2**63 else 0
    if column(connection, "SELECT 1 FROM stories WHERE id = ?", number):
        return
    select = """SELECT story FROM history, json_each(data, '$.stories')
        WHERE action = 'merge' AND NOT is_undone AND value = ?"""
    if merged := column(connection, select, number):
        raise NoSuchStory(f"story {id} has been merged into story {merged[0]}", merged[0])
    raise NoSuchStory(f"there is no story {id}: it may have been merged into another")


def restate(connection: Connection, ids: Iterable[int]) -> None:
    """Work the stories out anew from their tips, and delete any story that has none."""
    for id in ids:
        recount(connection, id)
        decide(connection, id)


def recount(connection: Connection, id: int) -> None:
    (size,) = column(connection, "SELECT count(*) FROM tips WHERE story = ?", id)
    connection.execute("DELETE FROM votes WHERE story = ?", (id,))
    if not size:
        connection.execute("DELETE FROM stories WHERE id = ?", (id,))
        for table in ("rejected", "events", "approvals", "merges", "history"):
            connection.execute(f"DELETE FROM {table} WHERE story = ?", (id,))
        return
    connection.execute("UPDATE stories SET tip_count = ?, recount_at = 0 WHERE id = ?", (size, id))
    connection.execute(
        """INSERT INTO votes SELECT story, fact_check, sum(is_match), sum(probability),
        max(probability) FROM tips JOIN answers USING (wording)
        WHERE story = ? GROUP BY fact_check""",
        (id,),
    )
    _keep_leader(connection, id)
    connection.execute(_DROP_APPROVALS, (id,))


def count_in(connection: Connection, id: int, wording: int) -> None:
    """Add one new tip with this wording to a story's sums. `decide` must follow."""
    connection.execute("UPDATE stories SET tip_count = tip_count + 1 WHERE id = ?", (id,))
    connection.execute(
        f"""INSERT INTO votes SELECT ?, fact_check, is_match, probability, probability
        FROM answers WHERE wording = ? {_ADD_TO_VOTES}""",
        (id, wording),
    )


def absorb(connection: Connection, id: int, others: list[int]) -> None:
    """Move the tips and sums of other stories into one, and delete those. `decide` must follow."""
    sizes = f"SELECT coalesce(sum(tip_count), 0) FROM stories WHERE id {IN_LIST}"
    update = f"UPDATE stories SET tip_count = tip_count + ({sizes}) WHERE id = ?"
    column(connection, update, others, id)
    votes = f"SELECT ?, fact_check, matches, total, highest FROM votes WHERE story {IN_LIST}"
    column(connection, f"INSERT INTO votes {votes} {_ADD_TO_VOTES}", id, others)
    update = f"UPDATE tips SET story = ?, joined = ? WHERE story {IN_LIST}"
    column(connection, update, id, tick(connection), others)
    for table in ("history", "past_tips"):
        column(connection, f"UPDATE {table} SET story = ? WHERE story {IN_LIST}", id, others)
    for other in others:
        recount(connection, other)


def note_candidate(connection: Connection, id: int, fact_check: str) -> None:
    """A fact-check has come that may answer a story which is still open. `decide` must follow."""
    total = "SELECT total FROM votes WHERE story = ?1 AND fact_check ="
    connection.execute(
        f"""UPDATE stories SET is_answerable = 1, newcomer = ?2
        WHERE id = ?1 AND status IN ('unanswered', 'possible', 'checking')
        AND ?2 NOT IN (SELECT fact_check FROM rejected WHERE story = ?1)
        AND ({total} ?2) > coalesce(({total} newcomer), 0)""",
        (id, fact_check),
    )


def decide(connection: Connection, id: int, *, is_late: bool = False) -> None:
    """A story is answered if an editor says so, or if half of its tips match one fact-check.

    `is_late` means that the cause is a fact-check that came after the tips.
    """
    select = """SELECT status, fact_check, decision, confirmed, tip_count, is_answerable, newcomer
        FROM stories WHERE id = ?"""
    if not (story := connection.execute(select, (id,)).fetchone()):
        return
    was, earlier, decision, confirmed, size, is_answerable, newcomer = story
    found = connection.execute(_BEST, (id, size, newcomer)).fetchone()
    best, probability, matches = (confirmed, 1.0, size) if confirmed else found or (None, None, 0)
    status = "answered" if 2 * matches >= size else "possible" if best else "unanswered"
    if status == "unanswered" and not column(connection, _A_TIP_THAT_WAS_READ, id):
        status = "unread"
    if is_late and status == "answered" and decision == "checking":
        decision = ""  # The fact-check that the desk was working on has come.
    status = decision or status
    is_new = status == "answered" and (was, earlier) != (status, best)
    if status == "answered":
        is_answerable = not confirmed and (is_answerable or (is_new and is_late))
    else:
        is_answerable = is_answerable and best is not None and best == newcomer
    connection.execute(
        """UPDATE stories SET status = ?, fact_check = ?, probability = ?, decision = ?,
        is_answerable = ?5, newcomer = iif(?5, newcomer, NULL) WHERE id = ?""",
        (status, best, probability, decision, is_answerable, id),
    )
    if is_new:
        _announce(connection, id, "story.answered")
    if size >= GROWING and status in {"unanswered", "possible", "checking"}:
        _announce_growth(connection, id, size)


def _keep_leader(connection: Connection, id: int) -> None:
    """Replace a leader that has left. New tips are compared only with it, which prevents drift."""
    connection.execute(
        "UPDATE stories SET leader = (SELECT wording FROM tips WHERE story = ?1 GROUP BY wording "
        "ORDER BY count(*) DESC, wording LIMIT 1) WHERE id = ?1 AND NOT EXISTS "
        "(SELECT 1 FROM tips INDEXED BY tips_by_wording WHERE wording = leader AND story = ?1)",
        (id,),
    )


def _announce(connection: Connection, id: int, kind: str) -> None:
    event = (secrets.token_hex(12), int(time.time()), id, kind)
    connection.execute("INSERT INTO events VALUES (?, ?, 0, ?, ?)", event)


def _announce_growth(connection: Connection, id: int, size: int) -> None:
    """The day's tips are counted again only once enough have come to reach the next level."""
    select = """SELECT max(?, 2 * announced) FROM stories
        WHERE id = ? AND recount_at <= tip_count AND NOT has_no_claim"""
    if not (levels := column(connection, select, GROWING, id)):
        return
    level = levels[0]
    select = "SELECT count(*) FROM tips WHERE story = ? AND time > ? AND time <= ?"
    (recent,) = column(connection, select, id, time.time() - DAY, latest_possible())
    if recent >= level:
        connection.execute("UPDATE stories SET announced = ? WHERE id = ?", (recent, id))
        _announce(connection, id, "story.growing")
        level = 2 * recent
    update = "UPDATE stories SET recount_at = ? WHERE id = ?"
    connection.execute(update, (size + level - recent, id))


def of_wordings(connection: Connection, wordings: list[int]) -> list[int]:
    return column(connection, f"SELECT DISTINCT story FROM tips WHERE wording {IN_LIST}", wordings)
