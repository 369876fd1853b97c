"""The submission file of SemEval-2025 Task 7: ten fact-check ids for each post."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path

from dejacheck.formats import files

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
