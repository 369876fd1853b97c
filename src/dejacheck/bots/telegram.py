"""A Telegram bot, by long polling, so that it needs no public address."""

from dataclasses import replace
from typing import Any

import httpx

from dejacheck.bots.attachments import attachment
from dejacheck.bots.sending import Outcome, outcome_of
from dejacheck.errors import SetupError
from dejacheck.inbox import tips
from dejacheck.inbox.database import Inbox
from dejacheck.inbox.outbox import Owed
from dejacheck.workflows.download import new_client

API = "https://api.telegram.org"
_POLL_SECONDS = 20
_MEDIA = {"photo", "video", "voice", "audio", "document", "video_note", "animation"}


class Telegram:
    channel = "telegram"

    def __init__(self, token: str, api: str = API) -> None:
        self._client, self._root = new_client(), f"{api.rstrip('/')}/bot{token}"
        self._files = f"{api.rstrip('/')}/file/bot{token}"
        self._offset: int | None = None

    def receive(self, inbox: Inbox, seconds: int = _POLL_SECONDS) -> None:
        """Asking for later updates confirms the earlier ones, so those are stored first."""
        asked = {"timeout": seconds, "allowed_updates": ["message"]}
        offset = {} if self._offset is None else {"offset": self._offset}
        try:
            reply = self._client.post(f"{self._root}/getUpdates", json=asked | offset)
            updates = reply.raise_for_status().json()["result"]
        except (httpx.HTTPError, ValueError, KeyError) as error:
            # The library's messages have the link, which holds the token.
            cause = (
                error.response.status_code
                if isinstance(error, httpx.HTTPStatusError)
                else type(error).__name__
            )
            raise SetupError(
                f"Telegram gave no updates ({cause}): check the token, and that the bot has no "
                "webhook and runs only once"
            ) from None
        messages = (update.get("message", {}) for update in updates)
        if found := [self._with_file(tip, each) for each in messages if (tip := _tip(each))]:
            tips.store(inbox, found)
        # After a quiet week, Telegram may start again from a lower number.
        self._offset = updates[-1]["update_id"] + 1 if updates else None

    def _with_file(self, tip: tips.Tip, message: dict[str, Any]) -> tips.Tip:
        """A photo comes in several sizes."""
        if not (kind := min(_MEDIA & message.keys(), default=None)):
            return tip
        sizes = message[kind] if isinstance(message[kind], list) else [message[kind]]

        def link() -> str:
            asked = {"file_id": max(sizes, key=lambda size: size.get("width", 0))["file_id"]}
            reply = self._client.post(f"{self._root}/getFile", json=asked).raise_for_status()
            return f"{self._files}/{reply.json()['result']['file_path']}"

        return replace(tip, media=attachment(self._client, link))

    def send(self, owed: Owed, text: str) -> Outcome:
        quoted = {"message_id": int(owed.message), "allow_sending_without_reply": True}
        message = {"chat_id": int(owed.address), "text": text, "reply_parameters": quoted}
        reply = self._client.post(f"{self._root}/sendMessage", json=message)
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS and "retry_after" in reply.text:
            return "queued", max(1, reply.json()["parameters"]["retry_after"])
        return outcome_of(reply)


def _tip(message: dict[str, Any]) -> tips.Tip | None:
    """Commands and the app's own notices are no tips."""
    text = message.get("text") or message.get("caption") or ""
    links = [
        each["url"]
        for key in ("entities", "caption_entities")
        for each in message.get(key, ())
        if "url" in each
    ]
    if text.startswith("/") or not (text or _MEDIA & message.keys()):
        return None
    return tips.Tip(
        text=" ".join([text, *links]),
        mark=f"telegram {message['message_id']}",
        time=message["date"],
        channel=Telegram.channel,
        address=str(message["chat"]["id"]),
        message=str(message["message_id"]),
    )
