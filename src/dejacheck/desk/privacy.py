"""Masking every field of results that came from a user's file.

Posts are looked up as they were written. What is written or printed afterwards passes through here.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar
from urllib.parse import unquote

from dejacheck.desk.cluster import Cluster, OwnCells, styled_cells
from dejacheck.errors import Message
from dejacheck.formats.files import OnProblem
from dejacheck.formats.looks import RowLooks
from dejacheck.formats.post_rows import Row, Sheet
from dejacheck.formats.senders import is_sender_column
from dejacheck.formats.tables import cell_text
from dejacheck.records import Match, Media, Post, Problem, Result
from dejacheck.text.masking import is_personal, masked, personal_values
from dejacheck.text.personal_numbers import PHONE, SHORTEST_PHONE

AnyResult = TypeVar("AnyResult", bound=Result)
_WORD = re.compile(r"\d+|(?<![\w\[-])[^\W\d]+")
_COUNT = re.compile(r"-?(?!0\d)\d+(?:[.,]\d+)?(?:e[+-]?\d+)?", re.IGNORECASE)
# A long number in such a column is a count. "Comments" and "How to reach you" hold free text.
_COUNTS = re.compile(
    r"(?<![a-z])(?<!your )(?:views|likes|shares|followers|interactions|impressions|count)(?![a-z])"
    r"|^(?:[a-z]+[\W_]+)?(?:reach|total|amount|score|size)(?:[\W_]*\(.*\))?$"
)
_TIMES = re.compile(r"(?<![a-z])(?:time|timestamp|unixtime|date|created|received|updated)(?![a-z])")
# Seconds since 1970 or their fractions, or a spreadsheet's serial.
_TIME = re.compile(r"(?:1\d{9}(?:\d{3}){0,3}|\d{1,5})(?:[.,]\d+)?(?:e[+-]?\d+)?", re.IGNORECASE)


class Privacy:
    """Masks the results of one file. An id that is personal data becomes its row, as `row-7`."""

    def __init__(self, sheets: Sequence[Sheet] = ()) -> None:
        rows = [row for sheet in sheets for row in sheet.rows if row.post or row.note]
        taken = {row.post.id for row in rows if row.post}
        self.new_ids: dict[str, str] = {}
        for number, post in enumerate((row.post for row in rows), 1):
            if post and post.id not in self.new_ids and is_personal(post.id):
                names = (f"row-{number}" + (f"-{n}" if n > 1 else "") for n in count(1))
                self.new_ids[post.id] = next(name for name in names if name not in taken)

    def id(self, id: str) -> str:
        return self.new_ids.get(id) or masked(id)

    def report_new_ids(self, place: object, on_problem: OnProblem) -> None:
        if self.new_ids:
            reason = (
                f"{len(self.new_ids):,} id(s) look like phone numbers or addresses, "
                "so the results name those posts by their rows"
            )
            on_problem(Problem(str(place), reason, skipped=False))

    def reporting_to(self, on_problem: OnProblem) -> OnProblem:
        """Wrap a handler of problems, to mask each reason and the id in a place like "post 7"."""

        def report(problem: Problem) -> None:
            place = f"post {self.id(problem.place.removeprefix('post '))}"
            on_problem(replace(problem, place=place, reason=Message(problem.reason).edited(masked)))

        return report

    def post(self, post: Post) -> Post:
        media = post.media
        if isinstance(media, Media):
            media = replace(media, name=masked(media.name), words=masked(media.words))
        return replace(
            post,
            text=masked(post.text),
            id=self.id(post.id),
            media=media,
            speaker=masked(post.speaker),
            extra={masked(name): masked_cell(name, cell) for name, cell in post.extra.items()},
            phones=(),
            english=masked(post.english),
            before=masked(post.before),
            after=masked(post.after),
        )

    def result(self, result: AnyResult) -> AnyResult:
        safe = _masking_quotes_of([result.post])
        return replace(
            result,
            post=self.post(result.post),
            matches=masked_matches(result.matches, [result.post]),
            unchecked=tuple(map(safe, result.unchecked)),
            notes=tuple(map(masked, result.notes)),
            error=result.error and masked(result.error),
        )

    def cluster(self, cluster: Cluster) -> Cluster:
        best = masked_matches([cluster.best], cluster.posts)[0] if cluster.best else None
        return replace(cluster, posts=tuple(map(self.post, cluster.posts)), best=best)

    def sheet(self, sheet: Sheet) -> Sheet:
        names = list(map(cell_text, sheet.header))
        return replace(
            sheet,
            name=masked(sheet.name),
            above=[[masked_cell("", cell) for cell in cells] for cells in sheet.above],
            header=[masked_cell("", cell) for cell in sheet.header],
            rows=[self._row(row, names, sheet.mapping.get("id")) for row in sheet.rows],
            looks=[_masked_looks(looks, []) for looks in sheet.looks],
        )

    def styled_cells(self, sheets: Sequence[Sheet]) -> OwnCells:
        return styled_cells(map(self.sheet, sheets), self.id)

    def _row(self, row: Row, names: list[str], id_column: str | None) -> Row:
        """The row's post keeps its id, which is needed to find its result."""
        new_id = self.new_ids.get(row.post.id) if row.post else None
        cells = [
            new_id if new_id and name == id_column else masked_cell(name, cell)
            for name, cell in zip([*names, *[""] * len(row.cells)], row.cells, strict=False)
        ]
        hidden = [
            at
            for at, (name, cell) in enumerate(zip(names, cells, strict=False))
            if is_sender_column(name) or cell != row.cells[at]
        ]
        return Row(cells, row.post, masked(row.note), looks=_masked_looks(row.looks, hidden))


