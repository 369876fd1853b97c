"""The tables of an archive. A change to them needs a step in migrations.py."""

# A version of a fact-check is never changed: a new one gets a new `row`, and the old one is
# `ended`. So an index of a range of rows never goes wrong, and only gathers `stale` rows.
#
# `claim_number` tells apart the claims that have had one id. Feedback belongs to one of them.
# `edits` holds the fields that the user changed, and `imported` the record without those edits.
# Rows above `committed.last_row` belong to an import that is still being written.
# `given` says which sources have a fact-check now.
# `aliases` holds the id that an edited record would get if it came from a file with no ids.
# Feedback has only digests of its post: `variant_key` is the same for its trivial variants, and
# `post_key` finds its text in inbox.sqlite.
# `feeds` are the links that `refresh` reads, and `feed_pages` the pages that it has read for them.
# `feed_marks` has the first link of each guid and title, and `waiting_pages` what an editor is to
# accept or has rejected.
# `removed` holds ids that were removed in format 1, which did not keep their records.
SCHEMA = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE parts (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE versions (
    row INTEGER PRIMARY KEY, id TEXT NOT NULL, claim_number INTEGER NOT NULL,
    source INTEGER NOT NULL, data TEXT NOT NULL, edits TEXT, imported TEXT);
CREATE INDEX versions_by_id ON versions (id);
CREATE TABLE ended (
    number INTEGER PRIMARY KEY, row INTEGER NOT NULL UNIQUE, reason TEXT NOT NULL,
    time TEXT NOT NULL);
CREATE TABLE committed (last_row INTEGER NOT NULL);
INSERT INTO committed VALUES (0);
CREATE VIEW fact_checks AS SELECT * FROM versions
    WHERE row <= (SELECT last_row FROM committed) AND row NOT IN (SELECT row FROM ended);
CREATE TABLE sources (number INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE given (id TEXT, source INTEGER, PRIMARY KEY (id, source)) WITHOUT ROWID;
CREATE TABLE aliases (alias TEXT, id TEXT, PRIMARY KEY (alias, id)) WITHOUT ROWID;
CREATE TABLE removed (id TEXT PRIMARY KEY);
CREATE TABLE feedback (
    id INTEGER PRIMARY KEY AUTOINCREMENT, post_key TEXT NOT NULL,
    fact_check TEXT NOT NULL, same INTEGER NOT NULL, time TEXT NOT NULL,
    claim_number INTEGER NOT NULL, variant_key TEXT, UNIQUE (post_key, fact_check, claim_number));
CREATE INDEX feedback_by_variant ON feedback (variant_key);
CREATE TABLE segments (
    last_row INTEGER PRIMARY KEY, size INTEGER NOT NULL, file TEXT NOT NULL, dense TEXT NOT NULL);
CREATE TABLE stale (row INTEGER PRIMARY KEY);
CREATE TABLE feeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, data TEXT NOT NULL);
CREATE TABLE feed_pages (
    feed INTEGER, url TEXT, stamp TEXT NOT NULL, conditions TEXT NOT NULL, time INTEGER NOT NULL,
    PRIMARY KEY (feed, url)) WITHOUT ROWID;
CREATE TABLE feed_marks (
    feed INTEGER, mark TEXT, url TEXT NOT NULL, PRIMARY KEY (feed, mark)) WITHOUT ROWID;
CREATE TABLE waiting_pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, feed INTEGER NOT NULL, url TEXT NOT NULL,
    doubt TEXT NOT NULL, data TEXT NOT NULL, is_rejected INTEGER NOT NULL DEFAULT 0,
    UNIQUE (feed, url))
"""
