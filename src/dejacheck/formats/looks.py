"""The hyperlinks and number formats of a workbook's cells."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dejacheck.text.links import is_web_link

WORKBOOKS = {".xlsx", ".xlsm"}
_KNOWN_SCHEME = re.compile(r"(?:https?|ftps?|file)://|mailto:", re.IGNORECASE)
_LINK_FORMULA = re.compile(r'=\s*HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,)]', re.IGNORECASE)


@dataclass(frozen=True)
class Look:
    """`link` is as XlsxWriter takes it. A `number_format` is a code, or a built-in one's number."""

    link: str = ""
    number_format: str | int = ""


RowLooks = Mapping[int, Look]
"""By column, from 0."""


@dataclass(frozen=True)
class Styled:
    """A cell to write with a look."""

    value: Any
    look: Look


class Linked(str):
    """A cell's text, with the web link that lies behind it."""

    link: str = ""


def link_of(cell: object) -> str:
    return cell.link if isinstance(cell, Linked) else ""


def with_its_link(text: str, link: str) -> str:
    """Both, unless the text only spells the link out."""
    is_spelled_out = link.partition("//")[2].rstrip("/") in text
    return text if is_spelled_out else f"{text} {link}"


def styled(cells: Sequence[Any], looks: RowLooks) -> list[Any]:
    return [Styled(cell, looks[at]) if at in looks else cell for at, cell in enumerate(cells)]


def read_looks(path: Path) -> dict[str, dict[int, dict[int, Look]]]:
    """By sheet, row and column, for the cells that have a value."""
    import openpyxl
    from python_calamine import CalamineWorkbook

    found: dict[str, dict[int, dict[int, Look]]] = {}
    with (
        warnings.catch_warnings(action="ignore"),  # About parts of the file that are not read here.
        path.open("rb") as stream,
        CalamineWorkbook.from_path(path) as book,
    ):
        # Read row by row, openpyxl has the formats and formulas, but not the hyperlinks.
        for sheet in openpyxl.load_workbook(stream, read_only=True).worksheets:
            own = book.get_sheet_by_name(sheet.title, load_merged_cells=False, load_hyperlinks=True)
            last_row, last_column = own.end or (0, 0)
            rows = sheet.iter_rows(max_row=last_row + 1, max_col=last_column + 1)
            found[sheet.title] = looks = _formats_and_formulas(rows)
            for row, at, target in hyperlinks_of(own):
                looks[row][at] = replace(looks[row].get(at, Look()), link=target)
    return found


def hyperlinks_of(sheet: Any) -> Iterator[tuple[int, int, str]]:
    """The row, column and link of each cell that has one, in a sheet of calamine's."""
    last_row, last_column = sheet.end or (0, 0)
    for link in sheet.hyperlinks:
        (top, left), (bottom, right) = link.range
        for row in range(top, min(bottom, last_row) + 1):
            for at in range(left, min(right, last_column) + 1):
                yield row, at, _target(link.target, link.location)


def formula_links(path: Path) -> dict[str, list[tuple[int, int, str]]]:
    """The same for HYPERLINK formulas, by sheet. Reading them is slow, and few files have any."""
    with zipfile.ZipFile(path) as package:
        sheets = (name for name in package.namelist() if "worksheets/" in name)
        if not any(b"HYPERLINK(" in package.read(name) for name in sheets):
            return {}
    try:
        by_sheet = read_looks(path)
    except Exception:  # openpyxl is stricter than calamine. A link that is missing is reported.
        return {}
    return {
        name: [(row, at, look.link) for row, own in rows.items() for at, look in own.items()]
        for name, rows in by_sheet.items()
    }


def put_links(grid: list[list[Any]], links: Iterable[tuple[int, int, str]]) -> None:
    for row, at, link in links:
        if is_web_link(link) and row < len(grid) and isinstance(label := grid[row][at], str):
            grid[row][at] = cell = Linked(label.strip())
            cell.link = link


def _formats_and_formulas(rows: Iterable[Any]) -> defaultdict[int, dict[int, Look]]:
    from openpyxl.styles.numbers import BUILTIN_FORMATS_REVERSE

    looks: defaultdict[int, dict[int, Look]] = defaultdict(dict)
    for cell in (cell for row in rows for cell in row if cell.value is not None):
        formula = cell.data_type == "f" and _LINK_FORMULA.match(str(cell.value))
        link = formula[1].replace('""', '"') if formula else ""
        # A built-in date follows the reader's locale, which its code would not.
        number_format = BUILTIN_FORMATS_REVERSE.get(cell.number_format, cell.number_format)
        look = Look(link if is_web_link(link) else "", number_format or "")
        if look != Look():
            looks[cell.row - 1][cell.column - 1] = look
    return looks


def _target(target: str | None, location: str | None) -> str:
    if not target:
        return f"internal:{location}" if location else ""
    whole = f"{target}#{location}" if location else target
    return whole if _KNOWN_SCHEME.match(whole) else f"external:{whole}"
