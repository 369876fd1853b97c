"""Bringing an archive of an older format up to today's.

All the steps that are due run in one transaction, so a kill leaves the old format or the new one.
A step is never changed once it is released, and so it spells out its own tables.
"""

import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from dejacheck.archive.store.fact_checks import load, source_number
from dejacheck.archive.store.personal import feedback_posts
from dejacheck.archive.store.personal.database import PersonalDatabase
from dejacheck.archive.store.sqlite import (
    Connection,
    connect,
    copy_database,
    run_statements,
    wiped,
    writing,
)
from dejacheck.formats.ids import id_at
from dejacheck.search.recipes.migration import built_in_choice, migrate_recipe
from dejacheck.text.credentials import without_credentials
from dejacheck.text.variants import variant_digest

OLD_COPIES = "archive.format-*.sqlite"
_UNTIDY = "migrated but not vacuumed"


def _forget_credentials(connection: Connection) -> None:
    """Format 1 kept whole links, as the names of sources and with the dates of downloads."""
    for (source,) in connection.execute("SELECT DISTINCT source FROM fact_checks").fetchall():
        if (name := without_credentials(source)) != source:
            connection.execute("UPDATE fact_checks SET source = ? WHERE source = ?", (name, source))
    for (key,) in connection.execute("SELECT key FROM settings").fetchall():
        if without_credentials(key) != key:
            connection.execute("DELETE FROM settings WHERE key = ?", (key,))


def _to_format_2(connection: Connection) -> None:
    """Fact-checks keep their earlier versions, and may have several sources."""
    _forget_credentials(connection)
    connection.create_function("source_number", 1, source_number)
    connection.create_function("alias_of", 1, lambda data: id_at(load(data).url, load(data)))
    run_statements(
        connection,
        """
        CREATE TABLE versions (
            row INTEGER PRIMARY KEY, id TEXT NOT NULL, claim_number INTEGER NOT NULL,
            source INTEGER NOT NULL, data TEXT NOT NULL, edits TEXT, imported TEXT);
        INSERT INTO versions
            SELECT row, id, 0, source_number(source), data, edits, NULL FROM fact_checks;
        CREATE INDEX versions_by_id ON versions (id);
        CREATE TABLE ended (
            number INTEGER PRIMARY KEY, row INTEGER NOT NULL UNIQUE, reason TEXT NOT NULL,
            time TEXT NOT NULL);
        CREATE TABLE committed (last_row INTEGER NOT NULL);
        INSERT INTO committed
            SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'fact_checks';
        CREATE TABLE sources (number INTEGER PRIMARY KEY, name TEXT NOT NULL);
        INSERT INTO sources SELECT source_number(source), source FROM fact_checks GROUP BY source;
        CREATE TABLE given (id TEXT, source INTEGER, PRIMARY KEY (id, source)) WITHOUT ROWID;
        INSERT INTO given SELECT id, source FROM versions ORDER BY id;
        CREATE TABLE aliases (alias TEXT, id TEXT, PRIMARY KEY (alias, id)) WITHOUT ROWID;
        INSERT INTO aliases SELECT alias_of(data), id FROM versions
            WHERE CASE WHEN edits IS NOT NULL THEN alias_of(data) != id END;
        DROP TABLE fact_checks;
        CREATE VIEW fact_checks AS SELECT * FROM versions
            WHERE row <= (SELECT last_row FROM committed) AND row NOT IN (SELECT row FROM ended);
        ALTER TABLE feedback RENAME TO old_feedback;
        CREATE TABLE feedback (
            id INTEGER PRIMARY KEY AUTOINCREMENT, post_key TEXT NOT NULL, post TEXT NOT NULL,
            fact_check TEXT NOT NULL, same INTEGER NOT NULL, time TEXT NOT NULL,
            claim_number INTEGER NOT NULL, UNIQUE (post_key, fact_check, claim_number));
        UPDATE sqlite_sequence SET name = 'feedback' WHERE name = 'old_feedback';
        INSERT INTO feedback SELECT *, 0 FROM old_feedback;
        DROP TABLE old_feedback
        """,
    )


def _to_format_3(connection: Connection) -> None:
    """Feedback holds for the variants of its post."""
    connection.create_function("variant_digest", 1, variant_digest)
    run_statements(
        connection,
        """
        ALTER TABLE feedback ADD COLUMN variant_key TEXT;
        UPDATE feedback SET variant_key = variant_digest(post);
        CREATE INDEX feedback_by_variant ON feedback (variant_key)
        """,
    )


def _to_format_4(connection: Connection) -> None:
    """An archive has sources to refresh. It may also have an inbox, in a file of its own."""
    run_statements(
        connection,
        """
        CREATE TABLE feeds (
            id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, data TEXT NOT NULL);
        CREATE TABLE feed_pages (
            feed INTEGER, url TEXT, stamp TEXT NOT NULL, conditions TEXT NOT NULL,
            time INTEGER NOT NULL, PRIMARY KEY (feed, url)) WITHOUT ROWID
        """,
    )


