"""Erasing tips, when someone asks for it and when they are too old."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from dejacheck.archive.store.personal import feedback_posts
from dejacheck.archive.store.personal.database import DAY, note_erasure, stored_before, wipe
from dejacheck.archive.store.personal.keys import Keys
from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection, checkpoint
from dejacheck.desk.inbox import chats, stories, tallies, wordings
from dejacheck.desk.inbox.database import Inbox
from dejacheck.drafts import sweep_scratch
from dejacheck.errors import InputError
from dejacheck.text.about_files import without_file
from dejacheck.text.addresses import addresses_in
from dejacheck.text.variants import variant_digest

EVENT_SECONDS = DAY
_REDELIVERY_SECONDS = 8 * DAY  # WhatsApp tries to deliver a message for seven days.
_LONGEST_SEND = 60  # Seconds after which a reply that is still `sending` has been interrupted.
_WAIT_FOR_READERS = 5.0  # Seconds that `forget` waits for other connections to finish.
_BRIEF_WAIT = 0.1  # Seconds that `expire` waits for them.
_HAS_NO_TIPS = "NOT EXISTS (SELECT 1 FROM tips WHERE chat = chats.id)"


@dataclass(frozen=True)
class Forgotten:
    """`wiped` is false while another program's read of the inbox keeps a copy on the disk."""

    erased: int
    wiped: bool


def forget(
    inbox: Inbox, ids: Sequence[str] = (), senders: Sequence[str] = (), *, story: int | None = None
) -> Forgotten:
    """Erase the tips with these ids or from these senders, and any feedback on their texts.

    A digest of each tip stays, so that importing the same file cannot bring it back. Raises
    `InputError`, and erases nothing, if an id is unknown or not in the given `story`, if no tip
    fits, or if a sender is ambiguous.
    """
    if not (ids or any(map(addresses_in, senders))):
        raise InputError("name a tip or a sender to forget")
    with inbox.write() as connection:
        select = f"SELECT id FROM tips WHERE id {IN_LIST}"
        if unknown := set(ids) - set(column(connection, select, list(ids))):
            raise InputError(f"there is no tip {unknown.pop()}, so nothing was erased")
        if story and (moved := column(connection, f"{select} AND story != ?", list(ids), story)):
            raise InputError(f"story {story} has no tip {moved[0]}")
        numbers = set(column(connection, f"SELECT number FROM tips WHERE id {IN_LIST}", list(ids)))
        silent: list[int] = []
        for sender in senders:
            numbers |= _tips_from(connection, sender)
            silent += _chats_at(connection, sender)
        if not (numbers or silent):
            raise InputError(
                "no tip is from that sender, so nothing was erased: "
                "give their number, their e-mail address, or their name in a chat"
            )
        theirs = column(connection, f"SELECT chat FROM tips WHERE number {IN_LIST}", [*numbers])
        _forget(inbox, connection, [*numbers])
        _erase_chats(connection, f"id {IN_LIST}", [*filter(None, theirs), *silent])
        note_erasure(connection)
    sweep_scratch()  # A killed server may have left an upload with these tips.
    with inbox.file.connect() as connection:
        return Forgotten(len(numbers), wipe(connection, seconds=_WAIT_FOR_READERS))


def forget_sender(inbox: Inbox, connection: Connection, chat: chats.Chat, phone: str) -> None:
    """Erase what a chat's sender has sent, also in groups and, by their `phone`, in files.

    The chat itself stays until the bot has told them so, and `expire` then erases it.
    """
    own = chats.of_same_sender(connection, chat)
    numbers = set(column(connection, f"SELECT number FROM tips WHERE chat {IN_LIST}", own))
    if phone:
        in_files = f"SELECT number FROM tips WHERE chat IS NULL AND number {IN_LIST}"
        numbers.update(column(connection, in_files, [*_tips_from(connection, f"+{phone}")]))
    if numbers:
        _forget(inbox, connection, [*numbers])
        note_erasure(connection)
    column(connection, f"DELETE FROM replies WHERE chat {IN_LIST}", own)
    _erase_chats(connection, f"id {IN_LIST} AND id != ?", own, chat.id)
    chats.change(connection, chat.id, is_erased=1, is_greeted=0, is_stopped=0, album="")


def _forget(inbox: Inbox, connection: Connection, numbers: list[int]) -> None:
    keep = f"INSERT OR IGNORE INTO forgotten SELECT key FROM tips WHERE number {IN_LIST}"
    column(connection, keep, numbers)
    tallies.keep_counts(connection, numbers, with_names=False)
    # The feedback goes first: after a kill, the tips are still there to be forgotten again.
    _erase_feedback(inbox, connection, _erase(connection, numbers))


def _chats_at(connection: Connection, sender: str) -> list[int]:
    """Someone who has only greeted a bot has a chat, and no tip."""
    numbers = [address.local or address.whole.lstrip("+") for address in addresses_in(sender)]
    return column(connection, f"SELECT id FROM chats WHERE address {IN_LIST}", numbers)


