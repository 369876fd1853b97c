"""Copying a live archive."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dejacheck.cache import whole_folder
from dejacheck.errors import ArchiveError
from dejacheck.store import database, segments, vectors


@contextmanager
def copy_of(folder: Path, target: Path) -> Iterator[Path]:
    """A scratch copy, which becomes `target` once the block ends well.

    It lacks any index file that a writer swept away meanwhile, which the block must make good.
    """
    if target.exists():
        raise ArchiveError(f"{target} exists already: name a new folder for the backup")
    with whole_folder(target) as draft:
        _copy_database(folder / database.FILE_NAME, draft)
        with database.Database(draft).read() as connection:
            names = segments.files(connection)
        (draft / segments.FOLDER).mkdir()
        for name in names:
            with suppress(FileNotFoundError):
                shutil.copyfile(folder / segments.FOLDER / name, draft / segments.FOLDER / name)
        # Vectors are only ever added, so this later copy has all that the records need.
        if (folder / vectors.FILE_NAME).exists():
            _copy_database(folder / vectors.FILE_NAME, draft)
        yield draft


def _copy_database(path: Path, folder: Path) -> None:
    with (
        database.explained(path.parent),
        closing(database.connect(path)) as source,
        closing(sqlite3.connect(folder / path.name)) as copy,
    ):
        source.backup(copy)


def size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A writer may be sweeping.
            size += path.stat().st_size
    return size
