"""Jobs' results on the disk, so that they outlast a restart. An upload itself is never kept."""

import hashlib
import json
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dejacheck.archive.store.folder import size_of
from dejacheck.cache import cache_folder
from dejacheck.formats.files import whole_text_file

KEPT_SECONDS = 3600  # How long an ended job's result is kept.
_LONGEST_JOB = 7 * 24 * 3600  # Seconds after which a job that never ended is no server's.
_SUMMARY = "job.json"


class JobStore:
    """A folder for each job of one archive. They are in the cache, which a replica can write to."""

    def __init__(self, archive: Path) -> None:
        self._everyones = cache_folder() / "jobs"
        name = hashlib.sha256(bytes(archive.resolve())).hexdigest()[:16]
        self._own = self._everyones / name

    def folder(self, id: str) -> Path:
        return self._own / id

    def save(self, id: str, summary: dict[str, Any], files: Iterable[Path] = ()) -> None:
        """The `files` are moved into the job's folder."""
        self._everyones.mkdir(0o700, parents=True, exist_ok=True)
        self.folder(id).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.move(file, self.folder(id))
        with whole_text_file(self.folder(id) / _SUMMARY) as stream:
            json.dump(summary, stream)

    def summaries(self) -> Iterator[dict[str, Any]]:
        return filter(None, map(_summary, self._own.glob("*")))

    def drop(self, id: str) -> None:
        shutil.rmtree(self.folder(id), ignore_errors=True)

    def size(self) -> int:
        return size_of(self._own)

    def sweep(self) -> None:
        """Drop what is too old, also of archives whose server has not come back."""
        for folder in list(self._everyones.glob("*/*")):
            with suppress(OSError):
                ended = _summary(folder).get("ended")
                limit = ended + KEPT_SECONDS if ended else folder.stat().st_mtime + _LONGEST_JOB
                if time.time() > limit:
                    shutil.rmtree(folder)
                    folder.parent.rmdir()  # It fails while there are others.


def _summary(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _SUMMARY).read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}


def write_list(folder: Path, name: str, items: Iterable[tuple[str, Any]]) -> None:
    """Each item follows its kind, so that a page of one kind is found without parsing the rest."""
    with (folder / f"{name}.list").open("w", encoding="ascii") as stream:
        stream.writelines(f"{kind} {json.dumps(item)}\n" for kind, item in items)


def read_page(
    folder: Path, name: str, kinds: Collection[str], offset: int, limit: int
) -> tuple[int, list[Any]]:
    """How many items are of these kinds, or of any if none is given, and a page of them."""
    total, page = 0, []
    with suppress(FileNotFoundError), (folder / f"{name}.list").open(encoding="ascii") as stream:
        for kind, _, item in (line.partition(" ") for line in stream):
            if kind in kinds or not kinds:
                if offset <= total < offset + limit:
                    page.append(json.loads(item))
                total += 1
    return total, page
