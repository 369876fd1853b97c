"""The counts that reports are made from. They outlast the tips, and name no sender.

`visits` counts, for each day, the senders by the previous day on which they wrote. That gives the
exact number of different senders in any period: each has one visit in it whose previous day lies
before it. `past_tips` counts the erased tips by what had become of them.
"""

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.sqlite import Connection

NEVER = -1
"""The previous day of a sender's first visit."""
ANSWERED = ("verdict", "pick", "words", "story")
"""The outcomes that count as answered. The first three are kinds of reply."""
_FIRST_ANSWER = """SELECT replies.id FROM replies INDEXED BY replies_by_chat
    CROSS JOIN tips AS own ON own.number = replies.tip
    WHERE replies.chat = tips.chat AND own.story = tips.story AND covers >= tips.number
    AND kind IN ('verdict', 'pick', 'words') AND state IN ('sent', 'delivered', 'read')
    ORDER BY sent, replies.id LIMIT 1"""
FACTS = f"""SELECT time / {DAY} AS day, tips.channel, language, story,
    CASE WHEN has_no_claim THEN 'no_claim' WHEN first.id IS NOT NULL THEN first.kind
        WHEN tips.chat IS NULL AND status = 'answered' THEN 'story' ELSE 'open' END AS outcome,
    iif(has_no_claim, NULL, max(0, first.sent - time)) AS seconds,
    (SELECT count(*) FROM replies WHERE tip = number AND state IN ('failed', 'expired')) AS failed,
    1 AS count
    FROM tips JOIN stories ON stories.id = story
    LEFT JOIN replies AS first ON first.id = iif(tips.chat IS NULL, NULL, ({_FIRST_ANSWER}))"""
"""The stored tips, as rows of `past_tips`. A tip with no bot is answered if its story is."""


def note_sender(connection: Connection, sender: bytes, sent: int, tip: int) -> None:
    """Count a sender's tip. A file may bring a day that is earlier than those already counted."""
    day = sent // DAY
    update = "UPDATE sender_days SET tip = ? WHERE sender = ? AND day = ? RETURNING 1"
    if column(connection, update, tip, sender, day):
        return
    select = "SELECT coalesce(max(day), ?) FROM sender_days WHERE sender = ? AND day < ?"
    (previous,) = column(connection, select, NEVER, sender, day)
    select = "SELECT day, previous FROM sender_days WHERE sender = ? AND day > ? ORDER BY day"
    later = connection.execute(f"{select} LIMIT 1", (sender, day)).fetchone()
    if later and later[1] < day:
        next_day, previous = later
        _count_visit(connection, next_day, previous, -1)
        _count_visit(connection, next_day, day, 1)
        update = "UPDATE sender_days SET previous = ? WHERE sender = ? AND day = ?"
        connection.execute(update, (day, sender, next_day))
    connection.execute("INSERT INTO sender_days VALUES (?, ?, ?, ?)", (sender, day, previous, tip))
    _count_visit(connection, day, previous, 1)


def _count_visit(connection: Connection, day: int, previous: int, change: int) -> None:
    connection.execute(
        "INSERT INTO visits VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET count = count + ?3",
        (day, previous, change),
    )


def keep_counts(connection: Connection, tips: list[int], *, with_names: bool) -> None:
    """Count the tips that are about to be erased. `with_names` also keeps their stories' names."""
    keys = "day, channel, language, story, outcome, seconds"
    facts = f"{FACTS} WHERE number {IN_LIST}"
    grouped = f"SELECT {keys}, sum(failed), count(*) FROM ({facts}) GROUP BY {keys}"
    column(connection, f"INSERT INTO past_tips {grouped}", tips)
    column(
        connection,
        f"""INSERT OR REPLACE INTO past_stories SELECT id, iif(?, name, ''), status, fact_check
        FROM stories WHERE id IN (SELECT story FROM tips WHERE number {IN_LIST})""",
        *(with_names, tips),
    )
