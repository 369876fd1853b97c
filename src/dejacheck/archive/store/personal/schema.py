"""The tables of inbox.sqlite. A change to them needs a step in migrations.py."""

# The values of `wordings.due`, which says what work a wording is waiting for.
DONE = 0  # None.
NEW = 1  # To be put in a story and looked up.
AGAIN = 2  # To be looked up again.
ONCE_EMBEDDED = 3  # To be looked up again once the archive is embedded.

# The values of `tips.waits`, besides 0, which say what its sender is waiting for.
FOR_ANYTHING = 1  # The first response.
FOR_ITS_LOOKUP = 2  # It has been acknowledged.
FOR_ANOTHER_REPLY = 3  # The last one was cancelled, or the tip was edited.

# Times are seconds since 1970, and days are counted from then in UTC.
#
# tips: `key` recognises a tip that comes again, and outlasts it in `forgotten`. A bot's tip has its
#   `chat`, and its id in the app as `message`. It `waits` until the bot has responded to its
#   lookup. `unread` says why its file was not read, and `remark` is what its sender added to it.
#   `joined` is the inbox's clock when it came into its story.
# senders: keyed digests of each way to name a tip's sender. keys.py explains them.
# sheet_rows: the file that each undated row came in, so that a later version of it is recognised.
# downloads: the files of bots' tips that are still to be fetched.
# wordings: a text with its trivial variants, and its picture or clip. `words` is that text as
#   editors search it. `media` has the picture's fingerprint, and `answers` the fact-checks that are
#   at least `possible`, among which those of one `claim` have one number.
# stories: `status` and `fact_check` follow from the tips' answers and from what editors decided,
#   which is `name`, `note`, `decision`, `confirmed`, `assignee`, `tags` and `rejected`. A story
#   that `is_edited` is merged into another only by an editor. `merges` has what is needed to undo
#   that. `newcomer` is the fact-check that made it answerable. Its growth is next counted when its
#   `tip_count` reaches `recount_at`.
# votes: the sums of a story's answers, so that one more tip need not read all the others.
# approvals: the wordings of a story for which an editor has approved a reply. With no `text`,
#   each sender gets the template in their language.
# lessons: what editors decided of each wording, in which `entry` of the history, and the id of the
#   feedback that this gave. That is 0 if it gave none, -1 while it does not hold, and NULL if due.
# history: what editors did. `origin` is the story that it was done to, before any merge.
_STORIES = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE tips (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, key BLOB NOT NULL UNIQUE,
    story INTEGER NOT NULL, wording INTEGER NOT NULL, time INTEGER NOT NULL,
    stored INTEGER NOT NULL, channel TEXT NOT NULL, language TEXT NOT NULL, address TEXT NOT NULL,
    message TEXT NOT NULL, waits INTEGER NOT NULL, text TEXT NOT NULL,
    unread TEXT NOT NULL DEFAULT '', joined INTEGER NOT NULL DEFAULT 0, chat INTEGER,
    remark TEXT NOT NULL DEFAULT '');
