"""A copy of the user's sheet, with each post's results in new columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.desk.privacy import Privacy
from dejacheck.desk.replies import Replies
from dejacheck.formats.files import OnProblem
from dejacheck.formats.looks import styled
from dejacheck.formats.post_rows import Row, Sheet
from dejacheck.formats.result_rows import warnings_of
from dejacheck.formats.sheets import Link, Page, write_workbook
from dejacheck.records import Match, Result
from dejacheck.text.variants import variant_key

SHOWN = 3  # The most matches for one post.
_PARTS = (
    "claim", "title", "rating", "probability", "publisher", "date", "link", "warnings", "relation",
    "id",
)  # fmt: skip


def write_results_sheet(
    path: Path,
    archive: Archive,
    sheets: Sequence[Sheet],
    results: Iterable[Result],
    on_problem: OnProblem,
    *,
    is_masked: bool = True,
) -> None:
    if is_masked:
        privacy = Privacy(sheets)
        sheets = [privacy.sheet(sheet) for sheet in sheets]
        results = (replace(privacy.result(result), post=result.post) for result in results)
    answers = _Answers(archive, sheets, results)
    write_workbook(path, [answers.page(sheet) for sheet in sheets], on_problem)


def likely_matches(result: Result, floor: float) -> list[Match]:
    """Those under `floor` are left out, since their rating would be read as the post's verdict.

    The first decides the status. It may be `possible` for its wording, whatever its probability.
    """
    if result.status in {"none", "no_text"}:
        return []
    return [
        match
        for place, match in enumerate(result.matches)
        if not (result.status and place)
        or (match.probability or 0) >= floor
        or match.relation == "denies"
    ]


def shown_matches(result: Result, floor: float) -> list[Match]:
    return likely_matches(replace(result, matches=result.matches[:SHOWN]), floor)


class _Answers:
    def __init__(
        self, archive: Archive, sheets: Sequence[Sheet], results: Iterable[Result]
    ) -> None:
        self._results = {result.post.id: result for result in results}
        self._replies, self._floor = Replies(archive), archive.thresholds().get("possible", 0)
        self._count = max(
            [1, *(len(shown_matches(result, self._floor)) for result in self._results.values())]
        )
        posts = (row.post for sheet in sheets for row in sheet.rows if row.post)
        self._copies = Counter(variant_key(post.text) for post in posts if post.text)

    def page(self, sheet: Sheet) -> Page:
        looks = chain(sheet.looks, repeat({}))
        *above, header = map(styled, [*sheet.above, sheet.header], looks)
        if not header:
            return Page([], [], sheet.name, above)
        width = max(len(cells) for cells in (sheet.header, *(row.cells for row in sheet.rows)))
        matches = (f"match {n} {part}" for n in range(1, self._count + 1) for part in _PARTS)
        ours = (
            f"{name} (dejacheck)" if name in sheet.header else name
            for name in ("status", *matches, "reply", "note", "copies")
        )
        rows = (
            [*_padded(styled(row.cells, row.looks), width), *self._cells(row)] for row in sheet.rows
        )
        return Page([*_padded(header, width), *ours], rows, sheet.name, above)

    def _cells(self, row: Row) -> list[Any]:
        room = self._count * len(_PARTS)
        if not row.post:
            return ["skipped", *_padded([], room + 1), row.note] if row.note else []
        result = self._results[row.post.id]
        shown, notes = shown_matches(result, self._floor), list(result.notes)
        if shown and not result.status:
            notes.append("These are only the nearest: this system has no verifier.")
        return [
            "skipped" if result.error else result.status,
            *_padded([cell for match in shown for cell in _match_cells(match)], room),
            self._replies.ready(result, shown[0]) if shown else None,
            result.error or " ".join(notes),
            self._copies[variant_key(row.post.text)] or 1,
        ]


def _padded(cells: Sequence[Any], width: int) -> list[Any]:
    return [*cells, *[None] * (width - len(cells))]


def _match_cells(match: Match) -> list[Any]:
    record = match.fact_check
    start = [record.claim, record.title, record.rating, match.probability, record.publisher]
    return [*start, record.date, Link(record.url), warnings_of(match), match.relation, record.id]
