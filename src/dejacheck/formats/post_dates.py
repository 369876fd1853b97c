"""The day on which a post was made, from its row."""

import datetime as dt
from collections.abc import Mapping
from functools import lru_cache

from dejacheck.formats import tables
from dejacheck.formats.columns import TIME_NAMES, Columns
from dejacheck.formats.dates import parse_date

_COLUMNS = Columns({"time": TIME_NAMES}, set(), {})


def date_of(row: Mapping[str, object]) -> dt.date | None:
    """None if no column with a usual name has one."""
    cells = (row[name] for name in _COLUMNS.options("time", row))
    texts = (tables.cell_text(cell) for cell in cells if not isinstance(cell, dict | list))
    return next(filter(None, map(_latest_reading, texts)), None)


@lru_cache(maxsize=1024)
def _latest_reading(text: str) -> dt.date | None:
    """03/04/2024 is taken as April: a later day can only make a fact-check count as older."""
    readings = {parse_date(text, order) for order in ("DMY", "MDY")} if text else set()
    tomorrow = dt.date.today() + dt.timedelta(days=1)
    return max((day for day in readings if day and day <= tomorrow), default=None)
