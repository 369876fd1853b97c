"""The step from inbox format 1 to 2."""

import json
import stat
from pathlib import Path

from dejacheck.archive.store.personal import seal
from dejacheck.archive.store.personal.keys import Keys, unread_wording
from dejacheck.archive.store.personal.queries import column, remember
from dejacheck.archive.store.personal.schema import AGAIN, DONE, NEW
from dejacheck.archive.store.sqlite import Connection, run_statements
from dejacheck.text.links import canonical_link, find_links
from dejacheck.text.masking import is_personal, masked, personal_values

_TABLES_OF_FORMAT_2 = """
ALTER TABLE tips ADD COLUMN unread TEXT NOT NULL DEFAULT '';
ALTER TABLE tips ADD COLUMN joined INTEGER NOT NULL DEFAULT 0;
UPDATE tips SET joined = number;
CREATE INDEX tips_of_bots ON tips (story) WHERE message != '';
CREATE TABLE senders (
    digest BLOB, tip INTEGER, owner BLOB, PRIMARY KEY (tip, digest)) WITHOUT ROWID;
CREATE TABLE sheet_rows (
    row BLOB, sheet TEXT, tip_key BLOB NOT NULL, PRIMARY KEY (row, sheet)) WITHOUT ROWID;
CREATE INDEX sheet_rows_by_sheet ON sheet_rows (sheet);
CREATE TABLE downloads (tip INTEGER PRIMARY KEY, file TEXT NOT NULL, due INTEGER NOT NULL);
CREATE TABLE merges (
    id INTEGER PRIMARY KEY AUTOINCREMENT, story INTEGER NOT NULL, data TEXT NOT NULL);
CREATE INDEX merges_by_story ON merges (story);
CREATE TABLE approvals (
    story INTEGER, wording INTEGER, fact_check TEXT NOT NULL, text TEXT,
    PRIMARY KEY (story, wording));
ALTER TABLE replies ADD COLUMN is_approved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE replies ADD COLUMN text TEXT;
CREATE INDEX replies_held ON replies (tip) WHERE state = 'held';
CREATE TABLE feedback_posts (post_key TEXT PRIMARY KEY, text TEXT NOT NULL, stored INTEGER NOT NULL)
"""
_YEAR_1980 = 315_532_800
_YEAR_2100 = 4_102_444_800


def to_format_2(connection: Connection, path: Path) -> None:
    """Replies wait for an editor, wordings are told apart, and no field shows a sender."""
    run_statements(connection, _TABLES_OF_FORMAT_2)
    keys = Keys(connection)
    _mend_times(connection)
    _mask_senders(connection, keys)
    _set_unread_tips_apart(connection)
    _key_wordings(connection, keys)
    _mend_stories(connection)
    _move_to_approved_replies(connection, path)
    (last,) = column(connection, "SELECT coalesce(max(number), 0) FROM tips")
    remember(connection, "clock", last)


def _mend_times(connection: Connection) -> None:
    """A time in milliseconds is read as such. One that cannot be a tip's is that of its storing."""
    connection.execute(
        """UPDATE tips SET time = iif(time / 1000 BETWEEN ?1 AND ?2, time / 1000, stored)
        WHERE time NOT BETWEEN ?1 AND ?2""",
        (_YEAR_1980, _YEAR_2100),
    )


def _mask_senders(connection: Connection, keys: Keys) -> None:
    select = "SELECT number, id, key, channel, address FROM tips"
    for number, id, key, channel, address in connection.execute(select).fetchall():
        fields = [address, *filter(is_personal, (id, channel))]
        rows = [(digest, number, owner) for digest, owner in keys.of_sender(fields)]
        connection.executemany("INSERT INTO senders VALUES (?, ?, ?)", rows)
        if is_personal(id):
            update = "UPDATE tips SET id = ? WHERE number = ?"
            connection.execute(update, (f"t{key.hex()[:16]}", number))
        if is_personal(channel):
            update = "UPDATE tips SET channel = ? WHERE number = ?"
            connection.execute(update, (masked(channel), number))


def _set_unread_tips_apart(connection: Connection) -> None:
    """They all had the wording "", and so one story and its answer."""
    select = """SELECT number, key, story FROM tips
        WHERE trim(text) = '' AND wording NOT IN (SELECT wording FROM media) ORDER BY number DESC"""
    for number, key, story in connection.execute(select).fetchall():
        wording = _new_wording(connection, unread_wording(key), DONE)
        others = "SELECT 1 FROM tips WHERE story = ? AND number != ? LIMIT 1"
        if column(connection, others, story, number):
            story = _new_story(connection, wording)
        connection.execute(
            """UPDATE stories SET status = iif(decision = '', 'unread', decision), confirmed = NULL,
            fact_check = NULL, probability = NULL, is_answerable = 0, has_no_claim = 0
            WHERE id = ?""",
            (story,),
        )
        connection.execute(
            """UPDATE tips SET story = ?, wording = ?, waits = 0, unread = 'its file was not read'
            WHERE number = ?""",
            (story, wording, number),
        )


