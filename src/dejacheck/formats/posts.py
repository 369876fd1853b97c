"""Posts from tables, JSON, plain text and chat exports."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files, json_items, multiclaim, tables, whatsapp
from dejacheck.formats.columns import Columns, post_columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.post_columns import mapping_of
from dejacheck.records import Post, Problem

_Grid = list[tuple[str, list[Any], str]]
"""Each row's place, cells and fault."""


@dataclass(frozen=True)
class Row:
    """A row as it stands in its file. One with no `post` is blank, or `note` says what is wrong."""

    cells: list[Any]
    post: Post | None = None
    note: str = ""


@dataclass(frozen=True)
class Sheet:
    """A table of posts, whole. `above` is what stands over its header, or all of it with none."""

    name: str = ""
    above: list[list[Any]] = field(default_factory=list)
    header: list[Any] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)


def read_posts(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    on_problem: OnProblem = files.refuse,
) -> list[Post]:
    """The posts in a file. Those with no id are numbered, and images are relative to the file.

    Each bad row goes to `on_problem` and is skipped; by default it raises `InputError`.
    """
    return posts_of(read_sheets(Path(path), options or ReadOptions(), on_problem))


def posts_of(sheets: Sequence[Sheet]) -> list[Post]:
    """Rows with one id and one text are one post."""
    posts: dict[str, Post] = {}
    for post in (row.post for sheet in sheets for row in sheet.rows if row.post):
        posts.setdefault(post.id, post)
    return list(posts.values())


def read_sheets(
    path: Path, options: ReadOptions, on_problem: OnProblem, *, has_images: bool = True
) -> list[Sheet]:
    """An upload must be read without `has_images`, or it could name files on this machine."""
    sheets = _Reader(path, options, on_problem, has_images).sheets()
    if not any(row.post for sheet in sheets for row in sheet.rows):
        raise InputError(f"{path} has no usable post: give id<TAB>text rows, or a text column")
    return sheets


