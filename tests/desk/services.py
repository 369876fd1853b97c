"""Local stand-ins for Telegram's Bot API, WhatsApp's Cloud API and a webhook's receiver.

They refuse what the services' references say that they refuse.
"""

import hmac
import json
import threading
import time
from dataclasses import dataclass, field
from itertools import count

from dejacheck.desk.texts import BOT_TEXTS, built_in

TOKEN, BOT, PHONE, SECRET = "123:abc", "KelbyChecksBot", "555", "an app secret"
TEMPLATE, TEMPLATE_LANGUAGES = "we_have_an_answer", ("en", "pt_BR")
DAY = 86_400
_OPENINGS = {
    text.partition("{")[0]: name
    for name, by_language in built_in(BOT_TEXTS).items()
    for text in by_language.values()
    if name not in {"none", "choose"}
}


@dataclass
class Sent:
    """`buttons` are pairs of an id and a label. `remote` is the id that the service gave it."""

    to: int | str
    text: str
    quotes: int | str | None
    buttons: list = field(default_factory=list)
    template: tuple | None = None
    token: str = ""
    remote: int | str = ""
    time: float = 0

    @property
    def kind(self):
        """The built-in text that it starts with, `template`, or else `answer`."""
        own = (name for opening, name in _OPENINGS.items() if self.text.startswith(opening))
        return "template" if self.template else next(own, "answer")


