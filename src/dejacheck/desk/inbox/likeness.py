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
from dejacheck.desk.inbox.stories import check_exists
from dejacheck.models.base import unit

MERGE_COSINE = 0.6
"""From this cosine a merge is offered. It was chosen by `python -m benchmarks.inbox merges dev`."""
_MOST_OFFERED = 2  # For one story.
_MOST_COMPARED = 200  # Of a story's wordings, the most frequent.
_MOST_STORIES = 50_000  # Only the newest are offered, since all of their vectors are read.
_LEADERS = f"""SELECT id, data FROM stories CROSS JOIN vectors ON wording = leader
    WHERE part = 0 AND NOT has_no_claim ORDER BY id DESC LIMIT {_MOST_STORIES}"""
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
    """For each of these stories, those that sound alike or have its answer.

    Left out are those that an editor has kept apart from it, or confirmed with another fact-check.
    """
    leaders, found = VectorIndex(inbox, _LEADERS), {}
    select = """SELECT confirmed, iif(status = 'answered', fact_check, NULL) FROM stories
        WHERE id = ? AND NOT has_no_claim"""
    with_answer = "SELECT id FROM stories WHERE fact_check = ? AND status = 'answered'"
    with inbox.read() as connection:

        def may_merge(id: int, confirmed: str | None, other: int) -> bool:
            theirs = connection.execute(select, (other,)).fetchone()
            return (
                other != id
                and theirs is not None
                and len({confirmed, theirs[0]} - {None}) < 2
                and other not in column(connection, _KEPT_APART, id)
                and id not in column(connection, _KEPT_APART, other)
            )

        for id in ids:
            if not (story := connection.execute(select, (id,)).fetchone()):
                continue
            near = column(connection, with_answer, story[1])
            for vector in _vectors(connection, [typical_wording(connection, id)]).values():
                near += leaders.nearest(vector, MERGE_COSINE)
            fitting = filter(partial(may_merge, id, story[0]), dict.fromkeys(near))
            found[id] = list(islice(fitting, _MOST_OFFERED))
    return found


def keep_apart(inbox: Inbox, id: int, other: int) -> None:
    """Record that two stories are of different rumours. Raises `NoSuchStory`."""
    with inbox.write() as connection:
        check_exists(connection, other)
        for each in (id, other):
            change(connection, each)  # A new tip merges no story that an editor has worked on.
        history.record(connection, inbox.editor, id, "apart", story=other)
