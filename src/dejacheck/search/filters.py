"""Which fact-checks a search may return."""

import datetime as dt
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from dejacheck.errors import InputError
from dejacheck.formats.columns import column_key
from dejacheck.formats.tables import cell_text
from dejacheck.records import Filters
from dejacheck.search.index.reader import Index, Mask
from dejacheck.text.language import language_code
from dejacheck.text.lexicon import COMMON_RATINGS, common_rating, rating_key
from dejacheck.text.publishers import is_publisher

_MOST_NAMED = 20  # Columns that an error lists.


class OwnColumns(Protocol):
    """The `extra` fields of an archive's records, with `id` and `claimant`."""

    def column_names(self) -> list[str]:
        """Those that any fact-check has."""

    def column(self, name: str) -> Iterable[tuple[int, Any]]:
        """Each row that has a value in this column, with that value."""


def apply_filters(index: Index, filters: Filters, stored: OwnColumns) -> tuple[Mask, list[str]]:
    """The positions that pass, and a note on those that failed for want of a value."""
    tests: dict[str, tuple[Mask, Mask]] = {}
    if wanted := _values(filters.language):
        languages, codes = index.labels("language"), set(map(_code, wanted))
        tests["language"] = languages.where(codes.__contains__), languages.where("".__eq__)
    if wanted := _values(filters.publisher):
        nameless = index.labels("publisher").where("".__eq__)
        missing = nameless & index.labels("site").where("".__eq__)
        tests["publisher"] = of_publishers(index, wanted), missing
    if wanted := _values(filters.rating):
        ratings, keys = index.labels("rating"), set(map(rating_key, wanted))
        tests["rating"] = ratings.where(partial(_has_rating, keys)), ratings.where("".__eq__)
    if filters.since or filters.until:
        dates = index.column("date")
        passes = dates >= (filters.since.toordinal() if filters.since else 1)
        tests["date"] = passes & (dates <= (filters.until or dt.date.max).toordinal()), dates == 0
    own = [(name, _own(index, stored, name, given)) for name, given in filters.where.items()]
    allowed, notes = index.live, []
    for name, (passes, missing) in [*tests.items(), *own]:
        allowed = allowed & passes
        if count := np.count_nonzero(missing & index.live):
            notes.append(f"The {name} filter left out {count:,} fact-check(s) with no {name}.")
    return allowed, notes


def _values(given: str | Collection[str] | None) -> list[str]:
    """An empty text, as from a form's empty field, is no filter."""
    return [
        text
        for value in ([given] if isinstance(given, str) else given or ())
        if (text := str(value))
    ]


def _code(language: str) -> str:
    if code := language_code(language):
        return code
    raise InputError(f"{language!r} is not a language code, such as pt", field="language")


def _has_rating(keys: set[str], rating: str) -> bool:
    return any(
        (common_rating(rating) if key in COMMON_RATINGS else rating_key(rating)) == key
        for key in keys
    )


def of_publishers(index: Index, wanted: Sequence[str]) -> Mask:
    """By their names or their sites, with those sites' subdomains."""

    def is_wanted(label: str) -> bool:
        return any(is_publisher(each, label) for each in wanted)

    return index.labels("publisher").where(is_wanted) | index.labels("site").where(is_wanted)


def _own(index: Index, stored: OwnColumns, name: str, wanted: Iterable[Any]) -> tuple[Mask, Mask]:
    """A column is read from the records when a filter first names it, and again after a change."""
    names: list[str] = index.cached("own columns", stored.column_names)
    alike = [name] if name in names else [n for n in names if column_key(n) == column_key(name)]
    if not alike and index.size:
        known = ", ".join(names[:_MOST_NAMED])
        raise InputError(f"no fact-check has the column {name}: use one of {known}", field="where")
    passes, missing = np.zeros(len(index.rows), bool), np.ones(len(index.rows), bool)
    for column in alike:
        by_value, filled = index.cached(("own", column), partial(_by_value, index, stored, column))
        missing &= ~filled
        for value in wanted:
            passes[by_value.get(_key(column, value), [])] = True
    return passes, missing


def _by_value(index: Index, stored: OwnColumns, name: str) -> tuple[dict[str, list[int]], Mask]:
    """The positions that have each value, and those that have any. A list has all of its items."""
    cells = list(stored.column(name))
    positions = np.searchsorted(index.rows, [row for row, _ in cells]).tolist()
    found: dict[str, list[int]] = {}
    filled = np.zeros(len(index.rows), bool)
    for position, (_, cell) in zip(positions, cells, strict=True):
        for value in cell if isinstance(cell, list) else [cell]:
            if key := _key(name, value):
                found.setdefault(key, []).append(position)
                filled[position] = True
    return found, filled


def _key(column: str, value: object) -> str:
    """2024, 2024.0 and "2024" are one value, since a column's type depends on its file."""
    text = unicodedata.normalize("NFC", cell_text(value))
    return text if column == "id" else text.casefold()
