"""Find the fact-checks that already cover a post."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dejacheck.errors import ArchiveError, ConflictError, DejacheckError, InputError, SetupError
from dejacheck.records import (
    Changes,
    Evidence,
    FactCheck,
    Feedback,
    Filters,
    Info,
    Match,
    Post,
    Problem,
    Result,
    Version,
)

if TYPE_CHECKING:
    from dejacheck.archive import Archive
    from dejacheck.evaluation.metrics import evaluate
    from dejacheck.formats.fact_checks import read_fact_checks
    from dejacheck.formats.files import ReadOptions
    from dejacheck.formats.posts import read_posts
    from dejacheck.formats.trec import read_qrels, read_run

# Both libraries read these when they are first imported. Worker processes inherit them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "Archive",
    "ArchiveError",
    "Changes",
    "ConflictError",
    "DejacheckError",
    "Evidence",
    "FactCheck",
    "Feedback",
    "Filters",
    "Info",
    "InputError",
    "Match",
    "Post",
    "Problem",
    "ReadOptions",
    "Result",
    "SetupError",
    "Version",
    "evaluate",
    "read_fact_checks",
    "read_posts",
    "read_qrels",
    "read_run",
]

# These bring in NumPy, so they load when first used and `dejacheck --help` starts at once.
_LAZY = {
    "Archive": "archive",
    "evaluate": "evaluation.metrics",
    "read_fact_checks": "formats.fact_checks",
    "ReadOptions": "formats.files",
    "read_posts": "formats.posts",
    "read_qrels": "formats.trec",
    "read_run": "formats.trec",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module 'dejacheck' has no attribute {name!r}")
        return getattr(import_module(f"dejacheck.{_LAZY[name]}"), name)
