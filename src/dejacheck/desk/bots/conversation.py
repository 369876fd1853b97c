"""What a bot does with each message, in whichever app it came.

One message is one transaction, which also notes that it was heard. So a kill or a redelivery can
neither lose it nor answer it twice. responding.py goes on once its tip has been looked up.
"""

import time
from dataclasses import replace
from functools import cached_property

from dejacheck.archive.store.personal.keys import Keys
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.bots import offers
from dejacheck.desk.bots.attachments import NOT_FETCHED, TOO_LARGE
from dejacheck.desk.bots.commands import command_in
from dejacheck.desk.bots.events import ANY_ALBUM, Message
from dejacheck.desk.bots.voice import Voice
from dejacheck.desk.inbox import chats, downloads, erasing, outbox, pictures, tips
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.languages import language_of_country, language_shown_by
from dejacheck.search.grouping import makes_no_claim
from dejacheck.search.verifier.verdicts import verifier_of
from dejacheck.text.language import language_code, same_language
from dejacheck.text.links import find_links
from dejacheck.text.masking import masked
from dejacheck.text.tokens import words

FOLLOW_UP_SECONDS = 600
"""For this long after a tip, "is this true?" is about that tip."""
ALBUM_SECONDS = 15
"""Pictures that follow each other this closely are an album, in an app that does not say."""
_LONGEST_QUESTION = 25  # Words. A longer message is a tip, whatever the verifier makes of it.


def hear(inbox: Inbox, voice: Voice, channel: str, message: Message) -> None:
    # An app that cuts a text may cut an emoji in half.
    own, quoted = (t.encode(errors="replace").decode() for t in (message.text, message.quoted_text))
    message = replace(message, text=own, quoted_text=quoted)
    with inbox.write() as connection, tips.writing(connection) as writer:
        key = Keys(connection).message(channel, message.address, message.id)
        insert = "INSERT OR IGNORE INTO heard VALUES (?, ?, NULL) RETURNING 1"
        if column(connection, insert, key, int(time.time())):
            tip = _Turn(inbox, connection, writer, voice, channel, message).take()
            connection.execute("UPDATE heard SET tip = ? WHERE key = ?", (tip, key))


