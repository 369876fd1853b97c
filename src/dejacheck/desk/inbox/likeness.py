"""A story's most typical wording, and the other stories that may be of the same rumour."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import history
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.editing import change
from dejacheck.desk.inbox.nearness import VectorIndex
from dejacheck.desk.inbox.placing import stored_claim
from dejacheck.desk.inbox.stories import check_exists
from dejacheck.models.base import unit
from dejacheck.search.grouping import may_be_one
from dejacheck.search.verifier.verdicts import verifier_of

# A merge is offered from this cosine and this probability of one claim. They were chosen on train
# and dev posts, by `python -m benchmarks.inbox merges dev`.
MERGE_COSINE = 0.6
MERGE_PROBABILITY = 0.05
_MOST_OFFERED = 2  # For one story.
_MOST_COMPARED = 200  # Of a story's wordings, the most frequent.
_MOST_STORIES = 50_000  # Only the newest are offered, since all of their vectors are read.
_LEADERS = f"""SELECT id, data FROM stories CROSS JOIN vectors ON wording = leader
    WHERE part = 0 AND NOT has_no_claim ORDER BY id DESC LIMIT {_MOST_STORIES}"""
_ANSWERS = """SELECT confirmed, iif(status = 'answered', fact_check, NULL) FROM stories
    WHERE id = ? AND NOT has_no_claim"""
_WITH_ANSWER = "SELECT id FROM stories WHERE fact_check = ? AND status = 'answered' LIMIT 20"
_KEPT_APART = """SELECT json_extract(data, '$.story') FROM history
    WHERE story = ? AND action IN ('split', 'start', 'apart') AND NOT is_undone"""


def typical_wording(
    connection: Connection, story: int, where: str = "true", values: Sequence[Any] = ()
) -> int:
    """The one that is nearest to all of a story's tips, or to those that meet an SQL condition."""
    select = f"""SELECT wording, count(*) FROM tips WHERE story = ? AND {where} GROUP BY wording
        ORDER BY max(unread = '') DESC, 2 DESC, wording LIMIT {_MOST_COMPARED}"""
    counts = dict(connection.execute(select, (story, *values)).fetchall())
    vectors = _vectors(connection, list(counts)) if len(counts) > 2 else {}
    if not (compared := [wording for wording in counts if wording in vectors]):
        return int(next(iter(counts)))
    matrix = unit(np.array([vectors[wording] for wording in compared], np.float32))
    centre = np.array([counts[wording] for wording in compared], np.float32) @ matrix
    return int(compared[int(np.argmax((matrix @ centre).round(3)))])


def _vectors(connection: Connection, wordings: list[int]) -> dict[int, Any]:
    select = f"SELECT wording, data FROM vectors WHERE part = 0 AND wording {IN_LIST}"
    rows = connection.execute(select, (str(wordings),))
    return {wording: np.frombuffer(data, np.int8) for wording, data in rows}


def likely_merges(inbox: Inbox, ids: Sequence[int]) -> dict[int, list[int]]:
    """For each of these stories, those that have its answer or may make its claim."""
    leaders, verifier = VectorIndex(inbox, _LEADERS), verifier_of(inbox.archive.system)
    found = {}
    for id in ids:
        # The verifier works between the reads, since erasing a tip waits for those.
        with inbox.read() as connection:
            if not (story := connection.execute(_ANSWERS, (id,)).fetchone()):
                continue
            may_merge = partial(_may_merge, connection, id, story[0])
            same_answer = list(filter(may_merge, column(connection, _WITH_ANSWER, story[1])))
            wording = typical_wording(connection, id)
            claim, near = stored_claim(connection, wording), {}
            for vector in _vectors(connection, [wording]).values():
                nearest = filter(may_merge, leaders.nearest(vector, MERGE_COSINE))
                for other in islice(nearest, _MOST_OFFERED):
                    near[other] = stored_claim(connection, typical_wording(connection, other))
        alike = []
        if verifier and claim:
            is_alike = partial(may_be_one, verifier, claim, floor=MERGE_PROBABILITY)
            alike = [other for other, theirs in near.items() if theirs and is_alike(theirs)]
        found[id] = list(dict.fromkeys([*same_answer, *alike]))[:_MOST_OFFERED]
    return found


def _may_merge(connection: Connection, id: int, confirmed: str | None, other: int) -> bool:
    """Not if an editor has kept them apart, or has confirmed them with different fact-checks."""
    theirs = connection.execute(_ANSWERS, (other,)).fetchone()
    return (
        other != id
        and theirs is not None
        and len({confirmed, theirs[0]} - {None}) < 2
        and other not in column(connection, _KEPT_APART, id)
        and id not in column(connection, _KEPT_APART, other)
    )


def keep_apart(inbox: Inbox, id: int, other: int) -> None:
    """Record that two stories are of different rumours. Raises `NoSuchStory`."""
    with inbox.write() as connection:
        check_exists(connection, other)
        for each in (id, other):
            change(connection, each)  # A new tip merges no story that an editor has worked on.
        history.record(connection, inbox.editor, id, "apart", story=other)
