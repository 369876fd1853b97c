"""The reply that a desk sends to someone whose post was checked before."""

import json
import re
import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from dejacheck.archive import Archive, store_of
from dejacheck.errors import InputError
from dejacheck.records import FactCheck, Match, Result
from dejacheck.store.database import get_setting, set_setting
from dejacheck.store.sqlite import Connection
from dejacheck.text.clean import clean
from dejacheck.text.language import LATIN, language_code, language_of, main_script
from dejacheck.text.links import host_of, is_web_link
from dejacheck.text.ratings import rating_in_words
from dejacheck.text.tokens import words

FIELDS = ("claim", "rating", "publisher", "date", "url")
_FIELD = re.compile(r"\{([^{}]*)\}")
# A sentence ends at its mark, at a line's end, or with the quotation of the claim.
_SENTENCE = re.compile(r""".*?(?:[.!?।؟](?=\s)|。|\n|\{claim\}\s?["”»'’](?=\s+[^\sa-z])|$)\s*""")
_ENOUGH_TO_DETECT = 6


@cache
def _built_in() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("replies.toml").read_text(encoding="utf-8"))


def _stored(connection: Connection) -> dict[str, str]:
    return dict(json.loads(get_setting(connection, "templates") or "{}"))


def set_template(archive: Archive, language: str, text: str | None) -> None:
    """With None, the language has its built-in template again, if there is one."""
    if not (code := language_code(language)):
        raise InputError("language: not a language code, such as pt")
    if text is not None:
        named = ", ".join(f"{{{name}}}" for name in FIELDS)
        if not text.strip():
            raise InputError("text: a template cannot be blank")
        for name in set(_FIELD.findall(text)) - set(FIELDS):
            raise InputError(f"text: there is no field {{{name}}}; use {named}")
        if re.search("[{}]", _FIELD.sub("", text)):
            raise InputError(f"text: a brace has no partner; the fields are {named}")
    with store_of(archive).database.write() as connection:
        stored = _stored(connection) | {code: text}
        kept = {key: value for key, value in stored.items() if value is not None}
        set_setting(connection, "templates", json.dumps(kept))


class Replies:
    """An archive's templates and its threshold, as they stand at one moment."""

    def __init__(self, archive: Archive) -> None:
        store = store_of(archive)
        with store.database.read() as connection:
            own = {code: text for code, text in _stored(connection).items() if text.strip()}
            self._sure = store.thresholds(connection).get("match", 1)
        self.templates = {code: each["template"] for code, each in _built_in().items()} | own

    def ready(self, result: Result, match: Match) -> str | None:
        """The reply, if the fact-check matched or was confirmed and no other contradicts it."""
        is_sure = result.status == "match" and (match.probability or 0) >= self._sure
        if match.ratings_disagree or match.relation == "denies":
            return None
        if not (is_sure or (match.probability == 1 and result.status)):
            return None
        return self.text(match.fact_check, self.language(result.post.text, match.fact_check))

    def language(self, post: str, record: FactCheck) -> str:
        """The post's. A few Latin words are too little to tell it by, so then the fact-check's."""
        text = clean(post[:2000])
        can_tell = main_script(text) != LATIN or len(words(text)) >= _ENOUGH_TO_DETECT
        choices = (language_of(text) if can_tell else "", language_code(record.language))
        return next((code for code in choices if code in self.templates), "en")

    def text(self, record: FactCheck, language: str, longest: int | None = None) -> str:
        """To fit `longest` UTF-16 units, the claim is cut, and not the verdict or the link."""
        whole = self._text(record, language)
        if not longest or (over := len(whole.encode("utf-16-le")) // 2 - longest) <= 0:
            return whole
        name = "claim" if record.claim else "title"
        quoted = " ".join(getattr(record, name).split())
        short: dict[str, Any] = {name: quoted[: max(80, len(quoted) - over - 1)] + "…"}
        text = self._text(replace(record, **short), language)
        return text.encode("utf-16-le")[: 2 * longest].decode("utf-16-le", "ignore")

    def _text(self, record: FactCheck, language: str) -> str:
        """A sentence whose field is empty is left out.

        A title often denies the claim. So it is quoted as a title, and never beside the rating.
        """
        wording = _built_in().get(language) or _built_in()["en"]
        template = self.templates.get(language) or self.templates["en"]
        sentences = _SENTENCE.findall(template)
        values = {
            "claim": " ".join(record.claim.split()),
            "title": " ".join(record.title.split()),
            "rating": rating_in_words(record.rating).rstrip("."),
            "publisher": record.publisher.strip() or host_of(record.url) or wording["someone"],
            "date": str(record.date or ""),
            "url": record.url if is_web_link(record.url) else "",
        }
        instead = wording["title" if values["title"] else "untitled"] + " "
        if not values["claim"] and "{claim}" in template:
            sentences = [instead if "{claim}" in each else each for each in sentences]
            values["rating"] = ""
        kept = "".join(each for each in sentences if all(map(values.get, _FIELD.findall(each))))
        if not kept.strip():
            kept = wording["untitled"]
        if "{url}" in template and "{url}" not in kept:
            kept = kept.rstrip() + " {url}"
        return _FIELD.sub(lambda field: values[field[1]], kept).strip()
