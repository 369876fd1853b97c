"""From the rows of a file or a frame to fact-checks."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError, Message, Remedy
from dejacheck.formats import claimreview, dates, tables
from dejacheck.formats.columns import Columns, fact_check_columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.ids import stable_id
from dejacheck.formats.linked_cells import with_links
from dejacheck.formats.media_files import media_in, names_media
from dejacheck.formats.placeholders import without_placeholders
from dejacheck.records import TEXT_FIELDS, FactCheck, Origin, Problem, UnreadRow, with_origin
from dejacheck.text.links import host_of, is_web_link

_BLANK = object()
"""An empty cell in a column that is none of our fields."""
Rows = Iterator[tuple[str, dict[str, Any]]]
Placed = Iterator[tuple[str, FactCheck]]
OnMapping = Callable[[dict[str, str]], None]


@dataclass(frozen=True, slots=True)
class _Missing(Problem):
    """A problem that leaves out a known `row`, or rows that are not counted as skipped."""

    row: UnreadRow = field(default_factory=UnreadRow)


class Records:
    """Makes the fact-checks of one source, and notes the rows that it left out."""

    def __init__(
        self,
        source: str,
        options: ReadOptions,
        on_problem: OnProblem,
        on_mapping: OnMapping = lambda mapping: None,
    ) -> None:
        self.columns = fact_check_columns(options.columns)
        self.first_problem: Problem | None = None
        self._source, self._options = source, options
        self._on_problem, self._on_mapping = on_problem, on_mapping
        self._unread: list[UnreadRow] = []
        self._seen: dict[str, tuple[int, int]] = {}

    @property
    def has_any(self) -> bool:
        return bool(self._seen)

    def report(self, problem: Problem) -> None:
        if problem.skipped and not self.first_problem:
            self.first_problem = problem
        if isinstance(problem, _Missing):
            self._unread.append(problem.row)
            problem = Problem(problem.place, problem.reason, problem.skipped)
        elif problem.skipped or isinstance(problem, tables.UnreadSheet):
            self._unread.append(UnreadRow())
        self._on_problem(problem)

    def as_table_row(self, place: str, row: dict[str, Any]) -> dict[str, Any]:
        """The row's cells by column. Raises `InputError` if one that the user named is missing."""
        mapping = self.columns.mapping(row)
        self.columns.require_named(place, row, mapping)
        return {
            name: cell if name in mapping.values() or cell not in (None, "") else _BLANK
            for name, cell in row.items()
            if name in mapping.values() or not isinstance(cell, tables.Absent)
        }

    def of_rows(
        self,
        rows: Rows,
        name: str,
        report: OnProblem,
        folder: Path,
        allowed: Path | None,
        *,
        has_links: bool = False,
    ) -> Placed:
        """Media are named from `folder`, and may lie in `allowed`. A sheet's cell `has_links`."""
        prefix, rows = self._options.id_prefix, _fields(rows, self.columns, self._on_mapping)
        rows = without_placeholders(with_links(rows, report) if has_links else rows, name, report)
        for place, row, order in _with_date_order(rows, self._options.date_order):
            origin = Origin(self._source, _columns_of(row), self._unread)
            try:
                if "media" in row:
                    row["media"] = media_in(row["media"], folder, allowed)
                record = with_origin(_record(place, row, order, prefix, report), origin)
            except InputError as error:
                report(_Missing(place, error.message, row=_known_of(row, prefix)))
            else:
                yield place, record

    def with_ids_of_their_own(self, records: Placed) -> Iterator[FactCheck]:
        """Without those whose id an earlier row has for another claim."""
        for place, record in records:
            identity = (
                hash(record.url or record.claim or record.title),
                hash(record.claim or record.title),
            )
            earlier = self._seen.setdefault(record.id, identity)
            if earlier[0] == identity[0] or earlier[1] == identity[1]:
                yield record
            else:
                reason = f"an earlier row has the id {record.id} for another claim"
                self.report(_Missing(place, reason, row=_known_of({"url": record.url}, "")))


