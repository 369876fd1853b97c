"""An open archive's stored system and index, kept in step with what other processes write."""

import json
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from dejacheck.errors import ArchiveError
from dejacheck.index import embedding
from dejacheck.index import writing as indexing
from dejacheck.index.reader import Index
from dejacheck.records import Progress, no_progress
from dejacheck.store import fact_checks, segments
from dejacheck.store.arrays import DamagedIndexError
from dejacheck.store.database import Connection, Database, get_setting, set_setting, writing
from dejacheck.store.vectors import VectorStore
from dejacheck.systems.system import System

# New vectors reach searches each minute, unless that would take over a fiftieth of the time.
_PUBLISH_SECONDS, _PUBLISH_SHARE = 60, 0.02


def system_settings(system: System) -> dict[str, str]:
    return {"system": system.to_json(), "system_revision": uuid.uuid4().hex}


class IndexedStore:
    def __init__(self, folder: Path) -> None:
        self.folder, self.database, self.vectors = folder, Database(folder), VectorStore(folder)
        self._system: tuple[str, System] | None = None
        self._index: tuple[str, Index] | None = None
        self._loading = threading.RLock()

    def system(self, connection: Connection) -> System:
        revision = get_setting(connection, "system_revision")
        with self._loading:
            if self._system is None or self._system[0] != revision:
                parts = dict(connection.execute("SELECT name, data FROM parts").fetchall())
                self._system = revision, System.from_json(get_setting(connection, "system"), parts)
            return self._system[1]

    def current_system(self) -> System:
        with self.database.read() as connection:
            return self.system(connection)

    def thresholds(self, connection: Connection) -> dict[str, float]:
        fitted = self.system(connection).fitted.get("thresholds", {})
        return dict(fitted | json.loads(get_setting(connection, "thresholds") or "{}"))

    def _index_of(self, connection: Connection) -> Index:
        revision = get_setting(connection, "revision")
        with self._loading:
            if self._index is None or self._index[0] != revision:
                self._index = revision, Index(connection, self.folder, self.system(connection))
            return self._index[1]

    @contextmanager
    def reading(self) -> Iterator[tuple[Connection, Index]]:
        """The records and the index of one moment. A damaged index is first written again."""
        failed = None
        while True:
            with self.database.read() as connection:
                revision = get_setting(connection, "revision")
                try:
                    index = self._index_of(connection)
                except DamagedIndexError:
                    pass
                else:
                    yield connection, index
                    return
            # The first failure may only mean that a writer has just swept this revision away.
            if failed == revision:
                with self.changing():
                    pass
            failed = revision

    @contextmanager
    def changing(
        self, progress: Progress = no_progress, *, anew: bool = False, on: Connection | None = None
    ) -> Iterator[Connection]:
        """A write that commits its records and their index together, or neither."""
        with self.database.connect() as own:
            connection = on or own
            try:
                with writing(connection):
                    anew = anew or not self._is_whole(connection)
                    before = self._marks(connection)
                    yield connection
                    if anew or self._marks(connection) != before:
                        system = self.system(connection)
                        indexing.refresh(connection, self.folder, system, progress, anew=anew)
            finally:
                self._sweep(own)

    @staticmethod
    def _marks(connection: Connection) -> tuple[int, int]:
        select = "SELECT (SELECT max(row) FROM fact_checks), (SELECT count(*) FROM stale)"
        last, stale = connection.execute(select).fetchone()
        return last, stale

    def _is_whole(self, connection: Connection) -> bool:
        try:
            Index(connection, self.folder, self.system(connection))
        except DamagedIndexError:
            return False
        return True

    def _sweep(self, connection: Connection) -> None:
        """Tidying can wait for the next write, so it does not queue behind another writer."""
        connection.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError), writing(connection):
            segments.sweep(connection, self.folder)

    def embed(self, run: embedding.Runner, progress: Progress) -> None:
        with self.reading() as (_, index):
            pending = {name: index.pending(name) for name in index.dense}
        if any(map(len, pending.values())):
            with self._embedding_turn():
                self._fill(index, index.system, pending, run, progress)
                self._publish()

    @contextmanager
    def _embedding_turn(self) -> Iterator[bool]:
        """Whether nobody else is embedding. Two may, but then they do much of the work twice."""
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.folder / ".embedding", timeout=0))
                alone = True
            except Timeout:
                alone = False
            yield alone

    def wants_embedding(self) -> bool:
        with self.reading() as (_, index):
            if index.embedded == 1:
                return False
        with self._embedding_turn() as alone:
            return alone

    def _fill(
        self,
        index: Index,
        system: System,
        positions: dict[str, np.ndarray],
        run: embedding.Runner,
        progress: Progress,
    ) -> None:
        languages = index.labels("language")

        def batches() -> Iterator[embedding.Batch]:
            for name, wanted in positions.items():
                for start in range(0, len(wanted), embedding.BATCH):
                    chunk = wanted[start : start + embedding.BATCH]
                    codes = dict(
                        zip(index.rows[chunk].tolist(), languages.codes[chunk], strict=True)
                    )
                    with self.database.read() as connection:
                        records = fact_checks.by_row(connection, list(codes))
                    given = [
                        (record, languages.values[codes[row]]) for row, record in records.items()
                    ]
                    yield embedding.missing(self.vectors, system, name, given)

        total, done = sum(map(len, positions.values())), 0
        due = time.monotonic() + _PUBLISH_SECONDS
        for batch, vectors in run(system, batches()):
            embedding.keep(self.vectors, system, batch, vectors)
            done += batch.records
            progress("embedding", done, total)
            if (start := time.monotonic()) > due:
                self._publish()
                due = start + max(_PUBLISH_SECONDS, (time.monotonic() - start) / _PUBLISH_SHARE)

    def _publish(self) -> None:
        """Let searches use the vectors that are stored so far."""
        with self.changing() as connection:
            system = self.system(connection)
            for entry in segments.entries(connection):
                if (filled := indexing.with_vectors(entry, self.folder, system)) != entry:
                    segments.put(connection, filled)
                    indexing.mark_changed(connection)

    def switch(self, system: System, run: embedding.Runner, progress: Progress) -> None:
        """Embed for another system while the old one answers, then change over in one commit."""
        with self.reading() as (_, index):
            everything = dict.fromkeys(system.recipe.dense, np.flatnonzero(index.live))
        self._fill(index, system, everything, run, progress)
        with self.changing(progress, anew=True) as connection:
            connection.execute("DELETE FROM parts")
            connection.executemany("INSERT INTO parts VALUES (?, ?)", system.parts.items())
            for key, value in system_settings(system).items():
                set_setting(connection, key, value)
        self.embed(run, progress)

    def repair(self, progress: Progress) -> list[str]:
        """Verify the records, then write every derived file again. Gives what was found wrong."""
        with self.database.read() as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            try:
                for _ in fact_checks.everything(connection) if verdict == "ok" else ():
                    pass
            except (ValueError, TypeError) as error:
                verdict = f"a record cannot be read: {error}"
            if verdict != "ok":
                verdict = " ".join(verdict.split())
                raise ArchiveError(
                    f"{self.folder} is damaged ({verdict}): restore it from a backup"
                )
            found = [] if self._is_whole(connection) else ["the index was missing or damaged"]
        found += ["the stored vectors were damaged"] * self.vectors.discard_if_damaged()
        with self.changing(progress, anew=True):
            pass
        with self.reading() as (_, index):
            used: dict[str, set[int]] = {}
            for name, fingerprint in index.system.fingerprints.items():
                used.setdefault(fingerprint, set()).update(index.column(f"key/{name}").tolist())
        self.vectors.keep_only(used)
        return found
