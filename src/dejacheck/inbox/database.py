"""The inbox's own SQLite file. Tips are personal data, so no other file holds any."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from dejacheck.archive import Archive
from dejacheck.errors import ArchiveError
from dejacheck.store.database import get_setting, set_setting
from dejacheck.store.sqlite import Connection, connect, explained, reading, run_statements, writing

FILE_NAME, FORMAT = "inbox.sqlite", 1
KEEP_DAYS = 180
DAY = 86_400
DONE, NEW, AGAIN, ONCE_EMBEDDED = range(4)
"""What is `due` for a wording: nothing, a story and an answer, or its answer again."""

# Times are seconds since 1970. A tip's `key` tells it when it comes again, and outlasts `forget`.
# `message` is its id in the app that it came from, and `waits` that its sender may get a reply now.
# A wording is a text with its trivial variants. Its `answers` are at least `possible`.
# A picture or a clip is part of its wording. `media` has its fingerprint, and the rows to search.
# `status` and `fact_check` of a story follow from its tips' answers and from the editors' columns:
# `name`, `note`, `decision`, `confirmed` (for the tips up to `confirmed_up_to`) and `rejected`.
# A story that `is_edited` is never merged into another but by an editor.
_SCHEMA = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE tips (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, key BLOB NOT NULL UNIQUE,
    story INTEGER NOT NULL, wording INTEGER NOT NULL, time INTEGER NOT NULL,
    stored INTEGER NOT NULL, channel TEXT NOT NULL, language TEXT NOT NULL, address TEXT NOT NULL,
    message TEXT NOT NULL, waits INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX tips_by_story ON tips (story, time, channel, language);
CREATE INDEX tips_by_wording ON tips (wording);
CREATE INDEX tips_by_time ON tips (time);
CREATE INDEX tips_by_stored ON tips (stored);
CREATE INDEX tips_by_address ON tips (address) WHERE address != '';
CREATE INDEX tips_that_wait ON tips (waits) WHERE waits;
CREATE TABLE forgotten (key BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE wordings (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, due INTEGER NOT NULL);
CREATE INDEX wordings_due ON wordings (due) WHERE due;
CREATE TABLE vectors (wording INTEGER NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX vectors_by_wording ON vectors (wording);
CREATE TABLE media (wording INTEGER PRIMARY KEY, frames BLOB NOT NULL, data TEXT NOT NULL);
CREATE TABLE links (link TEXT, wording INTEGER, PRIMARY KEY (link, wording)) WITHOUT ROWID;
CREATE TABLE answers (
    wording INTEGER, fact_check TEXT, probability REAL NOT NULL, is_match INTEGER NOT NULL,
    is_disputed INTEGER NOT NULL, PRIMARY KEY (wording, fact_check)) WITHOUT ROWID;
CREATE INDEX answers_by_fact_check ON answers (fact_check);
CREATE TABLE stories (
    id INTEGER PRIMARY KEY AUTOINCREMENT, leader INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'unanswered', fact_check TEXT, probability REAL,
    is_answerable INTEGER NOT NULL DEFAULT 0, flag TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', decision TEXT NOT NULL DEFAULT '',
    confirmed TEXT, confirmed_up_to INTEGER, is_edited INTEGER NOT NULL DEFAULT 0,
    has_no_claim INTEGER NOT NULL DEFAULT 0, announced INTEGER NOT NULL DEFAULT 0);
CREATE INDEX stories_by_fact_check ON stories (fact_check) WHERE fact_check IS NOT NULL;
CREATE INDEX stories_by_leader ON stories (leader);
CREATE TABLE rejected (story INTEGER, fact_check TEXT, PRIMARY KEY (story, fact_check));
CREATE TABLE replies (
    tip INTEGER, fact_check TEXT, state TEXT NOT NULL, due INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tip, fact_check));
CREATE INDEX replies_queued ON replies (due) WHERE state = 'queued';
CREATE TABLE events (
    id TEXT PRIMARY KEY, time INTEGER NOT NULL, due INTEGER NOT NULL, story INTEGER NOT NULL,
    kind TEXT NOT NULL)
"""


class Inbox:
    """Hands out transactions. The file is made when it is first written to."""

    def __init__(self, archive: Archive) -> None:
        self.archive, self.path = archive, archive.path / FILE_NAME

    @property
    def exists(self) -> bool:
        return self.path.exists()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with explained(self.archive.path), closing(connect(self.path)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            if (version := _format(connection)) > FORMAT:
                raise ArchiveError(f"{self.path} is from a newer dejacheck: upgrade it")
            if not version:
                self._create(connection)
            yield connection

    def _create(self, connection: Connection) -> None:
        from filelock import FileLock

        with FileLock(self.path.with_name(".inbox-creation.lock")):
            self.path.chmod(0o600)
            connection.execute("PRAGMA journal_mode = WAL")
            with writing(connection):
                if not _format(connection):
                    run_statements(connection, _SCHEMA)
                    connection.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if not self.exists:
            with closing(Connection(":memory:")) as empty:
                run_statements(empty, _SCHEMA)
                yield empty
            return
        with self.connect() as connection, reading(connection):
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.connect() as connection, writing(connection):
            yield connection


def _format(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def setting(connection: Connection, key: str, default: Any = None) -> Any:
    return json.loads(found) if (found := get_setting(connection, key)) else default


def remember(connection: Connection, key: str, value: Any) -> None:
    set_setting(connection, key, json.dumps(value))


def column(connection: Connection, select: str, *values: Any) -> list[Any]:
    """The first value of each row. A list among the `values` is for `IN_LIST`."""
    given = [json.dumps(value) if isinstance(value, list) else value for value in values]
    return [row[0] for row in connection.execute(select, given)]


IN_LIST = "IN (SELECT value FROM json_each(?))"


def preferences(
    inbox: Inbox, keep_days: int | None = None, approve_replies: bool | None = None
) -> dict[str, Any]:
    """The desk's choices, after any that are given have been stored."""
    given = {"keep_days": keep_days, "approve_replies": approve_replies}
    if changes := {key: value for key, value in given.items() if value is not None}:
        with inbox.write() as connection:
            for key, value in changes.items():
                remember(connection, key, value)
    with inbox.read() as connection:
        return {
            "keep_days": setting(connection, "keep_days", KEEP_DAYS),
            "approve_replies": setting(connection, "approve_replies", False),
        }