class _Turn:
    def __init__(
        self,
        inbox: Inbox,
        connection: Connection,
        writer: tips.Writer,
        voice: Voice,
        channel: str,
        message: Message,
    ) -> None:
        self._inbox, self._connection, self._writer, self._voice = inbox, connection, writer, voice
        self._message, self._time = message, min(message.time or 2**62, int(time.time()))
        self._command, self._text = command_in(message)
        self._before = chats.find_or_add(
            connection, channel, message.address, message.person, is_group=message.is_group
        )
        self._note_sender()
        self._chat = chats.get(connection, self._before.id)

    def _note_sender(self) -> None:
        """What someone forwards says less about their language than what they type."""
        message, chat, voice = self._message, self._before, self._voice
        shown = language_shown_by(
            self._text if self._text or self._command == "check" else message.text
        )
        is_telling = shown in voice.languages and not (message.is_forwarded and chat.language)
        in_app = language_code(message.language)
        likely = (
            (in_app if in_app in voice.languages else "")
            or voice.settings["language"]
            or chat.likely_language
            or language_of_country(message.country, voice.languages)
        )
        if is_telling and same_language(shown, likely):  # Malay is often taken for Indonesian.
            shown = likely
        chats.change(
            self._connection,
            chat.id,
            language=shown if is_telling else chat.language,
            likely_language=likely,
            last_heard=max(chat.last_heard, self._time),
            is_erased=0,
        )

    def _say(self, name: str, tip: int | None = None) -> None:
        """In a group, everything quotes the message that it answers."""
        is_quoted = not self._message.button and (self._chat.is_group or name != "greeting")
        quotes = self._message.id if is_quoted else ""
        self._voice.say(self._connection, self._chat, name, tip=tip, quotes=quotes)

    def take(self) -> int | None:
        """Returns the number of the tip that the message became, or was added to."""
        connection, chat, message = self._connection, self._chat, self._message
        if self._command in {"stop", "delete"}:
            self._end()
            return None
        if self._command == "start":
            for id in chats.of_same_sender(connection, chat):
                chats.change(connection, id, is_stopped=0)
        resumed = outbox.resume(connection, chat.id)
        button = message.button or offers.typed_choice(connection, chat, self._text)
        is_for_the_nudge = (
            resumed and not self._has_a_subject and (message.button or self._only_asks)
        )
        tip, response = None, ""
        if self._command == "start":
            response = "greeting"
        elif button and not (is_for_the_nudge and ":" not in button) and not chat.is_stopped:
            offers.choose(self._inbox, connection, self._voice, chat, button)
        elif not (is_for_the_nudge or button):
            tip, response = self._take_tip()
        if chat.is_stopped and response != "greeting":
            self._say("stopped")
            return tip
        if response == "greeting" or not chat.is_greeted:
            chats.change(connection, chat.id, is_greeted=1)
            self._say("greeting", tip)
        if response not in {"", "greeting"} and (chat.is_greeted or response != "ask"):
            self._say(response)
        return tip

    def _end(self) -> None:
        connection, chat = self._connection, self._chat
        if self._command == "delete":
            erasing.forget_sender(self._inbox, connection, chat, self._message.phone)
            self._say("erased")
            return
        for id in chats.of_same_sender(connection, chat):
            chats.change(connection, id, is_stopped=1)
            outbox.cancel(connection, "chat = ?", id)
        self._say("stopped")

    @property
    def _has_a_subject(self) -> bool:
        """Whether it brings something to check besides its own words."""
        message = self._message
        has_file = message.file or message.quoted_file or message.has_too_large_a_file
        return bool(has_file or message.quoted_text)

    @cached_property
    def _only_asks(self) -> bool:
        """Whether its own words make no claim, as "is this true?" or "thanks" do."""
        if self._message.is_forwarded and self._text:
            return False
        return _only_asks(self._inbox, self._text)

    def _take_tip(self) -> tuple[int | None, str]:
        """Returns the tip, and the name of a text to say at once, if any."""
        message = self._message
        album = self._album_to_join()
        chats.change(
            self._connection,
            self._chat.id,
            album=message.album,
            album_has_caption=bool(self._text or (album and self._before.album_has_caption)),
        )
        if album:
            self._add_to_album(album)
            return album, ""
        quoted = self._quoted_tip()
        brings_a_file = message.file or message.has_too_large_a_file
        if self._only_asks and not brings_a_file:
            if earlier := quoted or (None if self._has_a_subject else self._recent_tip()):
                return earlier, self._follow_up(earlier)
            if not (self._text or self._has_a_subject):
                return None, "ask"
        return self._store(quoted), ""

    def _store(self, quoted: int | None) -> int | None:
        """A reply to a rumour carries the rumour. If it only asks, it is a remark on that."""
        message, chat = self._message, self._chat
        rumour, quoted_file, media = message.quoted_text, message.quoted_file, None
        if quoted:
            select = "SELECT text, wording FROM tips WHERE number = ?"
            rumour, wording = self._connection.execute(select, (quoted,)).fetchone()
            picture, quoted_file = pictures.media_of(self._connection, wording), ""
            media = picture and replace(picture, words="")  # They are in its text already.
        is_remark = bool(rumour or quoted_file) and self._only_asks
        files = [*filter(None, (quoted_file, message.file))]
        unread = TOO_LARGE if message.has_too_large_a_file else NOT_FETCHED if files else ""
        tip = tips.Tip(
            text="\n".join(filter(None, (rumour, "" if is_remark else self._text))),
            mark=f"{chat.channel} {message.id}" if message.id.isdecimal() else message.id,
            time=message.time,
            channel=chat.channel,
            address=chat.address,
            senders=(message.phone,) if message.phone else (),
            chat=chat.id,
            message=message.id,
            person=chat.sender,
            media=None if unread else media,
            unread=unread,
        )
        if number := self._writer.store_from_bot(tip):
            downloads.add(self._connection, number, files)
            self._writer.remark(number, self._text if is_remark else "")
        return number

    def _last_tip(self) -> tuple[int, int, str, bool] | None:
        """Its number, time and text, and whether it came with a file."""
        select = """SELECT number, time, text,
            unread != '' OR wording IN (SELECT wording FROM media)
            FROM tips WHERE chat = ? ORDER BY number DESC LIMIT 1"""
        found: tuple[int, int, str, bool] | None = self._connection.execute(
            select, (self._chat.id,)
        ).fetchone()
        return found

    def _recent_tip(self) -> int | None:
        if not (last := self._last_tip()):
            return None
        number, sent, text, has_file = last
        is_recent = self._time - sent <= FOLLOW_UP_SECONDS
        return number if is_recent and (has_file or not _only_asks(self._inbox, text)) else None

    def _quoted_tip(self) -> int | None:
        """The sender's own earlier tip that the message replies to, directly or through the bot."""
        message, chat = self._message, self._chat
        if not message.quoted_id:
            return None
        key = Keys(self._connection).message(chat.channel, message.address, message.quoted_id)
        own = "SELECT tip FROM heard JOIN tips ON number = tip WHERE heard.key = ? AND chat = ?"
        found = column(self._connection, own, key, chat.id)
        if not found and self._only_asks:
            ours = "SELECT tip FROM replies WHERE remote = ? AND chat = ? AND tip IS NOT NULL"
            found = column(self._connection, ours, message.quoted_id, chat.id)
        return found[0] if found else None

    def _follow_up(self, tip: int) -> str:
        """If the tip has had no response yet, the one that is coming answers both messages."""
        self._writer.remark(tip, self._text)
        select = f"SELECT {outbox.ANSWERS} FROM replies WHERE tip = ? AND kind != 'greeting'"
        said = column(self._connection, f"{select} AND {outbox.STANDS}", tip)
        waits = column(self._connection, "SELECT 1 FROM tips WHERE number = ? AND waits", tip)
        return "more" if any(said) else "noted" if said or not waits else ""

    def _album_to_join(self) -> int | None:
        """A picture that comes after the answer is a new tip, since that answer did not see it."""
        message, before = self._message, self._before
        if not (message.album and message.album == before.album and (last := self._last_tip())):
            return None
        if message.album == ANY_ALBUM:
            is_apart = abs(self._time - before.last_heard) > ALBUM_SECONDS
            if is_apart or (before.album_has_caption and not self._only_asks):
                return None
        answered = f"SELECT 1 FROM replies WHERE tip = ? AND {outbox.ANSWERS} AND {outbox.STANDS}"
        return None if column(self._connection, answered, last[0]) else last[0]

    def _add_to_album(self, tip: int) -> None:
        if self._message.file:
            downloads.add(self._connection, tip, [self._message.file])
        else:
            self._writer.remark(tip, f"[Another file was not read: {TOO_LARGE}.]")
        if self._only_asks:
            self._writer.remark(tip, self._text)
        else:
            self._writer.extend(tip, self._text)


def _only_asks(inbox: Inbox, text: str) -> bool:
    if find_links(text) or len(words(text[:1000])) > _LONGEST_QUESTION:
        return False
    return makes_no_claim(masked(text), verifier_of(inbox.archive.system))
