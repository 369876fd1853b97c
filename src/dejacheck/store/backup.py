"""Copying a live archive."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dejacheck.cache import whole_folder
from dejacheck.errors import ArchiveError
from dejacheck.store import database, vectors


@contextmanager
def copy_of(folder: Path, target: Path) -> Iterator[Path]:
    """A scratch folder with both databases, which becomes `target` once the block ends well."""
    if target.exists():
        raise ArchiveError(f"{target} exists already: name a new folder for the backup")
    with whole_folder(target) as draft:
        # Records first: vectors are only ever added, so the later copy has all that they need.
        for name in (database.FILE_NAME, vectors.FILE_NAME):
            if (folder / name).exists():
                with (
                    database.explained(target),
                    closing(database.connect(folder / name)) as source,
                    closing(sqlite3.connect(draft / name)) as copy,
                ):
                    source.backup(copy)
        yield draft


def size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A writer may be sweeping.
            size += path.stat().st_size
    return size