def rows_in_item(place: str, item: dict[str, Any], on_problem: OnProblem) -> Rows:
    """An object is a row, unless it is ClaimReview or a reply of Google's, which may hold many."""
    if claimreview.has_next_page(item):
        reason = Message("this is one page of Google's reply", Remedy.ADD_LINK)
        on_problem(_Missing(place, reason, skipped=False))
    elif not claimreview.is_markup(item):
        yield place, item
        return
    yield from ((place, row) for row in claimreview.rows_in(item))


def _known_of(row: dict[str, Any], prefix: str) -> UnreadRow:
    id, url = (_text(row.get(name)) for name in ("id", "url"))
    return UnreadRow(id and prefix + id, url if is_web_link(url) else "")


def _fields(rows: Rows, columns: Columns, on_mapping: OnMapping) -> Rows:
    """Rows under our own field names, with all other columns in `extra`."""
    for place, row in rows:
        mapping = columns.mapping(row)
        if "media" in mapping and not (
            "media" in columns.named or names_media(row[mapping["media"]])
        ):
            mapping = {name: column for name, column in mapping.items() if name != "media"}
        on_mapping(mapping)
        used = set(mapping.values())
        extra = {name: value for name, value in row.items() if name not in used}
        if isinstance(extra.get("extra"), dict):
            extra |= extra.pop("extra")
        yield place, {name: row[column] for name, column in mapping.items()} | {"extra": extra}


def _with_date_order(
    rows: Rows, given: str | None
) -> Iterator[tuple[str, dict[str, Any], str | None]]:
    """Hold rows back from the first ambiguous date until another date settles the file's order."""
    shown: set[str | None] = set()
    waiting: list[tuple[str, dict[str, Any]]] = []
    ambiguous = ""
    for place, row in rows:
        date = tables.cell_text(row.get("date"))
        shown.add(None if given else dates.order_shown(date))
        if dates.EITHER in shown and not ambiguous:
            ambiguous = f"{place}: {date}"
        orders = shown & {"DMY", "MDY"}
        waiting.append((place, row))
        if not ambiguous or len(orders) == 1:
            order = given or next(iter(orders), None)
            yield from ((*held, order) for held in waiting)
            waiting.clear()
    if waiting:
        raise InputError(
            f"{ambiguous} could have the day or the month first", Remedy.CHOOSE_DATE_ORDER
        )


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return _text(value["name"]) if "name" in value else json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return str(tables.cell_text(value)).replace("\r\n", "\n")


def _record(
    place: str, row: dict[str, Any], order: str | None, prefix: str, on_problem: OnProblem
) -> FactCheck:
    if isinstance(row.get("claim"), dict | list | bool):
        raise InputError("its claim is not text")
    texts = {name: _text(row[name]) for name in TEXT_FIELDS if name in row}
    extra = {name: value for name, value in row["extra"].items() if value is not _BLANK}
    written = _text(row.get("date"))
    date = dates.parse_date(written, order) if written else None
    if written and date is None:
        on_problem(
            Problem(place, f"kept with no date: cannot read {written[:60]!r}", skipped=False)
        )
    if written and (date is None or dates.says_more(written)):
        extra["date_text"] = written
    if "publisher" not in row:
        author = next((value for name, value in extra.items() if name.lower() == "author"), "")
        texts["publisher"] = host_of(texts.get("url", "")) or _text(author)
    text = next(filter(None, map(texts.get, ("claim", "title", "summary", "body"))), "")
    texts["id"] = prefix + (texts.get("id") or stable_id(texts.get("url", ""), text))
    links = row.get("appearances") or []
    appearances = tuple(map(_text, links) if isinstance(links, list) else _text(links).split())
    return FactCheck(
        **texts, date=date, appearances=appearances, media=row.get("media", ()), extra=extra
    )


def _columns_of(row: dict[str, Any]) -> frozenset[str]:
    """A blank id counts as none, and a date's own spelling goes with the date.

    A row that was cut short lacks its last columns, so it erases nothing in them.
    """
    fields = {name for name, value in row.items() if not isinstance(value, tables.Absent)}
    fields -= {"extra"} if _text(row.get("id")) else {"extra", "id"}
    others = [*row["extra"], "date_text"] if "date" in fields else row["extra"]
    return frozenset([*fields, *(f"extra.{name}" for name in others)])
