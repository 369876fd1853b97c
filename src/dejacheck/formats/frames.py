"""Data frames of pandas, Polars and Arrow, and the values that their cells hold."""

import datetime as dt
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import narwhals.stable.v2 as nw

from dejacheck.errors import InputError, SetupError

_LIBRARIES = ("pandas", "polars", "pyarrow")
_TYPES = {str: nw.String, int: nw.Int64, float: nw.Float64, bool: nw.Boolean, dt.date: nw.Date}


def as_frame(given: Any) -> Any:
    """A frame that is in memory, or None for anything that is no frame."""
    try:
        frame = nw.from_native(given, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise InputError("two columns of the frame have the same name: rename one") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def rows_of(frame: Any) -> Iterator[dict[Any, Any]]:
    """A pandas index with a name, such as `id`, counts as a column."""
    index = nw.maybe_get_index(frame)
    if index is not None and all(index.names) and set(index.names).isdisjoint(frame.columns):
        frame = nw.from_native(frame.to_native().reset_index())
    yield from frame.iter_rows(named=True)


def plain(value: Any) -> Any:
    """As JSON would have it, but for bytes. Every kind of missing value becomes None."""
    if value is None or type(value).__name__ in {"NAType", "NaTType"}:
        return None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | int | bytes) else str(value)


def new_frame(
    columns: Mapping[str, type], rows: Sequence[Sequence[Any]], like: Any, sizes: Sequence[int] = ()
) -> Any:
    """A frame of the library that `like` names or belongs to.

    `sizes` says how many of the rows belong to each row of a frame `like`, whose pandas index
    they get. Raises `InputError` if it has another number of rows.
    """
    backend, model = like, None
    if not isinstance(like, str):
        model = nw.from_native(like, pass_through=True, allow_series=True)
        backend = getattr(model, "implementation", None)
    if str(backend) not in _LIBRARIES:
        raise InputError(f"`like` is a frame, or one of {', '.join(_LIBRARIES)}")
    if not find_spec(str(backend)):
        raise SetupError(f"this needs {backend}: install it, or name another library with `like`")
    data = {name: [row[at] for row in rows] for at, name in enumerate(columns)}
    if str(backend) == "pandas":
        frame = _of_pandas(columns, data)
    else:
        schema = {name: _TYPES[kind]() for name, kind in columns.items()}
        frame = nw.from_dict(data, schema, backend=backend).to_native()
    if isinstance(model, nw.DataFrame | nw.Series):
        if len(model) != len(sizes):
            raise InputError(f"there are {len(sizes):,} results for {len(model):,} rows of `like`")
        if (index := nw.maybe_get_index(model)) is not None:
            frame.index = index.repeat(sizes)
    return frame


def _of_pandas(columns: Mapping[str, type], data: Mapping[str, list[Any]]) -> Any:
    """With plain types, since a mask with pandas' own NA in it cannot select rows."""
    import pandas

    kinds = {float: "float64", bool: "bool", int: "Int64"}
    return pandas.DataFrame(
        {name: pandas.Series(data[name], dtype=kinds.get(kind)) for name, kind in columns.items()}
    )
