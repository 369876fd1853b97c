"""Posts from the rows of one table, with a warning wherever its header had to be guessed."""

from pathlib import Path
from typing import Any

from dejacheck.errors import Message, Remedy
from dejacheck.formats import headers, tables
from dejacheck.formats.columns import post_columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.post_columns import (
    mapping_of,
    prose_column,
    starts_with_ids,
    wordiest_column,
)
from dejacheck.formats.post_rows import Row, Rows, Sheet
from dejacheck.records import Problem
from dejacheck.text.masking import masked

Grid = list[tuple[str, list[Any], str]]
"""Each row's place, cells and fault."""

_CONTENT = {"text", "image", "media"}
_MAX_NAME_CHARACTERS = 100


def texts_of(grid: Grid) -> list[list[str]]:
    return [list(map(tables.cell_text, cells)) for _, cells, _ in grid]


class PostTables:
    """Reads the tables of one file. One with no column of posts gives a `Sheet` with no header."""

    def __init__(self, path: Path, options: ReadOptions, on_problem: OnProblem, rows: Rows) -> None:
        self._path, self._options, self._report, self._rows = path, options, on_problem, rows
        self._columns = post_columns(options.columns)

    def with_header(self, name: str, grid: Grid) -> Sheet:
        """Under the row that the user chose, or else the one that names the most known columns."""
        texts, header_row = texts_of(grid), self._options.header_row
        if header_row is None:
            at = headers.header_place(texts, self._columns.score)
        else:
            at = headers.numbered_place((place for place, _, _ in grid), header_row)
        if at is None or not any(texts[at]):
            return _unread(name, grid)
        return self.under_row(at, name, grid, texts, is_named=bool(header_row))

    def under_row(
        self, at: int, name: str, grid: Grid, texts: list[list[str]], *, is_named: bool
    ) -> Sheet:
        """`is_named` says that this row is known to be the header, and was not guessed."""
        names = tables.column_names(texts[at])
        sample = [dict(zip(names, c, strict=True)) for c in texts[at + 1 :] if len(c) == len(names)]
        mapping = mapping_of(
            self._columns,
            names,
            sample,
            lambda cell: self._rows.names_file(cell, self._path.parent),
        )
        self._columns.require_named(grid[at][0], names, mapping)
        if is_named and not mapping.keys() & _CONTENT:
            return _unread(name, grid)
        if mapping.get("text") != self._columns.mapping(names).get("text"):
            self._report_column(grid[at][0], mapping["text"])
        if not is_named and (
            warning := headers.unread_rows_warning(grid[at][0], texts[at], texts[:at])
        ):
            self._report(warning)
        return self._sheet(name, grid[:at], grid[at][1], grid[at + 1 :], mapping)

    def with_no_known_header(self, name: str, grid: Grid) -> Sheet:
        """By the column that the user named by its number, or else the one that holds sentences."""
        texts = texts_of(grid)
        if self._options.header_row == headers.NO_HEADER:
            return self._with_no_header(name, grid, wordiest_column(texts))
        if self._options.columns:
            return self._with_no_header(name, grid, None)
        if not (found := prose_column(texts)):
            return _unread(name, grid)
        at, column = found
        if at is None:
            return self._with_no_header(name, grid, column)
        names = tables.column_names(texts[at])
        if column >= len(names):
            return _unread(name, grid)
        mapping = {key: value for key, value in self._columns.mapping(names).items() if key == "id"}
        mapping["text"] = names[column]
        self._report_column(grid[at][0], names[column], sum(map(any, texts[:at])))
        return self._sheet(name, grid[:at], grid[at][1], grid[at + 1 :], mapping)

    def _with_no_header(self, name: str, grid: Grid, column: int | None) -> Sheet:
        texts = texts_of(grid)
        names = tables.numbered_names(texts)
        mapping = dict(self._columns.mapping(names))
        is_guessed = "text" not in self._options.columns
        if is_guessed and column is not None and names[column] not in mapping.values():
            mapping["text"] = names[column]
        if not mapping.keys() & _CONTENT:
            return _unread(name, grid)
        place = f"{self._path}, sheet {name}" if name else str(self._path)
        self._columns.require_named(place, names, mapping)
        is_free = "id" not in self._options.columns and names[0] not in mapping.values()
        if is_free and starts_with_ids(texts):
            mapping["id"] = names[0]
        if self._options.header_row is None:
            source = (
                f", read from the column {_shown(mapping['text'])}" if "text" in mapping else ""
            )
            cause = f"no header was found, so every row is a post{source}"
            reason = Message(cause, Remedy.CHECK_COLUMN_AND_HEADER_ROW)
            self._report(Problem(place, reason, skipped=False))
        elif is_guessed and "text" in mapping and len(names) > 1:
            self._report_column(place, mapping["text"])
        return self._sheet(name, [], names, grid, mapping)

    def _report_column(self, place: str, column: str, rows_above: int = 0) -> None:
        """A row that names no known text column may be a post, so the user hears of it."""
        cause = f"the posts were read from the column {_shown(column)}"
        if self._options.header_row is None:
            above = f", {rows_above:,} row(s) above it were not read," if rows_above else ","
            cause = f"this row was taken for the header{above} and {cause}"
            reason = Message(cause, Remedy.CHECK_COLUMN_AND_HEADER_ROW)
        else:
            reason = Message(cause, Remedy.CHECK_COLUMN)
        self._report(Problem(place, reason, skipped=False))

    def _sheet(
        self, name: str, above: Grid, header: list[Any], body: Grid, mapping: dict[str, str]
    ) -> Sheet:
        header_text = list(map(tables.cell_text, header))
        names, rows = tables.column_names(header_text), []
        for place, cells, fault in body:
            text = list(map(tables.cell_text, cells))
            try:
                if fault:
                    raise ValueError(fault)
                named = tables.by_name(names, text)
            except ValueError as error:
                rows.append(self._rows.skipped(place, Row(cells), error))
                continue
            if not any(text) or text == header_text:
                rows.append(Row(cells))
            else:
                rows.append(self._rows.of_fields(place, cells, named, mapping, self._path.parent))
        return Sheet(name, [cells for _, cells, _ in above], header, rows, mapping)


def _unread(name: str, grid: Grid) -> Sheet:
    return Sheet(name, [cells for _, cells, _ in grid])


def _shown(column: str) -> str:
    """What was taken for a column's name may be a post."""
    return masked(column.removeprefix("column "))[:_MAX_NAME_CHARACTERS]
