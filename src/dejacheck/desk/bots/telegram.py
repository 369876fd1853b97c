"""Telegram's Bot API. It is polled, so that the bot needs no public address."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx

from dejacheck.desk.bots.arrivals import Arrivals
from dejacheck.desk.bots.attachments import LIMIT, download, without_its_link
from dejacheck.desk.bots.events import Event, Message, Moved, Outcome, Reply
from dejacheck.desk.bots.sending import json_of, outcome_of_refusal
from dejacheck.desk.inbox.database import Inbox
from dejacheck.desk.inbox.reading import time_or_none
from dejacheck.errors import SetupError
from dejacheck.ingest.fetching import new_client

API = "https://api.telegram.org"
_POLL_SECONDS = 20
_LABEL_LENGTH = 60  # Characters of a button, which are as many as a phone shows.
_FILES = {"photo", "video", "voice", "audio", "document", "video_note", "animation"}
# What a person can send that has nothing to check. Any other field is one of Telegram's notices.
_OTHER_CONTENT = {"sticker", "contact", "location", "venue", "dice", "game", "story", "paid_media"}
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?!\S)")
_COMMANDS_IN_GROUPS = {"check", "start", "help", "privacy", "stop", "delete"}
Json = dict[str, Any]


class Telegram:
    channel = "telegram"
    window: float | None = None
    can_nudge = False

    def __init__(self, token: str, api: str = API) -> None:
        self._client, self._root = new_client(), f"{api.rstrip('/')}/bot{token}"
        self._files = f"{api.rstrip('/')}/file/bot{token}"
        self._id, self._name = token.partition(":")[0], ""
        self._offset: int | None = None

    def _call(self, method: str, **values: object) -> Any:
        response = self._client.post(f"{self._root}/{method}", json=values)
        return response.raise_for_status().json()["result"]

    def receive(self, inbox: Inbox, seconds: int = _POLL_SECONDS) -> None:
        """Wait up to `seconds` for messages, and queue them. Raises `SetupError`.

        Asking for later updates acknowledges the earlier ones, so those are stored first.
        """
        offset = {} if self._offset is None else {"offset": self._offset}
        try:
            kinds = ["message", "edited_message", "callback_query"]
            updates = self._call("getUpdates", timeout=seconds, allowed_updates=kinds, **offset)
        except (httpx.HTTPError, ValueError, KeyError) as error:
            raise SetupError(
                f"Telegram gave no updates ({without_its_link(error)}): check the token, and that "
                "the bot has no webhook and runs only once"
            ) from None
        Arrivals(inbox).add(self.channel, self._events_in(updates))
        # After a quiet week, Telegram may start again from a lower number.
        self._offset = updates[-1]["update_id"] + 1 if updates else None
        for update in updates:
            with suppress(httpx.HTTPError, ValueError, KeyError, TypeError):
                # Until this call, the button shows that it is busy.
                self._call("answerCallbackQuery", callback_query_id=update["callback_query"]["id"])

    def _events_in(self, updates: list[Json]) -> Iterator[Event]:
        for update in updates:
            try:
                if "callback_query" in update:
                    yield _press(update["callback_query"])
                elif "message" in update and (event := self._event(update["message"])):
                    yield event
                elif _text(edited := update.get("edited_message", {})):
                    yield from self._edit(edited)
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                logging.getLogger("dejacheck").warning(
                    "An update from Telegram was left out, as it is malformed (%s)",
                    type(error).__name__,
                )

    def _edit(self, edited: Json) -> Iterator[Message]:
        if isinstance(event := self._event(edited), Message):
            id = f"edit {event.address} {event.id} {edited['edit_date']}"
            yield replace(event, id=id, edits=event.id, time=time_or_none(edited["edit_date"]))

    def _event(self, message: Json) -> Event | None:
        """None for one of Telegram's notices, and for what is said in a group to someone else."""
        chat, text, file = message["chat"], _text(message), _file(message)
        if "migrate_to_chat_id" in message:
            return Moved(old=str(chat["id"]), new=str(message["migrate_to_chat_id"]))
        if not (text or file or _OTHER_CONTENT & message.keys()):
            return None
        quoted = message.get("reply_to_message") or message.get("external_reply") or {}
        replies_to_us = str(quoted.get("from", {}).get("id")) == self._id
        is_called = not _is_group(chat) or self._is_called(text)
        if not (is_called or replies_to_us):
            return None
        if _is_group(chat):
            text = re.sub(rf"(?i)(?<!\S)@{self._own_name()}\b", "", text) if self._name else text
        rumour = {} if replies_to_us else quoted
        quoted_file = _file(rumour)
        return Message(
            id=str(message["message_id"]),
            **_sender(chat, message.get("from", {})),
            time=time_or_none(message.get("date")),
            text=text.strip() if _is_group(chat) else text,
            is_forwarded="forward_origin" in message,
            file=_id_if_small(file),
            has_too_large_a_file=any(
                each and not _id_if_small(each) for each in (file, quoted_file)
            ),
            album=message.get("media_group_id", ""),
            quoted_id=str(message.get("reply_to_message", {}).get("message_id", "")),
            quoted_text=_text(rumour)
            or ("" if replies_to_us else message.get("quote", {}).get("text", "")),
            quoted_file=_id_if_small(quoted_file),
            is_only_a_reply=not is_called,
            is_unreadable=not (_text(message) or file),
        )

    def _is_called(self, text: str) -> bool:
        """A bot that is a group's admin gets all of its messages, which are no tips."""
        if command := _COMMAND.match(text):
            if command[2]:
                return self._own_name() in {"", command[2].lower()}
            return command[1].lower() in _COMMANDS_IN_GROUPS
        mentions = {name.lower() for name in re.findall(r"(?<!\S)@(\w+)", text)}
        return bool(mentions) and self._own_name() in mentions

    def _own_name(self) -> str:
        """Empty if Telegram does not say."""
        if not self._name:
            with suppress(httpx.HTTPError, ValueError, KeyError):
                self._name = self._call("getMe")["username"].lower()
        return self._name

    def fetch(self, file: str) -> bytes:
        path = self._call("getFile", file_id=file)["file_path"]
        return download(self._client, f"{self._files}/{path}")

    def send(self, reply: Reply) -> Outcome:
        message: Json = {"chat_id": int(reply.address), "text": reply.text}
        if reply.quotes:
            quoted = {"message_id": int(reply.quotes), "allow_sending_without_reply": True}
            message["reply_parameters"] = quoted
        if reply.buttons:
            rows = [
                [{"text": b.cut_to(_LABEL_LENGTH), "callback_data": b.id}] for b in reply.buttons
            ]
            message["reply_markup"] = {"inline_keyboard": rows}
        response = self._client.post(f"{self._root}/sendMessage", json=message)
        said = json_of(response)
        if response.is_success:
            return Outcome("sent", remote=str(said.get("result", {}).get("message_id", "")))
        cause = str(said.get("description", ""))[:200]
        if pause := said.get("parameters", {}).get("retry_after"):
            return Outcome("queued", cause or "Too many requests", wait=pause)
        return outcome_of_refusal(response, cause)


