"""Writing rows as CSV or XLSX, so that text stays text in a spreadsheet."""

import csv
import datetime as dt
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files
from dejacheck.formats.files import OnProblem
from dejacheck.formats.looks import Look, Styled
from dejacheck.formats.tables import escape_formula
from dejacheck.records import Problem
from dejacheck.text.links import is_web_link

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_CELL_LIMIT = 32_767  # Characters. This and the next four follow Excel's limits.
_LINK_LIMIT = 2_000  # Characters in a clickable link.
_LINKS_PER_SHEET = 65_000
SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_TIMES: dict[type, str] = {
    dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}  # fmt: skip
_WIDE = re.compile("claim|text|title|post|link|reply|message", re.IGNORECASE)


class Link(str):
    """A cell that is clickable, if it is an http or https link."""


def _plain(value: Any) -> str | int | float:
    if isinstance(value, Styled):
        return _plain(value.value)
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int) and abs(value) >= 10**15:  # A spreadsheet keeps only 15 digits.
        return str(value)
    if value is None:
        return ""
    return value if isinstance(value, str | int | float) else str(value)


@dataclass(frozen=True)
class Page:
    """A sheet to write. `above` are rows to stand over its header."""

    header: Sequence[Any]
    rows: Iterable[Sequence[Any]]
    name: str = ""
    above: Sequence[Sequence[Any]] = ()


def _value_and_look(cell: Any) -> tuple[Any, Look]:
    if isinstance(cell, Styled):
        return cell.value, cell.look
    return cell, Look(cell if isinstance(cell, Link) and is_web_link(cell) else "")


def write_sheet(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], on_problem: OnProblem
) -> None:
    """Write XLSX, TSV or CSV, as the file extension says."""
    if files.suffix_of(path) == ".xlsx":
        write_workbook(path, [Page(header, rows)], on_problem)
        return
    with files.whole_text_file(path) as stream:
        writer = csv.writer(stream, delimiter="\t" if files.suffix_of(path) == ".tsv" else ",")
        writer.writerow(map(escape_formula, header))
        for row in rows:
            writer.writerow(
                escape_formula(c) if isinstance(c, str) else c for c in map(_plain, row)
            )


def write_workbook(path: Path, pages: Sequence[Page], on_problem: OnProblem) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if (width := max(len(page.header) for page in pages)) > _SHEET_COLUMNS:
        raise InputError(f"{width:,} columns do not fit in a sheet: write .csv or .jsonl")
    with files.whole_file(path) as draft:
        options = {"constant_memory": True, "tmpdir": str(draft.parent), "use_zip64": True}
        book = xlsxwriter.Workbook(draft, options | {"remove_timezone": True})
        formats = cache(partial(_format, book))
        for page in pages:
            rest, room = iter(page.rows), SHEET_ROWS - 1 - len(page.above)
            _add_sheet(book, replace(page, rows=islice(rest, room)), formats, on_problem)
            for first in rest:
                more = Page(page.header, chain([first], islice(rest, SHEET_ROWS - 2)))
                _add_sheet(book, more, formats, on_problem)
        if (sheets := len(book.worksheets())) > len(pages):
            reason = f"one sheet cannot hold all the rows, so they are on {sheets}"
            on_problem(Problem(path.name, reason, skipped=False))
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(f"cannot write {path}: {error}") from error


def _new_sheet(book: Any, name: str) -> Any:
    """Excel takes fewer names than other programs do."""
    from xlsxwriter.exceptions import XlsxInputError

    for wanted in (name or None, *(f"Sheet {len(book.worksheets()) + n}" for n in range(1, 99))):
        with suppress(XlsxInputError):
            return book.add_worksheet(wanted)
    raise InputError(f"cannot name the sheet {name}: rename it")


def _format(book: Any, number_format: str | int, is_link: bool, is_bold: bool) -> Any:
    """None for a plain cell."""
    wanted = {"num_format": number_format, "hyperlink": is_link, "bold": is_bold}
    used = {name: value for name, value in wanted.items() if value}
    return book.add_format(used) if used else None


def _add_sheet(book: Any, page: Page, formats: Callable[..., Any], on_problem: OnProblem) -> None:
    sheet = _new_sheet(book, page.name)
    top, header = len(page.above), [str(_plain(name)) for name in page.header]
    for column, name in enumerate(header):
        sheet.set_column(column, column, 50 if _WIDE.search(name) else 18)
    number = links = 0
    for number, row in enumerate(chain(page.above, [page.header], page.rows)):
        for column, (value, look) in enumerate(map(_value_and_look, row)):
            is_time = type(value) in _TIMES and getattr(value, "year", 1900) >= 1900
            cell = _plain(value)
            is_link = 0 < len(look.link) < _LINK_LIMIT and links < _LINKS_PER_SHEET and cell != ""
            number_format = look.number_format or (_TIMES[type(value)] if is_time else "")
            style = formats(number_format, is_link, number == top)
            if is_link:
                links += 1
                scheme, _, rest = look.link.partition(":")  # XlsxWriter knows only "https".
                # The value then takes the place of the link's own text.
                sheet.write_url(number, column, f"{scheme.lower()}:{rest}")
            if is_time:
                sheet.write_datetime(number, column, value, style)
            elif isinstance(value, bool):
                sheet.write_boolean(number, column, value, style)
            elif not isinstance(cell, str):
                sheet.write_number(number, column, cell, style)
            elif cell:
                sheet.write_string(number, column, cell[:_CELL_LIMIT], style)
                if len(cell) > _CELL_LIMIT:
                    place = f"{Path(book.filename).name}, {sheet.name}, row {number + 1}"
                    name = header[column] if column < len(header) else "text"
                    reason = f"its {name} was cut to fit a cell; .jsonl keeps it whole"
                    on_problem(Problem(place, reason, skipped=False))
    if header:
        sheet.freeze_panes(top + 1, 0)
        sheet.autofilter(top, 0, number, len(header) - 1)
