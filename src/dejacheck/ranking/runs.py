"""A system's bare ranking of many posts, with no links, feedback or explanations."""

from collections.abc import Collection, Sequence

import numpy as np

from dejacheck.ranking import engine
from dejacheck.ranking.ahead import scans_ahead
from dejacheck.ranking.candidates import Scope
from dejacheck.ranking.scorers import check_fitted
from dejacheck.ranking.state import State
from dejacheck.records import Post, Progress
from dejacheck.store import fact_checks

DEPTH = 10
_BATCH = 64


def run_of(
    state: State, posts: Sequence[Post], progress: Progress, pool: Collection[str] | None = None
) -> dict[str, list[str]]:
    """Each post's best ids, as if the archive held only the fact-checks in `pool`."""
    run = {}
    with state.reading() as (connection, index):
        check_fitted(index.system)
        present = index.live
        if pool is not None:
            present = np.isin(index.rows, [fact_checks.row_of(connection, id) or 0 for id in pool])
        scope = Scope(index, connection, present, present, DEPTH)
        for start in range(0, len(posts), _BATCH):
            queries = [engine.prepare(index, post) for post in posts[start : start + _BATCH]]
            scans = scans_ahead(index, queries)
            for query in queries:
                ranking = engine.rank(index, engine.tables_for(scope, query, scans))
                best = index.documents(connection, ranking.positions[:DEPTH].tolist())
                run[query.post.id] = [document.record.id for document in best]
            progress("matching", start + len(queries), len(posts))
    return run
