"""What is kept of a tip's text and file, and the wording that it shares with its variants."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.keys import TEXT_DIGEST, Keys, searchable, unread_wording
from dejacheck.archive.store.personal.queries import IN_LIST, column
from dejacheck.archive.store.personal.schema import DONE, NEW
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.inbox import pictures
from dejacheck.records import POST_LIMIT, Media
from dejacheck.text.clean import clean
from dejacheck.text.language import language_of
from dejacheck.text.links import canonical_link, find_links
from dejacheck.text.masking import masked, personal_values
from dejacheck.text.timely import days_it_holds
from dejacheck.text.variants import variant_key

_LANGUAGE_SAMPLE = 1000  # Characters from which a tip's language is detected.


@dataclass(frozen=True)
class Content:
    """`hidden` is what was masked, and is not kept."""

    text: str
    language: str
    media: Media | None
    unread: str
    hidden: list[str] = field(repr=False)


def content_of(text: str, media: Media | None, unread: str = "") -> Content:
    text = text.encode(errors="replace").decode()
    safe, hidden = masked(text), []
    if safe != text:
        hidden = personal_values(text)
    if media:
        if not (media.frames or media.words.strip()):
            unread = "no words were found in its file"
        media = replace(media, words=masked(media.words), name="")
        safe = "\n".join(filter(None, (safe, media.words)))
    if not (safe.strip() or media or unread):
        unread = "it has nothing that can be read"
    safe = safe[: POST_LIMIT - 1]
    return Content(safe, language_of(clean(safe[:_LANGUAGE_SAMPLE])), media, unread, hidden)


def number_for(
    connection: Connection, keys: Keys, tip_key: bytes, content: Content, sent: int
) -> int:
    """The wording of a tip that was sent at this time. It is stored if it is new."""
    picture = content.media if content.media and content.media.frames else None
    if content.unread:
        key = unread_wording(tip_key)
    else:
        key = keys.wording(content.text, picture.digest if picture else "", content.hidden)
    if known := column(connection, "SELECT number FROM wordings WHERE key = ?", key):
        if content.unread or not _is_of_another_day(connection, known[0], content, sent):
            return int(known[0])
        update = "UPDATE wordings SET key = key || ' ended ' || number WHERE number = ?"
        connection.execute(update, (known[0],))
    insert = "INSERT INTO wordings VALUES (NULL, ?, ?, ?) RETURNING number"
    words = searchable(variant_key(content.text))
    (wording,) = column(connection, insert, key, DONE if content.unread else NEW, words)
    if not content.unread:
        links = {canonical_link(link) for link in find_links(content.text)} - {""}
        connection.executemany("INSERT INTO links VALUES (?, ?)", ((x, wording) for x in links))
        if picture:
            pictures.keep(connection, wording, picture)
    return int(wording)


def _is_of_another_day(connection: Connection, wording: int, content: Content, sent: int) -> bool:
    """The answer to "schools are closed tomorrow" is none to the same words a month later."""
    if (days := days_it_holds(content.text, content.language)) is None:
        return False
    first = """SELECT abs(time - ?) > ? AND status = 'answered' FROM tips
        JOIN stories ON stories.id = story WHERE wording = ? ORDER BY number LIMIT 1"""
    return any(column(connection, first, sent, days * DAY, wording))


def drop_unused(connection: Connection, numbers: Sequence[int]) -> set[str]:
    """Delete those of the wordings that no tip has any longer, and return their texts' digests."""
    used = "SELECT 1 FROM tips WHERE wording = ? LIMIT 1"
    gone = [number for number in numbers if not column(connection, used, number)]
    for table in ("vectors", "media", "links", "answers", "lessons"):
        column(connection, f"DELETE FROM {table} WHERE wording {IN_LIST}", gone)
    delete = f"DELETE FROM wordings WHERE number {IN_LIST} RETURNING {TEXT_DIGEST}"
    return set(column(connection, delete, gone))