def _is_group(chat: Json) -> bool:
    return bool(chat["id"] < 0)


def _sender(chat: Json, user: Json) -> Json:
    return {
        "address": str(chat["id"]),
        "is_group": _is_group(chat),
        "person": str(user.get("id", "")) if _is_group(chat) else "",
        "language": user.get("language_code", ""),
    }


def _press(query: Json) -> Message:
    sender = _sender(query["message"]["chat"], query["from"])
    return Message(id=f"button {query['id']}", button=query["data"], **sender)


def _text(message: Json) -> str:
    """With the links that its words hide. A poll's question is a text too."""
    text = message.get("text") or message.get("caption") or message.get("poll", {}).get("question")
    entities = (*message.get("entities", ()), *message.get("caption_entities", ()))
    return " ".join([text or "", *(each["url"] for each in entities if "url" in each)])


def _file(message: Json) -> Json:
    """The attached file, if any. Of a photo's several sizes, the largest."""
    if not (kind := min(_FILES & message.keys(), default=None)):
        return {}
    sizes = message[kind] if isinstance(message[kind], list) else [message[kind]]
    return dict(max(sizes, key=lambda size: size.get("width", 0)))


def _id_if_small(file: Json) -> str:
    return file["file_id"] if file and file.get("file_size", 0) <= LIMIT else ""
