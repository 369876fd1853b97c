"""The reply that a desk sends to someone whose post was checked before."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from rapidfuzz import fuzz

from dejacheck.archive.archive import Archive
from dejacheck.errors import ConflictError, InputError
from dejacheck.records import FactCheck, Match, Result
from dejacheck.text.clean import clean
from dejacheck.text.language import LATIN, language_code, language_of, main_script
from dejacheck.text.links import is_web_link
from dejacheck.text.publishers import publisher_in_words
from dejacheck.text.ratings import opens_with_a_verdict, rating_in_words
from dejacheck.text.tokens import words

FIELDS = ("claim", "rating", "publisher", "date", "url")
LONGEST = 4096
"""The most characters in a WhatsApp or Telegram message."""
_FIELD = re.compile(r"\{([^{}]*)\}")
# A sentence ends at its mark, at a line's end, or with the quotation of the claim.
_SENTENCE = re.compile(r""".*?(?:[.!?।؟](?=\s)|。|\n|\{claim\}\s?["”»'’](?=\s+[^\sa-z])|$)\s*""")
_ENOUGH_TO_DETECT = 6  # Words in Latin script that are needed to detect a language.


@cache
def _built_in() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("replies.toml").read_text(encoding="utf-8"))


def _with_built_in(stored: dict[str, str]) -> dict[str, str]:
    return built_in_templates() | {code: text for code, text in stored.items() if text.strip()}


def set_template(
    archive: Archive, language: str, text: str | None, *, previous: str | None = None
) -> None:
    """Store a language's reply template, or with None restore the built-in one.

    `previous` is the template that the editor started from. Raises `ConflictError` if that has
    changed, and `InputError` for an unknown language or an invalid template.
    """
    if not (code := language_code(language)):
        raise InputError("not a language code, such as pt", field="language")
    if text is not None:
        _check_template(text)

    def changed(stored: dict[str, str]) -> dict[str, str]:
        current = _with_built_in(stored).get(code, "")
        if previous is not None and current not in {previous, text}:
            raise ConflictError(f"someone has changed this template meanwhile, to: {current}")
        return {key: value for key, value in (stored | {code: text}).items() if value is not None}

    archive.settings.update("templates", changed)


def _check_template(text: str) -> None:
    named = ", ".join(f"{{{name}}}" for name in FIELDS)
    if not text.strip():
        raise InputError("a template cannot be blank", field="text")
    if unknown := set(_FIELD.findall(text)) - set(FIELDS):
        raise InputError(f"there is no field {{{unknown.pop()}}}; use {named}", field="text")
    if re.search("[{}]", _FIELD.sub("", text)):
        raise InputError(f"a brace has no partner; the fields are {named}", field="text")


def built_in_templates() -> dict[str, str]:
    return {code: each["template"] for code, each in _built_in().items()}


