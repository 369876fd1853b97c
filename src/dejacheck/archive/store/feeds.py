"""The links that an archive is refreshed from, and the pages that were read for each."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from dejacheck.archive.store.database import Database
from dejacheck.archive.store.fact_checks import dump, load, source_number
from dejacheck.records import FactCheck


class ReadPage(NamedTuple):
    """What its feed said of a page, the headers that ask if it changed, and when it was read."""

    stamp: str
    conditions: str
    time: int


class WaitingPage(NamedTuple):
    """A page that may not be a fact-check, with the record that it would give."""

    link: str
    doubt: str
    record: FactCheck


class Feeds:
    """A feed has an id, a link without credentials, and data that `ingest/feeds` gives meaning."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def everything(self) -> list[tuple[int, str, dict[str, Any]]]:
        with self._database.read() as connection:
            rows = connection.execute("SELECT id, url, data FROM feeds ORDER BY id").fetchall()
        return [(id, url, json.loads(data)) for id, url, data in rows]

    def add(self, url: str, data: Mapping[str, Any]) -> None:
        """A link that is there already keeps its id, and gets the new data."""
        insert = "INSERT INTO feeds VALUES (NULL, ?1, ?2) ON CONFLICT DO UPDATE SET data = ?2"
        with self._database.write() as connection:
            connection.execute(insert, (url, json.dumps(data)))

    def update(self, id: int, data: Mapping[str, Any]) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE feeds SET data = ? WHERE id = ?", (json.dumps(data), id))

    def remove(self, id: int) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM feeds WHERE id = ?", (id,))
            for table in ("feed_pages", "feed_marks", "waiting_pages"):
                connection.execute(f"DELETE FROM {table} WHERE feed = ?", (id,))

    def pages(self, id: int) -> dict[str, ReadPage]:
        """By link."""
        select = "SELECT url, stamp, conditions, time FROM feed_pages WHERE feed = ?"
        with self._database.read() as connection:
            return {url: ReadPage(*rest) for url, *rest in connection.execute(select, (id,))}

    def marks(self, id: int) -> dict[str, str]:
        """The first link that had each guid or title."""
        with self._database.read() as connection:
            return dict(
                connection.execute("SELECT mark, url FROM feed_marks WHERE feed = ?", (id,))
            )

    def remember(
        self,
        id: int,
        pages: Mapping[str, ReadPage],
        marks: Mapping[str, str],
        waiting: Iterable[WaitingPage],
        stored: Iterable[str],
    ) -> None:
        """A page that is `stored` waits no longer. One that was rejected stays so."""
        wait = """INSERT INTO waiting_pages (feed, url, doubt, data) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET doubt = ?3, data = ?4"""
        with self._database.write() as connection:
            if not connection.execute("SELECT 1 FROM feeds WHERE id = ?", (id,)).fetchone():
                return  # It was removed while it was being read.
            run = connection.executemany
            rows = ((id, url, *page) for url, page in pages.items())
            run("INSERT OR REPLACE INTO feed_pages VALUES (?, ?, ?, ?, ?)", rows)
            run(
                "INSERT OR IGNORE INTO feed_marks VALUES (?, ?, ?)",
                ((id, *m) for m in marks.items()),
            )
            run(wait, ((id, link, doubt, dump(record)) for link, doubt, record in waiting))
            run("DELETE FROM waiting_pages WHERE feed = ? AND url = ?", ((id, u) for u in stored))

    def waiting(
        self, ids: Collection[int] | None = None, limit: int = -1
    ) -> dict[int, WaitingPage]:
        """By id, the oldest first."""
        select = """SELECT id, url, doubt, data FROM waiting_pages WHERE NOT is_rejected
            AND (?1 = 'null' OR id IN (SELECT value FROM json_each(?1))) ORDER BY id LIMIT ?2"""
        with self._database.read() as connection:
            rows = connection.execute(select, (json.dumps(ids and list(ids)), limit))
            return {id: WaitingPage(url, doubt, load(data)) for id, url, doubt, data in rows}

    def count_waiting(self) -> dict[int, int]:
        """By feed."""
        select = "SELECT feed, count(*) FROM waiting_pages WHERE NOT is_rejected GROUP BY feed"
        with self._database.read() as connection:
            return dict(connection.execute(select))

    def end_waiting(self, ids: Iterable[int], *, is_rejected: bool) -> None:
        start = (
            "UPDATE waiting_pages SET is_rejected = 1"
            if is_rejected
            else "DELETE FROM waiting_pages"
        )
        with self._database.write() as connection:
            connection.executemany(f"{start} WHERE id = ?", ((id,) for id in ids))

    def has_given(self, source: str) -> bool:
        """Whether any fact-check ever came from the source of this name."""
        select = "SELECT 1 FROM sources WHERE number = ?"
        with self._database.read() as connection:
            return bool(connection.execute(select, (source_number(source),)).fetchone())

    def is_only_from(self, id: str, sources: Iterable[str]) -> bool:
        """Whether some of these sources have the fact-check, and no other has."""
        with self._database.read() as connection:
            rows = connection.execute("SELECT source FROM given WHERE id = ?", (id,))
            own = {number for (number,) in rows}
        return bool(own) and own <= set(map(source_number, sources))
