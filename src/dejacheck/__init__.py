"""Find the fact-checks that already cover a post."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dejacheck.errors import (
    ArchiveError,
    ConflictError,
    DejacheckError,
    InputError,
    PluginError,
    SetupError,
)
from dejacheck.records import (
    Changes,
    Evidence,
    FactCheck,
    Feedback,
    Filters,
    Info,
    Match,
    Media,
    PairResult,
    Post,
    Problem,
    Result,
    SharedPicture,
    Version,
)

if TYPE_CHECKING:
    from dejacheck.archive.archive import Archive
    from dejacheck.desk.cluster import Cluster
    from dejacheck.desk.inbox.public import Inbox, Story, Tip
    from dejacheck.desk.scan import Finding
    from dejacheck.formats.fact_checks import read_fact_checks
    from dejacheck.formats.files import ReadOptions
    from dejacheck.formats.posts import read_posts
    from dejacheck.formats.trec import read_qrels, read_run
    from dejacheck.functions import cluster, scan, to_frame, train, verify, write_run
    from dejacheck.plugins import Encoder, Reranker, Retriever, Verifier
    from dejacheck.research.evaluation.compare import Comparison, compare
    from dejacheck.research.evaluation.metrics import evaluate
    from dejacheck.research.evaluation.sets import DataSet, load_set
    from dejacheck.search.verifier.chat import ChatVerifier

# Both libraries read these when they are first imported. Worker processes inherit them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
__all__ = [
    "Archive",
    "ArchiveError",
    "Changes",
    "ChatVerifier",
    "Cluster",
    "Comparison",
    "ConflictError",
    "DataSet",
    "DejacheckError",
    "Encoder",
    "Evidence",
    "FactCheck",
    "Feedback",
    "Filters",
    "Finding",
    "Inbox",
    "Info",
    "InputError",
    "Match",
    "Media",
    "PairResult",
    "PluginError",
    "Post",
    "Problem",
    "ReadOptions",
    "Reranker",
    "Result",
    "Retriever",
    "SetupError",
    "SharedPicture",
    "Story",
    "Tip",
    "Verifier",
    "Version",
    "cluster",
    "compare",
    "evaluate",
    "load_set",
    "read_fact_checks",
    "read_posts",
    "read_qrels",
    "read_run",
    "scan",
    "to_frame",
    "train",
    "verify",
    "write_run",
]

# These bring in NumPy, so they load when first used and `dejacheck --help` starts at once.
_LAZY = {
    "Comparison": "research.evaluation.compare",
    "compare": "research.evaluation.compare",
    "load_set": "research.evaluation.sets",
    "DataSet": "research.evaluation.sets",
    "Cluster": "desk.cluster",
    "Finding": "desk.scan",
    "write_run": "functions",
    "scan": "functions",
    "cluster": "functions",
    "train": "functions",
    "verify": "functions",
    "to_frame": "functions",
    "Inbox": "desk.inbox.public",
    "Story": "desk.inbox.public",
    "Tip": "desk.inbox.public",
    "ChatVerifier": "search.verifier.chat",
    "Encoder": "plugins",
    "Verifier": "plugins",
    "Reranker": "plugins",
    "Retriever": "plugins",
    "Archive": "archive.archive",
    "evaluate": "research.evaluation.metrics",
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
