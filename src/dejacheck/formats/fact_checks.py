"""Fact-checks from any file or folder that dejacheck reads."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError, Message, Remedy
from dejacheck.formats import (
    claimreview,
    files,
    given,
    json_items,
    multiclaim,
    packed,
    parquet,
    tables,
)
from dejacheck.formats.columns import Columns
from dejacheck.formats.fact_check_rows import OnMapping, Placed, Records, Rows, rows_in_item
from dejacheck.formats.files import OnProblem, ReadOptions
from dejacheck.formats.media_files import ANYWHERE, PDF, is_file_name
from dejacheck.records import FactCheck, Problem

_PAGES = {".html", ".htm", ".xhtml"}
SUFFIXES = {".csv", ".tsv", *_PAGES, *json_items.SUFFIXES, *tables.SPREADSHEETS, parquet.SUFFIX}


def read_fact_checks(
    path: str | os.PathLike[str] | Any,
    options: ReadOptions | None = None,
    *,
    on_problem: OnProblem = files.refuse,
) -> Iterator[FactCheck]:
    """The fact-checks in a file, a zip or tar file, or all the files under a folder.

    In place of a path, it takes a frame or dicts.

    The file extension decides the format. Each bad row goes to `on_problem` and is skipped; by
    default it raises `InputError`. So does a file that cannot be read or has no usable row. The
    file is read, and errors are raised, during iteration.
    """
    if not isinstance(path, str | os.PathLike):
        return given.fact_checks_of(path, options or ReadOptions(), on_problem)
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
    maker = Records(str(path.resolve()), options, on_problem, on_mapping)

    def records(file: Path, report: OnProblem, allowed: Path | None) -> Placed:
        rows = _rows(file, maker, options, report)
        has_links = files.suffix_of(file) in tables.SPREADSHEETS
        return maker.of_rows(rows, str(file), report, file.parent, allowed, has_links=has_links)

    found = _each_file(path, records, maker.report, ANYWHERE if is_own else None)
    yield from maker.with_ids_of_their_own(found)
    if not maker.has_any:
        why = Message("it needs a claim or a title, or ClaimReview")
        if maker.first_problem:
            why = maker.first_problem.message
        raise InputError(why.edited(lambda cause: f"{path} has no usable fact-check ({cause})"))


def _each_file(
    path: Path,
    read: Callable[[Path, OnProblem, Path | None], Placed],
    on_problem: OnProblem,
    allowed: Path | None,
) -> Placed:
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


def _rows(path: Path, maker: Records, options: ReadOptions, on_problem: OnProblem) -> Rows:
    suffix, columns = files.suffix_of(path), maker.columns
    if suffix in _PAGES:
        page = _page(path, options.encoding, on_problem)
        reviews = list(claimreview.page_rows(page, str(path), on_problem))
        if not reviews:
            raise InputError(f"{path} has no readable ClaimReview markup: enter it in a table")
        yield from reviews
    elif suffix in json_items.SUFFIXES:
        yield from _json_rows(path, columns, options, on_problem)
    elif suffix == parquet.SUFFIX:
        for place, cells in parquet.read_rows(path, on_problem):
            if not columns.score(list(cells)):
                raise _no_claim_column(path, ", ".join(cells)[:200])
            yield place, maker.as_table_row(place, cells)
    elif rows := tables.read_table(
        path, columns.score, options.encoding, on_problem, options.header_row
    ):
        for place, row in rows:
            try:
                is_multiclaim = multiclaim.is_fact_check(row)
                yield (
                    place,
                    multiclaim.fact_check_row(row)
                    if is_multiclaim
                    else maker.as_table_row(place, row),
                )
            except InputError:
                raise
            except ValueError as error:
                on_problem(Problem(place, str(error)))
    elif start := tables.first_row(path, options.encoding):
        raise _no_claim_column(path, start)


def _no_claim_column(path: Path, start: str) -> InputError:
    cause = f"{path} has no claim or title column (it starts {start!r})"
    return InputError(cause, Remedy.NAME_CLAIM_COLUMN)


def _json_rows(path: Path, columns: Columns, options: ReadOptions, on_problem: OnProblem) -> Rows:
    def is_item(value: dict[str, Any]) -> bool:
        if "dataFeedElement" in value:
            return False
        if claimreview.has_next_page(value):
            return True
        return claimreview.is_markup(value) or columns.score(value) > 1 or "claim" in value

    for place, item in json_items.read_items(path, is_item, options.encoding, on_problem):
        if isinstance(item, dict):
            yield from rows_in_item(place, item, on_problem)
        else:
            on_problem(Problem(place, "not a JSON object"))