def _masked_looks(looks: RowLooks, hidden: list[int]) -> RowLooks:
    """A link is left out if it has a number or an address, or is in one of the `hidden` cells."""

    def is_safe(at: int, link: str) -> bool:
        return at not in hidden and masked(link := unquote(link)) == link

    return {
        at: look if is_safe(at, look.link) else replace(look, link="") for at, look in looks.items()
    }


def masked_cell(column: str, cell: Any) -> Any:
    """A cell with its personal values masked. One with nothing to mask keeps its type."""
    if isinstance(cell, dict):
        inner = {key: column if is_sender_column(column) else key for key in cell}
        return {masked(key): masked_cell(inner[key], value) for key, value in cell.items()}
    if isinstance(cell, list):
        return [masked_cell(column, value) for value in cell]
    if not isinstance(cell, str | int | float) or (isinstance(cell, float) and cell % 1):
        return cell
    text = cell if isinstance(cell, str) else cell_text(cell)
    if is_sender_column(column):  # Here even what looks like an amount is a phone number.
        safe = masked(text)
        has_number = len(re.findall(r"\d", safe)) >= SHORTEST_PHONE
        return PHONE if has_number else cell if safe == text else safe
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()
    if (_COUNT.fullmatch(text) and _COUNTS.search(name)) or (
        _TIME.fullmatch(text) and _TIMES.search(name)
    ):
        return cell
    return cell if (safe := masked(text)) == text else safe


def _masking_quotes_of(posts: Iterable[Post]) -> Callable[[str], str]:
    """A quotation from these posts may have only part of a number or an address."""
    parts: dict[str, str] = {}
    for post in posts:
        for text in (post.text, post.english):
            if values := personal_values(text):
                plain = set(_WORD.findall(masked(text)))
                found = ((word, value) for value in values for word in _WORD.findall(value))
                parts |= {word: value for word, value in found if word not in plain}

    def safe(text: str) -> str:
        def word_or_placeholder(word: re.Match[str]) -> str:
            value = parts.get(word[0])
            return word[0] if value is None else masked(value) if is_personal(value) else PHONE

        text = masked(text)
        return _WORD.sub(word_or_placeholder, text) if parts else text

    return safe


def masked_matches(matches: Iterable[Match], posts: Iterable[Post]) -> tuple[Match, ...]:
    """Mask the matches' evidence. The fact-checks are public, so they are not masked."""
    safe = _masking_quotes_of(posts)

    def with_safe_evidence(match: Match) -> Match:
        lists: dict[str, Any] = {
            name: tuple(dict.fromkeys(map(safe, getattr(match.evidence, name))))
            for name in ("names", "numbers", "words", "links", "warnings")
        }
        passage = safe(match.evidence.passage)
        return replace(match, evidence=replace(match.evidence, passage=passage, **lists))

    return tuple(map(with_safe_evidence, matches))