def _tips_from(connection: Connection, sender: str) -> set[int]:
    """A name or a national number is refused if it fits more than one person."""
    keys, numbers = Keys(connection), set()

    def having(digests: list[bytes]) -> list[tuple[int, bytes | None]]:
        select = f"SELECT tip, owner FROM senders WHERE digest IN ({', '.join('?' * len(digests))})"
        return connection.execute(select, digests).fetchall()

    for address in addresses_in(sender):
        sure, likely = having(keys.surely(address)), having(keys.perhaps(address))
        if len({owner for _, owner in likely if owner}) > 1:
            raise InputError(
                "several senders fit that, so nothing was erased: "
                "give a number with its plus and country code, or an e-mail address"
            )
        numbers |= {tip for tip, _ in (*sure, *likely)}
    return numbers


def older_than(inbox: Inbox, days: int) -> dict[str, int]:
    """How many `tips` and `feedback_posts` would be erased if they were kept for so many days."""
    limit = time.time() - days * DAY if days else 0
    with inbox.read() as connection:
        return {
            table: column(connection, f"SELECT count(*) FROM {table} WHERE stored < ?", limit)[0]
            for table in ("tips", "feedback_posts")
        }


def expire(inbox: Inbox) -> None:
    """Erase the tips past `keep_days`, counted from their storing so that old exports load."""
    if not inbox.file.is_writable:
        return
    feedback_posts.expire(inbox.file)
    now = time.time()
    with inbox.read() as connection:
        limit = stored_before(connection, now)
        old = column(connection, "SELECT number FROM tips WHERE stored < ?", limit)
        told = f"""is_erased AND {_HAS_NO_TIPS}
            AND NOT EXISTS (SELECT 1 FROM replies WHERE chat = chats.id
            AND (state = 'queued' OR state = 'sending' AND sent > {now - _LONGEST_SEND}))"""
        quiet = f"last_heard < {limit} AND {_HAS_NO_TIPS}"
        stale = {
            "events": f"time < {now - EVENT_SECONDS}",
            "heard": f"tip IS NULL AND time < {now - _REDELIVERY_SECONDS}",
            "replies": f"tip IS NULL AND created < {limit}",
        }
        asked = [*stale.items(), ("chats", told), ("chats", quiet)]
        is_due = any(column(connection, f"SELECT 1 FROM {t} WHERE {w} LIMIT 1") for t, w in asked)
    if old or is_due:
        with inbox.write() as connection:
            rows = f"SELECT key FROM tips WHERE number {IN_LIST}"
            column(connection, f"DELETE FROM sheet_rows WHERE tip_key IN ({rows})", old)
            tallies.keep_counts(connection, old, with_names=True)
            _erase(connection, old)
            for where in (told, quiet):
                _erase_chats(connection, where)
            for table, where in stale.items():
                connection.execute(f"DELETE FROM {table} WHERE {where}")
    with inbox.file.connect() as connection:
        if old or is_due:
            checkpoint(connection, _BRIEF_WAIT)
        wipe(connection, seconds=_BRIEF_WAIT)


def _erase(connection: Connection, numbers: list[int]) -> set[str]:
    """Returns the digests of the texts that no tip has any longer."""
    touched, used = (
        column(connection, f"SELECT DISTINCT {name} FROM tips WHERE number {IN_LIST}", numbers)
        for name in ("story", "wording")
    )
    captions = f"SELECT text FROM tips WHERE number {IN_LIST} AND unread != '' AND text != ''"
    digests = set(map(variant_digest, column(connection, captions, numbers)))
    column(connection, f"DELETE FROM tips WHERE number {IN_LIST}", numbers)
    for table in ("replies", "senders", "downloads", "picks", "sender_days"):
        column(connection, f"DELETE FROM {table} WHERE tip {IN_LIST}", numbers)
    column(connection, f"UPDATE heard SET tip = NULL WHERE tip {IN_LIST}", numbers)
    stories.restate(connection, touched)
    return digests | wordings.drop_unused(connection, used)


def _erase_chats(connection: Connection, where: str, *values: object) -> None:
    """Those that meet an SQL condition, unless they still have tips."""
    delete = f"DELETE FROM chats WHERE {where} AND {_HAS_NO_TIPS} RETURNING id"
    gone = column(connection, delete, *values)
    column(connection, f"DELETE FROM replies WHERE chat {IN_LIST}", gone)


def _erase_feedback(inbox: Inbox, connection: Connection, digests: set[str]) -> None:
    """archive.sqlite holds only the verdicts on posts, and the inbox holds their texts."""
    posts = connection.execute("SELECT post_key, text FROM feedback_posts").fetchall()
    keys = [key for key, text in posts if variant_digest(without_file(text)) in digests]
    column(connection, f"DELETE FROM feedback_posts WHERE post_key {IN_LIST}", keys)
    inbox.archive.erase_feedback(keys, digests)
