"""The posts that users gave feedback on. They are masked, and kept as long as tips are."""

import json
import time
from collections.abc import Iterable

from dejacheck.archive.store.personal.database import PersonalDatabase, stored_before
from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.text.masking import masked


def keep(personal: PersonalDatabase, posts: Iterable[tuple[str, str, int | None]]) -> None:
    """Each is a key, a text, and when that text was first stored, if it is a tip's."""
    now = int(time.time())
    rows = [(key, shown(text), stored or now) for key, text, stored in posts]
    with personal.write() as connection:
        connection.executemany("INSERT OR REPLACE INTO feedback_posts VALUES (?, ?, ?)", rows)
    expire(personal)


def shown(post: str) -> str:
    return masked(post.encode(errors="replace").decode())


def by_key(personal: PersonalDatabase, keys: list[str]) -> dict[str, str]:
    """Without those that have expired, even where the file cannot be written."""
    expire(personal)
    with personal.read() as connection:
        select = f"""SELECT post_key, text FROM feedback_posts
            WHERE post_key {IN_LIST} AND stored >= ?"""
        values = (json.dumps(keys), stored_before(connection, time.time()))
        return dict(connection.execute(select, values).fetchall())


def drop(personal: PersonalDatabase, key: str) -> None:
    if personal.exists:
        with personal.write() as connection:
            connection.execute("DELETE FROM feedback_posts WHERE post_key = ?", (key,))


def expire(personal: PersonalDatabase) -> None:
    if not personal.is_writable:
        return
    with personal.read() as connection:
        limit = stored_before(connection, time.time())
        old = column(connection, "SELECT 1 FROM feedback_posts WHERE stored < ? LIMIT 1", limit)
    if old:
        with personal.write() as connection:
            connection.execute("DELETE FROM feedback_posts WHERE stored < ?", (limit,))
