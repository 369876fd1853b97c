"""Results as the rows of a table."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

from dejacheck.records import Match, PairResult, Result

_OF_THE_FACT_CHECK = ("id", "claim", "title", "rating", "publisher", "date", "language", "url")
SHEET_COLUMNS = (
    *("post_id", "post", "status", "rank", *_OF_THE_FACT_CHECK),
    *("score", "probability", "warnings", "relation"),
)
FRAME_COLUMNS: dict[str, type] = {
    "post_id": str, "post": str, "status": str, "rank": int, "fact_check_id": str, "claim": str,
    "title": str, "rating": str, "publisher": str, "date": dt.date, "language": str, "url": str,
    "score": float, "probability": float, "warnings": str, "relation": str, "verified": bool,
    "notes": str, "error": str,
}  # fmt: skip


def warnings_of(match: Match) -> str:
    warnings = list(match.evidence.warnings)
    if match.ratings_disagree:
        warnings.append("Fact-checks of this claim disagree on its rating.")
    return " ".join(warnings)


def frame_rows(result: Result) -> Iterator[list[Any]]:
    """A row of `FRAME_COLUMNS` for each match. A post with no match still gets one."""
    start = [result.post.id, result.post.text, result.status]
    end = [" ".join(result.notes), result.error and str(result.error)]
    if not result.matches:
        record = result.fact_check if isinstance(result, PairResult) else None
        shown = [getattr(record, name, None) for name in _OF_THE_FACT_CHECK]
        yield [*start, None, *shown, None, None, "", None, False, *end]
    for rank, match in enumerate(result.matches, 1):
        shown = [getattr(match.fact_check, name) for name in _OF_THE_FACT_CHECK]
        judged = [match.score, match.probability, warnings_of(match), match.relation]
        yield [*start, rank, *shown, *judged, match.verified, *end]


def sheet_rows(result: Result) -> Iterator[list[Any]]:
    """The same for `SHEET_COLUMNS`, where an error stands under `warnings`."""
    for row in frame_rows(result):
        *cells, warnings, relation = row[: len(SHEET_COLUMNS)]
        yield [*cells, result.error or warnings, relation]
