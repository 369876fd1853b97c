"""Reading, editing and removing fact-checks. Every function runs in its caller's transaction."""

import datetime as dt
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from dejacheck.archive.store.sqlite import Connection
from dejacheck.errors import InputError, Remedy
from dejacheck.formats.ids import id_at
from dejacheck.records import FactCheck

_LIKE_OWN = ("id", "claimant")  # Fields that a filter names as it does the user's own columns.


class Stored(NamedTuple):
    """A row of `versions`, which schema.py explains. `reason` says why it ended, if it has."""

    row: int
    id: str
    claim_number: int
    source: int
    data: str
    edits: str | None
    imported: str | None
    reason: str | None = None


def dump(record: FactCheck) -> str:
    try:
        data = {key: value for key, value in record.to_dict().items() if value}
        text = json.dumps(data, ensure_ascii=False, allow_nan=False)
        text.encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"fact-check {record.id!r} cannot be stored as JSON: {error}") from error
    return text


def load(data: str) -> FactCheck:
    return FactCheck.from_dict(json.loads(data))


def now() -> str:
    return dt.datetime.now(dt.UTC).isoformat(timespec="seconds")


def source_number(name: str) -> int:
    digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def last_row(connection: Connection) -> int:
    return int(connection.execute("SELECT last_row FROM committed").fetchone()[0])


def last_ending(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(number), 0) FROM ended").fetchone()[0])


def marks(connection: Connection) -> tuple[int, int]:
    """The numbers of the last row and the last ended version. Any change raises one of them."""
    return last_row(connection), last_ending(connection)


def current(connection: Connection, id: str) -> Stored | None:
    found = connection.execute("SELECT * FROM fact_checks WHERE id = ?", (id,)).fetchone()
    return Stored(*found) if found else None


def append(connection: Connection, version: Stored) -> None:
    """Store it in the next row, whatever row it names."""
    connection.execute("UPDATE committed SET last_row = last_row + 1")
    values = (last_row(connection), *version[1:-1])
    connection.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", values)


def end(connection: Connection, version: Stored, reason: str) -> None:
    connection.execute("INSERT INTO ended VALUES (NULL, ?, ?, ?)", (version.row, reason, now()))
    connection.execute("INSERT INTO stale VALUES (?)", (version.row,))
    if reason != "edited":
        connection.execute("DELETE FROM given WHERE id = ?", (version.id,))


def _known(connection: Connection, id: str) -> Stored:
    if (stored := current(connection, id)) is None:
        raise InputError(f"no fact-check has the id {id}", Remedy.FIND_ID)
    return stored


def remove(connection: Connection, ids: Iterable[str]) -> None:
    """Raises `InputError` for an unknown id."""
    for id in dict.fromkeys(ids):
        end(connection, _known(connection, id), "removed")


def edit(connection: Connection, id: str, changes: Mapping[str, Any]) -> FactCheck:
    """Returns the record with these fields changed. Raises `InputError` for an unknown id."""
    stored = _known(connection, id)
    old = load(stored.data)
    record = replace(old, **changes)
    before, after = ({"media": (), **each.to_dict()} for each in (old, record))
    changed = {key: value for key, value in after.items() if value != before[key]}
    if changed:
        data, imported = dump(record), stored.imported if stored.edits else stored.data
        edits = json.dumps(json.loads(stored.edits or "{}") | changed)
        end(connection, stored, "edited")
        append(connection, stored._replace(data=data, edits=edits, imported=imported))
        if (alias := id_at(record.url, record)) not in {None, id}:
            connection.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (alias, id))
    return record


def get(connection: Connection, id: str) -> FactCheck | None:
    return load(stored.data) if (stored := current(connection, id)) else None


def row_of(connection: Connection, id: str) -> int | None:
    return stored.row if (stored := current(connection, id)) else None


def count(connection: Connection, after_row: int = 0) -> int:
    select = f"SELECT count(*) FROM fact_checks WHERE row > {after_row:d}"
    if not after_row:  # SQLite counts a whole table by its smallest index, and a view row by row.
        select = """SELECT (SELECT count(*) FROM versions) - (SELECT count(*) FROM ended)
            - (SELECT count(*) FROM versions WHERE row > (SELECT last_row FROM committed))"""
    return int(connection.execute(select).fetchone()[0])


def by_row(connection: Connection, rows: Sequence[int]) -> dict[int, FactCheck]:
    select = "SELECT row, data FROM fact_checks WHERE row IN (SELECT value FROM json_each(?))"
    return {row: load(data) for row, data in connection.execute(select, (json.dumps(rows),))}


def own_column_names(connection: Connection) -> list[str]:
    select = "SELECT DISTINCT key FROM fact_checks, json_each(data, '$.extra') ORDER BY key"
    return list(dict.fromkeys([*(name for (name,) in connection.execute(select)), *_LIKE_OWN]))


def own_column(connection: Connection, name: str) -> Iterator[tuple[int, Any]]:
    """Each row's value of an `extra` field, or its id or claimant."""
    path = f"$.{name}" if name in _LIKE_OWN else "$.extra"
    select = "SELECT row, json_quote(json_extract(data, ?)) FROM fact_checks"
    for row, text in connection.execute(select, (path,)):
        if value := json.loads(text):
            yield row, value if name in _LIKE_OWN else value.get(name)


def after(connection: Connection, row: int) -> Iterator[tuple[int, str]]:
    """The later rows, with their records as they are stored."""
    return connection.execute(
        "SELECT row, data FROM fact_checks WHERE row > ? ORDER BY row", (row,)
    )
