"""An archive's records with their system and index, kept in step with what others write."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dejacheck.archive.indexing import writing as indexing
from dejacheck.archive.indexing.snapshot import Snapshot
from dejacheck.archive.store import fact_checks, imports, segments, systems
from dejacheck.archive.store.database import Database, get_setting
from dejacheck.archive.store.segments import SegmentEntry
from dejacheck.archive.store.sqlite import Connection, reading, writing
from dejacheck.archive.store.vectors import VectorStore
from dejacheck.drafts import lock_if_free
from dejacheck.errors import DejacheckError
from dejacheck.plugins import Plugins
from dejacheck.records import Progress, no_progress
from dejacheck.search.index.arrays import DamagedIndexError
from dejacheck.search.index.reader import Index, SegmentFiles
from dejacheck.search.recipes.choosing import installed_version
from dejacheck.search.recipes.system import System
from dejacheck.search.scope import Scope

BRIEF = 2_000
"""The most records that are compared or indexed while other writers wait."""
INDEXING_LOCK = ".indexing"


class _OutdatedIndexError(DamagedIndexError):
    """It must be written again, but nothing is at fault."""


class _Systems(NamedTuple):
    """The system that answers, and the one to move to once its vectors are ready."""

    revision: str
    current: System
    newer: System | None


def _systems_of(stored: System, revision: str) -> _Systems:
    """A built-in system follows the installed version.

    If that needs another index, the stored one ranks meanwhile, with the installed verifier.
    """
    installed = installed_version(stored)
    if installed.can_use_index_of(stored):
        return _Systems(revision, installed, None)
    return _Systems(revision, stored.with_verifier(installed.recipe.verifier), installed)


class IndexedStore:
    """Whoever holds the indexing lock may merge and delete segments. Others only append one."""

    def __init__(self, folder: Path, plugins: Plugins | None = None) -> None:
        self.plugins = dict(plugins or {})
        self.folder, self.database, self.vectors = folder, Database(folder), VectorStore(folder)
        self.next_try_to_move = 0.0
        """The `time.monotonic` before which a newer system need not be tried again."""
        self._systems: _Systems | None = None
        self._index: tuple[str, Index] | None = None
        self._loading = threading.RLock()

    def _systems_at(self, connection: Connection) -> _Systems:
        revision = systems.revision(connection)
        with self._loading:
            if self._systems is None or self._systems.revision != revision:
                stored = replace(systems.read(connection, self.folder), plugins=self.plugins)
                self._systems = _systems_of(stored, revision)
            return self._systems

    def system(self, connection: Connection) -> System:
        return self._systems_at(connection).current

    def newer_system(self, connection: Connection) -> System | None:
        return self._systems_at(connection).newer

    def current_system(self) -> System:
        with self.database.read() as connection:
            return self.system(connection)

    def thresholds(self, connection: Connection) -> dict[str, float]:
        usual = self.system(connection).thresholds
        return usual | systems.own_thresholds(connection) if usual else {}

    def _index_of(self, connection: Connection) -> Index:
        revision = get_setting(connection, "revision")
        with self._loading:
            if self._index is None or self._index[0] != revision:
                self._index = revision, self._open_index(connection)
            return self._index[1]

    def _open_index(self, connection: Connection) -> Index:
        folder = self.folder / segments.FOLDER
        files = [
            SegmentFiles(e.size, folder / e.file, {n: folder / f for n, f in e.dense.items()})
            for e in segments.entries(connection)
        ]
        index = Index(self.system(connection), files, segments.stale_rows(connection))
        readable = {indexing.LAYOUT} if os.access(self.folder, os.W_OK) else indexing.READABLE
        if not index.layouts <= readable:
            raise _OutdatedIndexError("of another version")
        return index

    @contextmanager
    def scope(self) -> Iterator[Scope]:
        """The whole archive at one moment, as a search takes it."""
        with self.reading() as (connection, index):
            stored, thresholds = Snapshot(connection, self.vectors), self.thresholds(connection)
            yield Scope(index, stored, index.live, index.live, thresholds)

    @contextmanager
    def reading(self) -> Iterator[tuple[Connection, Index]]:
        """The records and the index of one moment. A damaged index is first written again."""
        while True:
            with self.database.read() as connection:
                try:
                    index = self._index_of(connection)
                except DamagedIndexError:
                    pass
                else:
                    yield connection, index
                    return
            self.mend()

    def is_whole(self, *, or_outdated: bool = False) -> bool:
        """A first failure may only mean that a writer has just swept this revision away."""
        failed = None
        while True:
            with self.database.read() as connection:
                revision = get_setting(connection, "revision")
                try:
                    self._open_index(connection)
                except DamagedIndexError as error:
                    if isinstance(error, _OutdatedIndexError):
                        return or_outdated
                else:
                    return True
            if failed == revision:
                return False
            failed = revision

    def mend(self, progress: Progress = no_progress) -> None:
        if not self.is_whole():
            with self.long_job():
                if not self.is_whole():
                    self.index_again([], progress)

    @contextmanager
    def changing(
        self, on: Connection | None = None, progress: Progress = no_progress
    ) -> Iterator[Connection]:
        """A brief write that commits its records and their index together, or neither."""
        self.mend(progress)
        opened = nullcontext(on) if on else self.database.connect()
        with opened as connection, self._tidying(wait=False) as alone:
            postponed = None
            with writing(connection):
                before = fact_checks.marks(connection)
                yield connection
                if fact_checks.marks(connection) != before:
                    kept = segments.worth_keeping(connection) if alone else None
                    if (
                        kept is not None
                        and fact_checks.count(connection, segments.last_row(kept)) > BRIEF
                    ):
                        kept, postponed = None, kept
                    indexing.extend(
                        connection, self.folder, self.system(connection), progress, kept
                    )
            if postponed is not None:
                with suppress(OSError, DejacheckError):  # The change is stored, merged or not.
                    self.index_again(postponed, progress)

    @contextmanager
    def long_job(self) -> Iterator[None]:
        """For work that takes minutes. Such jobs wait for each other, and no other writer does."""
        with self._tidying(wait=True):
            with self.database.connect() as connection:
                imports.discard_unfinished(connection)
            yield

    @contextmanager
    def _tidying(self, wait: bool) -> Iterator[bool]:
        with lock_if_free(self.folder / INDEXING_LOCK, wait=wait) as alone:
            try:
                yield alone
            finally:
                if alone:
                    self._sweep()

    def _sweep(self) -> None:
        """Tidying can wait for the next write, so it queues behind nobody."""
        with suppress(DejacheckError), self.database.connect() as connection:
            connection.execute("PRAGMA busy_timeout = 0")
            with writing(connection):
                segments.sweep(connection, self.folder)

    def index_again(
        self,
        kept: list[SegmentEntry],
        progress: Progress,
        system: System | None = None,
        also: Callable[[Connection], None] = lambda connection: None,
    ) -> None:
        """In a long job, index all after the `kept` segments. `also` commits with the result."""
        with self.database.connect() as connection:
            with reading(connection):
                system = system or self.system(connection)
                draft = indexing.draft(connection, self.folder, system, kept, progress)
            with writing(connection):
                draft.adopt(connection)
                also(connection)
                indexing.extend(connection, self.folder, system, no_progress)
