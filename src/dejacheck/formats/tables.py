"""Rows of CSV, TSV and spreadsheet files, by the names of their columns."""

import csv
import datetime as dt
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any

from dejacheck.errors import InputError, Remedy
from dejacheck.formats import files, looks
from dejacheck.formats.files import OnProblem
from dejacheck.formats.headers import (
    HEADER_WITHIN,
    NO_HEADER,
    HeaderScore,
    header_place,
    holds_value,
    numbered_place,
    unread_rows_warning,
)
from dejacheck.formats.stray_cells import check_cells
from dejacheck.records import FIELD_LIMIT, Problem

SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
Rows = Iterator[tuple[str, list[str]]]
"""Each row's place and cells."""

_FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")
_MIN_CLAIM_CHARACTERS = 20
_SAMPLE_LINES = 200


class Absent(str):
    """The empty text in place of a cell that a row is too short to have."""

    __slots__ = ()


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, U+2028 and form feeds stay in a line."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def escape_formula(cell: str) -> str:
    """Mark a cell that a spreadsheet would run as a formula as text. Reading undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def delimited_rows(lines: list[str], delimiter: str, name: str, on_problem: OnProblem) -> Rows:
    """Rows that are not blank."""
    for place, cells, fault in every_row(lines, delimiter, name):
        if fault:
            on_problem(Problem(place, fault))
        elif any(cells):
            yield place, cells


def every_row(lines: list[str], delimiter: str, name: str) -> Iterator[tuple[str, list[str], str]]:
    """Each row's place, cells and fault, if it has one. A stray quote costs only its own line."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * FIELD_LIMIT))
    start = 0
    while start < len(lines):
        place, fault = f"{name}, line {start + 1}", ""
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            cells = next(reader)
            start += reader.line_num
        except csv.Error as error:
            # Tab-separated files are often written with no quoting, so a quote is only a quote.
            cells = lines[start].split(delimiter)
            if delimiter != "\t":
                fault = f"its quotes do not pair up ({error})"
            start += 1
        cells = [(c[1:] if c[:1] == "'" and _FORMULA.match(c) else c).strip() for c in cells]
        yield place, cells, fault


def best_delimiter(
    lines: list[str], score: HeaderScore, header_row: int | None = None
) -> str | None:
    """The delimiter under which the header reads best. None if there is no header."""
    if header_row == NO_HEADER:
        return likely_delimiter(lines)
    top = lines[:_SAMPLE_LINES] if header_row is None else lines[header_row - 1 : header_row]

    def header_quality(delimiter: str) -> tuple[int, int]:
        """The header's known names and, where those are as many, its width."""
        found = delimited_rows(top, delimiter, "", lambda problem: None)
        rows = [cells for _, cells in islice(found, HEADER_WITHIN)]
        at = 0 if header_row and rows else header_place(rows, score)
        return (0, 0) if at is None else (score(rows[at]), len(rows[at]))

    winner = max(",\t;|", key=header_quality)
    return winner if any(header_quality(winner)) else None


def likely_delimiter(lines: list[str]) -> str:
    """With no known header: the one that cuts most rows alike. One column gets a tab."""

    def width(delimiter: str) -> int:
        rows = [
            cells for _, cells, _ in every_row(lines[:_SAMPLE_LINES], delimiter, "") if any(cells)
        ]
        # Notes may outnumber the rows of a short table, so count from what may be its header.
        names = (at for at, row in enumerate(rows[:-1]) if len(row) > 1 and not holds_value(row))
        is_prose = all(
            not re.search(rf"{re.escape(delimiter)}(?! )", x) for x in lines[:_SAMPLE_LINES]
        )
        return 0 if is_prose else max(_usual_width(rows), _usual_width(rows[next(names, 0) :]))

    return max("\t,;|", key=lambda delimiter: max(1, width(delimiter)))


