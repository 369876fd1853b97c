"""The archive's SQLite file, which is the truth: all other files can be made again from it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dejacheck.errors import ArchiveError

FILE_NAME = "archive.sqlite"
FORMAT = 1
_APPLICATION_ID = 0x44454A41  # "DEJA"
_WAIT_SECONDS = 900

# A changed fact-check gets a new `row`, so an index of a range of rows never goes wrong: it only
# gathers `stale` rows. `edits` holds the fields that the user changed, which imports leave alone.
_SCHEMA = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE parts (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE fact_checks (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL, edits TEXT, data TEXT NOT NULL);
CREATE INDEX by_source ON fact_checks (source);
CREATE TABLE removed (id TEXT PRIMARY KEY);
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY AUTOINCREMENT, post_key TEXT NOT NULL, post TEXT NOT NULL,
    fact_check TEXT NOT NULL, same INTEGER NOT NULL, time TEXT NOT NULL,
    UNIQUE (post_key, fact_check));
CREATE TABLE segments (
    last_row INTEGER PRIMARY KEY, size INTEGER NOT NULL, file TEXT NOT NULL, dense TEXT NOT NULL);
CREATE TABLE stale (row INTEGER PRIMARY KEY)
"""

Connection = sqlite3.Connection


class Database:
    """Hands out transactions. Each has its own connection, so threads share nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / FILE_NAME).is_file():
            raise ArchiveError(
                f"there is no archive at {folder}: make one with `dejacheck add {folder} FILE`"
            )
        with self.read() as connection:
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise ArchiveError(
                f"{folder} has format {version}, which is newer than this dejacheck's ({FORMAT}): "
                "upgrade with `pip install --upgrade dejacheck`"
            )
        if application != _APPLICATION_ID:
            raise ArchiveError(f"{folder / FILE_NAME} is not an archive: restore it from a backup")

    @staticmethod
    def create(folder: Path, settings: dict[str, str], parts: dict[str, bytes]) -> None:
        """The file appears whole, or not at all. If another process is first, its file stays."""
        from filelock import FileLock

        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{FILE_NAME}.draft"
        with FileLock(folder / ".lock"), explained(folder):
            if (folder / FILE_NAME).exists():
                return
            for leftover in folder.glob(f"{draft.name}*"):
                leftover.unlink()
            with closing(sqlite3.connect(draft)) as connection:
                connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT}")
                connection.executescript(f"BEGIN; {_SCHEMA};")
                connection.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
                connection.executemany("INSERT INTO parts VALUES (?, ?)", parts.items())
                connection.commit()
                connection.execute("PRAGMA journal_mode = WAL")
            draft.rename(folder / FILE_NAME)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with explained(self.folder), closing(connect(self.folder / FILE_NAME)) as connection:
            yield connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which neither waits for a writer nor holds one up."""
        with self.connect() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.connect() as connection, writing(connection):
            yield connection


def connect(path: Path) -> Connection:
    # A read-only folder has no room for the files that let readers follow a writer.
    mode = "mode=rwc" if os.access(path.parent, os.W_OK) else "mode=ro&immutable=1"
    uri = f"{path.resolve().as_uri()}?{mode}"
    return sqlite3.connect(
        uri, uri=True, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )


@contextmanager
def writing(connection: Connection) -> Iterator[None]:
    """Writers take turns here. Nothing is kept unless the block ends well."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        remedies = {
            sqlite3.SQLITE_FULL: "free some disk space and run this again",
            sqlite3.SQLITE_IOERR: "check that the disk has space and run this again",
            sqlite3.SQLITE_BUSY: "another writer holds it, so try again later",
            sqlite3.SQLITE_READONLY: "this copy cannot be written to",
            sqlite3.SQLITE_CANTOPEN: "check the folder's permissions and the disk's space",
        }
        remedy = remedies.get(code, f"run `dejacheck check {folder}`, or restore a backup")
        raise ArchiveError(f"{folder}: {error}: {remedy}") from error


def get_setting(connection: Connection, key: str) -> str:
    found = connection.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return str(found[0]) if found else ""


def set_setting(connection: Connection, key: str, value: str) -> None:
    connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, value))
