"""Saying the bot's own texts to a chat, in its language."""

import time
from collections.abc import Mapping
from typing import Any

from dejacheck.archive.store.personal.queries import column
from dejacheck.archive.store.sqlite import Connection
from dejacheck.desk import texts
from dejacheck.desk.inbox import outbox
from dejacheck.desk.inbox.chats import Chat
from dejacheck.desk.inbox.database import Inbox, preferences

_MOST_IN_AN_HOUR = 60
"""Another business's automatic replies would otherwise keep the two of them talking for ever."""
_RECENT = f"""SELECT count(*) FROM (SELECT created, kind FROM replies INDEXED BY replies_by_chat
    WHERE chat = ? ORDER BY id DESC LIMIT 1000) WHERE created > ? AND NOT {outbox.ANSWERS}"""


class Voice:
    """With the desk's texts and settings as they are now."""

    def __init__(self, inbox: Inbox) -> None:
        self._texts = texts.all_of(inbox.archive, texts.BOT_TEXTS)
        self.settings = preferences(inbox)
        self.languages = {code for by_language in self._texts.values() for code in by_language}

    def text(self, name: str, language: str) -> str:
        text = texts.in_language(self._texts[name], language, self.settings["language"])
        return text.replace("{days}", str(self.settings["keep_days"]))

    def say(
        self,
        connection: Connection,
        chat: Chat,
        name: str,
        *,
        tip: int | None = None,
        quotes: str | None = None,
        after: str = "",
        buttons: Mapping[str, Any] | None = None,
    ) -> None:
        """Queue the text of this name. `after` is a paragraph to follow it."""
        (recent,) = column(connection, _RECENT, chat.id, time.time() - 3600)
        if recent >= _MOST_IN_AN_HOUR:
            return
        language = chat.language or chat.likely_language
        if name == "greeting":
            notice = "privacy" if self.settings["keep_days"] else "privacy_no_limit"
            after = self.text(notice, language)
        text = "\n\n".join(filter(None, (self.text(name, language), after)))
        outbox.queue(connection, chat.id, name, text, tip=tip, quotes=quotes, buttons=buttons)