def _usual_width(rows: list[list[str]]) -> int:
    usual, count = max(Counter(map(len, rows)).items(), key=lambda w: w[::-1], default=(0, 0))
    return usual if count >= 0.6 * len(rows) else 0


def check_size(path: Path) -> None:
    """A spreadsheet is a zip file, and its unpacked size counts."""
    files.checked_size(path)
    if files.suffix_of(path) in SPREADSHEETS and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            if sum(part.file_size for part in package.infolist()) > files.SIZE_LIMIT:
                raise files.TooLarge(path)


def grids(path: Path) -> dict[str, list[list[Any]]]:
    """Each sheet's cells by its name, with dates and numbers as such, and web links `Linked`."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        check_size(path)
        if zipfile.is_zipfile(path):
            check_cells(path)
        has_links, found = files.suffix_of(path) in looks.WORKBOOKS, {}
        with CalamineWorkbook.from_path(path) as book:
            by_formulas = looks.formula_links(path) if has_links else {}
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(
                    name, load_merged_cells=False, load_hyperlinks=has_links
                )
                found[name] = grid = sheet.to_python(skip_empty_area=False)
                if has_links:
                    looks.put_links(grid, [*by_formulas.get(name, ()), *looks.hyperlinks_of(sheet)])
        return found
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not a readable spreadsheet: open it in a spreadsheet program, "
            "and save it again as .xlsx or .csv"
        ) from error


def sheets(path: Path) -> list[list[tuple[str, list[str]]]]:
    return [
        [
            (f"{path}, sheet {name}, row {number}", cells)
            for number, row in enumerate(grid, 1)
            if any(cells := [cell_text(value) for value in row])
        ]
        for name, grid in grids(path).items()
    ]


def cell_text(value: object) -> str:
    if isinstance(value, looks.Linked):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dt.date):
        return value.isoformat()
    return "" if value is None else str(value).strip()


def under_header(
    rows: Rows, score: HeaderScore, on_problem: OnProblem, header_row: int | None = None
) -> Iterator[tuple[str, dict[str, str]]] | None:
    """The rows below the header, by column name; None when there is no header."""
    top = list(islice(rows, header_row or HEADER_WITHIN))
    if header_row == NO_HEADER:
        names = numbered_names(cells for _, cells in top)
        return _by_name(names, chain(top, rows), on_problem) if score(names) else None
    if (at := _header_in(top, score, header_row)) is None or not score(top[at][1]):
        return None
    if not header_row and (warning := unread_rows_warning(*top[at], (row for _, row in top[:at]))):
        on_problem(warning)
    return _by_name(top[at][1], chain(top[at + 1 :], rows), on_problem)


def _header_in(
    top: list[tuple[str, list[str]]], score: HeaderScore, header_row: int | None
) -> int | None:
    if header_row:
        return numbered_place((place for place, _ in top), header_row)
    return header_place((cells for _, cells in top), score)


def column_names(header: list[str]) -> list[str]:
    """With a name for each blank one, and a number after each repeated one."""
    seen: Counter[str] = Counter()
    names = []
    for position, name in enumerate(header, 1):
        seen[name] += 1
        numbered = name if seen[name] == 1 else f"{name} ({seen[name]})"
        names.append(numbered if name else f"column {position}")
    return names


def numbered_names(rows: Iterable[Sequence[object]]) -> list[str]:
    """The names of the columns of a table that has no header."""
    return column_names([""] * max(map(len, rows), default=0))


def by_name(names: list[str], cells: list[str]) -> dict[str, str]:
    if any(cells[len(names) :]):
        raise ValueError(
            f"it has {len(cells)} cells and the header has {len(names)}: quote the text"
        )
    return dict(zip(names, [*cells, *[Absent()] * len(names)], strict=False))


def _by_name(
    header: list[str], rows: Rows, on_problem: OnProblem
) -> Iterator[tuple[str, dict[str, str]]]:
    names = column_names(header)
    for place, cells in rows:
        try:
            row = by_name(names, cells)
        except ValueError as error:
            on_problem(Problem(place, str(error)))
        else:
            if cells != header:
                yield place, row


class UnreadSheet(Problem):
    """A workbook's sheet that looks like a table of claims, but has no known header."""

    __slots__ = ()


