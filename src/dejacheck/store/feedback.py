"""Users' verdicts on whether a post and a fact-check are about the same claim."""

import hashlib

from dejacheck.errors import InputError
from dejacheck.records import Feedback
from dejacheck.store import fact_checks
from dejacheck.store.sqlite import Connection
from dejacheck.text.variants import variant_key


def _key(post: str) -> str:
    return hashlib.sha256(" ".join(post.casefold().split()).encode(errors="replace")).hexdigest()


def variant_digest(post: str) -> str:
    return hashlib.sha256(variant_key(post).encode(errors="replace")).hexdigest()


def give(connection: Connection, post: str, fact_check_id: str, same: bool) -> Feedback:
    if not post.strip():
        raise InputError("feedback needs the text of the post")
    if (record := fact_checks.current(connection, fact_check_id)) is None:
        raise InputError(f"no fact-check has the id {fact_check_id}")
    time = fact_checks.now()
    cursor = connection.execute(
        "INSERT OR REPLACE INTO feedback VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (_key(post), post, fact_check_id, same, time, record.claim_number, variant_digest(post)),
    )
    return Feedback(cursor.lastrowid or 0, post, fact_check_id, same, time)


def undo(connection: Connection, id: int) -> bool:
    return bool(connection.execute("DELETE FROM feedback WHERE id = ?", (id,)).rowcount)


def everything(connection: Connection, post: str | None = None) -> list[Feedback]:
    """Feedback on a claim whose id now belongs to another is left out, until it is restored.

    With `post`, only that on it and its variants is given.
    """
    rows = connection.execute(
        "SELECT feedback.id, post, fact_check, same, time FROM feedback "
        "LEFT JOIN fact_checks ON fact_checks.id = feedback.fact_check "
        "WHERE coalesce(fact_checks.claim_number = feedback.claim_number, true) "
        f"{'' if post is None else 'AND variant_key = ? '}ORDER BY feedback.id",
        () if post is None else (variant_digest(post),),
    )
    return [Feedback(id, text, record, bool(same), time) for id, text, record, same, time in rows]


def verdicts(connection: Connection, post: str) -> dict[int, bool]:
    """By the row of each fact-check that a user has judged for this post or a variant of it.

    The latest word counts.
    """
    select = (
        "SELECT row, same FROM feedback JOIN fact_checks ON fact_checks.id = feedback.fact_check "
        "WHERE variant_key = ? AND fact_checks.claim_number = feedback.claim_number "
        "ORDER BY feedback.id"
    )
    return {row: bool(same) for row, same in connection.execute(select, (variant_digest(post),))}
