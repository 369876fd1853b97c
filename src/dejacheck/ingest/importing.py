"""From the files and links that a user names to records in an archive."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from dejacheck.archive.archive import Archive
from dejacheck.archive.indexing.indexed_store import INDEXING_LOCK
from dejacheck.archive.store import database, segments
from dejacheck.archive.store.imports import Forecast
from dejacheck.archive.store.merging import OnConflict, Rules
from dejacheck.drafts import private_scratch
from dejacheck.errors import InputError
from dejacheck.formats.fact_checks import read_with_mapping
from dejacheck.formats.files import OnProblem, ReadOptions, shown_as
from dejacheck.ingest import trust
from dejacheck.records import Changes, FactCheck, Problem, Progress
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.local_models import first_path
from dejacheck.text.credentials import without_credentials

_PREVIEWED_RECORDS = 3
_RESUME = "resume"  # It is kept beside the headers that ask whether a download has changed.


@dataclass(frozen=True, kw_only=True)
class Import:
    """What to import and how. `name` stands for all the sources, in place of their paths."""

    sources: Sequence[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str | None = None
    system: str | None = None
    encoder: str | None = None
    adapter: bool = True
    replace: bool = False
    on_conflict: OnConflict | None = None
    sync: bool = False
    strict: bool = False


@dataclass
class Source:
    """An opened source. `path` is None for a link whose content has not changed.

    A link's `name` lacks its credentials. `resume` is where a download of many pages goes on.
    """

    name: str
    path: Path | None
    conditions: dict[str, str] = field(default_factory=dict)
    resume: str = ""
    is_whole: bool = True
    mapping: dict[str, str] = field(default_factory=dict)

    def records(self, options: ReadOptions, on_problem: OnProblem) -> Iterator[FactCheck]:
        if not self.path:
            return
        is_own = not is_link(self.name)
        with shown_as(self.path, self.path if is_own else self.name, on_problem) as report:
            yield from read_with_mapping(
                self.path, options, report, self.mapping.update, is_own=is_own
            )


Show = Callable[[Source, list[FactCheck], int], None]
"""Takes a source, its first records and their number."""


def is_link(source: str) -> bool:
    return bool(re.match(r"[a-z]{3,}://", source, re.IGNORECASE))


def _conditions_key(job: Import, url: str) -> str:
    """An unchanged file is read again when it is to be read in another way."""
    return without_credentials(f"download {url} {job.options} {job.name} {job.sync} {job.strict}")


@contextmanager
def _opened(
    job: Import, folder: Path | None, on_problem: OnProblem, progress: Progress
) -> Iterator[list[Source]]:
    with ExitStack() as downloads:
        sources = []
        for name in dict.fromkeys(job.sources):
            if not is_link(name):
                sources.append(Source(str(Path(name).resolve()), Path(name)))
                continue
            from dejacheck.ingest.download import download
            from dejacheck.ingest.fetching import new_client

            known: dict[str, str] = {}
            # Sources under one name are synced as one, so each must be read in full.
            is_shared = job.name and len(job.sources) > 1
            if folder and not (job.replace or job.on_conflict or is_shared):
                known = Archive(folder).settings.get(_conditions_key(job, name))
            place = downloads.enter_context(private_scratch())
            shown, resume = without_credentials(name), known.pop(_RESUME, "")
            with new_client() as client:
                got = download(client, name, place, known, progress, resume=resume)
            if got.failure:
                on_problem(Problem(shown, got.failure.message, skipped=False))
            if got.resume:
                reason = "not all of its pages were read: add it again to go on from there"
                on_problem(Problem(shown, reason, skipped=False))
            sources.append(Source(shown, got.path, got.conditions, got.resume, got.is_whole))
        yield sources


def preview(
    folder: Path, job: Import, on_problem: OnProblem, progress: Progress, show: Show
) -> Forecast | None:
    """Calls `show` for each source. Returns what the import would do, or None with no archive."""

    def shown(source: Source) -> Iterator[FactCheck]:
        first, count = [], 0
        for count, record in enumerate(source.records(job.options, on_problem), 1):
            if count <= _PREVIEWED_RECORDS:
                first.append(record)
            yield record
        show(source, first, count)

    rules = Rules.chosen(job.on_conflict, replace=job.replace, sync=job.sync)
    with _opened(job, None, on_problem, progress) as sources:
        by_name: dict[str, Iterator[FactCheck]] = {}
        for source in sources:
            name = job.name or source.name
            by_name[name] = chain(by_name.get(name, ()), shown(source))
        if (folder / database.FILE_NAME).exists():
            return Archive(folder).forecast(by_name, rules, on_problem)
        for _ in chain.from_iterable(by_name.values()):
            pass
    return None


def run_import(
    folder: Path, job: Import, on_problem: OnProblem, progress: Progress
) -> tuple[Archive, Changes]:
    """Store the records, creating the archive if needed, but do not embed them.

    Raises `InputError` if a source cannot be used. After any failure, the folder is as it was.
    """
    exists = (folder / database.FILE_NAME).exists()
    there_before = {path for path in (*folder.parents, folder, *folder.glob("*")) if path.exists()}
    if exists:
        _check_system(folder, job)
    else:
        load_system(job.system or "default", job.encoder)
    skipped: list[Problem] = []

    def report(problem: Problem) -> None:
        on_problem(problem)
        if problem.skipped:
            skipped.append(problem)

    def checked(records: Iterator[FactCheck], last: bool) -> Iterator[FactCheck]:
        for count, record in enumerate(records, 1):
            if count % 500 == 0:
                progress("reading", count, 0)
            yield record
        if last and job.strict and skipped:
            raise InputError(
                f"nothing was stored, because of --strict and {len(skipped):,} bad row(s)"
            )

    with _opened(job, folder if exists else None, on_problem, progress) as sources:
        by_name: dict[str, Iterator[FactCheck]] = {}
        for source in sources:
            records = checked(source.records(job.options, report), source is sources[-1])
            # A file with nothing usable fails here, before a model is downloaded for it.
            first = list(islice(records, 1)) if source is sources[0] else []
            name = job.name or source.name
            by_name[name] = chain(by_name.get(name, ()), first, records)
        archive = Archive.create(
            folder,
            system=job.system or "default",
            encoder=job.encoder,
            adapter=job.adapter,
            exist_ok=True,
        )
        for source in sources:
            if source.path and trust.is_open_feed(source.path):
                trust.note_open_feed(archive, without_credentials(job.name or source.name))
        try:
            changes = archive.add(
                by_name,
                replace=job.replace,
                on_conflict=job.on_conflict,
                sync=job.sync and all(source.is_whole for source in sources),
                embed=False,
                on_problem=on_problem,
                progress=progress,
            )
        except BaseException:
            if not exists and not len(archive):
                _undo_creation(folder, there_before)
            raise
    return archive, _remember_downloads(archive, job, sources, changes)


def _undo_creation(folder: Path, there_before: set[Path]) -> None:
    """Remove a new archive's own files, and then the folders that were made for it, if empty."""
    own = (f"{database.FILE_NAME}*", segments.FOLDER, database.LOCK, INDEXING_LOCK)
    for path in {path for pattern in own for path in folder.glob(pattern)} - there_before:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    for path in (folder, *folder.parents):
        if path not in there_before:
            with suppress(OSError):
                path.rmdir()


