"""Storing, changing and reading fact-checks. Every function runs in its caller's transaction."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from dejacheck.errors import ConflictError, InputError
from dejacheck.records import Changes, FactCheck
from dejacheck.store.database import Connection

SHRINK_LIMIT = 0.25
"""A sync is refused when its source has lost more than this share of its records."""
_SHRINK_ALLOWANCE = 2


def _dump(record: FactCheck) -> str:
    try:
        data = {key: value for key, value in record.to_dict().items() if value}
        text = json.dumps(data, ensure_ascii=False, allow_nan=False)
        text.encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"fact-check {record.id!r} cannot be stored as JSON: {error}") from error
    return text


def load(data: str) -> FactCheck:
    return FactCheck.from_dict(json.loads(data))


def _check_same(stored: FactCheck, incoming: FactCheck) -> None:
    claims = {record.claim or record.title for record in (stored, incoming)}
    if stored.url != incoming.url and len(claims) > 1:
        raise ConflictError(
            f"the id {incoming.id} already belongs to a fact-check with another link and claim: "
            "keep both with --id-prefix, or overwrite it with --replace"
        )


def stage(connection: Connection, records: Iterable[tuple[str, FactCheck]], overwrite: bool) -> int:
    """Copy (source, record) pairs to a private table, so that reading them holds no lock."""
    connection.execute("CREATE TEMP TABLE incoming (id TEXT UNIQUE, source TEXT, data TEXT)")
    connection.execute("BEGIN")
    for source, record in records:
        row = (source, _dump(record), record.id)
        insert = "INSERT OR IGNORE INTO incoming (source, data, id) VALUES (?, ?, ?)"
        if not connection.execute(insert, row).rowcount:
            earlier = connection.execute("SELECT data FROM incoming WHERE id = ?", (record.id,))
            if not overwrite:
                _check_same(load(earlier.fetchone()[0]), record)
            connection.execute("UPDATE incoming SET source = ?, data = ? WHERE id = ?", row)
    connection.execute("COMMIT")
    return int(connection.execute("SELECT count(*) FROM incoming").fetchone()[0])


def merge_staged(connection: Connection, *, overwrite: bool, sync: bool) -> Changes:
    counts: Counter[str] = Counter()
    if sync:
        counts["withdrawn"] = _withdraw(connection, overwrite)
    if overwrite:
        connection.execute("DELETE FROM removed WHERE id IN (SELECT id FROM incoming)")
    for id, source, data in connection.execute(
        "SELECT id, source, data FROM incoming ORDER BY rowid"
    ):
        counts[_merge(connection, id, source, data, overwrite)] += 1
    return Changes(**counts)


def _merge(connection: Connection, id: str, source: str, data: str, overwrite: bool) -> str:
    if connection.execute("SELECT 1 FROM removed WHERE id = ?", (id,)).fetchone():
        return "kept"
    select = "SELECT source, edits, data FROM fact_checks WHERE id = ?"
    stored = connection.execute(select, (id,)).fetchone()
    if stored is None:
        _insert(connection, id, source, None, data)
        return "added"
    old_source, edits, old_data = stored
    edits = None if overwrite else edits
    edited = _dump(FactCheck.from_dict(json.loads(data) | json.loads(edits))) if edits else data
    if edited == old_data or json.loads(edited) == json.loads(old_data):
        if (source, edits) != (old_source, stored[1]):
            update = "UPDATE fact_checks SET source = ?, edits = ? WHERE id = ?"
            connection.execute(update, (source, edits, id))
        return "unchanged" if edited == data else "kept"
    if not overwrite:
        _check_same(load(old_data), load(edited))
    _delete(connection, id)
    _insert(connection, id, source, edits, edited)
    return "updated"


def _withdraw(connection: Connection, force: bool) -> int:
    withdrawn = 0
    sizes = connection.execute("SELECT source, count(*) FROM incoming GROUP BY source").fetchall()
    for source, size in sizes:
        select = "SELECT id, id IN (SELECT id FROM incoming) FROM fact_checks WHERE source = ?"
        before = connection.execute(select, (source,)).fetchall()
        gone = [id for id, stays in before if not stays]
        lost = len(before) - size
        if not force and lost > SHRINK_LIMIT * len(before) and lost > min(_SHRINK_ALLOWANCE, size):
            raise InputError(
                f"{source} has shrunk from {len(before):,} to {size:,} fact-checks, so nothing was "
                "changed: if that is right, add --replace"
            )
        for id in gone:
            _delete(connection, id)
        withdrawn += len(gone)
    return withdrawn


def _insert(connection: Connection, id: str, source: str, edits: str | None, data: str) -> None:
    insert = "INSERT INTO fact_checks (id, source, edits, data) VALUES (?, ?, ?, ?)"
    connection.execute(insert, (id, source, edits, data))


def _delete(connection: Connection, id: str) -> None:
    connection.execute("INSERT INTO stale SELECT row FROM fact_checks WHERE id = ?", (id,))
    connection.execute("DELETE FROM fact_checks WHERE id = ?", (id,))


def _unknown(id: str) -> InputError:
    return InputError(f"no fact-check has the id {id}: `dejacheck export` lists the ids")


def remove(connection: Connection, ids: Iterable[str]) -> None:
    for id in dict.fromkeys(ids):
        if get(connection, id) is None:
            raise _unknown(id)
        _delete(connection, id)
        connection.execute("INSERT OR IGNORE INTO removed VALUES (?)", (id,))


def edit(connection: Connection, id: str, changes: Mapping[str, Any]) -> FactCheck:
    select = "SELECT source, edits, data FROM fact_checks WHERE id = ?"
    stored = connection.execute(select, (id,)).fetchone()
    if stored is None:
        raise _unknown(id)
    source, edits, data = stored
    old = load(data)
    record = replace(old, **changes)
    changed = {key: value for key, value in record.to_dict().items() if value != old.to_dict()[key]}
    if changed:
        _delete(connection, id)
        _insert(
            connection, id, source, json.dumps(json.loads(edits or "{}") | changed), _dump(record)
        )
    return record


def get(connection: Connection, id: str) -> FactCheck | None:
    found = connection.execute("SELECT data FROM fact_checks WHERE id = ?", (id,)).fetchone()
    return load(found[0]) if found else None


def row_of(connection: Connection, id: str) -> int | None:
    found = connection.execute("SELECT row FROM fact_checks WHERE id = ?", (id,)).fetchone()
    return int(found[0]) if found else None


def count(connection: Connection, after_row: int = 0) -> int:
    select = "SELECT count(*) FROM fact_checks" + (
        f" WHERE row > {after_row:d}" if after_row else ""
    )
    return int(connection.execute(select).fetchone()[0])


def by_row(connection: Connection, rows: Sequence[int]) -> dict[int, FactCheck]:
    select = "SELECT row, data FROM fact_checks WHERE row IN (SELECT value FROM json_each(?))"
    return {row: load(data) for row, data in connection.execute(select, (json.dumps(rows),))}


def everything(connection: Connection) -> Iterator[tuple[int, FactCheck]]:
    select = "SELECT row, data FROM fact_checks ORDER BY row"
    return ((row, load(data)) for row, data in connection.execute(select))


def in_chunks(connection: Connection, after_row: int, size: int) -> Iterator[list[tuple[int, str]]]:
    """Rows with their records as they are stored, `size` at a time."""
    select = "SELECT row, data FROM fact_checks WHERE row > ? ORDER BY row"
    cursor = connection.execute(select, (after_row,))
    return iter(lambda: cursor.fetchmany(size), [])