class Services:
    """`faults` holds the answers to give to the next sends, in place of taking them.

    `on_send` is called with each message that is taken, before the service answers.
    """

    def __init__(self, web, clock=None):
        self.updates, self.messages, self.events, self.faults, self.pressed = [], [], [], [], []
        self.last_heard, self.on_send = {}, lambda message: None
        self._web, self._numbers, self._turn = web, count(1), threading.RLock()
        self._now = clock or (lambda: time.time())
        web.pages |= {
            f"/bot{TOKEN}/getMe": json.dumps({"ok": True, "result": {"id": 123, "username": BOT}}),
            f"/bot{TOKEN}/getUpdates": self._get_updates,
            f"/bot{TOKEN}/getFile": lambda request: json.dumps(
                {"ok": True, "result": {"file_path": json.loads(request.body)["file_id"]}}
            ),
            f"/bot{TOKEN}/answerCallbackQuery": self._answer_callback_query,
            f"/bot{TOKEN}/sendMessage": self._send_on_telegram,
            f"/{PHONE}/messages": self._send_on_whatsapp,
            "/hook": self._hook,
        }
        self.environment = {
            "DEJACHECK_TELEGRAM_TOKEN": TOKEN,
            "DEJACHECK_TELEGRAM_API": web.url,
            "DEJACHECK_WHATSAPP_TOKEN": "bearer",
            "DEJACHECK_WHATSAPP_APP_SECRET": SECRET,
            "DEJACHECK_WHATSAPP_VERIFY_TOKEN": "verify",
            "DEJACHECK_WHATSAPP_PHONE_ID": PHONE,
            "DEJACHECK_WHATSAPP_API": web.url,
            "DEJACHECK_WHATSAPP_TEMPLATE": TEMPLATE,
            "DEJACHECK_WHATSAPP_TEMPLATE_LANGUAGES": ",".join(TEMPLATE_LANGUAGES),
            "DEJACHECK_WEBHOOK_URL": f"{web.url}/hook",
            "DEJACHECK_WEBHOOK_SECRET": SECRET,
        }

    @property
    def sent(self):
        """The verdicts and the editors' words, each as its chat, text and quoted message."""
        return [(m.to, m.text, m.quotes) for m in self.messages if m.kind == "answer"]

    def to(self, chat):
        return [message for message in self.messages if message.to == chat]

    def kinds(self, chat):
        return [message.kind for message in self.to(chat)]

    # Telegram

    def write(self, chat, text, user=None, **fields):
        """A group has a negative id, and needs the `user`."""
        with self._turn:
            number = next(self._numbers)
            message = {
                "message_id": number,
                "date": int(self._now()),
                "chat": {"id": chat, "type": "private" if chat >= 0 else "supergroup"},
                "from": {"id": user or chat, "is_bot": False} | fields.pop("sender", {}),
                **({"text": text} if text else {}),
                **fields,
            }
            self.updates.append({"update_id": number, "message": message})
        return number

    def send_photo(self, web, chat, data, name="large", **fields):
        """Telegram gives its sizes, and a file's path only when asked."""
        web.pages[f"/file/bot{TOKEN}/{name}"] = data
        sizes = [{"file_id": "small", "width": 90}, {"file_id": name, "width": 800}]
        return self.write(chat, "", photo=sizes, **fields)

    def press(self, offer, place, user=None):
        message = {"message_id": offer.remote, "date": 1, "chat": {"id": offer.to}}
        with self._turn:
            number = next(self._numbers)
            query = {"id": str(number), "from": {"id": user or offer.to}, "message": message}
            query["data"] = offer.buttons[place][0]
            self.updates.append({"update_id": number, "callback_query": query})

    def _get_updates(self, request):
        """An update comes again and again, until an offset above it is asked for."""
        asked = json.loads(request.body)
        with self._turn:
            while self.updates and self.updates[0]["update_id"] < asked.get("offset", 0):
                self.updates.pop(0)
            wanted = [each for each in self.updates if each.keys() & set(asked["allowed_updates"])]
        return json.dumps({"ok": True, "result": wanted[:100]})

    def _answer_callback_query(self, request):
        self.pressed.append(json.loads(request.body)["callback_query_id"])
        return '{"ok": true, "result": true}'

    def _send_on_telegram(self, request):
        if self.faults:
            return self._fault()
        message = json.loads(request.body)
        rows = message.get("reply_markup", {}).get("inline_keyboard", [])
        buttons = [(each["callback_data"], each["text"]) for row in rows for each in row]
        if not (fits(message["text"], 4096) and all(len(id.encode()) <= 64 for id, _ in buttons)):
            return 400, {}, '{"ok": false, "error_code": 400, "description": "Bad Request"}'
        quotes = message.get("reply_parameters", {}).get("message_id")
        sent = Sent(message["chat_id"], message["text"], quotes, buttons)
        self._take(sent, next(self._numbers))
        return json.dumps({"ok": True, "result": {"message_id": sent.remote}})

    # WhatsApp

    def from_whatsapp(self, sender, text=None, *, age=0, **fields):
        """A message for `event_with`. A sender such as `BR.123` has a username, and no number."""
        is_phone, sent = sender.isdecimal(), int(self._now() - age)
        user = f"ZZ.9{sender}" if is_phone else sender
        to = f"+{sender}" if is_phone else sender
        self.last_heard[to] = max(self.last_heard.get(to, 0), sent)
        content = {"type": "text", "text": {"body": text}} if text is not None else {}
        return {
            **({"from": sender} if is_phone else {}),
            "from_user_id": user,
            "id": f"wamid.in{next(self._numbers)}",
            "timestamp": str(sent),
            **content,
            **fields,
        }

    def picture_from_whatsapp(self, sender, data, caption=None, **fields):
        id = str(next(self._numbers))
        self._web.pages[f"/{id}"] = json.dumps({"url": f"{self._web.url}/bytes/{id}"})
        self._web.pages[f"/bytes/{id}"] = lambda request: (
            data if request.headers["Authorization"] == "Bearer bearer" else (401, {}, "")
        )
        image = {"id": id} | ({"caption": caption} if caption else {})
        return self.from_whatsapp(sender, type="image", image=image, **fields)

    def choice_from_whatsapp(self, offer, place):
        id, title = offer.buttons[place]
        kind = "button_reply" if len(offer.buttons) <= 3 else "list_reply"
        chosen = {"type": kind, kind: {"id": id, "title": title}}
        sender, context = offer.to.lstrip("+"), {"id": offer.remote}
        return self.from_whatsapp(sender, type="interactive", interactive=chosen, context=context)

    def _send_on_whatsapp(self, request):
        if self.faults:
            return self._fault()
        if request.headers["Authorization"] != "Bearer bearer":
            return 401, {}, json.dumps(whatsapp_error(190))
        message = json.loads(request.body)
        to, content = message.get("to") or message["recipient"], message[message["type"]]
        sent = Sent(to, "", message.get("context", {}).get("message_id"))
        sent.token, code = message.get("biz_opaque_callback_data", ""), 0
        if message["type"] == "template":
            sent.template = content["name"], content["language"]["code"]
            code = 0 if sent.template in [(TEMPLATE, c) for c in TEMPLATE_LANGUAGES] else 132001
        elif self._now() - self.last_heard.get(to, 0) >= DAY:
            code = 131047
        elif message["type"] == "text":
            sent.text = content["body"]
            code = 0 if fits(sent.text, 4096) else 131009
        else:
            sent.text, sent.buttons = content["body"]["text"], _buttons_of(content)
            code = 0 if sent.buttons and fits(sent.text, 1024) else 131009
        if code or not message.get("to", "+1").removeprefix("+").isdecimal():
            return 400, {}, json.dumps(whatsapp_error(code or 131009))
        self._take(sent, f"wamid.out{next(self._numbers)}")
        return json.dumps({"messaging_product": "whatsapp", "messages": [{"id": sent.remote}]})

    def _fault(self):
        code, body = self.faults.pop(0)
        return code, {}, body if isinstance(body, str) else json.dumps(body)

    def _take(self, sent, remote):
        sent.remote, sent.time = remote, self._now()
        self.messages.append(sent)
        self.on_send(sent)

    def _hook(self, request):
        signed = f"{request.headers['X-Dejacheck-Timestamp']}.".encode() + request.body
        if request.headers["X-Dejacheck-Signature"] != signature(signed):
            return 401, {}, ""
        self.events.append(json.loads(request.body))
        return "ok"


