"""The submission file of SemEval-2025 Task 7: ten fact-check ids for each post."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from dejacheck.formats import files
from dejacheck.formats.files import OnProblem
from dejacheck.records import Problem, Result

LENGTH = 10
_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")


def filled(ranked: Sequence[str], pool: Iterable[str]) -> list[str]:
    """The task wants ten ids even for a post with no text, so the pool's first make up the rest."""
    return list(dict.fromkeys([*ranked, *islice(pool, LENGTH)]))[:LENGTH]


def write_submission(path: Path, run: Mapping[str, Sequence[str]]) -> None:
    """The task's ids are integers. Any other id stays text."""
    rows = {
        post: [int(id) if _INTEGER.fullmatch(id) else id for id in ids] for post, ids in run.items()
    }
    with files.whole_text_file(path) as stream:
        json.dump(rows, stream)


def write_results(
    path: Path,
    results: Iterable[Result],
    unread: Iterable[str],
    pool: Sequence[str],
    on_problem: OnProblem,
) -> None:
    """`unread` are the ids of the rows that gave no post. They are in the file too."""
    run = {result.post.id: [m.fact_check.id for m in result.matches] for result in results}
    run |= {id: [] for id in unread if id not in run}
    write_submission(path, {id: filled(ranked, pool) for id, ranked in run.items()})
    if short := sum(len(ranked) < len(pool) for ranked in run.values()):
        reason = f"{short:,} post(s) had under ten results, so unrelated ids fill their lists"
        on_problem(Problem(str(path), reason, skipped=False))
