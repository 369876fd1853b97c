"""Rows of Parquet files."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dejacheck.errors import InputError, missing_extra
from dejacheck.formats import files, frames
from dejacheck.formats.files import OnProblem
from dejacheck.records import Problem

SUFFIX = ".parquet"
_BATCH_ROWS = 256
_LEAST_CELL_BYTES = 8  # Millions of equal cells take next to no room in the file.


def check_installed() -> None:
    if not find_spec("pyarrow"):
        raise missing_extra("parquet", "a Parquet file")


def read_rows(path: Path, on_problem: OnProblem) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place and cells. Raises `InputError` for a broken file, or one too large."""
    check_installed()
    import pyarrow
    from pyarrow import parquet

    files.checked_size(path)
    try:
        with files.open_bytes(path) as stream, parquet.ParquetFile(stream) as file:
            names = []
            for column in file.schema_arrow:
                if "binary" in str(column.type):
                    reason = f"the column {column.name} holds bytes, and was not read"
                    on_problem(Problem(str(path), reason, skipped=False))
                elif not column.name.startswith("__index_level_"):  # pandas' row labels.
                    names.append(column.name)
            size, number = _LEAST_CELL_BYTES * file.metadata.num_rows * len(names), 0
            for batch in file.iter_batches(_BATCH_ROWS, columns=names):
                if (size := size + batch.nbytes) > files.SIZE_LIMIT:
                    raise files.TooLarge(path)
                for row in batch.to_pylist():
                    number += 1
                    yield f"{path}, row {number}", frames.plain(row)
    except (pyarrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise InputError(f"{path} is not a readable Parquet file: write it again") from error


def write_rows(path: Path, columns: Mapping[str, type], rows: Sequence[Sequence[Any]]) -> None:
    check_installed()
    from pyarrow import parquet

    with files.whole_file(path) as draft:
        parquet.write_table(frames.new_frame(columns, rows, "pyarrow"), draft)