def fits(text, limit):
    return 0 < len(text.encode("utf-16-le")) <= 2 * limit


def _buttons_of(content):
    """Empty if they break one of WhatsApp's limits."""
    action = content["action"]
    if content["type"] == "button":
        rows = [button["reply"] for button in action["buttons"]]
        is_allowed = len(rows) <= 3 and all(fits(row["title"], 20) for row in rows)
    else:
        rows = [row for section in action["sections"] for row in section["rows"]]
        is_allowed = fits(action["button"], 20) and all(
            fits(row["title"], 24) and fits(row.get("description", "-"), 72) for row in rows
        )
    are_unique = len({row["title"] for row in rows}) == len(rows)
    return [(row["id"], row["title"]) for row in rows] if is_allowed and are_unique else []


def whatsapp_error(code, details="It did not work."):
    return {"error": {"code": code, "message": f"(#{code})", "error_data": {"details": details}}}


def status_of(sent, status, error=None):
    """For `event_with`. `error` is the code of a failure."""
    found = {"id": sent.remote, "status": status, "timestamp": str(int(sent.time))}
    found |= {"recipient_id": sent.to.lstrip("+"), "biz_opaque_callback_data": sent.token}
    return found | ({"errors": [whatsapp_error(error)["error"]]} if error else {})


def event_with(*messages, statuses=()):
    """The body of a call to the webhook."""
    value = {"messaging_product": "whatsapp", "metadata": {"phone_number_id": PHONE}}
    value |= {key: list(v) for key, v in (("messages", messages), ("statuses", statuses)) if v}
    changes = [{"field": "messages", "value": value}]
    event = {"object": "whatsapp_business_account", "entry": [{"id": "1", "changes": changes}]}
    return json.dumps(event).encode()


def signature(body):
    return f"sha256={hmac.new(SECRET.encode(), body, 'sha256').hexdigest()}"


def deliver(client, *messages, statuses=(), url="http://127.0.0.1"):
    """Call a server's webhook, as Meta does."""
    body = event_with(*messages, statuses=statuses)
    headers = {"X-Hub-Signature-256": signature(body)}
    return client.post(f"{url}/hooks/whatsapp", content=body, headers=headers)
