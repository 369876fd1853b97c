"""The public class: an archive of fact-checks that posts are looked up in."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace as replaced
from functools import partial
from pathlib import Path
from typing import Any

from dejacheck.archive import listing, searching
from dejacheck.archive.changes import ChangeLog
from dejacheck.archive.indexing import adding, upkeep
from dejacheck.archive.indexing.embedding import Runner, on_device
from dejacheck.archive.indexing.indexed_store import IndexedStore
from dejacheck.archive.store import (
    database,
    fact_checks,
    feedback,
    history,
    identity,
    imports,
    systems,
)
from dejacheck.archive.store.feeds import Feeds
from dejacheck.archive.store.folder import copy_of, size_of
from dejacheck.archive.store.merging import OnConflict, Rules
from dejacheck.archive.store.settings import Settings
from dejacheck.errors import (
    ArchiveError,
    InputError,
    Message,
    PluginError,
    Remedy,
    SetupError,
    is_from_plugin,
)
from dejacheck.formats import files, given
from dejacheck.formats.files import ReadOptions
from dejacheck.media.contents import all_to_keep, with_fingerprints
from dejacheck.plugins import Plugins
from dejacheck.records import (
    FIELDS,
    Changes,
    FactCheck,
    Feedback,
    FeedbackOnTip,
    Filters,
    Info,
    Media,
    Post,
    Problem,
    Progress,
    Result,
    Version,
    no_progress,
)
from dejacheck.search.recipes.choosing import load_system, with_one_encoder, without_adapters
from dejacheck.search.recipes.local_models import make_copies
from dejacheck.search.recipes.system import System
from dejacheck.search.scope import Scope
from dejacheck.workers import urgently

StrPath = str | os.PathLike[str]
Frame = Any
"""Of pandas, Polars or Arrow, none of which need be installed."""
GivenRecords = Iterable[FactCheck | Mapping[str, Any] | str] | Frame


class Archive:
    """A folder of fact-checks, with the system that ranks them.

    `Archive(path)` opens one, or raises `ArchiveError`, and `Archive.create(path)` makes one. An
    archive holds no lock or connection between calls, so there is nothing to close, and threads may
    share it. `plugins` holds the user's own parts that its recipe names. It can be pickled, as its
    path and its plugins.

    docs/api.md lists what is public. The rest is for the other parts of dejacheck.
    """

    def __init__(self, path: StrPath, *, plugins: Plugins | None = None) -> None:
        self.path = Path(path)
        self._store = IndexedStore(self.path, plugins)
        self.catalogue = listing.Catalogue(self._store)
        self.changes = ChangeLog(self._store)
        self.feeds = Feeds(self._store.database)
        self.settings = Settings(self._store.database)
        self.personal_data = self._store.database.personal

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), plugins=self._store.plugins), (self.path.resolve(),)

    @classmethod
    def create(
        cls,
        path: StrPath,
        *,
        system: StrPath = "default",
        encoder: str | None = None,
        adapter: bool = True,
        exist_ok: bool = False,
        plugins: Plugins | None = None,
    ) -> Archive:
        """Make an empty archive, downloading its models.

        `system` is a built-in name, a TOML recipe or a trained folder. `encoder`, a hub name, a
        folder or a plugin, replaces its encoders, and `adapter=False` runs them without their
        fine-tuning.

        Raises `ArchiveError` if the folder is in use, `InputError` for a wrong recipe, and
        `SetupError` if a model cannot be had.
        """
        folder = Path(path)
        if (folder / database.FILE_NAME).exists():
            if not exist_ok:
                raise ArchiveError(f"{folder} is an archive already: open it with Archive(path)")
        elif folder.is_file() or any(not item.name.startswith(".") for item in folder.glob("*")):
            raise ArchiveError(f"{folder} holds something else: name a new or empty folder")
        else:
            ready = upkeep.made_ready(load_system(os.fspath(system), encoder, adapter, plugins))
            database.Database.create(folder, systems.settings_of(ready), ready.parts)
        return cls(folder, plugins=plugins)

    # Looking posts up

    def search(
        self,
        post: str | Post | Mapping[str, Any],
        k: int = 10,
        *,
        filters: Filters | None = None,
        translator: str | None = None,
    ) -> Result:
        """The `k` best fact-checks for a post, and its status. It goes before any batch work.

        `translator` names a model that gives English. Raises `InputError` for a post that is blank,
        too long or has a file that cannot be read, `SetupError` if that takes a missing extra, and
        `PluginError` if a plugin fails.
        """
        with urgently():
            (result,) = self.match([post], k, filters=filters, translator=translator)
        if is_from_plugin(result.error):
            raise PluginError(result.error or "")
        if result.error:
            if Message(result.error).remedy is Remedy.INSTALL_EXTRA:
                raise SetupError(result.error)
            raise InputError(result.error)
        return result

    def match(
        self,
        posts: Iterable[str | Post | Mapping[str, Any]] | Frame,
        k: int = 10,
        *,
        filters: Filters | None = None,
        translator: str | None = None,
    ) -> Iterator[Result]:
        """`search` for each post, in order. A refused post gets a result with an `error`.

        A list or a frame is looked up in batches. Of a stream, such as a generator, each post is
        answered before the next is read.
        """
        if k < 1:
            raise InputError("k must be at least 1")
        if isinstance(posts, str):
            raise InputError("match takes several posts: use search for one")
        self.system.check_fitted()
        batch = 1 if given.is_stream(posts) else searching.BATCH
        found = given.posts_of(posts)
        return searching.match(self._store, found, k, filters or Filters(), translator, batch)

    def scope(self) -> AbstractContextManager[Scope]:
        """The archive at one moment, for running single stages of a search, as training does."""
        return self._store.scope()

    # Fact-checks

    def add(
        self,
        records: GivenRecords | Mapping[str, GivenRecords],
        *,
        replace: bool = False,
        on_conflict: OnConflict | None = None,
        sync: bool = False,
        embed: bool = True,
        on_problem: Callable[[Problem], None] | None = None,
        progress: Progress = no_progress,
    ) -> Changes:
        """Store all of the records, or none if this fails, and then embed them.

        A known id is updated, also if its claim is reworded. With another claim it raises
        `ConflictError`, unless `on_conflict` is to `keep` the stored one, store `both`, or
        `overwrite` it. The user's edits and removals stand, and `on_problem` is told of each.
        `replace` undoes those, and makes `overwrite` the default. Records may be given by the name
        of their source, and `sync` then withdraws those that no source has any longer. Of media,
        only fingerprints and thumbnails are kept.

        Dicts and a frame's rows are read as a file's are. A bad one goes to `on_problem`, and
        without that it raises `InputError`.
        """
        if sync and not given.is_by_source(records):
            raise InputError("to sync, give the records by source: {'name': records}")
        report = on_problem or (lambda problem: None)
        rules = Rules.chosen(on_conflict, replace=replace, sync=sync)

        def read(items: GivenRecords) -> Iterable[FactCheck]:
            found = given.fact_checks_of(items, ReadOptions(), on_problem or files.refuse)
            return with_fingerprints(found, self.media_of, report)

        incoming: Iterable[FactCheck] | Mapping[str, Iterable[FactCheck]]
        if given.is_by_source(records):
            incoming = {name: read(own) for name, own in records.items()}
        else:
            incoming = read(records)
        changes = adding.add(self._store, incoming, rules, report, progress)
        if embed:
            self.embed(progress=progress)
        return changes

    def forecast(
        self,
        records: Mapping[str, Iterable[FactCheck]],
        rules: Rules,
        on_problem: Callable[[Problem], None],
    ) -> imports.Forecast:
        """What `add` would do. New pictures are not read, which would take a second each."""
        unread = {
            name: with_fingerprints(own, self.media_of, on_problem, may_read=False)
            for name, own in records.items()
        }
        return adding.forecast(self._store, unread, rules, on_problem)

    def media_of(self, record: FactCheck) -> tuple[Media, ...]:
        """The media that are stored for an incoming record, unless its id has another claim."""
        with self._store.database.read() as connection:
            stored = fact_checks.current(connection, record.id)
        if stored and identity.continues(stored, record, same_source=True):
            return fact_checks.load(stored.data).media
        return ()

    def id_for(self, record: FactCheck) -> str:
        """The id that a record would be stored under, if its own was made from its content."""
        with self._store.database.read() as connection:
            return identity.place_of(connection, record)

    def count_from(self, source: str) -> int:
        """How many fact-checks the source of this name has given."""
        with self._store.database.read() as connection:
            return imports.count_given(connection, source)

    def get(self, id: str) -> FactCheck | None:
        """The fact-check with this id, or None."""
        with self._store.database.read() as connection:
            return fact_checks.get(connection, str(id))

    def edit(self, id: str, /, **changes: Any) -> FactCheck:
        """Correct fields of a fact-check, and give it back. Later imports leave those fields.

        Raises `InputError` for an unknown id or field.
        """
        if unknown := sorted(changes.keys() - set(FIELDS[1:])):
            raise InputError(f"{unknown[0]} is not a field that can be edited")
        if "media" in changes and (old := self.get(id)):
            given = replaced(old, media=changes["media"]).media
            changes["media"] = all_to_keep(given, old.media)
        with self._store.changing() as connection:
            return fact_checks.edit(connection, id, changes)

    def remove(self, *ids: str) -> None:
        """Remove these fact-checks. Later imports skip them.

        Raises `InputError`, and removes none, if an id is unknown.
        """
        with self._store.changing() as connection:
            fact_checks.remove(connection, ids)

    def history(self, id: str) -> list[Version]:
        """The earlier versions of a fact-check, oldest first, also if it is no longer here."""
        with self._store.database.read() as connection:
            return history.versions(connection, id)

    def restore(self, id: str, version: int | None = None) -> FactCheck:
        """Bring an earlier version back, by default the last, with the feedback on its claim.

        Raises `InputError` if there is no such version.
        """
        with self._store.changing() as connection:
            return history.restore(connection, id, version)

    def __iter__(self) -> Iterator[FactCheck]:
        with self._store.database.read() as connection:
            yield from (fact_checks.load(data) for _, data in fact_checks.after(connection, 0))

    def __len__(self) -> int:
        with self._store.database.read() as connection:
            return fact_checks.count(connection)

    def __bool__(self) -> bool:
        return True

    # Feedback

    def give_feedback(self, post: str, fact_check_id: str, *, same: bool) -> Feedback:
        """From now on, this fact-check leads this post's matches, or is left out of them.

        Raises `InputError` for a blank post or an unknown id.
        """
        return feedback.give(self._store.database, post, fact_check_id, same)

    def give_feedback_on_tips(self, items: Sequence[FeedbackOnTip]) -> list[int]:
        """Store the inbox's verdicts at once, and give the id of each, or 0 if it added nothing."""
        return feedback.give_on_tips(self._store.database, items)

    def undo_feedback(self, id: int) -> bool:
        """Take back the `Feedback` with this id. Gives False if there is none."""
        return feedback.undo(self._store.database, id)

    def feedback(self, post: str | None = None) -> list[Feedback]:
        """All of it, oldest first, or only that on one post and its variants.

        Each post is masked. It is empty once it is older than the inbox keeps tips.
        """
        return feedback.everything(self._store.database, post)

    def erase_feedback(self, post_keys: Collection[str], digests: Collection[str]) -> None:
        """Delete the verdicts on the posts with these keys or `variant_digest`s."""
        feedback.erase(self._store.database, post_keys, digests)

    # The system

    @property
    def system(self) -> System:
        """The system that answers now."""
        return self._store.current_system()

    def thresholds(self) -> dict[str, float]:
        """Those of `match` and `possible`. A system with no verifier has none."""
        with self._store.database.read() as connection:
            return self._store.thresholds(connection)

    def set_thresholds(self, *, match: float | None = None, possible: float | None = None) -> None:
        """Set the probabilities from which a result is a `match`, and from which it is `possible`.

        Raises `InputError` if they are out of order, or if the system has no verifier.
        """
        with self._store.database.write() as connection:
            if not (new := self._store.thresholds(connection)):
                raise InputError("this archive's system has no verifier, so it has no thresholds")
            given = {"match": match, "possible": possible}
            new |= {status: level for status, level in given.items() if level is not None}
            if not 0 <= new["possible"] <= new["match"] <= 1:
                raise InputError(f"thresholds need 0 <= possible <= match <= 1, not {new}")
            systems.set_thresholds(connection, new)

    def embed(self, *, device: str = "cpu", progress: Progress = no_progress) -> None:
        """Compute the vectors that are missing. An interrupted run loses a few seconds of work.

        If the installed version of its built-in system needs other vectors, it moves to those.
        """
        self.embed_with(on_device(device), progress)

    def embed_with(self, run: Runner, progress: Progress) -> None:
        """`embed`, with the encoding done by `run`, such as on a cluster."""
        upkeep.catch_up(self._store, run, progress)

    def needs_embedding(self) -> bool:
        """Whether `embed` has work that no process is doing."""
        return upkeep.is_behind(self._store)

    def upgrade(
        self,
        system: StrPath | None = None,
        *,
        encoder: str | None = None,
        adapter: bool = True,
        device: str = "cpu",
        progress: Progress = no_progress,
    ) -> None:
        """Move to another system or encoder. The old one answers until the new vectors are ready.

        Without `system`, only the given `encoder` or `adapter` changes, and with neither this is
        `embed`. It raises what `create` does, before anything changes.
        """
        if system is not None:
            wanted = load_system(os.fspath(system), encoder, adapter, self._store.plugins)
        elif encoder or not adapter:
            with self._store.database.read() as connection:
                wanted = self._store.newer_system(connection) or self._store.system(connection)
            wanted = with_one_encoder(wanted, encoder) if encoder else wanted
            wanted = wanted if adapter else without_adapters(wanted)
        else:
            self.embed(device=device, progress=progress)
            return
        self.use_system(upkeep.made_ready(wanted), device=device, progress=progress)

    def use_system(
        self, system: System, *, device: str = "cpu", progress: Progress = no_progress
    ) -> None:
        """`upgrade`, for a system that is loaded and pinned already."""
        upkeep.switch(self._store, system, on_device(device), progress)

    def take_vectors_of(self, other: Archive) -> None:
        """Keep another archive's vectors, so that a move to its system need not compute them."""
        upkeep.await_encoders(self._store, other.system.fingerprints.values())
        self._store.vectors.absorb(other.path)

    # Upkeep

    def check(self, *, progress: Progress = no_progress) -> list[str]:
        """Verify the records and write all derived files again. Gives the faults that it mended.

        Raises `ArchiveError` if the records themselves are damaged.
        """
        found = upkeep.repair(self._store, progress)
        self.embed(progress=progress)
        return found

    def backup(self, target: StrPath, *, inbox: bool = True) -> Archive:
        """Copy the archive as it is at one moment, even while it is being written to.

        The copy, which is returned, also holds the models that the archive names by their path,
        such as a tuned encoder. With `inbox=False` it holds no tips.
        """
        with copy_of(self.path, Path(target), inbox=inbox) as draft:
            copy = IndexedStore(draft)
            with copy.changing():  # This writes any index file that is missing.
                pass
            make_copies(copy.current_system().recipe.to_dict(), draft)
        return Archive(target, plugins=self._store.plugins)

    def info(self) -> Info:
        """The archive in figures."""
        with self._store.reading() as (connection, index):
            recipe = index.system.recipe
            return Info(
                fact_checks=index.size,
                languages=index.languages,
                publishers=index.labels("publisher").counts(index.live),
                system=recipe.name,
                encoders=tuple(part.encoder.model for part in recipe.dense.values()),
                calibrated=recipe.verifier is not None,
                thresholds=self._store.thresholds(connection),
                embedded=index.embedded,
                last_import=database.get_setting(connection, "last_import") or None,
                size_bytes=size_of(self.path),
                format=database.FORMAT,
                has_newer_system=self._store.newer_system(connection) is not None,
            )
