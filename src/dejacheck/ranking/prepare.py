"""The first step: posts and fact-checks as the text that a system compares."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dejacheck.ranking.recipe import Dense, Preparation
from dejacheck.records import FactCheck, Post
from dejacheck.text import papers
from dejacheck.text.clean import clean, for_encoder, join_distinct, repair
from dejacheck.text.facts import Wording, split_signature
from dejacheck.text.language import LATIN, language_of, main_script
from dejacheck.text.lexicon import is_chatter, without_chatter
from dejacheck.text.links import canonical_link, find_links, slug_words
from dejacheck.text.passages import drop_repeats, passages, sentences
from dejacheck.text.tags import Rarity, split_run_together

_OVERVIEW = ("claim", "title", "summary")


class Document:
    """A fact-check as one system sees it."""

    def __init__(self, record: FactCheck, preparation: Preparation, language: str = "") -> None:
        self.record, self._preparation = record, preparation
        self._texts: dict[tuple[str, ...], str] = {}
        self._translated = preparation.text == "english" and bool(record.claim_english)
        self.script = main_script(self.text(_OVERVIEW))
        self.own_language = language or language_of(
            self.text(_OVERVIEW) if not self._translated else record.claim, record.language
        )
        self.language = "en" if self._translated else self.own_language

    def text(self, fields: Sequence[str]) -> str:
        """A record with none of these fields is found by the first text that it has."""
        key = tuple(fields)
        if key not in self._texts:
            parts = [self._field(name) for name in key]
            if not any(parts) and "claim" in key:
                parts = [next(filter(None, map(self._field, (*_OVERVIEW, "body"))), "")[:2000]]
            self._texts[key] = join_distinct(*parts)
        return self._texts[key]

    def _field(self, name: str) -> str:
        if (key := (f"={name}",)) not in self._texts:
            self._texts[key] = self._prepared(name)
        return self._texts[key]

    def _prepared(self, name: str) -> str:
        record, style = self.record, self._preparation.style
        if name == "slug":  # It adds words only where it is in another language than the title.
            return slug_words(record.url) if self.script != LATIN else ""
        english = getattr(record, f"{name}_english", "") if self._translated else ""
        text: str = english or getattr(record, name)
        if style == "default":
            return repair(text) if name == "body" and len(text) > 2000 else clean(text)
        return papers.clean_for_ptex(text) if style == "ptex" else text

    def for_encoder(self, retriever: Dense) -> str:
        if retriever.latin_only and self.script != LATIN:
            return ""
        text = self.text(retriever.fields)
        return for_encoder(text) if self._preparation.style == "default" else text

    @cached_property
    def claim(self) -> Wording:
        return Wording(self.text(["claim"]), self.language)

    @cached_property
    def overview(self) -> Wording:
        return Wording(self.text(_OVERVIEW), self.language)

    def analyse(self) -> None:
        """Work out now what the features of a pair will ask for."""
        _ = self.claim.names, self.overview.stem_set

    @cached_property
    def links(self) -> frozenset[str]:
        return frozenset(
            filter(None, map(canonical_link, (self.record.url, *self.record.appearances)))
        )


@dataclass(frozen=True)
class Passage:
    """A post, or a part of a long one, that is looked up on its own."""

    text: str
    language: str
    script: str
    lower_case: bool
    is_part: bool = False
    siblings: int = 1
    date: dt.date | None = None

    def for_encoder(self, retriever: Dense) -> str:
        if retriever.latin_only and self.script != LATIN:
            return ""
        return for_encoder(self.text) if self.lower_case else self.text

    @cached_property
    def wording(self) -> Wording:
        """Without a tweet's signature, whose name and date are no part of its claim."""
        return Wording(split_signature(self.text)[0], self.language)

    @cached_property
    def sentences(self) -> list[Wording]:
        return [Wording(text, self.language) for text in sentences(self.wording.text) or [""]]


@dataclass(frozen=True)
class Query:
    """A prepared post. `is_chatter` marks a greeting or a login wall."""

    post: Post
    passages: list[Passage]
    links: dict[str, str]
    is_chatter: bool = False


def prepare_post(post: Post, preparation: Preparation, rarity: Rarity | None = None) -> Query:
    texts = [text for text in (post.text, post.english) if text.strip()]
    if preparation.text == "english":
        texts = texts[-1:]
    elif preparation.style != "default":
        texts = texts[:1]
    found: list[Passage] = []
    chatter = []
    for text in dict.fromkeys(texts):
        text = _styled(text, post, preparation, rarity)
        if not re.search(r"[^\W_]", text):
            continue
        language = language_of(text)
        chatter.append(preparation.style == "default" and is_chatter(text, language))
        if preparation.passages and not chatter[-1]:
            text = without_chatter(text, language) or text
        parts = passages(text) if preparation.passages else [text]
        found += _passages(parts, split_signature(text)[1], preparation)
    links = {canonical_link(link): link for link in find_links(post.text)}
    links.pop("", None)
    return Query(post, found, links, bool(chatter) and all(chatter))


def _styled(text: str, post: Post, preparation: Preparation, rarity: Rarity | None) -> str:
    if preparation.style == "simba":
        text = papers.clean_tweet(text)
    if preparation.context:
        text = papers.with_context(text, post.speaker, post.before, post.after)
    if preparation.style == "default":
        return drop_repeats(clean(split_run_together(repair(text), rarity) if rarity else text))
    return papers.clean_for_ptex(text) if preparation.style == "ptex" else text


def _passages(parts: list[str], date: dt.date | None, preparation: Preparation) -> list[Passage]:
    whole_script, whole_language = main_script(parts[0]), language_of(parts[0])
    found = []
    for index, text in enumerate(parts):
        script = main_script(text)
        # A short sentence is too little to detect a language by, unless its script says so.
        inherits = not index or (script == whole_script and len(text) < 40)
        language = whole_language if inherits else language_of(text)
        lower_case = preparation.style == "default"
        found.append(Passage(text, language, script, lower_case, index > 0, len(parts), date))
    return found
