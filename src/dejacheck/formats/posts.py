"""Posts from tables, JSON, plain text and chat exports."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files, json_items, multiclaim, tables, whatsapp
from dejacheck.formats.columns import Columns, post_columns
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.records import Post, Problem

Rows = Iterator[tuple[str, dict[str, Any]]]


def read_posts(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    on_problem: OnProblem = files.refuse,
) -> list[Post]:
    """The posts in a file. Those with no id are numbered, and images are relative to the file.

    Each bad row goes to `on_problem` and is skipped; by default it raises `InputError`.
    """
    path, options = Path(path), options or ReadOptions()
    columns = post_columns(options.columns)
    posts: dict[str, Post] = {}
    for number, (place, row) in enumerate(_rows(path, columns, options, on_problem), 1):
        try:
            post = _post(row, columns, str(number), path.parent)
        except ValueError as error:
            on_problem(Problem(place, str(error)))
            continue
        earlier = posts.setdefault(post.id, post)
        if (earlier.text, earlier.image) != (post.text, post.image):
            on_problem(Problem(place, f"an earlier row has the id {post.id} for another post"))
    if not posts:
        raise InputError(f"{path} has no usable post: give id<TAB>text rows, or a text column")
    return list(posts.values())


def _post(row: dict[str, Any], columns: Columns, number: str, folder: Path) -> Post:
    if multiclaim.is_post(row):
        row = multiclaim.post_row(row)
    mapping = columns.mapping(row)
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


def _rows(path: Path, columns: Columns, options: ReadOptions, on_problem: OnProblem) -> Rows:
    suffix = files.suffix_of(path)
    if suffix in json_items.SUFFIXES:
        items = json_items.read_items(
            path, lambda v: columns.score(v) > 0, options.encoding, on_problem
        )
        for place, item in items:
            if isinstance(item, dict | str):
                yield place, item if isinstance(item, dict) else {"text": item}
            else:
                on_problem(Problem(place, "not a JSON object"))
        return
    if suffix in tables.SPREADSHEETS:
        rows = tables.read_table(path, columns.score, None, on_problem)
        yield from rows or _no_text_column(path, options)
        return
    lines = tables.split_lines(files.read_text(path, options.encoding, on_problem))
    if whatsapp.is_chat(lines):
        for number, text in whatsapp.messages(lines):
            yield f"{path}, line {number}", {"id": str(number), "text": text}
    elif delimiter := _delimiter(lines, columns, suffix):
        cells = tables.delimited_rows(lines, delimiter, str(path), on_problem)
        yield from tables.under_header(cells, columns.score, on_problem) or ()
    elif suffix == ".csv" or options.columns:
        yield from _no_text_column(path, options)
    elif suffix == ".tsv" or all("\t" in line.strip() for line in lines[:1]):
        for place, (first, *rest) in tables.delimited_rows(lines, "\t", str(path), on_problem):
            yield place, {"id": first, "text": " ".join(rest).strip()}
    else:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield f"{path}, line {number}", {"id": str(number), "text": line}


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


def _no_text_column(path: Path, options: ReadOptions) -> Rows:
    if start := tables.first_row(path, options.encoding):
        raise InputError(
            f"{path} has no text column (it starts {start!r}): name one with --column text=NAME"
        )
    return iter(())
