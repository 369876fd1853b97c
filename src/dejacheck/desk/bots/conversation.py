"""What a bot does with each message, in whichever app it came.

One message is one transaction, which also notes that it was heard. So a kill or a redelivery can
neither lose it nor answer it twice. responding.py goes on once its tip has been looked up.
"""

import time
from dataclasses import replace

from dejacheck.archive.store.personal.keys import Keys
from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk.bots import offers
from dejacheck.desk.bots.commands import command_in, may_want_to_leave
from dejacheck.desk.bots.events import ON_THE_TEMPLATE, Message
from dejacheck.desk.bots.taking import Taking
from dejacheck.desk.bots.voice import Voice
from dejacheck.desk.inbox import chats, erasing, outbox
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.languages import is_long_enough, language_of_country, language_shown_by
from dejacheck.text.language import language_code, same_language


def hear(inbox: Inbox, voice: Voice, channel: str, message: Message) -> None:
    # An app that cuts a text may cut an emoji in half.
    own, quoted = (t.encode(errors="replace").decode() for t in (message.text, message.quoted_text))
    sent = min(message.time or 2**62, int(time.time()))
    message = replace(message, text=own, quoted_text=quoted)
    with inbox.write() as connection:
        key = Keys(connection).message(channel, message.address, message.id)
        insert = "INSERT OR IGNORE INTO heard VALUES (?, ?, NULL) RETURNING 1"
        if not column(connection, insert, key, int(time.time())):
            return
        sender = (connection, channel, message.address, message.person)
        chat = chats.find(*sender, is_group=message.is_group)
        if message.is_only_a_reply and not chat:  # A bystander's remark on what the bot said.
            return
        chat = chat or chats.add(*sender, is_group=message.is_group)
        tip = _Turn(inbox, connection, voice, chat, message, sent).take()
        connection.execute("UPDATE heard SET tip = ? WHERE key = ?", (tip, key))


class _Turn:
    """`before` is the chat as this message found it."""

    def __init__(
        self,
        inbox: Inbox,
        connection: Connection,
        voice: Voice,
        before: chats.Chat,
        message: Message,
        sent: int,
    ) -> None:
        self._inbox, self._connection, self._voice = inbox, connection, voice
        self._before, self._message = before, message
        self._command, self._text = command_in(message)
        self._taking = Taking(inbox, connection, before, replace(message, text=self._text), sent)
        chats.change(
            connection,
            before.id,
            person=message.person or before.person,
            last_heard=max(before.last_heard, sent),
            is_erased=0,
            **self._languages(),
        )
        self._chat = chats.get(connection, before.id)

    def _languages(self) -> dict[str, str]:
        """What someone forwards says less about their language than what they type."""
        message, before, voice = self._message, self._before, self._voice
        in_app = language_code(message.language)
        in_app = in_app if in_app in voice.languages else ""
        likely = (
            in_app
            or voice.settings["language"]
            or before.likely_language
            or language_of_country(message.country, voice.languages)
        )
        is_a_bare_command = self._command in {"start", "stop", "delete"} and "/" not in message.text
        shown = language_shown_by(message.text if is_a_bare_command else self._text)
        if message.is_forwarded and (before.language or in_app not in {"", "en"}):
            shown = before.language or in_app  # Many who speak no English have their app in it.
        elif shown not in voice.languages or not (
            before.language in {"", "en"} or is_long_enough(self._text)
        ):
            shown = before.language
        elif same_language(shown, likely):  # Malay is often taken for Indonesian.
            shown = likely
        return {"language": shown, "likely_language": likely}

    def take(self) -> int | None:
        """Returns the number of the tip that the message became, or was added to."""
        connection, chat = self._connection, self._chat
        if self._command in {"stop", "delete"}:
            self._end()
            return None
        if self._command == "start":
            for id in chats.of_same_sender(connection, chat):
                chats.change(connection, id, is_stopped=0)
            self._greet()
            outbox.resume(connection, chat.id)
            return None
        if chat.is_stopped:
            self._say("stopped")
            return None if self._message.button else self._taking.take()[0]
        tip, response = self._converse()
        if not (self._message.button or chats.is_greeted(connection, chat)):
            self._greet(tip)
            response = "" if response == "ask" else response  # A greeting asks for the claim.
        if response:
            self._say(response, tip if response == "leaving" else None)
        return tip

    def _converse(self) -> tuple[int | None, str]:
        """Returns the message's tip, and the name of a text to say at once, if any."""
        connection, chat, message = self._connection, self._chat, self._message
        has_resumed = outbox.resume(connection, chat.id)
        button = message.button if message.button != ON_THE_TEMPLATE else ""
        is_nudged = has_resumed or self._before.nudged > self._before.last_heard
        if not button and is_nudged and (message.button or self._taking.brings_nothing):
            return None, "" if has_resumed else "noted"  # Its answer was cancelled meanwhile.
        if not (message.button or message.is_forwarded or message.file):
            button = offers.typed_choice(connection, chat, self._text, message.quoted_id)
        if button or message.button:
            if not chat.is_greeted:  # A press alone is no reason to keep someone's contact.
                chats.change(connection, chat.id, is_erased=1)
            return None, offers.choose(self._inbox, connection, chat, button)
        tip, response = self._taking.take()
        if not message.quoted_id and may_want_to_leave(message):
            return tip, "leaving"
        if response == "noted" and offers.is_open(connection, chat):
            return tip, "which"
        return tip, response

    def _greet(self, tip: int | None = None) -> None:
        chats.change(self._connection, self._chat.id, is_greeted=1)
        self._say("greeting", tip)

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

    def _say(self, name: str, tip: int | None = None) -> None:
        """In a group, even a greeting quotes the message that it answers."""
        message = self._message
        is_quoted = not message.button and (self._chat.is_group or name != "greeting")
        quotes = (message.edits or message.id) if is_quoted else ""
        self._voice.say(self._connection, self._chat, name, tip=tip, quotes=quotes)