def _to_format_5(connection: Connection) -> None:
    """Feedback's posts move to inbox.sqlite, and fewer of their variants share a key.

    The posts are committed there first, so a kill leaves them in both files and never in neither.
    """
    (_, _, path) = connection.execute("PRAGMA database_list").fetchone()
    personal = PersonalDatabase(Path(path).parent)
    posts = connection.execute("SELECT post_key, post FROM feedback WHERE post != ''").fetchall()
    if posts or personal.exists:
        feedback_posts.keep(personal, [(key, text, None) for key, text in posts])
    connection.create_function("variant_digest", 1, variant_digest)
    run_statements(
        connection,
        """
        UPDATE feedback SET variant_key = variant_digest(post) WHERE post != '';
        ALTER TABLE feedback DROP COLUMN post
        """,
    )


def _to_format_6(connection: Connection) -> None:
    """Only a verifier gives probabilities, and a built-in system follows the installed version."""
    (stored,) = connection.execute("SELECT value FROM settings WHERE key = 'system'").fetchone()
    recipe = json.loads(stored)
    parts = dict(connection.execute("SELECT name, data FROM parts").fetchall())
    if not recipe.get("verifier"):  # The user's thresholds were for a calibration of scores.
        connection.execute("DELETE FROM settings WHERE key = 'thresholds'")
    choice = built_in_choice(recipe)
    migrate_recipe(recipe, parts)
    settings = {"system": json.dumps(recipe), "built_in": json.dumps(choice) if choice else ""}
    connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", settings.items())
    connection.execute("DELETE FROM parts")
    connection.executemany("INSERT INTO parts VALUES (?, ?)", parts.items())


def _to_format_7(connection: Connection) -> None:
    """A feed's pages are known by their guids, and may wait for an editor."""
    run_statements(
        connection,
        """
        CREATE TABLE feed_marks (
            feed INTEGER, mark TEXT, url TEXT NOT NULL, PRIMARY KEY (feed, mark)) WITHOUT ROWID;
        CREATE TABLE waiting_pages (
            id INTEGER PRIMARY KEY AUTOINCREMENT, feed INTEGER NOT NULL, url TEXT NOT NULL,
            doubt TEXT NOT NULL, data TEXT NOT NULL, is_rejected INTEGER NOT NULL DEFAULT 0,
            UNIQUE (feed, url))
        """,
    )


STEPS: dict[int, Callable[[Connection], None]] = {
    2: _to_format_2,
    3: _to_format_3,
    4: _to_format_4,
    5: _to_format_5,
    6: _to_format_6,
    7: _to_format_7,
}
"""By the format that each one leads to."""


def bring_up_to_date(path: Path, *, keep_copy: bool = True) -> None:
    with closing(connect(path)) as connection:
        if _format(connection) < max(STEPS):
            with writing(connection):
                _migrate(connection, path, keep_copy)
        if connection.execute("SELECT 1 FROM settings WHERE key = ?", (_UNTIDY,)).fetchone():
            _tidy(connection, path.parent)


def _format(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: Connection, path: Path, keep_copy: bool) -> None:
    start = _format(connection)
    if start == max(STEPS):  # Another process was first.
        return
    if keep_copy:
        _keep_copy(path, start)
    for version in range(start + 1, max(STEPS) + 1):
        STEPS[version](connection)
    connection.execute(f"PRAGMA user_version = {max(STEPS)}")
    connection.execute("INSERT OR REPLACE INTO settings VALUES (?, '')", (_UNTIDY,))


def _keep_copy(path: Path, version: int) -> None:
    """The release that wrote the database can open this copy of it. `_tidy` blanks its posts."""
    target = path.with_name(OLD_COPIES.replace("*", str(version)))
    draft = path.with_name(f".{target.name}")
    for leftover in path.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    copy_database(path, draft)
    if version == 1:
        with closing(connect(draft)) as copy:
            _forget_credentials(copy)
            copy.execute("VACUUM")
    draft.replace(target)


def _tidy(connection: Connection, folder: Path) -> None:
    """Deleted text stays in a file until it is wiped. If that fails, the next open does it."""
    done = [_blank_posts(copy) for copy in folder.glob(OLD_COPIES)]
    if wiped(connection, seconds=1) and all(done):
        connection.execute("DELETE FROM settings WHERE key = ?", (_UNTIDY,))


def _blank_posts(copy: Path) -> bool:
    """Personal data is in inbox.sqlite alone, where it expires and can be erased."""
    with closing(connect(copy)) as connection:
        if _format(connection) >= 5:
            return True
        connection.execute("UPDATE feedback SET post = ''")
        return wiped(connection, seconds=1)