def _key_wordings(connection: Connection, keys: Keys) -> None:
    """Tips that only shared a key get a wording each. Texts are masked by today's rules."""
    read = "number IN (SELECT wording FROM tips WHERE unread = '')"
    old = dict(connection.execute(f"SELECT number, key FROM wordings WHERE {read}").fetchall())
    connection.execute(f"UPDATE wordings SET key = number WHERE {read}")
    numbers: dict[str, int] = {}
    unclaimed = set(old)
    select = "SELECT number, wording, text FROM tips WHERE unread = '' ORDER BY number"
    for tip, wording, text in connection.execute(select).fetchall():
        safe = masked(text)
        hidden = personal_values(text) if safe != text else []
        key = keys.wording(safe, old[wording].partition(" ")[2], hidden)
        if key not in numbers and wording in unclaimed:
            unclaimed.remove(numbers.setdefault(key, wording))
            connection.execute("UPDATE wordings SET key = ? WHERE number = ?", (key, wording))
            if safe != text:
                _describe_again(connection, wording, safe)
        elif key not in numbers:
            numbers[key] = _split_off(connection, wording, key, safe)
        if (numbers[key], safe) != (wording, text):
            _move(connection, tip, numbers[key], safe)
    for number, data in connection.execute("SELECT wording, data FROM media").fetchall():
        if words := (media := json.loads(data)).get("words"):
            data = json.dumps(media | {"words": masked(words)})
            connection.execute("UPDATE media SET data = ? WHERE wording = ?", (data, number))
    # Feedback on one text may have answered another that had its key.
    _look_again(connection, "number IN (SELECT wording FROM answers WHERE probability = 1)")


def _split_off(connection: Connection, shared: int, key: str, text: str) -> int:
    wording = _new_wording(connection, key, NEW)
    copy = "INSERT INTO media SELECT ?, frames, data FROM media WHERE wording = ?"
    connection.execute(copy, (wording, shared))
    _describe_again(connection, wording, text)
    _look_again(connection, f"number = {shared}")
    return wording


def _move(connection: Connection, tip: int, wording: int, text: str) -> None:
    """A tip with a new wording leaves its story, unless an editor has worked on that."""
    select = "SELECT story, is_edited, wording FROM tips JOIN stories ON stories.id = story"
    story, is_edited, before = connection.execute(f"{select} WHERE number = ?", (tip,)).fetchone()
    if wording != before and not is_edited:
        kin = column(connection, "SELECT story FROM tips WHERE wording = ? LIMIT 1", wording)
        story = kin[0] if kin else _new_story(connection, wording)
    update = "UPDATE tips SET story = ?, wording = ?, text = ? WHERE number = ?"
    connection.execute(update, (story, wording, text, tip))


def _describe_again(connection: Connection, wording: int, text: str) -> None:
    for table in ("vectors", "links"):
        connection.execute(f"DELETE FROM {table} WHERE wording = ?", (wording,))
    links = {canonical_link(link) for link in find_links(text)} - {""}
    connection.executemany("INSERT INTO links VALUES (?, ?)", ((link, wording) for link in links))
    _look_again(connection, f"number = {wording}")


def _mend_stories(connection: Connection) -> None:
    """Some wordings and stories have lost all their tips, and some stories their leader."""
    run_statements(
        connection,
        """
        DELETE FROM wordings WHERE number NOT IN (SELECT wording FROM tips);
        DELETE FROM vectors WHERE wording NOT IN (SELECT number FROM wordings);
        DELETE FROM media WHERE wording NOT IN (SELECT number FROM wordings);
        DELETE FROM links WHERE wording NOT IN (SELECT number FROM wordings);
        DELETE FROM answers WHERE wording NOT IN (SELECT number FROM wordings);
        DELETE FROM stories WHERE id NOT IN (SELECT story FROM tips);
        UPDATE stories SET leader = (SELECT min(wording) FROM tips WHERE story = stories.id)
            WHERE NOT EXISTS (SELECT 1 FROM tips WHERE story = stories.id AND wording = leader)
        """,
    )


def _move_to_approved_replies(connection: Connection, path: Path) -> None:
    """A merge could hand on `confirmed`, so only a wording that was replied to stays approved.

    Format 1 cannot tell whether it is a copy, so the replies that it owes are held. Its `backup`
    made a file that others may read, and such a file is surely a copy.
    """
    run_statements(
        connection,
        """
        DELETE FROM settings WHERE key = 'approve_replies';
        INSERT OR IGNORE INTO approvals SELECT story, wording, confirmed, NULL
            FROM replies JOIN tips ON number = tip JOIN stories ON stories.id = story
            WHERE replies.fact_check = confirmed AND number <= confirmed_up_to
            AND state != 'cancelled' AND NOT has_no_claim
            AND wording NOT IN (SELECT number FROM wordings WHERE due = 1);
        UPDATE replies SET is_approved = EXISTS (
            SELECT 1 FROM tips JOIN approvals USING (story, wording)
            WHERE number = tip AND approvals.fact_check = replies.fact_check);
        UPDATE replies SET state = iif(is_approved, 'held', 'cancelled') WHERE state = 'queued';
        ALTER TABLE stories DROP COLUMN confirmed_up_to
        """,
    )
    if not path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
        seal.renew(connection, path.parent)


def _new_wording(connection: Connection, key: str, due: int) -> int:
    insert = "INSERT INTO wordings VALUES (NULL, ?, ?) RETURNING number"
    return int(column(connection, insert, key, due)[0])


def _new_story(connection: Connection, leader: int) -> int:
    insert = "INSERT INTO stories (leader) VALUES (?) RETURNING id"
    return int(column(connection, insert, leader)[0])


def _look_again(connection: Connection, where: str) -> None:
    connection.execute(f"UPDATE wordings SET due = {AGAIN} WHERE due != {NEW} AND {where}")
