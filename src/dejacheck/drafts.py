"""Writing files and folders whole or not at all, with nothing left behind by a killed process."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = ".dejacheck-draft-"


@contextmanager
def lock_if_free(path: Path, *, wait: bool = False) -> Iterator[bool]:
    """Whether the lock was had. The system frees it when its process dies."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, timeout=-1 if wait else 0))
            had = True
        except Timeout:
            had = False
        yield had


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """An empty, hidden folder for the block. It first removes those whose process has died."""
    for work in parent.glob(f"{_PREFIX}*/work"):
        with suppress(OSError):
            with lock_if_free(work.parent / "lock") as abandoned:
                pass
            if abandoned:
                shutil.rmtree(work.parent)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX, ignore_cleanup_errors=True) as own,
        lock_if_free(Path(own) / "lock"),
    ):
        (Path(own) / "work").mkdir()
        yield Path(own) / "work"


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    """A scratch folder that becomes `target` once the block has ended well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_in(target.parent) as draft:
        yield draft
        try:
            draft.rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise another process finished first.
                raise
