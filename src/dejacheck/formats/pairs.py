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
        "post": "post text",
        "post_id": "post_id id",
        "post_date": "post_date",
        "claim": "claim fact_check fact_check_claim",
        "title": "title fact_check_title",
        "date": "fact_check_date date",
    },
    {"post"},
    {},
)
_OF_THE_POST = {"post": "text", "post_id": "id", "post_date": "date"}


def sides_of(item: Any) -> tuple[Any, Any]:
    """The post and the fact-check of a tuple or a row. Raises `InputError` for anything else."""
    row = given.as_dict(item)
    if row is not None and _score(list(row)):
        mapping = dict(_COLUMNS.mapping(row))
        if mapping.get("date") == "date" and "fact_check_date" in row:
            mapping |= {"date": "fact_check_date", "post_date": mapping.get("post_date", "date")}
        known = {name: row.pop(column) for name, column in mapping.items()}
        post = {field: known.pop(name) for name, field in _OF_THE_POST.items() if name in known}
        return _whole_or(post, "text"), _whole_or(row | known, "claim")
    if isinstance(item, tuple | list) and len(item) == 2:
        return item[0], item[1]
    raise InputError("a pair is (post, fact-check), or a row with the columns post and claim")


def _whole_or(row: dict[str, Any], name: str) -> Any:
    """The cell, if that is a whole record and not just its text."""
    cell = row.get(name)
    return cell if isinstance(cell, dict | Post | FactCheck) else row


def _score(names: list[str]) -> int:
    mapping = _COLUMNS.mapping(names)
    return len(mapping) if "post" in mapping and mapping.keys() & {"claim", "title"} else 0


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