CREATE INDEX tips_by_story ON tips (story, time, channel, language);
CREATE INDEX tips_by_wording ON tips (wording);
CREATE INDEX tips_by_time ON tips (time);
CREATE INDEX tips_by_stored ON tips (stored);
CREATE INDEX tips_by_chat ON tips (chat) WHERE chat IS NOT NULL;
CREATE INDEX tips_that_wait ON tips (waits) WHERE waits;
CREATE INDEX tips_of_bots ON tips (story) WHERE message != '';
CREATE TABLE forgotten (key BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE senders (
    digest BLOB, tip INTEGER, owner BLOB, PRIMARY KEY (tip, digest)) WITHOUT ROWID;
CREATE TABLE sheet_rows (
    row BLOB, sheet TEXT, tip_key BLOB NOT NULL, PRIMARY KEY (row, sheet)) WITHOUT ROWID;
CREATE INDEX sheet_rows_by_sheet ON sheet_rows (sheet);
CREATE TABLE downloads (
    tip INTEGER, file TEXT, due INTEGER NOT NULL, PRIMARY KEY (tip, file));
CREATE TABLE wordings (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, due INTEGER NOT NULL,
    words TEXT NOT NULL DEFAULT '');
CREATE INDEX wordings_due ON wordings (due) WHERE due;
CREATE TABLE vectors (wording INTEGER NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX vectors_by_wording ON vectors (wording);
CREATE TABLE media (wording INTEGER PRIMARY KEY, frames BLOB NOT NULL, data TEXT NOT NULL);
CREATE TABLE links (link TEXT, wording INTEGER, PRIMARY KEY (link, wording)) WITHOUT ROWID;
CREATE TABLE answers (
    wording INTEGER, fact_check TEXT, probability REAL NOT NULL, is_match INTEGER NOT NULL,
    is_disputed INTEGER NOT NULL, claim INTEGER, PRIMARY KEY (wording, fact_check)) WITHOUT ROWID;
CREATE INDEX answers_by_fact_check ON answers (fact_check);
CREATE TABLE stories (
    id INTEGER PRIMARY KEY AUTOINCREMENT, leader INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'unanswered', fact_check TEXT, probability REAL,
    is_answerable INTEGER NOT NULL DEFAULT 0, flag TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', decision TEXT NOT NULL DEFAULT '',
    confirmed TEXT, is_edited INTEGER NOT NULL DEFAULT 0,
    has_no_claim INTEGER NOT NULL DEFAULT 0, announced INTEGER NOT NULL DEFAULT 0,
    tip_count INTEGER NOT NULL DEFAULT 0, recount_at INTEGER NOT NULL DEFAULT 0, newcomer TEXT,
    assignee TEXT NOT NULL DEFAULT '', tags TEXT NOT NULL DEFAULT '[]');
CREATE INDEX stories_by_fact_check ON stories (fact_check) WHERE fact_check IS NOT NULL;
CREATE INDEX stories_by_leader ON stories (leader);
CREATE TABLE votes (
    story INTEGER, fact_check TEXT, matches INTEGER NOT NULL, total REAL NOT NULL,
    highest REAL NOT NULL, PRIMARY KEY (story, fact_check)) WITHOUT ROWID;
CREATE TABLE rejected (story INTEGER, fact_check TEXT, PRIMARY KEY (story, fact_check));
CREATE TABLE merges (
    id INTEGER PRIMARY KEY AUTOINCREMENT, story INTEGER NOT NULL, data TEXT NOT NULL);
CREATE INDEX merges_by_story ON merges (story);
CREATE TABLE approvals (
    story INTEGER, wording INTEGER, fact_check TEXT NOT NULL, text TEXT,
    PRIMARY KEY (story, wording));
CREATE TABLE lessons (
    wording INTEGER, fact_check TEXT, same INTEGER, entry INTEGER NOT NULL, feedback INTEGER,
    PRIMARY KEY (wording, fact_check, same));
CREATE INDEX lessons_due ON lessons (entry) WHERE feedback IS NULL;
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT, story INTEGER NOT NULL, origin INTEGER NOT NULL,
    time INTEGER NOT NULL, editor TEXT NOT NULL, action TEXT NOT NULL, data TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0);
CREATE INDEX history_by_story ON history (story);
CREATE TABLE events (
    id TEXT PRIMARY KEY, time INTEGER NOT NULL, due INTEGER NOT NULL, story INTEGER NOT NULL,
    kind TEXT NOT NULL);
CREATE TABLE feedback_posts (post_key TEXT PRIMARY KEY, text TEXT NOT NULL, stored INTEGER NOT NULL)
"""

# chats: one person's conversation with a bot. `address` is where messages go, and in a group
#   several chats have the same. `person` is the app's id of the sender, if it gives one. `album`
#   names the album that their last message was in. `nudged` is when they last got the template.
# heard: a keyed digest of each message's id, by which a redelivery is known, and the tip that the
#   message became or was added to.
# replies: all that a bot sends. desk/inbox/outbox.py explains `kind` and `state`. One that
#   `is_approved` was so by an editor, in the history's entry `entry`. With no `text`, the template
#   is sent. It answers its chat's tips in its story up to the number `covers`. `rating` is the one
#   that it gave, and `is_outdated` says how this has changed since. `token` is our id of its last
#   try, and `remote` the app's.
# picks: the fact-check that a sender chose for a tip, or an empty id for "none of these".
_BOTS = """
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
CREATE TABLE picks (tip INTEGER, fact_check TEXT, PRIMARY KEY (tip, fact_check)) WITHOUT ROWID
"""

# What reports need. desk/inbox/tallies.py explains them. Only `sender_days` is personal, and each
# of its rows goes with the last `tip` of that day.
_TALLIES = """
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
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, status TEXT NOT NULL, fact_check TEXT)
"""

# users: `password` is an argon2 hash. `key` is the name as it is compared.
# sessions, tokens: `digest` is the SHA-256 of the secret, which is not stored.
_TEAM = """
CREATE TABLE users (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, password TEXT NOT NULL,
    created INTEGER NOT NULL);
CREATE TABLE sessions (
    digest BLOB PRIMARY KEY, user TEXT NOT NULL, expires INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE tokens (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, digest BLOB NOT NULL UNIQUE,
    created INTEGER NOT NULL)
"""
SCHEMA = ";".join((_STORIES, _BOTS, _TALLIES, _TEAM))
