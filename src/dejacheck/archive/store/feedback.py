"""Users' verdicts on whether a post and a fact-check are about the same claim.

A verdict lasts, under digests of its post. The post's text is personal data, so it is kept with the
tips, and expires as they do.
"""

import hashlib
from collections.abc import Collection, Sequence

from dejacheck.archive.store import fact_checks
from dejacheck.archive.store.database import Database
from dejacheck.archive.store.personal import feedback_posts
from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.errors import InputError
from dejacheck.records import Feedback, FeedbackOnTip
from dejacheck.text.variants import variant_digest


def _key(post: str) -> str:
    return hashlib.sha256(" ".join(post.casefold().split()).encode(errors="replace")).hexdigest()


def give(database: Database, post: str, fact_check_id: str, same: bool) -> Feedback:
    """Raises `InputError` for a blank post or an unknown fact-check."""
    if not post.strip():
        raise InputError("feedback needs the text of the post")
    time = fact_checks.now()
    with database.write() as connection:
        if not (id := _insert(connection, post, fact_check_id, same, time)):
            raise InputError(f"no fact-check has the id {fact_check_id}")
    feedback_posts.keep(database.personal, [(_key(post), post, None)])
    return Feedback(id, feedback_posts.shown(post), fact_check_id, same, time)


def give_on_tips(database: Database, items: Sequence[FeedbackOnTip]) -> list[int]:
    """The id of each. It is 0 if the fact-check is gone, or if someone has said the same."""
    ids, time = [], fact_checks.now()
    with database.write() as connection:
        for post, fact_check_id, same, _ in items:
            record = fact_checks.current(connection, fact_check_id)
            is_known = record and verdicts(connection, post).get(record.row) == same
            ids.append(0 if is_known else _insert(connection, post, fact_check_id, same, time))
    given = [item for item, id in zip(items, ids, strict=True) if id]
    feedback_posts.keep(database.personal, [(_key(i.post), i.post, i.stored) for i in given])
    return ids


def _insert(connection: Connection, post: str, fact_check_id: str, same: bool, time: str) -> int:
    """0 for an unknown fact-check."""
    if (record := fact_checks.current(connection, fact_check_id)) is None:
        return 0
    cursor = connection.execute(
        "INSERT OR REPLACE INTO feedback VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        (_key(post), fact_check_id, same, time, record.claim_number, variant_digest(post)),
    )
    return cursor.lastrowid or 0


def undo(database: Database, id: int) -> bool:
    """Returns whether there was feedback with this id."""
    with database.write() as connection:
        delete = "DELETE FROM feedback WHERE id = ? RETURNING post_key"
        if not (keys := connection.execute(delete, (id,)).fetchall()):
            return False
        others = connection.execute("SELECT 1 FROM feedback WHERE post_key = ?", keys[0]).fetchall()
    if not others:
        feedback_posts.drop(database.personal, keys[0][0])
    return True


def erase(database: Database, post_keys: Collection[str], digests: Collection[str]) -> None:
    """Delete the feedback on these posts and variants. It takes no lock if there is none."""
    theirs = f"FROM feedback WHERE post_key {IN_LIST} OR variant_key {IN_LIST}"
    with database.read() as connection:
        has_any = column(connection, f"SELECT 1 {theirs}", [*post_keys], [*digests])
    if has_any:
        with database.write() as connection:
            column(connection, f"DELETE {theirs}", [*post_keys], [*digests])


def everything(database: Database, post: str | None = None) -> list[Feedback]:
    """Feedback on a claim whose id now belongs to another is left out, until it is restored.

    With `post`, only that on it and its variants is given.
    """
    with database.read() as connection:
        rows = connection.execute(
            "SELECT feedback.id, post_key, fact_check, same, time FROM feedback "
            "LEFT JOIN fact_checks ON fact_checks.id = feedback.fact_check "
            "WHERE coalesce(fact_checks.claim_number = feedback.claim_number, true) "
            f"{'' if post is None else 'AND variant_key = ? '}ORDER BY feedback.id",
            () if post is None else (variant_digest(post),),
        ).fetchall()
    texts = feedback_posts.by_key(database.personal, [row[1] for row in rows]) if rows else {}
    return [
        Feedback(id, texts.get(key, ""), record, bool(same), time)
        for id, key, record, same, time in rows
    ]


def verdicts(connection: Connection, post: str) -> dict[int, bool]:
    """By the row of each fact-check that a user has judged for this post or a variant of it.

    The latest feedback counts.
    """
    select = (
        "SELECT row, same FROM feedback JOIN fact_checks ON fact_checks.id = feedback.fact_check "
        "WHERE variant_key = ? AND fact_checks.claim_number = feedback.claim_number "
        "ORDER BY feedback.id"
    )
    return {row: bool(same) for row, same in connection.execute(select, (variant_digest(post),))}
