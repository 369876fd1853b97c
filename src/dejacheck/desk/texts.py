"""What the bots say besides a verdict, and the desk's saved replies, in each language."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from dejacheck.archive.archive import Archive
from dejacheck.desk.replies import LONGEST, length_of
from dejacheck.errors import ConflictError, InputError
from dejacheck.text.language import language_code

ByLanguage = dict[str, str]
BOT_TEXTS, SAVED_REPLIES = "bot_texts", "saved_replies"
"""The two kinds, as the archive's settings name them. Each maps a name to a text by language."""
_BUTTON = 20  # WhatsApp's limit, in characters.
# WhatsApp's message with buttons has 1,024 characters, and most are for the claims. The other texts
# may be sent in one message with a second one, or with a verdict.
_LIMITS = {"none": _BUTTON, "choose": _BUTTON, "choices": 200, "picked": 500, "correction": 500}
_USUAL_LIMIT = 2000
_LONGEST_NAME = 60


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("texts.toml").read_text(encoding="utf-8"))


def built_in(kind: str) -> dict[str, ByLanguage]:
    found: dict[str, ByLanguage] = {}
    for language, entries in catalogue().items():
        for name, text in (entries["saved"] if kind == SAVED_REPLIES else entries).items():
            if isinstance(text, str):
                found.setdefault(name, {})[language] = text
    return found


def _with_built_in(kind: str, stored: dict[str, ByLanguage]) -> dict[str, ByLanguage]:
    shipped = built_in(kind)
    return {name: shipped.get(name, {}) | stored.get(name, {}) for name in shipped | stored}


def all_of(archive: Archive, kind: str) -> dict[str, ByLanguage]:
    return _with_built_in(kind, archive.settings.get(kind))


def in_language(texts: ByLanguage, *languages: str) -> str:
    """In the first of the languages that it has, or else in English, or else in any."""
    return next(texts[code] for code in (*languages, "en", *texts) if code in texts)


def set_text(
    archive: Archive,
    kind: str,
    name: str,
    language: str,
    text: str | None,
    *,
    previous: str | None = None,
) -> None:
    """Store one text. None goes back to the built-in one, or removes the desk's own.

    `previous` is the text that the editor started from. Raises `ConflictError` if that has changed,
    and `InputError` for an unknown name or language, or a text that the apps would not take.
    """
    name = " ".join(name.encode(errors="replace").decode().split())
    if not (code := language_code(language)):
        raise InputError("not a language code, such as pt", field="language")
    if kind == BOT_TEXTS and name not in built_in(kind):
        raise InputError(f"the bot has no text {name}: use {', '.join(built_in(kind))}")
    if not 0 < len(name) <= _LONGEST_NAME or "/" in name or not name.strip("."):
        raise InputError(f"a name has 1 to {_LONGEST_NAME} characters, and no slash", field="name")
    if text is not None:
        limit = LONGEST if kind == SAVED_REPLIES else _LIMITS.get(name, _USUAL_LIMIT)
        text = checked_text(text, limit)
        fields = set(re.findall(r"\{[^\W\d]+\}", text)) - (
            {"{days}"} if kind == BOT_TEXTS else set()
        )
        if fields:
            raise InputError(f"{min(fields)} would be sent as it is, so take it out", field="text")

    def changed(stored: dict[str, ByLanguage]) -> dict[str, ByLanguage]:
        current = _with_built_in(kind, stored).get(name, {}).get(code, "")
        if previous is not None and current not in {previous, text}:
            cause = (
                "someone has changed this text meanwhile, to"
                if previous
                else "that name has a text already"
            )
            raise ConflictError(f"{cause}: {current}")
        own = {key: value for key, value in (stored.get(name, {}) | {code: text}).items() if value}
        return {key: value for key, value in (stored | {name: own}).items() if value}

    archive.settings.update(kind, changed)


def checked_text(text: str, limit: int = LONGEST) -> str:
    """An editor's words as they will be sent. Raises `InputError` if they are blank or too long."""
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip()
    if not text:
        raise InputError("a reply cannot be blank", field="text")
    if (length := length_of(text)) > limit:
        raise InputError(
            f"the reply has {length:,} characters, and the apps take {limit:,}", field="text"
        )
    return text
