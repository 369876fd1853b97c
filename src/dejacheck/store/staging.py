"""Reading an import into private tables, so that a slow file holds no lock."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from dejacheck.records import FactCheck, origin_of
from dejacheck.store import identity, merging
from dejacheck.store.fact_checks import dump, load, source_number
from dejacheck.store.merging import Incoming
from dejacheck.store.sqlite import Connection, reading, run_statements

# `offered` has a row for each record that came, and `incoming` one for each distinct record.
_TABLES = """
CREATE TEMP TABLE incoming (
    number INTEGER PRIMARY KEY, id TEXT, publisher TEXT, source INTEGER, data TEXT, columns TEXT,
    note TEXT, UNIQUE (id, publisher));
CREATE TEMP TABLE offered (number INTEGER, source INTEGER)
"""
_FIELDS = "id, source, data, columns"
_TWICE = "it came more than once with different values, and the last ones count"


def has_made_id(columns: frozenset[str] | None) -> bool:
    return columns is not None and "id" not in columns


def stage(connection: Connection, records: Iterable[tuple[str, FactCheck]], overwrite: bool) -> int:
    """Takes each record with the name of its source, and gives their number."""
    run_statements(connection, _TABLES)
    count, number_of = 0, lru_cache(source_number)
    insert = f"INSERT OR IGNORE INTO incoming (publisher, {_FIELDS}) VALUES (?, ?, ?, ?, ?)"
    with reading(connection):
        for name, record in records:
            columns, source, data = origin_of(record).columns, number_of(name), dump(record)
            publisher = identity.publisher_of(record) if has_made_id(columns) else ""
            done = connection.execute(insert, (publisher, record.id, source, data, _json(columns)))
            number = done.lastrowid
            if not done.rowcount:
                later = Incoming(record.id, source, data, columns)
                number = _repeat(connection, later, publisher, overwrite)
            connection.execute("INSERT INTO offered VALUES (?, ?)", (number, source))
            count += 1
    return count


def _repeat(connection: Connection, later: Incoming, publisher: str, overwrite: bool) -> int:
    """A record that comes twice is stored once, as it comes last."""
    select = "SELECT number, source, data, columns FROM incoming WHERE id = ? AND publisher = ?"
    number, source, data, columns = connection.execute(select, (later.id, publisher)).fetchone()
    pair = load(data), load(later.data), source == later.source
    is_same, earlier = identity.is_same_fact_check(*pair), _columns(columns)
    if not (is_same or overwrite or merging.may_overwrite(*pair)):
        raise merging.conflict(later.id)
    merged, both = later.over(data) if is_same else later.data, later.columns
    if is_same and both is not None:
        both = None if earlier is None else both | earlier
    differs = json.loads(merged) != json.loads(data)
    connection.execute(
        "UPDATE incoming SET source = ?, data = ?, columns = ?, note = coalesce(?, note) "
        "WHERE number = ?",
        (later.source, merged, _json(both), _TWICE if differs else None, number),
    )
    return int(number)


def staged(
    connection: Connection, numbers: list[int] | None = None
) -> Iterator[tuple[int, Incoming, str | None]]:
    """The distinct records, or those with these numbers, each with any note on it."""
    which = "" if numbers is None else f"WHERE number IN (SELECT value FROM json_each('{numbers}'))"
    rows = connection.execute(f"SELECT number, {_FIELDS}, note FROM incoming {which}")
    for number, id, source, data, columns, note in rows:
        yield number, Incoming(id, source, data, _columns(columns)), note


@lru_cache(maxsize=64)
def _json(columns: frozenset[str] | None) -> str:
    return json.dumps(None if columns is None else sorted(columns))


@lru_cache(maxsize=64)
def _columns(text: str) -> frozenset[str] | None:
    return None if text == "null" else frozenset(json.loads(text))
