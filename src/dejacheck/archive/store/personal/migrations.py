"""Bringing an inbox of an older format up to today's.

All the steps that are due run in one transaction, so a kill leaves the old format or the new one.
A step is never changed once it is released, and so it spells out its own tables.
"""

from collections.abc import Callable
from pathlib import Path

from dejacheck.archive.store.personal.format_2 import to_format_2
from dejacheck.archive.store.personal.format_3 import to_format_3
from dejacheck.archive.store.sqlite import Connection

STEPS: dict[int, Callable[[Connection, Path], None]] = {2: to_format_2, 3: to_format_3}
"""By the format that each one leads to."""
