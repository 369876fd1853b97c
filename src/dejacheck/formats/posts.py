"""Posts from tables, JSON, plain text, chat exports, and packages of those."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError, Message, Remedy
from dejacheck.formats import (
    files,
    headers,
    json_items,
    line_chats,
    looks,
    messenger,
    packed,
    parquet,
    platforms,
    tables,
    whatsapp,
)
from dejacheck.formats.columns import Columns, post_columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.media_files import ANYWHERE, is_media
from dejacheck.formats.messages import ChatMessage
from dejacheck.formats.post_columns import may_hide_header, prose_column, wordiest_column
from dejacheck.formats.post_rows import MESSAGE_COLUMNS, Rows, Sheet
from dejacheck.formats.post_tables import Grid, PostTables, texts_of
from dejacheck.records import Post, Problem
from dejacheck.text.masking import masked

_SUFFIXES = {".txt", ".csv", ".tsv", *json_items.SUFFIXES, *tables.SPREADSHEETS, parquet.SUFFIX}
_EVERY_LINE = Message(
    "no header was found, so every line is read as a post", Remedy.CHECK_HEADER_ROW
)


def read_posts(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    on_problem: OnProblem = files.refuse,
) -> list[Post]:
    """The posts in a file. Those with no id are numbered, and media are relative to the file.

    Each bad row goes to `on_problem` and is skipped; by default it raises `InputError`. So does a
    file that cannot be read or has no usable post.
    """
    if not (posts := posts_of(read_sheets(Path(path), options or ReadOptions(), on_problem))):
        raise _no_post(path)
    return posts


def posts_of(sheets: Sequence[Sheet]) -> list[Post]:
    """The sheets' posts. Rows with the same id and text give one post."""
    posts: dict[str, Post] = {}
    for post in (row.post for sheet in sheets for row in sheet.rows if row.post):
        posts.setdefault(post.id, post)
    return list(posts.values())


def read_sheets(
    path: Path,
    options: ReadOptions,
    on_problem: OnProblem,
    *,
    has_images: bool = True,
    keeps_unread: bool = False,
    keeps_looks: bool = False,
) -> list[Sheet]:
    """The file's tables, with all their rows. Raises `InputError` if no row has a post.

    Pass `has_images=False` for an upload, which must not name files on this machine.
    With `keeps_unread`, a row that has only a missing file gives a blank post, and is not skipped.
    `keeps_looks` is for a sheet that is written again, with its hyperlinks and number formats.
    """
    columns = post_columns(options.columns)
    keeps = {"keeps_unread": keeps_unread, "keeps_looks": keeps_looks}
    if packed.is_packed(path):
        with packed.unpacked(path, on_problem) as (folder, report):
            rows = Rows(columns, report, folder, **keeps)
            sheets = _packed_sheets(folder, options, report, rows)
    else:
        # A picture or a recording is a post that names only itself.
        own_folder = path.resolve().parent if is_media(path) else None
        allowed = ANYWHERE if has_images else own_folder
        rows = Rows(columns, on_problem, allowed, **keeps)
        sheets = _Reader(path, options, on_problem, rows).sheets()
    if not any(row.post or row.unread for sheet in sheets for row in sheet.rows):
        raise _no_post(path)
    return sheets


def _no_post(path: object) -> InputError:
    return InputError(f"{path} has no usable post: it is empty, or none of its rows has text")


def _packed_sheets(
    folder: Path, options: ReadOptions, on_problem: OnProblem, rows: Rows
) -> list[Sheet]:
    inside, sheets = packed.members(folder), []
    readable = [file for file in inside if files.suffix_of(file) in _SUFFIXES]
    for file in readable:
        try:
            sheets += _Reader(file, options, on_problem, rows).sheets()
        except InputError as error:
            if len(readable) == 1:
                raise
            on_problem(files.skipped_file(file, error))
    if others := len(inside) - len(readable):
        reason = f"{others:,} file(s) in it are not tables or text, and are no posts of their own"
        on_problem(Problem(str(folder), reason, skipped=False))
    return sheets


