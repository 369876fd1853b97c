"""Pairs of a post and a fact-check, from a program or from a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError
from dejacheck.formats import files, given, json_items, parquet, tables
from dejacheck.formats.columns import Columns
from dejacheck.formats.files import OnProblem
from dejacheck.records import FactCheck, Post, Problem

_COLUMNS = Columns(
    {
        "text": "post text",
        "id": "post_id id",
        "date": "post_date",
        "claim": "claim fact_check",
        "title": "title",
    },
    {"text"},
    {},
)
_OF_THE_POST = ("text", "id", "date")


def sides_of(item: Any) -> tuple[Any, Any]:
    """The post and the fact-check of a tuple or a row. Raises `InputError` for anything else."""
    row = given.as_dict(item)
    if row is not None and _score(list(row)):
        mapping = _COLUMNS.mapping(row)
        post = {name: row.pop(mapping[name]) for name in _OF_THE_POST if name in mapping}
        if "claim" in mapping:
            row["claim"] = row.pop(mapping["claim"])
        return _whole_or(post, "text"), _whole_or(row, "claim")
    if isinstance(item, tuple | list) and len(item) == 2:
        return item[0], item[1]
    raise InputError("a pair is (post, fact-check), or a row with the columns post and claim")


def _whole_or(row: dict[str, Any], name: str) -> Any:
    """The cell, if that is a whole record and not just its text."""
    cell = row.get(name)
    return cell if isinstance(cell, dict | Post | FactCheck) else row


def _score(names: list[str]) -> int:
    mapping = _COLUMNS.mapping(names)
    return len(mapping) if "text" in mapping and mapping.keys() & {"claim", "title"} else 0


def read_pair_rows(path: Path, encoding: str | None, on_problem: OnProblem) -> Iterator[Any]:
    """The rows of a table, of Parquet or of JSON. Raises `InputError` if it has no such columns."""
    suffix = files.suffix_of(path)
    rows: Iterator[tuple[str, Any]] | None
    if suffix == parquet.SUFFIX:
        rows = parquet.read_rows(path, on_problem)
    elif suffix in json_items.SUFFIXES:
        rows = json_items.read_items(path, lambda row: bool(_score([*row])), encoding, on_problem)
    else:
        rows = tables.read_table(path, _score, encoding, on_problem)
    count = 0
    for place, row in rows or ():
        if isinstance(row, dict) and _score(list(row)):
            count += 1
            yield row
        elif suffix in json_items.SUFFIXES:
            on_problem(Problem(place, "it needs the columns post and claim"))
    if not count:
        raise InputError(f"{path} has no pairs: it needs the columns post and claim")
