"""An archive's inbox and its settings."""

import datetime as dt
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.archive.store.personal import seal
from dejacheck.archive.store.personal.database import KEEP_DAYS
from dejacheck.archive.store.personal.queries import remember, setting
from dejacheck.archive.store.sqlite import Connection
from dejacheck.errors import InputError
from dejacheck.text.language import language_code

_DEFAULTS = {"keep_days": KEEP_DAYS, "approve_replies": True, "offer_choices": True, "language": ""}


class Inbox:
    """Opens transactions on inbox.sqlite. archive/store/personal/schema.py explains the tables.

    `editor` is the name under which the stories' histories record what is done through it.
    """

    def __init__(self, archive: Archive, editor: str = "") -> None:
        self.archive, self.file, self.editor = archive, archive.personal_data, editor
        self.path = self.file.path
        self.next_retry = 0.0
        """The `time.monotonic` before which the tips that a plugin failed on are left alone."""

    @property
    def exists(self) -> bool:
        return self.file.exists

    def read(self) -> AbstractContextManager[Connection]:
        return self.file.read()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.file.write() as connection:
            seal.notice_a_copy(connection, self.path.parent)
            yield connection


def tick(connection: Connection) -> int:
    """Advance the counter of tips joining stories, which shows what an editor has not yet seen."""
    remember(connection, "clock", now := int(setting(connection, "clock", 0)) + 1)
    return now


def moment(seconds: int) -> str:
    return (dt.datetime(1970, 1, 1, tzinfo=dt.UTC) + dt.timedelta(seconds=seconds)).isoformat()


def preferences_in(connection: Connection) -> dict[str, Any]:
    return {key: setting(connection, key, default) for key, default in _DEFAULTS.items()}


def preferences(
    inbox: Inbox,
    keep_days: int | None = None,
    approve_replies: bool | None = None,
    offer_choices: bool | None = None,
    language: str | None = None,
) -> dict[str, Any]:
    """Store the settings that are given, and return all of them.

    `language` is the bots' for a sender whose own is not known. If it is empty, they guess.
    """
    if language and not (language := language_code(language)):
        raise InputError("not a language code, such as pt", field="language")
    given = {
        "keep_days": keep_days,
        "approve_replies": approve_replies,
        "offer_choices": offer_choices,
        "language": language,
    }
    if changes := {key: value for key, value in given.items() if value is not None}:
        with inbox.write() as connection:
            for key, value in changes.items():
                remember(connection, key, value)
    with inbox.read() as connection:
        return preferences_in(connection)
