"""The step from inbox format 2 to 3, which brings conversations, a team and reports."""

from pathlib import Path

from dejacheck.archive.store.personal.keys import Keys, searchable
from dejacheck.archive.store.sqlite import Connection, run_statements
from dejacheck.text.variants import variant_key

_TABLES = """
DROP INDEX tips_by_address;
DROP INDEX replies_queued;
DROP INDEX replies_held;
ALTER TABLE replies RENAME TO old_replies;
ALTER TABLE downloads RENAME TO old_downloads;
ALTER TABLE tips ADD COLUMN chat INTEGER;
ALTER TABLE tips ADD COLUMN remark TEXT NOT NULL DEFAULT '';
CREATE INDEX tips_by_chat ON tips (chat) WHERE chat IS NOT NULL;
ALTER TABLE wordings ADD COLUMN words TEXT NOT NULL DEFAULT '';
ALTER TABLE answers ADD COLUMN claim INTEGER;
ALTER TABLE stories ADD COLUMN tip_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stories ADD COLUMN recount_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stories ADD COLUMN newcomer TEXT;
ALTER TABLE stories ADD COLUMN assignee TEXT NOT NULL DEFAULT '';
ALTER TABLE stories ADD COLUMN tags TEXT NOT NULL DEFAULT '[]';
CREATE TABLE downloads (
    tip INTEGER, file TEXT, due INTEGER NOT NULL, PRIMARY KEY (tip, file));
CREATE TABLE votes (
    story INTEGER, fact_check TEXT, matches INTEGER NOT NULL, total REAL NOT NULL,
    highest REAL NOT NULL, PRIMARY KEY (story, fact_check)) WITHOUT ROWID;
CREATE TABLE lessons (
    wording INTEGER, fact_check TEXT, same INTEGER, entry INTEGER NOT NULL, feedback INTEGER,
    PRIMARY KEY (wording, fact_check, same));
CREATE INDEX lessons_due ON lessons (entry) WHERE feedback IS NULL;
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT, story INTEGER NOT NULL, origin INTEGER NOT NULL,
    time INTEGER NOT NULL, editor TEXT NOT NULL, action TEXT NOT NULL, data TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0);
CREATE INDEX history_by_story ON history (story);
CREATE TABLE chats (
    id INTEGER PRIMARY KEY AUTOINCREMENT, channel TEXT NOT NULL, address TEXT NOT NULL,
    person TEXT NOT NULL DEFAULT '', is_group INTEGER NOT NULL DEFAULT 0,
    language TEXT NOT NULL DEFAULT '', likely_language TEXT NOT NULL DEFAULT '',
    last_heard INTEGER NOT NULL,
    is_greeted INTEGER NOT NULL DEFAULT 0, is_stopped INTEGER NOT NULL DEFAULT 0,
    is_erased INTEGER NOT NULL DEFAULT 0, album TEXT NOT NULL DEFAULT '',
    album_has_caption INTEGER NOT NULL DEFAULT 0, nudged INTEGER NOT NULL DEFAULT 0);
CREATE INDEX chats_by_address ON chats (address);
CREATE INDEX chats_by_person ON chats (person);
CREATE INDEX chats_by_last_heard ON chats (last_heard);
CREATE INDEX chats_erased ON chats (is_erased) WHERE is_erased;
CREATE TABLE heard (key BLOB PRIMARY KEY, time INTEGER NOT NULL, tip INTEGER) WITHOUT ROWID;
CREATE INDEX heard_by_tip ON heard (tip, time);
CREATE TABLE replies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, chat INTEGER NOT NULL, channel TEXT NOT NULL,
    kind TEXT NOT NULL, state TEXT NOT NULL, created INTEGER NOT NULL, tip INTEGER,
    covers INTEGER NOT NULL DEFAULT 0, quotes TEXT NOT NULL DEFAULT '', text TEXT, buttons TEXT,
    fact_check TEXT, rating TEXT, is_outdated INTEGER NOT NULL DEFAULT 0,
    is_approved INTEGER NOT NULL DEFAULT 0, entry INTEGER, is_bulk INTEGER NOT NULL DEFAULT 0,
    due INTEGER NOT NULL DEFAULT 0, failing_since INTEGER, cause TEXT NOT NULL DEFAULT '',
    sent INTEGER, token TEXT, remote TEXT);
CREATE INDEX replies_by_state ON replies (state, channel, is_bulk);
CREATE INDEX replies_by_chat ON replies (chat);
CREATE INDEX replies_by_tip ON replies (tip, created);
CREATE INDEX replies_by_fact_check ON replies (fact_check) WHERE fact_check IS NOT NULL;
CREATE INDEX replies_outdated ON replies (fact_check) WHERE is_outdated;
CREATE INDEX replies_by_token ON replies (token) WHERE token IS NOT NULL;
CREATE INDEX replies_by_remote ON replies (remote) WHERE remote IS NOT NULL;
CREATE TABLE picks (tip INTEGER, fact_check TEXT, PRIMARY KEY (tip, fact_check)) WITHOUT ROWID;
CREATE TABLE sender_days (
    sender BLOB, day INTEGER, previous INTEGER NOT NULL, tip INTEGER NOT NULL,
    PRIMARY KEY (sender, day)) WITHOUT ROWID;
CREATE INDEX sender_days_by_tip ON sender_days (tip);
CREATE TABLE visits (
    day INTEGER, previous INTEGER, count INTEGER NOT NULL,
    PRIMARY KEY (day, previous)) WITHOUT ROWID;
CREATE TABLE past_tips (
    day INTEGER NOT NULL, channel TEXT NOT NULL, language TEXT NOT NULL, story INTEGER NOT NULL,
    outcome TEXT NOT NULL, seconds INTEGER, failed INTEGER NOT NULL, count INTEGER NOT NULL);
CREATE INDEX past_tips_by_story ON past_tips (story);
CREATE TABLE past_stories (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, status TEXT NOT NULL, fact_check TEXT);
CREATE TABLE users (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, password TEXT NOT NULL,
    created INTEGER NOT NULL);
CREATE TABLE sessions (
    digest BLOB PRIMARY KEY, user TEXT NOT NULL, expires INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE tokens (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, digest BLOB NOT NULL UNIQUE,
    created INTEGER NOT NULL)
"""
_CHATS = """
INSERT INTO chats (channel, address, is_group, last_heard)
    SELECT channel, address, address LIKE '-%', max(time) FROM tips WHERE message != ''
    GROUP BY channel, address;
UPDATE tips SET chat = (
    SELECT id FROM chats WHERE address = tips.address AND channel = tips.channel)
    WHERE message != '';
INSERT INTO downloads SELECT tip, file, due FROM old_downloads;
DROP TABLE old_downloads
"""
# An expired reply is now sent when its sender writes again, but an old one's text may be stale.
# The rating that a reply gave was not kept, so only a story's flag shows that it has changed.
_REPLIES = """
INSERT INTO replies (chat, channel, kind, state, created, tip, covers, quotes, text, fact_check,
    is_outdated, is_approved, is_bulk, due, cause)
    SELECT chat, channel, 'verdict', iif(state = 'expired', 'failed', state), stored, tip,
        (SELECT max(number) FROM tips), message, old_replies.text, old_replies.fact_check,
        CASE WHEN flag = 'Its fact-check ' || old_replies.fact_check || ' was withdrawn.' THEN 2
            ELSE flag LIKE 'The rating%' AND stories.fact_check IS old_replies.fact_check END,
        is_approved, 1, due, iif(state = 'expired', 'the 24 hours for a reply had passed', '')
    FROM old_replies JOIN tips ON number = tip JOIN stories ON stories.id = story
    WHERE chat IS NOT NULL ORDER BY old_replies.rowid;
DROP TABLE old_replies
"""
_SUMS = """
UPDATE stories SET tip_count = (SELECT count(*) FROM tips WHERE story = stories.id);
INSERT INTO votes SELECT story, fact_check, sum(is_match), sum(probability), max(probability)
    FROM tips JOIN answers USING (wording) GROUP BY story, fact_check;
UPDATE sender_days SET previous = coalesce((SELECT max(day) FROM sender_days AS earlier
    WHERE sender = sender_days.sender AND day < sender_days.day), -1);
INSERT INTO visits SELECT day, previous, count(*) FROM sender_days GROUP BY day, previous
"""


def to_format_3(connection: Connection, path: Path) -> None:
    keys = Keys(connection)
    for script in (_TABLES, _CHATS, _REPLIES):
        run_statements(connection, script)
    select = "SELECT text, wording FROM tips GROUP BY wording"
    words = [(searchable(variant_key(text)), n) for text, n in connection.execute(select)]
    connection.executemany("UPDATE wordings SET words = ? WHERE number = ?", words)
    select = """SELECT number, time / 86400, stored, channel, address, message,
        (SELECT coalesce(min(owner), min(digest)) FROM senders WHERE tip = number) FROM tips"""
    for tip, day, stored, channel, address, message, sender in connection.execute(
        select
    ).fetchall():
        if message:
            heard = (keys.message(channel, address, message), stored, tip)
            connection.execute("INSERT OR IGNORE INTO heard VALUES (?, ?, ?)", heard)
            sender = keys.person(channel, address)
        if sender:
            insert = "INSERT OR REPLACE INTO sender_days VALUES (?, ?, -1, ?)"
            connection.execute(insert, (sender, day, tip))
    run_statements(connection, _SUMS)
