"""Telling an inbox from a copy of it, which must not send what the original may have sent.

The seal is an empty hidden file. The inbox records its name and the time at which the system last
changed it, which no copying program can set. It is made anew for each reply, so an older
inbox.sqlite that is put back into its own folder does not fit it either.
"""

import secrets
from pathlib import Path

from dejacheck.archive.store.personal.queries import column, remember, setting
from dejacheck.archive.store.sqlite import Connection

_PREFIX = ".inbox-seal-"


def is_whole(connection: Connection, folder: Path) -> bool:
    """Whether the seal is the one that this inbox made, so that the inbox is not a copy."""
    name, changed = setting(connection, "seal", ("", 0))
    try:
        return bool(name and (folder / name).stat().st_ctime_ns == changed)
    except FileNotFoundError:
        return False


def renew(connection: Connection, folder: Path) -> Path | None:
    """Gives the earlier seal, which the caller removes once the transaction is committed."""
    name, _ = setting(connection, "seal", ("", 0))
    earlier = None
    for path in folder.glob(f"{_PREFIX}*"):
        if path.name == name:
            earlier = path
        else:
            path.unlink(missing_ok=True)
    new = folder / f"{_PREFIX}{secrets.token_hex(8)}"
    new.touch()
    remember(connection, "seal", (new.name, new.stat().st_ctime_ns))
    return earlier


def notice_a_copy(connection: Connection, folder: Path) -> None:
    """In a copy, replies to the tips that came with it are held until an editor releases them.

    Greetings and the like are dropped.
    """
    if is_whole(connection, folder):
        return
    connection.execute(
        """UPDATE replies
        SET state = iif(fact_check IS NULL AND NOT is_approved, 'cancelled', 'held')
        WHERE state IN ('queued', 'waiting', 'expired')"""
    )
    (last,) = column(connection, "SELECT coalesce(max(number), 0) FROM tips")
    remember(connection, "copied_up_to", last)
    renew(connection, folder)