class _Reader:
    def __init__(
        self, path: Path, options: ReadOptions, on_problem: OnProblem, has_images: bool
    ) -> None:
        self._has_images = has_images
        self._path, self._options, self._report = path, options, on_problem
        self._columns = post_columns(options.columns)
        self._numbers = count(1)
        self._ids: dict[str, tuple[str, object]] = {}

    def sheets(self) -> list[Sheet]:
        path, suffix = self._path, files.suffix_of(self._path)
        if suffix in json_items.SUFFIXES:
            return [self._listed(self._items())]
        if suffix in tables.SPREADSHEETS:
            return self._workbook()
        lines = tables.split_lines(files.read_text(path, self._options.encoding, self._report))
        numbered: Iterable[tuple[int, str]]
        if whatsapp.is_chat(lines):
            numbered = whatsapp.messages(lines)
        elif delimiter := _delimiter(lines, self._columns, suffix):
            return [self._table("", list(tables.every_row(lines, delimiter, str(path))))]
        elif suffix == ".csv" or self._options.columns:
            return self._no_text_column()
        elif suffix == ".tsv" or all("\t" in line.strip() for line in lines[:1]):
            rows = tables.delimited_rows(lines, "\t", str(path), self._report)
            return [
                self._listed((at, {"id": c[0], "text": " ".join(c[1:]).strip()}) for at, c in rows)
            ]
        else:
            numbered = ((n, line.strip()) for n, line in enumerate(lines, 1) if line.strip())
        return [self._listed((f"{path}, line {n}", {"id": str(n), "text": t}) for n, t in numbered)]

    def _items(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for place, item in json_items.read_items(
            self._path, lambda v: self._columns.score(v) > 0, self._options.encoding, self._report
        ):
            if isinstance(item, dict | str):
                yield place, item if isinstance(item, dict) else {"text": item}
            else:
                self._report(Problem(place, "not a JSON object"))

    def _listed(self, items: Iterable[tuple[str, dict[str, Any]]]) -> Sheet:
        """Items that each name their own fields."""
        found, mapping = [], {}
        for place, item in items:
            own = self._columns.mapping(item)
            found.append((item, self._row(place, [], item, own)))
            mapping.update(own)
        header = list(dict.fromkeys(name for item, _ in found for name in item))
        rows = [replace(row, cells=list(map(item.get, header))) for item, row in found]
        return Sheet(header=header, rows=rows, mapping=mapping)

    def _workbook(self) -> list[Sheet]:
        found = []
        for name, grid in tables.grids(self._path).items():
            place = f"{self._path}, sheet {name}"
            rows = [(f"{place}, row {number}", cells, "") for number, cells in enumerate(grid, 1)]
            found.append(self._table(name, rows))
        if not any(sheet.header for sheet in found):
            return self._no_text_column()
        for sheet in (sheet for sheet in found if sheet.above and not sheet.header):
            reason = "it has no text column, so none of its rows was read"
            self._report(Problem(f"{self._path}, sheet {sheet.name}", reason, skipped=False))
        return found

    def _table(self, name: str, grid: _Grid) -> Sheet:
        texts = [list(map(tables.cell_text, cells)) for _, cells, _ in grid]
        at = tables.header_place(texts, self._columns.score)
        above = [cells for _, cells, _ in grid[:at]]
        if at is None:
            return Sheet(name, above)
        names = tables.column_names(texts[at])
        sample = [dict(zip(names, c, strict=True)) for c in texts[at + 1 :] if len(c) == len(names)]
        mapping, rows = mapping_of(self._columns, names, sample), []
        for missing in self._columns.named.keys() - mapping.keys():
            wanted = self._columns.named[missing]
            raise InputError(f"{grid[at][0]}: no column is named {wanted}: {', '.join(names)}")
        if mapping.get("text") != self._columns.mapping(names).get("text"):
            reason = f"the posts were read from the column {mapping['text']}; see --column"
            self._report(Problem(grid[at][0], reason, skipped=False))
        for (place, cells, fault), text in zip(grid[at + 1 :], texts[at + 1 :], strict=True):
            try:
                if fault:
                    raise ValueError(fault)
                named = tables.by_name(names, text)
            except ValueError as error:
                rows.append(self._skipped(place, cells, error))
            else:
                is_filler = not any(text) or text == texts[at]
                rows.append(Row(cells) if is_filler else self._row(place, cells, named, mapping))
        return Sheet(name, above, grid[at][1], rows, mapping)

    def _skipped(self, place: str, cells: list[Any], error: ValueError) -> Row:
        self._report(Problem(place, str(error)))
        return Row(cells, note=str(error))

    def _row(
        self, place: str, cells: list[Any], row: dict[str, Any], mapping: dict[str, str]
    ) -> Row:
        number = str(next(self._numbers))
        try:
            if multiclaim.is_post(row):
                row = multiclaim.post_row(row)
                mapping = self._columns.mapping(row)
            post = _post(row, mapping, number, self._path.parent)
        except ValueError as error:
            return self._skipped(place, cells, error)
        if post.image and not (self._has_images and (not post.text or _is_file(post.image))):
            if not post.text:
                return self._skipped(
                    place, cells, ValueError("it has only an image, which is not here")
                )
            self._report(Problem(place, "its image is not here, so only its text is read", False))
            post = replace(post, image=None)
        content, own = (post.text, post.image), post.id
        if self._ids.setdefault(own, content) != content:
            free = (f"{post.id}-{n}" for n in chain([2], count(len(self._ids))))
            own = next(id for id in free if self._ids.setdefault(id, content) == content)
            reason = f"an earlier row has the id {post.id} for another post, so this one is {own}"
            self._report(Problem(place, reason, skipped=False))
        return Row(cells, replace(post, id=own))

    def _no_text_column(self) -> list[Sheet]:
        if start := tables.first_row(self._path, self._options.encoding):
            raise InputError(
                f"{self._path} has no text column (it starts {start!r}): "
                "name one with --column text=NAME"
            )
        return []


def _is_file(image: Path | bytes) -> bool:
    with suppress(OSError):  # A name that is too long.
        return isinstance(image, Path) and image.is_file()
    return False


def _post(row: dict[str, Any], mapping: dict[str, str], number: str, folder: Path) -> Post:
    if any(isinstance(row[column], dict | list) for column in mapping.values()):
        raise ValueError("its id or text is a list or an object")
    values = {
        name: tables.cell_text(row[column]).replace("\r\n", "\n")
        for name, column in mapping.items()
    }
    image = values.pop("image", "")
    if not (values.get("text") or image):
        raise ValueError("it has no text")
    values["id"] = values.get("id") or (f"row-{number}" if "id" in mapping else number)
    return Post(**values, image=folder / image if image else None, extra=row)


def _delimiter(lines: list[str], columns: Columns, suffix: str) -> str | None:
    """None with no header. A post that is only the word "message" does not make one."""
    delimiter = tables.best_delimiter(lines, columns.score)
    if delimiter is None or suffix == ".csv":
        return delimiter
    top = [cells for _, cells in tables.delimited_rows(lines[:30], delimiter, "", lambda _: None)]
    if top and len(top[0]) == 1 and columns.score(top[0]):
        return "\t"
    is_first = bool(top) and columns.score(top[0]) > 0 and not any(map(str.isdigit, top[0]))
    return (
        delimiter
        if (is_first and delimiter == "\t") or max(map(columns.score, top), default=0) > 1
        else None
    )
