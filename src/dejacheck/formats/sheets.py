"""Writing rows as CSV or XLSX, so that text stays text in a spreadsheet."""

import csv
import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files
from dejacheck.formats.files import OnProblem
from dejacheck.formats.tables import defuse
from dejacheck.records import Problem
from dejacheck.text.links import is_web_link

_CELL_LIMIT, _LINK_LIMIT, _LINKS_PER_SHEET = 32_767, 2_000, 65_000
SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384


class Link(str):
    """A cell that is clickable, if it is an http or https link."""


def _plain(value: Any) -> str | int | float:
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int) and abs(value) >= 10**15:  # A spreadsheet keeps only 15 digits.
        return str(value)
    return value if isinstance(value, str | int | float) else "" if value is None else str(value)


def _is_clickable(cell: str) -> bool:
    return isinstance(cell, Link) and is_web_link(cell) and len(cell) < _LINK_LIMIT


def write_sheet(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], on_problem: OnProblem
) -> None:
    if files.suffix_of(path) == ".xlsx":
        _write_xlsx(path, header, rows, on_problem)
        return
    with files.whole_text_file(path) as stream:
        writer = csv.writer(stream, delimiter="\t" if files.suffix_of(path) == ".tsv" else ",")
        writer.writerow(map(defuse, header))
        for row in rows:
            writer.writerow(defuse(c) if isinstance(c, str) else c for c in map(_plain, row))


def _write_xlsx(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], on_problem: OnProblem
) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if len(header) > _SHEET_COLUMNS:
        raise InputError(f"{len(header):,} columns do not fit in a sheet: write .csv or .jsonl")
    with files.whole_file(path) as draft:
        options = {"constant_memory": True, "tmpdir": str(draft.parent), "use_zip64": True}
        book, rest = xlsxwriter.Workbook(draft, options), iter(rows)
        first = list(islice(rest, 1))
        while first or not book.worksheets():
            _add_sheet(book, header, islice(chain(first, rest), SHEET_ROWS - 1), on_problem)
            first = list(islice(rest, 1))
        if (sheets := len(book.worksheets())) > 1:
            reason = f"one sheet cannot hold all the rows, so they are on {sheets}"
            on_problem(Problem(path.name, reason, skipped=False))
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(f"cannot write {path}: {error}") from error


def _add_sheet(
    book: Any, header: Sequence[str], rows: Iterable[Sequence[Any]], on_problem: OnProblem
) -> None:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(header):
        wide = any(word in name.lower() for word in ("claim", "text", "title", "post", "link"))
        sheet.set_column(column, column, 50 if wide else 14)
        sheet.write_string(0, column, name, bold)
    number = links = 0
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(map(_plain, row)):
            if not isinstance(cell, str):
                sheet.write_number(number, column, cell)
            elif _is_clickable(cell) and links < _LINKS_PER_SHEET:
                links += 1
                if sheet.write_url(number, column, cell, string=cell):
                    sheet.write_string(number, column, cell)
            elif cell:
                sheet.write_string(number, column, cell[:_CELL_LIMIT])
                if len(cell) > _CELL_LIMIT:
                    place = f"{Path(book.filename).name}, {sheet.name}, row {number + 1}"
                    reason = f"its {header[column]} was cut to fit a cell; .jsonl keeps it whole"
                    on_problem(Problem(place, reason, skipped=False))
    sheet.autofilter(0, 0, number, len(header) - 1)