def _remember_downloads(
    archive: Archive, job: Import, sources: list[Source], changes: Changes
) -> Changes:
    for source in sources:
        if is_link(source.name):
            # Rows that were left out are still to be dealt with, even if the file is unchanged.
            conditions = {} if job.on_conflict == "keep" else source.conditions
            resume = {_RESUME: source.resume} if source.resume else {}
            archive.settings.set(_conditions_key(job, source.name), conditions | resume)
            if source.path is None:
                count = archive.count_from(without_credentials(job.name or source.name))
                changes = replace(changes, unchanged=changes.unchanged + count)
    return changes


def _check_system(folder: Path, job: Import) -> None:
    stored = Archive(folder).system
    if not (job.system or job.encoder or not job.adapter):
        return
    wanted = load_system(job.system, job.encoder) if job.system else stored
    encoders = [part.encoder for part in stored.recipe.dense.values()]
    models = {job.encoder, str(Path(job.encoder or "").resolve())}
    paths = [path for each in encoders for path in (each.model, first_path(each.model))]
    if (
        not wanted.has_name_of(stored)
        or (job.encoder and (len(encoders) != 1 or models.isdisjoint(paths)))
        or (not job.adapter and any(encoder.adapter for encoder in encoders))
    ):
        raise InputError(
            f"{folder} already has the system {stored.recipe.name} with its own encoders: leave "
            "out --system and --encoder, or change them with `dejacheck upgrade`"
        )