class _Reader:
    def __init__(self, path: Path, options: ReadOptions, on_problem: OnProblem, rows: Rows) -> None:
        self._path, self._options, self._report, self._rows = path, options, on_problem, rows
        self._columns = post_columns(options.columns)
        self._tables = PostTables(path, options, on_problem, rows)

    def sheets(self) -> list[Sheet]:
        path, suffix = self._path, files.suffix_of(self._path)
        if is_media(path):  # A picture, a PDF or a recording is one post.
            item = {"id": path.name, "media": path.name}
            return [self._listed([(str(path), item)], is_numbered=True)]
        if suffix in json_items.SUFFIXES:
            return self._json()
        if suffix in tables.SPREADSHEETS:
            return self._workbook()
        if suffix == parquet.SUFFIX:
            return self._parquet()
        lines = tables.split_lines(files.read_text(path, self._options.encoding, self._report))
        for app in (line_chats, whatsapp):
            if app.is_chat(lines):
                order = self._options.date_order
                return [self._chat(app.messages(lines, str(path), order, self._report))]
        if (sheet := self._delimited(lines, suffix)) is not None:
            return [sheet] if sheet.header else self._no_text_column()
        items = (
            (f"{path}, line {number}", {"id": str(number), "text": line.strip()})
            for number, line in enumerate(lines, 1)
            if line.strip()
        )
        return [self._listed(items, is_numbered=True)]

    def _delimited(self, lines: list[str], suffix: str) -> Sheet | None:
        """None if it is plain text. A sheet with no header has no text column."""
        header_row = self._options.header_row

        def grid(delimiter: str) -> Grid:
            return list(tables.every_row(lines, delimiter, str(self._path)))

        if header_row:
            delimiter = tables.best_delimiter(lines, self._columns.score, header_row)
            return self._tables.with_header("", grid(delimiter or ","))
        if header_row is None and (delimiter := _delimiter(lines, self._columns, suffix)):
            return self._tables.with_header("", grid(delimiter))
        if suffix == ".csv" or self._options.columns:
            delimiter = "\t" if suffix == ".tsv" else tables.likely_delimiter(lines)
            return self._tables.with_no_known_header("", grid(delimiter))
        if suffix == ".tsv" or all("\t" in line.strip() for line in lines[:1]):
            return self._tabbed(grid("\t"))
        if header_row is None and 2 * sum("\t" in line.strip() for line in lines) > len(lines):
            self._report(Problem(str(self._path), _EVERY_LINE, skipped=False))
        return None

    def _tabbed(self, grid: Grid) -> Sheet:
        """Rows of id<TAB>text, unless they have a header, or their sentences are elsewhere."""
        texts, is_guessed = texts_of(grid), self._options.header_row is None
        found = prose_column(texts) if is_guessed else (None, wordiest_column(texts))
        at, column = found or (None, None)
        is_id_and_text = column == 1 or (column is None and is_guessed)
        if at is not None or not is_id_and_text:
            return self._tables.with_no_known_header("", grid)
        if is_guessed and may_hide_header(texts):
            self._report(Problem(str(self._path), _EVERY_LINE, skipped=False))
        rows = ((place, c[0], " ".join(c[1:]).strip()) for place, c, _ in grid if any(c))
        return self._listed((place, {"id": id, "text": text}) for place, id, text in rows)

    def _chat(self, messages: Iterable[ChatMessage]) -> Sheet:
        rows = [self._rows.of_message(message, self._path.parent) for message in messages]
        return Sheet(header=MESSAGE_COLUMNS, rows=rows, mapping={"id": "id", "text": "text"})

    def _json(self) -> list[Sheet]:
        chats = []

        def is_item(value: dict[str, Any]) -> bool:
            is_whole = platforms.telegram_chats(value) or platforms.is_twitter_reply(value)
            return bool(is_whole or messenger.is_chat(value) or self._columns.score(value))

        def items() -> Iterator[tuple[str, dict[str, Any]]]:
            path, encoding = self._path, self._options.encoding
            for place, item in json_items.read_items(path, is_item, encoding, self._report):
                if isinstance(item, str):
                    yield place, {"text": item}
                elif not isinstance(item, dict):
                    self._report(Problem(place, "not a JSON object"))
                elif found := platforms.telegram_chats(item):
                    chats.append(self._chat(platforms.telegram_messages(place, found)))
                elif messenger.is_chat(item):
                    chats.append(self._chat(messenger.messages(place, item, self._report)))
                else:
                    yield from ((place, each) for each in platforms.with_whole_tweets(item))

        listed = self._listed(items())
        return [*chats, listed] if listed.rows else chats

    def _listed(
        self, items: Iterable[tuple[str, dict[str, Any]]], *, is_numbered: bool = False
    ) -> Sheet:
        """Items that each name their own fields."""
        found, mapping, folder = [], {}, self._path.parent
        for place, item in items:
            own = self._columns.mapping(item)
            row = self._rows.of_fields(place, [], item, own, folder, is_numbered=is_numbered)
            found.append((item, row))
            mapping.update(own)
        header = list(dict.fromkeys(name for item, _ in found for name in item))
        rows = [replace(row, cells=list(map(item.get, header))) for item, row in found]
        return Sheet(header=header, rows=rows, mapping=mapping)

    def _parquet(self) -> list[Sheet]:
        if not (rows := list(parquet.read_rows(self._path, self._report))):
            return []
        names = list(rows[0][1])
        grid = [(str(self._path), names, ""), *((at, [*row.values()], "") for at, row in rows)]
        if not (sheet := self._tables.under_row(0, "", grid, texts_of(grid), is_named=True)).header:
            start = masked(", ".join(names)[:200])
            raise InputError(
                f"{self._path} has no text column (it starts {start!r})", Remedy.NAME_TEXT_COLUMN
            )
        return [sheet]

    def _workbook(self) -> list[Sheet]:
        grids = {
            name: [(f"{self._path}, sheet {name}, row {n}", c, "") for n, c in enumerate(grid, 1)]
            for name, grid in tables.grids(self._path).items()
        }
        found = [self._tables.with_header(name, grid) for name, grid in grids.items()]
        if not any(sheet.header for sheet in found) and not self._options.header_row:
            found = [self._tables.with_no_known_header(name, grid) for name, grid in grids.items()]
        if not any(sheet.header for sheet in found):
            return self._no_text_column()
        for sheet in (sheet for sheet in found if sheet.above and not sheet.header):
            reason = "it has no text column, so none of its rows was read"
            self._report(Problem(f"{self._path}, sheet {sheet.name}", reason, skipped=False))
        return self._with_looks(found, grids) if self._rows.keeps_looks else found

    def _with_looks(self, sheets: list[Sheet], grids: dict[str, Grid]) -> list[Sheet]:
        if files.suffix_of(self._path) not in looks.WORKBOOKS:
            reason = "its hyperlinks and number formats are kept only if it is saved as .xlsx"
            self._report(Problem(str(self._path), reason, skipped=False))
            return sheets
        try:
            by_sheet = looks.read_looks(self._path)
        except Exception:  # openpyxl is stricter than the reader of the values, in many ways.
            reason = "its hyperlinks and number formats could not be read, so the results lack them"
            self._report(Problem(str(self._path), reason, skipped=False))
            return sheets
        found = []
        for sheet in sheets:
            own, size = by_sheet.get(sheet.name, {}), len(grids[sheet.name])
            top = size - len(sheet.rows)
            rows = [replace(row, looks=own.get(at, {})) for at, row in enumerate(sheet.rows, top)]
            found.append(replace(sheet, rows=rows, looks=[own.get(at, {}) for at in range(top)]))
        return found

    def _no_text_column(self) -> list[Sheet]:
        path, encoding = self._path, self._options.encoding
        if (header_row := self._options.header_row) is not None:
            names = tables.likely_header(path, self._columns.score, encoding, header_row)
            raise tables.no_such_header(path, header_row, names)
        if start := tables.first_row(path, encoding):
            raise InputError(
                f"{path} has no text column (it starts {masked(start)!r})", Remedy.NAME_TEXT_COLUMN
            )
        return []


def _delimiter(lines: list[str], columns: Columns, suffix: str) -> str | None:
    """The delimiter of a table with a header, or None. A lone "message" is a post, not a header."""
    delimiter = tables.best_delimiter(lines, columns.score)
    if delimiter is None or suffix == ".csv":
        return delimiter
    top = [cells for _, cells in tables.delimited_rows(lines[:30], delimiter, "", lambda _: None)]
    if top and len(top[0]) == 1 and columns.score(top[0]):
        return "\t"
    is_first = bool(top) and columns.score(top[0]) > 0 and not any(map(str.isdigit, top[0]))
    at = headers.header_place(top, columns.score)
    header = [] if at is None else top[at]
    # Rows of id<TAB>text have two cells, so a wider one under a title is a header too.
    is_tabbed = delimiter == "\t" and (is_first or len(header) > 2)
    return delimiter if is_tabbed or columns.score(header) > 1 else None
