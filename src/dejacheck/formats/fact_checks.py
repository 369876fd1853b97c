"""Fact-checks from any file or folder that dejacheck reads."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError, Message, Remedy
from dejacheck.formats import claimreview, dates, files, json_items, multiclaim, packed, tables
from dejacheck.formats.columns import Columns, fact_check_columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.ids import stable_id
from dejacheck.formats.linked_cells import with_links
from dejacheck.formats.media_files import ANYWHERE, PDF, is_file_name, media_in, names_media
from dejacheck.formats.placeholders import without_placeholders
from dejacheck.records import TEXT_FIELDS, FactCheck, Origin, Problem, UnreadRow, with_origin
from dejacheck.text.links import host_of, is_web_link

_PAGES = {".html", ".htm", ".xhtml"}
SUFFIXES = {".csv", ".tsv", *_PAGES, *json_items.SUFFIXES, *tables.SPREADSHEETS}
_BLANK = object()
"""An empty cell in a column that is none of our fields."""
Rows = Iterator[tuple[str, dict[str, Any]]]
Records = Iterator[tuple[str, FactCheck]]
OnMapping = Callable[[dict[str, str]], None]


@dataclass(frozen=True, slots=True)
class _Missing(Problem):
    """A problem that leaves out a known `row`, or rows that are not counted as skipped."""

    row: UnreadRow = field(default_factory=UnreadRow)


def read_fact_checks(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    on_problem: OnProblem = files.refuse,
) -> Iterator[FactCheck]:
    """The fact-checks in a file, a zip or tar file, or all the files under a folder.

    The file extension decides the format. Each bad row goes to `on_problem` and is skipped; by
    default it raises `InputError`. So does a file that cannot be read or has no usable row. The
    file is read, and errors are raised, during iteration.
    """
    return read_with_mapping(Path(path), options or ReadOptions(), on_problem)


def read_with_mapping(
    path: Path,
    options: ReadOptions,
    on_problem: OnProblem,
    on_mapping: OnMapping = lambda mapping: None,
    *,
    is_own: bool = True,
) -> Iterator[FactCheck]:
    """Like `read_fact_checks`, and tells `on_mapping` which column each field is read from.

    Pass `is_own=False` for an upload or a download, which must not name files on this machine.
    """
    columns = fact_check_columns(options.columns)
    source = str(path.resolve())
    first_problem: list[Problem] = []
    unread: list[UnreadRow] = []

    def report(problem: Problem) -> None:
        if problem.skipped and not first_problem:
            first_problem.append(problem)
        if isinstance(problem, _Missing):
            unread.append(problem.row)
            problem = Problem(problem.place, problem.reason, problem.skipped)
        elif problem.skipped or isinstance(problem, tables.UnreadSheet):
            unread.append(UnreadRow())
        on_problem(problem)

    def records(file: Path, report: OnProblem, allowed: Path | None) -> Records:
        rows = _fields(_rows(file, columns, options, report), columns, on_mapping)
        if files.suffix_of(file) in tables.SPREADSHEETS:
            rows = with_links(rows, report)
        rows = without_placeholders(rows, str(file), report)
        for place, row, order in _with_date_order(rows, options.date_order):
            origin = Origin(source, _columns_of(row), unread)
            try:
                if "media" in row:
                    row["media"] = media_in(row["media"], file.parent, allowed)
                record = _record(place, row, order, options.id_prefix, report)
                yield place, with_origin(record, origin)
            except InputError as error:
                report(_Missing(place, error.message, row=_known_of(row, options.id_prefix)))

    seen: dict[str, tuple[int, int]] = {}
    for place, record in _each_file(path, records, report, ANYWHERE if is_own else None):
        identity = (
            hash(record.url or record.claim or record.title),
            hash(record.claim or record.title),
        )
        earlier = seen.setdefault(record.id, identity)
        if earlier[0] == identity[0] or earlier[1] == identity[1]:
            yield record
        else:
            reason = f"an earlier row has the id {record.id} for another claim"
            report(_Missing(place, reason, row=_known_of({"url": record.url}, "")))
    if not seen:
        why = Message("it needs a claim or a title, or ClaimReview")
        if first_problem:
            why = first_problem[0].message
        raise InputError(why.edited(lambda cause: f"{path} has no usable fact-check ({cause})"))


def _known_of(row: dict[str, Any], prefix: str) -> UnreadRow:
    id, url = (_text(row.get(name)) for name in ("id", "url"))
    return UnreadRow(id and prefix + id, url if is_web_link(url) else "")


def _each_file(
    path: Path,
    read: Callable[[Path, OnProblem, Path | None], Records],
    on_problem: OnProblem,
    allowed: Path | None,
) -> Records:
    """`allowed` is where media files may lie."""
    if packed.is_packed(path):
        with packed.unpacked(path, on_problem) as (folder, report):
            inside = packed.members(folder)
            for file in inside:
                if (
                    len(inside) > 1
                    and files.suffix_of(file) not in SUFFIXES
                    and not is_file_name(file.name)
                ):
                    report(Problem(str(file), "not read: its extension is no known format", False))
            is_single = len(inside) == 1
            found = (
                read(inside[0], report, None)
                if is_single
                else _each_file(folder, read, report, folder)
            )
            unused = {file.name: file for file in inside if file.suffix.lower() == PDF}
            for place, record in found:
                for media in record.media:
                    unused.pop(media.name, None)
                yield place.replace(str(folder), str(path)), record
            for file in unused.values():
                report(Problem(str(file), "not read: no row names it as its media", False))
    elif path.is_dir():
        for file in packed.members(path):
            if files.suffix_of(file) in SUFFIXES:
                try:
                    yield from read(file, on_problem, allowed)
                except InputError as error:
                    on_problem(files.skipped_file(file, error))
    else:
        yield from read(path, on_problem, allowed)


def _page(path: Path, encoding: str | None, on_problem: OnProblem) -> str | bytes:
    """As bytes if it declares its charset, which the HTML standard looks for in 1,024 of them."""
    files.checked_size(path)
    with files.open_bytes(path) as stream:
        data = stream.read()
    is_declared = not encoding and b"charset" in data[:1024].lower()
    return data if is_declared else files.decode(data, str(path), encoding, on_problem)


def _rows(path: Path, columns: Columns, options: ReadOptions, on_problem: OnProblem) -> Rows:
    suffix = files.suffix_of(path)
    if suffix in _PAGES:
        page = _page(path, options.encoding, on_problem)
        reviews = list(claimreview.page_rows(page, str(path), on_problem))
        if not reviews:
            raise InputError(f"{path} has no readable ClaimReview markup: enter it in a table")
        yield from reviews
    elif suffix in json_items.SUFFIXES:
        yield from _json_rows(path, columns, options, on_problem)
    elif rows := tables.read_table(
        path, columns.score, options.encoding, on_problem, options.header_row
    ):
        for place, row in rows:
            try:
                yield place, _from_table(row, columns, place)
            except InputError:
                raise
            except ValueError as error:
                on_problem(Problem(place, str(error)))
    elif start := tables.first_row(path, options.encoding):
        raise InputError(
            f"{path} has no claim or title column (it starts {start!r})", Remedy.NAME_CLAIM_COLUMN
        )


def _from_table(row: dict[str, str], columns: Columns, place: str) -> dict[str, Any]:
    """The row's cells by column. Raises `InputError` if a column that the user named is missing."""
    if multiclaim.is_fact_check(row):
        return multiclaim.fact_check_row(row)
    mapping = columns.mapping(row)
    columns.require_named(place, row, mapping)
    return {
        name: cell if cell or name in mapping.values() else _BLANK
        for name, cell in row.items()
        if name in mapping.values() or not isinstance(cell, tables.Absent)
    }


def _json_rows(path: Path, columns: Columns, options: ReadOptions, on_problem: OnProblem) -> Rows:
    def is_item(value: dict[str, Any]) -> bool:
        if "dataFeedElement" in value:
            return False
        if claimreview.has_next_page(value):
            return True
        return claimreview.is_markup(value) or columns.score(value) > 1 or "claim" in value

    for place, item in json_items.read_items(path, is_item, options.encoding, on_problem):
        if not isinstance(item, dict):
            on_problem(Problem(place, "not a JSON object"))
        elif claimreview.has_next_page(item):
            reason = Message("this is one page of Google's reply", Remedy.ADD_LINK)
            on_problem(_Missing(place, reason, skipped=False))
            yield from ((place, row) for row in claimreview.rows_in(item))
        elif claimreview.is_markup(item):
            yield from ((place, row) for row in claimreview.rows_in(item))
        else:
            yield place, item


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
