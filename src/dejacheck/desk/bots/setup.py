"""The bots and the webhook that environment variables configure."""

import os
from dataclasses import dataclass

from dejacheck.desk.bots import telegram, whatsapp
from dejacheck.desk.bots.events import App
from dejacheck.desk.bots.telegram import Telegram
from dejacheck.desk.bots.webhook import Webhook
from dejacheck.desk.bots.whatsapp import WhatsApp
from dejacheck.errors import InputError


@dataclass(frozen=True)
class Bots:
    telegram: Telegram | None = None
    whatsapp: WhatsApp | None = None
    webhook: Webhook | None = None

    @property
    def apps(self) -> dict[str, App]:
        """By their channel."""
        return {app.channel: app for app in (self.telegram, self.whatsapp) if app}


def _values(group: str, *names: str) -> list[str]:
    """The values of a group's environment variables, which must be all set or all unset."""
    found = {full: os.environ.get(full, "") for full in (f"DEJACHECK_{group}_{n}" for n in names)}
    if any(found.values()) and not all(found.values()):
        raise InputError(f"also set {', '.join(name for name in found if not found[name])}")
    return list(filter(None, found.values()))


def from_environment() -> Bots:
    """Raises `InputError` if only some of a bot's variables are set."""
    token = _values("TELEGRAM", "TOKEN")
    meta = _values("WHATSAPP", "TOKEN", "APP_SECRET", "VERIFY_TOKEN", "PHONE_ID")
    hook = _values("WEBHOOK", "URL", "SECRET")
    template = _optional("WHATSAPP_TEMPLATE", "")
    languages = _optional("WHATSAPP_TEMPLATE_LANGUAGES", "en").replace(",", " ").split()
    return Bots(
        Telegram(token[0], _optional("TELEGRAM_API", telegram.API)) if token else None,
        WhatsApp(
            *meta,
            api=_optional("WHATSAPP_API", whatsapp.API),
            template=template,
            languages=languages or ["en"],
        )
        if meta
        else None,
        Webhook(*hook) if hook else None,
    )


def _optional(name: str, default: str) -> str:
    return os.environ.get(f"DEJACHECK_{name}", "").strip() or default