def _sheets_with_a_header(
    path: Path, score: HeaderScore, on_problem: OnProblem, header_row: int | None
) -> list[Iterator[tuple[str, dict[str, str]]]]:
    """A sheet of notes or of figures is skipped silently. One of sentences in rows is reported."""
    found, unread = [], []
    for sheet in sheets(path):
        if rows := under_header(iter(sheet), score, on_problem, header_row):
            found.append(rows)
        elif any(_could_be_a_record(cells) for _, cells in sheet[1:]):
            unread.append(sheet[0][0])
    if found:
        for place in unread:
            on_problem(UnreadSheet(place, "this sheet was not read: it has no known header", False))
    return found


def _could_be_a_record(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and max(map(len, cells)) >= _MIN_CLAIM_CHARACTERS


def read_table(
    path: Path,
    score: HeaderScore,
    encoding: str | None,
    on_problem: OnProblem,
    header_row: int | None = None,
) -> Iterator[tuple[str, dict[str, str]]] | None:
    """The rows of a delimited file, or of every sheet that has a header; None with no header."""
    if files.suffix_of(path) in SPREADSHEETS:
        found = _sheets_with_a_header(path, score, on_problem, header_row)
    else:
        lines = split_lines(files.read_text(path, encoding, on_problem))
        delimiter = best_delimiter(lines, score, header_row)
        parts = [delimited_rows(lines, delimiter, str(path), on_problem)] if delimiter else []
        found = [r for part in parts if (r := under_header(part, score, on_problem, header_row))]
    if header_row is not None and not found:
        raise no_such_header(path, header_row, likely_header(path, score, encoding, header_row))
    return chain.from_iterable(found) if found else None


def no_such_header(path: Path, header_row: int, names: list[str]) -> InputError:
    option = {"field": "header_row", "value": str(header_row)}
    shown = ", ".join(names)[:200]
    if header_row == NO_HEADER:
        cause = f"it is not clear which column of {path} holds the text ({shown or 'it is empty'})"
    elif names:
        cause = f"that row of {path} names no column with text ({shown})"
    else:
        return InputError(f"that row of {path} is blank or not there", None, **option)
    return InputError(cause, Remedy.CHOOSE_COLUMN, **option)


def likely_header(
    path: Path, score: HeaderScore, encoding: str | None, header_row: int | None = None
) -> list[str]:
    """The columns' names, for a user to choose from. With no known name, the first widest row's."""
    count = header_row or HEADER_WITHIN
    if files.suffix_of(path) in SPREADSHEETS:
        tops = [sheet[:count] for sheet in sheets(path)]
    else:
        lines = split_lines(files.read_text(path, encoding, lambda problem: None)[:100_000])
        known = best_delimiter(lines, score, header_row)
        tables = (
            delimited_rows(lines, each, "", lambda problem: None) for each in known or ",\t;|"
        )
        tops = [list(islice(rows, count)) for rows in tables]
        tops.sort(key=lambda top: -median([len(cells) for _, cells in top] or [0]))
    if header_row == NO_HEADER:
        return numbered_names(cells for top in tops for _, cells in top)
    for top in tops:
        if (at := _header_in(top, score, header_row)) is not None:
            return column_names(top[at][1])
    widest = (max(top, key=lambda row: sum(map(bool, row[1])))[1] for top in tops if top)
    return [] if header_row else column_names(next(widest, []))


def first_row(path: Path, encoding: str | None) -> str:
    """The start of a table, to show in a message about its columns."""
    if files.suffix_of(path) in SPREADSHEETS:
        return next((", ".join(cells) for sheet in sheets(path) for _, cells in sheet), "")[:200]
    return files.read_text(path, encoding).strip().partition("\n")[0].strip()[:200]
