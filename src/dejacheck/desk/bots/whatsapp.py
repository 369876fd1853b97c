"""The WhatsApp Cloud API: the events of its webhook, and its messages."""

import hmac
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from dejacheck.archive.store.personal.database import DAY
from dejacheck.desk.bots.attachments import download
from dejacheck.desk.bots.events import (
    ANY_ALBUM,
    ON_THE_TEMPLATE,
    Event,
    Message,
    Moved,
    Outcome,
    Reply,
    Status,
)
from dejacheck.desk.bots.sending import RETRY_SECONDS, json_of, outcome_of_refusal
from dejacheck.desk.inbox.reading import time_or_none
from dejacheck.ingest.fetching import new_client
from dejacheck.text.masking import masked

API = "https://graph.facebook.com/v23.0"
_FILES = {"image", "video", "audio", "document"}
_NOT_MESSAGES = {"reaction", "revoke"}
# Meta's errors for a reply that was not sent, and may be tried again.
_FOR_ALL_REPLIES = {
    0, 190,  # The token is wrong, or has expired.
    4, 80007, 130429,  # Rate limits.
    131016, 131057, 133004,  # The service is down, or the account is being upgraded.
}  # fmt: skip
_FOR_ONE_REPLY = {131000, 131056}  # An unknown error, and too many messages to one person.
_WINDOW_CLOSED = 131047
_MOST_BUTTONS = 3  # More choices than this must go in a list.
_BUTTON_TITLE = 20  # This and the next two are in characters.
_ROW_TITLE = 24
_ROW_DESCRIPTION = 72
_USER_ID = re.compile(r"([A-Z]{2})\.[\w.]+")
log = logging.getLogger("dejacheck")
Json = dict[str, Any]


class WhatsApp:
    """`template` names the approved message for late answers, which exists in `languages`."""

    channel = "whatsapp"
    window: float | None = DAY - 60  # A reply must not be under way when the 24 hours end.

    def __init__(
        self,
        token: str,
        app_secret: str,
        verify_token: str,
        phone_id: str,
        *,
        api: str = API,
        template: str = "",
        languages: Sequence[str] = ("en",),
    ) -> None:
        self._secret, self._verify_token = app_secret, verify_token
        self._phone_id, self._client = phone_id, new_client()
        self._api, self._headers = api.rstrip("/"), {"Authorization": f"Bearer {token}"}
        self._template, self._languages, self.can_nudge = template, languages, bool(template)

    def is_own_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self._verify_token.encode())

    def is_signed(self, body: bytes, signature: str) -> bool:
        wanted = f"sha256={hmac.new(self._secret.encode(), body, 'sha256').hexdigest()}"
        return hmac.compare_digest(signature.encode(errors="replace"), wanted.encode())

    def events_in(self, body: Json) -> Iterator[Event]:
        """A part that is malformed is logged, and concerns itself alone."""
        for entry in body.get("entry", ()):
            for changes in _safely(lambda entry: list(entry["changes"]), entry):
                for change in changes:
                    for events in _safely(self._events_of_change, change):
                        yield from events

    def _events_of_change(self, change: Json) -> list[Event]:
        value = change["value"]
        if value.get("metadata", {}).get("phone_number_id") != self._phone_id:
            if "messages" in value:
                log.warning("WhatsApp delivered a message for another phone id, which is left out")
            return []
        for error in value.get("errors", ()):
            log.warning("WhatsApp reports: %s", _cause(error))
        parts = ((_event, value.get("messages", ())), (_status, value.get("statuses", ())))
        return [event for read, items in parts for item in items for event in _safely(read, item)]

    def fetch(self, file: str) -> bytes:
        reply = self._client.get(f"{self._api}/{quote(file, safe='')}", headers=self._headers)
        return download(self._client, str(reply.raise_for_status().json()["url"]), self._headers)

    def send(self, reply: Reply) -> Outcome:
        is_phone = reply.address.isdecimal()
        message: Json = {
            "messaging_product": "whatsapp",
            **({"to": f"+{reply.address}"} if is_phone else {"recipient": reply.address}),
            **({"context": {"message_id": reply.quotes}} if reply.quotes else {}),
            "biz_opaque_callback_data": reply.token,  # Each status brings it back.
            **self._content(reply),
        }
        link = f"{self._api}/{self._phone_id}/messages"
        response = self._client.post(link, json=message, headers=self._headers)
        said = json_of(response)
        if response.is_success:
            return Outcome("sent", remote=(said.get("messages") or [{}])[0].get("id", ""))
        error = said["error"] if isinstance(said.get("error"), dict) else {}
        if (state := _state_after(error)) == "failed":
            return outcome_of_refusal(response, _cause(error) if error else "")
        return Outcome(
            state, _cause(error), wait=RETRY_SECONDS * (error["code"] in _FOR_ALL_REPLIES)
        )

    def _content(self, reply: Reply) -> Json:
        if reply.is_nudge:
            own = (code for code in self._languages if code.partition("_")[0] == reply.language)
            language = {"code": next(own, self._languages[0])}
            return {"type": "template", "template": {"name": self._template, "language": language}}
        if not reply.buttons:
            return {"type": "text", "text": {"body": reply.text, "preview_url": True}}
        if len(reply.buttons) <= _MOST_BUTTONS:
            titles = ({"id": b.id, "title": b.cut_to(_BUTTON_TITLE)} for b in reply.buttons)
            kind, action = "button", {"buttons": [{"type": "reply", "reply": t} for t in titles]}
            return _interactive(kind, reply.text, action)
        rows = [{"id": b.id, "title": b.cut_to(_ROW_TITLE)} for b in reply.buttons]
        for row, button in zip(rows[:-1], reply.buttons, strict=False):
            row["description"] = button.cut_to(_ROW_DESCRIPTION)
        return _interactive(
            "list", reply.text, {"button": reply.menu, "sections": [{"rows": rows}]}
        )


