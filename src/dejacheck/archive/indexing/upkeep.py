"""Moving an archive to another system, and checking it."""

import json
import logging
import time
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from dejacheck.archive.indexing import embedding
from dejacheck.archive.indexing.indexed_store import IndexedStore
from dejacheck.archive.store import fact_checks, folder, systems, vectors
from dejacheck.archive.store.database import get_setting, set_setting
from dejacheck.archive.store.sqlite import Connection, fault_in
from dejacheck.drafts import lock_if_free
from dejacheck.errors import ArchiveError, SetupError
from dejacheck.models.load import make_ready
from dejacheck.records import Progress
from dejacheck.search.index.terms import check_tools
from dejacheck.search.plugged import hub_reranker
from dejacheck.search.recipes.system import System
from dejacheck.search.verifier.verdicts import Verifier

_AWAITED = "awaited encoders"
# After a newer encoder could not be fetched, a server tries again this much later.
_RETRY_SECONDS = 3_600


class _OvertakenError(ArchiveError):
    """Another process has changed the archive's system meanwhile."""


def made_ready(system: System) -> System:
    """With its models pinned and fetched, so that a missing one raises before any change."""
    system.check_available()
    check_tools(system.recipe)
    system = system.pinned()
    for name, part in system.recipe.dense.items():
        if part.encoder.backend != "plugin":
            make_ready(part.encoder, system.adapter(name))
    if system.recipe.verifier:
        Verifier(system).make_ready()
    if (reranker := system.recipe.reranker) and reranker.model:
        hub_reranker(reranker)
    return system


def _awaited(connection: Connection) -> set[str]:
    return set(json.loads(get_setting(connection, _AWAITED) or "[]"))


def await_encoders(store: IndexedStore, fingerprints: Iterable[str]) -> None:
    """Until the next change of system, `repair` leaves these encoders' vectors alone."""
    with store.database.write() as connection:
        set_setting(connection, _AWAITED, json.dumps([*_awaited(connection).union(fingerprints)]))


def switch(
    store: IndexedStore,
    system: System,
    run: embedding.Runner,
    progress: Progress,
    only_from: str | None = None,
) -> None:
    """Embed for another system while the old one answers, then change over in one commit.

    With `only_from`, the change is given up unless the stored system still has that revision.
    """

    def change_over(connection: Connection) -> None:
        if only_from not in {None, systems.revision(connection)}:
            raise _OvertakenError
        systems.write(connection, system)
        set_setting(connection, _AWAITED, "[]")

    await_encoders(store, system.fingerprints.values())
    with store.reading() as (_, index):
        everything = dict.fromkeys(system.recipe.dense, np.flatnonzero(index.live))
    embedding.fill(store, index, system, everything, run, progress)
    with store.long_job():
        store.index_again([], progress, system, change_over)
    embedding.embed(store, run, progress)


def catch_up(store: IndexedStore, run: embedding.Runner, progress: Progress) -> None:
    """Move to the installed version of a built-in system, and compute all missing vectors."""
    with store.database.read() as connection:
        revision, newer = systems.revision(connection), store.newer_system(connection)
    if newer:
        try:
            newer = made_ready(newer)
        except SetupError as error:
            logging.getLogger("dejacheck").warning("The older encoder stays in use: %s", error)
            store.next_try_to_move = time.monotonic() + _RETRY_SECONDS
        else:
            # The user's own `upgrade` may end first, and their choice stands.
            with lock_if_free(store.folder / embedding.LOCK), suppress(_OvertakenError):
                switch(store, newer, run, progress, only_from=revision)
    embedding.embed(store, run, progress)


def is_behind(store: IndexedStore) -> bool:
    """Whether `catch_up` has work that no process is doing."""
    with store.reading() as (connection, index):
        is_to_move = store.newer_system(connection) and time.monotonic() >= store.next_try_to_move
        if index.embedded == 1 and not is_to_move:
            return False
    with lock_if_free(store.folder / embedding.LOCK) as alone:
        return alone


def repair(store: IndexedStore, progress: Progress) -> list[str]:
    """Verify what is stored, then write every derived file again. Gives what was found wrong."""
    if fault := _fault(store):
        raise ArchiveError(f"{store.folder} is damaged ({fault}): restore it from a backup")
    found = []
    if not store.is_whole(or_outdated=True):
        found.append("the index was missing or damaged")
    if store.vectors.discard_if_damaged():
        found.append("the stored vectors were damaged")
    with store.long_job():
        store.index_again([], progress)
        with store.reading() as (connection, index):
            used: dict[str, set[int]] = {}
            for name, fingerprint in index.system.fingerprints.items():
                used.setdefault(fingerprint, set()).update(index.column(f"key/{name}").tolist())
            awaited = _awaited(connection)
        store.vectors.keep_only(used, awaited)
    return found


def _fault(store: IndexedStore) -> str | None:
    for path in folder.files_of(store.folder):
        is_truth = folder.is_database(path) and path != store.folder / vectors.FILE_NAME
        if is_truth and (fault := fault_in(path)):
            return f"{path.name}: {fault}"
    with store.database.read() as connection:
        try:
            for (data,) in connection.execute("SELECT data FROM versions"):
                fact_checks.load(data)
        except (ValueError, TypeError) as error:
            return f"a record cannot be read: {error}"
    return None
