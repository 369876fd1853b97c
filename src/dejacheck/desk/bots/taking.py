"""Whether a message is a new tip, or belongs to one that its sender has sent before."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from dejacheck.archive.store.personal.database import DAY
from dejacheck.archive.store.personal.keys import Keys
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.bots import offers
from dejacheck.desk.bots.attachments import NOT_FETCHED, TOO_LARGE
from dejacheck.desk.bots.commands import has_only
from dejacheck.desk.bots.events import ANY_ALBUM, Message
from dejacheck.desk.inbox import chats, downloads, outbox, pictures, tips
from dejacheck.desk.inbox.database import Inbox
from dejacheck.search.grouping import makes_no_claim
from dejacheck.search.verifier.verdicts import verifier_of
from dejacheck.text.links import find_links
from dejacheck.text.masking import masked
from dejacheck.text.tokens import words

FOLLOW_UP_SECONDS = 600
"""For this long after a tip, "is this true?" is about that tip."""
CAPTION_SECONDS = 120
"""For this long after a picture that makes no claim, what its sender types is its caption."""
ALBUM_SECONDS = 15
"""Pictures that follow each other this closely are an album, in an app that does not say."""
_LONGEST_REMARK = 25  # Words. A longer message is a tip, whatever the verifier makes of it.
_ONE_FILE = "one"  # A chat's `album` after a file that was in none.


class _Earlier(NamedTuple):
    number: int
    time: int
    text: str
    wording: int
    has_file: bool
    is_answered: bool


class Taking:
    """`chat` is as the message found it, and the message's text lacks any command."""

    def __init__(
        self, inbox: Inbox, connection: Connection, chat: chats.Chat, message: Message, sent: int
    ) -> None:
        self._inbox, self._connection, self._chat = inbox, connection, chat
        self._message, self._sent = message, sent
        self._has_file = bool(message.file or message.has_too_large_a_file)
        self._quotes_a_rumour = bool(message.quoted_text or message.quoted_file)

    @cached_property
    def _only_asks(self) -> bool:
        """Whether its own words make no claim, as "is this true?" or "thanks" do."""
        message = self._message
        return not (message.is_forwarded and message.text) and self._makes_no_claim(message.text)

    @property
    def brings_nothing(self) -> bool:
        return not (self._has_file or self._quotes_a_rumour) and self._only_asks

    def take(self) -> tuple[int | None, str]:
        """Returns the tip, and the name of a text to say at once, if any."""
        with tips.writing(self._connection) as self._writer:
            edited = self._tip_of(self._message.edits)
            if edited and edited.has_file:
                return edited.number, self._follow_up(edited)
            if edited and not edited.is_answered:  # Otherwise the new words are a new tip.
                offers.withdraw(self._connection, edited.number)
                self._writer.rewrite(edited.number, self._message.text)
                self._writer.respond_again(edited.number)
                return edited.number, ""
            if album := self._album_to_join():
                self._note_album(has_caption=self._chat.album_has_caption)
                self._add_to_album(album)
                return album, ""
            return self._take_alone()

    def _take_alone(self) -> tuple[int | None, str]:
        message = self._message
        if message.is_unreadable:
            return None, "ask"
        quoted = self._tip_of(message.quoted_id)
        if not self._has_file:
            if earlier := self._tip_with_an_editors_words():
                self._writer.remark(earlier, message.text)
                if message.quoted_id or self._only_asks:  # Otherwise it may be a new rumour too.
                    return earlier, "noted"
            if self._only_asks and (tip := quoted or self._tip_that_is_asked_about()):
                return tip.number, self._follow_up(tip)
            if not message.quoted_id and (tip := self._picture_with_no_claim()):
                self._note_album(has_caption=True)
                self._writer.extend(tip.number, message.text)
                self._writer.respond_again(tip.number)
                return tip.number, ""
        self._note_album(has_caption=False)
        if not (message.text.strip() or self._has_file or self._quotes_a_rumour):
            return None, "ask"
        return self._store(quoted), ""

    def _store(self, quoted: _Earlier | None) -> int | None:
        """A reply to a rumour carries the rumour. If it only asks, it is a remark on that."""
        message, chat = self._message, self._chat
        rumour, quoted_file, media = message.quoted_text, message.quoted_file, None
        if quoted:
            picture = pictures.media_of(self._connection, quoted.wording)
            rumour, quoted_file = quoted.text, ""
            media = picture and replace(picture, words="")  # They are in its text already.
        is_remark = bool(rumour or quoted_file) and self._only_asks
        files = [*filter(None, (quoted_file, message.file))]
        unread = TOO_LARGE if message.has_too_large_a_file else NOT_FETCHED if files else ""
        tip = tips.Tip(
            text="\n".join(filter(None, (rumour, "" if is_remark else message.text))),
            mark=f"{chat.channel} {message.id}" if message.id.isdecimal() else message.id,
            time=message.time,
            channel=chat.channel,
            address=chat.address,
            senders=(message.phone,) if message.phone else (),
            chat=chat.id,
            message=message.edits or message.id,
            person=chat.sender,
            media=None if unread else media,
            unread=unread,
        )
        if number := self._writer.store_from_bot(tip):
            downloads.add(self._connection, number, files)
            self._writer.remark(number, message.text if is_remark else "")
        return number

    # Its sender's earlier tips

    def _earlier(self, where: str, *values: object) -> _Earlier | None:
        """The last of those that meet an SQL condition."""
        select = f"""SELECT number, time, text, wording,
            unread != '' OR wording IN (SELECT wording FROM media),
            EXISTS (SELECT 1 FROM replies
                WHERE tip = number AND {outbox.ANSWERS} AND {outbox.STANDS})
            FROM tips WHERE chat = ? AND {where} ORDER BY number DESC LIMIT 1"""
        found = self._connection.execute(select, (self._chat.id, *values)).fetchone()
        return _Earlier(*found) if found else None

    def _tip_of(self, message_id: str) -> _Earlier | None:
        """The tip that one of the sender's own messages became, or was added to."""
        if not message_id:
            return None
        key = Keys(self._connection).message(self._chat.channel, self._message.address, message_id)
        return self._earlier("number = (SELECT tip FROM heard WHERE heard.key = ?)", key)

    def _tip_that_is_asked_about(self) -> _Earlier | None:
        """That of the bot's message which is quoted, or else a recent one that makes a claim."""
        if self._quotes_a_rumour:
            return None
        ours = "number = (SELECT tip FROM replies WHERE remote = ? AND replies.chat = tips.chat)"
        if tip := self._earlier(ours, self._message.quoted_id):
            return tip
        if not (tip := self._earlier("true")):
            return None
        is_thanks = tip.is_answered and _is_only_polite(self._message.text)
        if self._sent - tip.time > FOLLOW_UP_SECONDS and not is_thanks:
            return None
        return tip if tip.has_file or not self._makes_no_claim(tip.text) else None

    def _tip_with_an_editors_words(self) -> int | None:
        """The tip that an editor wrote about, if the message quotes them or follows a question."""
        message, theirs = self._message, f"chat = ? AND kind = 'words' AND {outbox.GONE_OUT}"
        if message.is_forwarded or not message.text:
            return None
        select = f"SELECT tip FROM replies WHERE {theirs} AND remote = ?"
        found = column(self._connection, select, self._chat.id, message.quoted_id)
        if not (found or message.quoted_id):
            select = f"""SELECT tip FROM replies WHERE {theirs}
                AND text GLOB '*[?؟？]*' AND sent > ? AND NOT EXISTS
                (SELECT 1 FROM tips WHERE tips.chat = replies.chat AND number > covers)"""
            found = column(self._connection, select, self._chat.id, self._sent - DAY)
        return found[-1] if found else None

    def _follow_up(self, tip: _Earlier) -> str:
        """If the tip has had no response yet, the one that is coming answers both messages."""
        self._writer.remark(tip.number, self._message.text)
        is_still_silent = f"""SELECT 1 FROM tips WHERE number = ? AND waits AND NOT EXISTS
            (SELECT 1 FROM replies WHERE tip = number AND kind != 'greeting' AND {outbox.STANDS})"""
        if column(self._connection, is_still_silent, tip.number):
            return ""
        return "more" if tip.is_answered else "noted"

    # Files

    def _note_album(self, *, has_caption: bool) -> None:
        chats.change(
            self._connection,
            self._chat.id,
            album=self._message.album or (_ONE_FILE if self._has_file else ""),
            album_has_caption=has_caption or bool(self._message.text),
        )

    def _open_tip_with_a_file(self) -> _Earlier | None:
        """What comes after the answer is a new tip, since that answer did not see it."""
        tip = self._earlier("true")
        return tip if tip and tip.has_file and not tip.is_answered else None

    def _picture_with_no_claim(self) -> _Earlier | None:
        """A file that has a claim of its own, or is not read yet, must not swallow another."""
        message, chat = self._message, self._chat
        is_soon = self._sent - chat.last_heard <= CAPTION_SECONDS
        is_typed = message.text and not message.is_forwarded and _is_short(message.text)
        if not (chat.album and is_soon and is_typed and (tip := self._open_tip_with_a_file())):
            return None
        is_read = pictures.media_of(self._connection, tip.wording)
        return tip if is_read and self._makes_no_claim(tip.text) else None

    def _album_to_join(self) -> int | None:
        message, chat = self._message, self._chat
        if not message.album or message.album != chat.album:
            return None
        if message.album == ANY_ALBUM:
            is_apart = abs(self._sent - chat.last_heard) > ALBUM_SECONDS
            if is_apart or (chat.album_has_caption and not self._only_asks):
                return None
        return tip.number if (tip := self._open_tip_with_a_file()) else None

    def _add_to_album(self, tip: int) -> None:
        if self._message.file:
            downloads.add(self._connection, tip, [self._message.file])
        else:
            self._writer.remark(tip, f"[Another file was not read: {TOO_LARGE}.]")
        if self._only_asks:
            self._writer.remark(tip, self._message.text)
        else:
            self._writer.extend(tip, self._message.text)

    def _makes_no_claim(self, text: str) -> bool:
        verifier = verifier_of(self._inbox.archive.system)
        return _is_short(text) and (_is_only_polite(text) or makes_no_claim(masked(text), verifier))


def _is_short(text: str) -> bool:
    return not find_links(text) and len(words(text[:1000])) <= _LONGEST_REMARK


def _is_only_polite(text: str) -> bool:
    return has_only(text, "polite", "yes", "no")