def _interactive(kind: str, text: str, action: Json) -> Json:
    content = {"type": kind, "body": {"text": text}, "action": action}
    return {"type": "interactive", "interactive": content}


def _safely(read: Callable[[Any], Any], part: object) -> list[Any]:
    """A list of what was read, which is empty if that was nothing or the part is malformed."""
    try:
        return [found] if (found := read(part)) else []
    except (KeyError, TypeError, AttributeError, ValueError, IndexError) as error:
        log.warning("A part of an event from WhatsApp is malformed (%s)", type(error).__name__)
        return []


def _event(message: Json) -> Event | None:
    """Someone with a username may have no `from`. An unreadable message is still answered."""
    phone, person = message.get("from", ""), message.get("from_user_id", "")
    if message.get("type") == "system":
        system = message["system"]
        new = system.get("wa_id") or system.get("new_wa_id")
        return Moved(old=str(phone), new=str(new)) if new else None
    if message.get("type") in _NOT_MESSAGES:
        return None
    bare = Message(
        id=message["id"],
        address=phone or person,
        person=person,
        phone=phone if phone.isdecimal() else "",
        country=_country(phone, person),
        time=time_or_none(message.get("timestamp")),
    )
    whole: list[Message] = _safely(lambda each: replace(bare, **_content_of(each)), message)
    return whole[0] if whole else replace(bare, is_unreadable=True)


def _content_of(message: Json) -> Json:
    context = message.get("context", {})
    if message["type"] == "edit":
        edit = message["edit"]
        return _content_of(edit["message"]) | {"edits": edit["original_message_id"]}
    kind = message["type"]
    if kind == "interactive":
        return {"button": message[kind][message[kind]["type"]]["id"]}
    if kind == "button":  # One on the template. It may say "Stop".
        return {"button": ON_THE_TEMPLATE, "text": message[kind].get("text", "")}
    content = message[kind] if kind in {"text", *_FILES} else {}
    return {
        "text": content.get("body") or content.get("caption") or "",
        "file": content["id"] if kind in _FILES else "",
        "album": ANY_ALBUM if kind in {"image", "video"} else "",
        "is_forwarded": bool(context.get("forwarded") or context.get("frequently_forwarded")),
        "is_unreadable": not content,
        "quoted_id": context.get("id", ""),
    }


def _country(phone: str, person: str) -> str:
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{phone}")
    except phonenumbers.NumberParseException:
        return found[1] if (found := _USER_ID.fullmatch(person)) else ""
    country = phonenumbers.region_code_for_country_code(number.country_code or 0)
    return country if country.isalpha() else ""


def _status(status: Json) -> Status | None:
    state, cause = status["status"], ""
    if state == "failed":
        error = (status.get("errors") or [{}])[0]
        state, cause = _state_after(error), _cause(error)
    elif state not in {"sent", "delivered", "read"}:
        return None
    token = str(status.get("biz_opaque_callback_data", ""))
    return Status(state=state, cause=cause, token=token, remote=str(status["id"]))


def _state_after(error: Json) -> str:
    code = error.get("code")
    if code in _FOR_ALL_REPLIES | _FOR_ONE_REPLY:
        return "queued"
    return "expired" if code == _WINDOW_CLOSED else "failed"


def _cause(error: Json) -> str:
    """In Meta's words, which may name the recipient."""
    said = error.get("error_data", {}).get("details") or error.get("message") or error.get("title")
    safe = _USER_ID.sub("[id]", masked(str(said or "no reason was given")))
    return f"{safe[:200].rstrip('.')} (WhatsApp's error {error.get('code', 'has no code')})"
