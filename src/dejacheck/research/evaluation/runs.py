"""A system's own ranking of many posts, in which links and feedback play no part."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dejacheck.archive.archive import Archive
from dejacheck.errors import PluginError
from dejacheck.records import FactCheck, Post, Progress
from dejacheck.search.pipeline import search

DEPTH = 10  # Fact-checks for each post.
_BATCH = 64  # Posts that are searched at a time.


def set_archive(folder: Path, records: Iterable[FactCheck], progress: Progress) -> Archive:
    """One archive serves every system in turn, so each text is embedded once for each encoder."""
    archive = Archive.create(folder, system="bm25", exist_ok=True)
    archive.add({"task": records}, replace=True, sync=True, embed=False, progress=progress)
    return archive


def run_of(
    archive: Archive,
    posts: Sequence[Post],
    progress: Progress,
    pool: Collection[str] | None = None,
) -> dict[str, list[str]]:
    """Each post's best ids, as if the archive held only the fact-checks in `pool`."""
    run = {}
    with archive.scope() as scope:
        scope.index.system.check_fitted()
        present = scope.present
        if pool is not None:
            present = np.isin(scope.index.rows, [scope.stored.row_of(id) or 0 for id in pool])
        scope = replace(scope, present=present, allowed=present, uses_known=False)
        for start in range(0, len(posts), _BATCH):
            for result in search(scope, posts[start : start + _BATCH], DEPTH):
                if result.error:
                    raise PluginError(result.error)
                run[result.post.id] = [match.fact_check.id for match in result.matches]
            progress("matching", min(start + _BATCH, len(posts)), len(posts))
    return run