def length_of(text: str) -> int:
    """In UTF-16 units, as Telegram counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def shortened(text: str, length: int) -> str:
    """With an ellipsis, if its `length_of` is more."""
    if length_of(text) <= length:
        return text
    kept = text.encode("utf-16-le", "replace")[: 2 * (length - 1)].decode("utf-16-le", "ignore")
    return f"{kept.rstrip()}…"


class Replies:
    """Writes replies, with an archive's templates and match threshold as they are now."""

    def __init__(self, archive: Archive) -> None:
        self.templates = _with_built_in(archive.settings.get("templates"))
        self._match_threshold = archive.thresholds().get("match", 1)

    def ready(self, result: Result, match: Match) -> str | None:
        """The reply if a user chose the fact-check, or if it is an undisputed match. Else None."""
        is_chosen = match.probability == 1
        is_sure = result.status == "match" and (match.probability or 0) >= self._match_threshold
        is_in_doubt = match.ratings_disagree or match.relation == "denies"
        if not is_chosen and (is_in_doubt or not is_sure):
            return None
        language = self.language(result.post.text, match.fact_check)
        return self.text(match.fact_check, language) or None

    def language(self, post: str, record: FactCheck) -> str:
        """The post's language or, if the post is too short to tell, the fact-check's."""
        text = clean(post[:2000])
        can_tell = main_script(text) != LATIN or len(words(text)) >= _ENOUGH_TO_DETECT
        choices = (language_of(text) if can_tell else "", language_code(record.language))
        return next((code for code in choices if code in self.templates), "en")

    def language_of_reply(self, reply: str, record: FactCheck) -> str:
        """The language of the template closest to a reply, whose claim may be in another."""
        return max(self.templates, key=lambda code: fuzz.ratio(reply, self.text(record, code)))

    def text(self, record: FactCheck, language: str, *, opening: str = "") -> str:
        """The reply for a fact-check, or empty if it has neither a verdict nor a link.

        `opening` is a paragraph to go before it. A reply that is too long is shortened in its
        claim, so the verdict and the link stay.
        """
        if not (whole := self._text(record, language)):
            return ""
        opening = opening and f"{opening}\n\n"
        if (over := length_of(opening + whole) - LONGEST) <= 0:
            return opening + whole
        name = "claim" if record.claim else "title"
        quoted = " ".join(getattr(record, name).split())
        short: dict[str, Any] = {name: quoted[: max(80, len(quoted) - over - 1)] + "…"}
        return shortened(opening + self._text(replace(record, **short), language), LONGEST)

    def _text(self, record: FactCheck, language: str) -> str:
        wording = _built_in().get(language) or _built_in()["en"]
        template = self.templates.get(language) or self.templates["en"]
        if not _FIELD.search(template):  # The desk wants these words, whatever the fact-check.
            return template.strip()
        values = _values(record, wording["someone"])
        for each in (template, wording["template"]):
            kept = _without_empty_fields(each, values, wording)
            if {"rating", "url", "title"} & set(_FIELD.findall(kept)):
                return _FIELD.sub(lambda field: values[field[1]], kept).strip()
        return ""


def _values(record: FactCheck, someone: str) -> dict[str, str]:
    """A claim is quoted only with its rating, and a title only if it gives a verdict itself.

    Such a title denies the claim, so beside the rating "False" it would say the opposite.
    """
    rating = rating_in_words(record.rating).rstrip(".")
    claim = " ".join(record.claim.split()) if rating else ""
    title = " ".join(record.title.split())
    has_title = not claim and opens_with_a_verdict(title)
    return {
        "claim": claim,
        "title": title if has_title else "",
        "rating": "" if has_title else rating,
        "publisher": publisher_in_words(record.publisher, record.url) or someone,
        "date": str(record.date or ""),
        "url": record.url if is_web_link(record.url) else "",
    }


def _without_empty_fields(template: str, values: dict[str, str], wording: dict[str, str]) -> str:
    """The template without the sentences that have an empty field.

    Where such a sentence held the claim, the rating or the link, a built-in one takes its place.
    """
    quoting, verdict, _ = _SENTENCE.findall(wording["template"])[:3]
    about = wording["title" if values["title"] else "untitled"] + " "
    stand_ins = {
        "claim": quoting if values["claim"] else about,
        "rating": verdict if values["rating"] else about if values["title"] else "",
        "url": "{url} " if values["url"] else "",
    }
    kept: list[str] = []
    for sentence in _SENTENCE.findall(template):
        fields = _FIELD.findall(sentence)
        if all(values[name] for name in fields):
            kept.append(sentence)
        else:
            wanted = (text for name, text in stand_ins.items() if name in fields)
            kept += [text for text in dict.fromkeys(wanted) if text not in kept]
    if "{claim}" in template and values["rating"] and not any("{rating}" in s for s in kept):
        after = 1 + next(n for n, each in enumerate(kept) if "{claim}" in each or each == about)
        kept.insert(after, verdict if kept[after - 1][-1].isspace() else f" {verdict}")
    return "".join(kept)
