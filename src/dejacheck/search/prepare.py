"""The first stage: a post as the passages that are looked up."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from dejacheck.extensions import POST_CLEANERS
from dejacheck.formats.transcripts import said
from dejacheck.records import Post
from dejacheck.search.index.reader import Index
from dejacheck.search.recipes.recipe import Dense, Preparation
from dejacheck.text.clean import clean, for_encoder, repair
from dejacheck.text.facts import Wording, split_signature
from dejacheck.text.language import LATIN, language_of, main_script
from dejacheck.text.lexicon import is_chatter, stop_words, without_chatter
from dejacheck.text.links import canonical_link, find_links
from dejacheck.text.passages import drop_repeats, passages, sentences
from dejacheck.text.spelling import usual_spelling
from dejacheck.text.tags import split_run_together
from dejacheck.text.tokens import fold, stem

VERIFIER_PREPARATION = Preparation(passages=True)
"""How the verifier's texts are prepared, whatever a recipe says for its ranking."""
# A shorter sentence is too little to detect a language by, unless its script says so.
_SHORT_SENTENCE = 40


@dataclass(frozen=True, eq=False)
class Passage:
    """A post, or a part of a long one, that is looked up on its own."""

    text: str
    language: str
    script: str
    preparation: Preparation
    is_part: bool = False
    siblings: int = 1
    date: dt.date | None = None

    def for_encoder(self, retriever: Dense) -> str:
        if retriever.latin_only and self.script != LATIN:
            return ""
        text = self.text
        if self.preparation.folds_spelling:
            text = usual_spelling(text, self.language)
        return for_encoder(text) if self.preparation.lower_case else text

    @cached_property
    def wording(self) -> Wording:
        """Without a tweet's signature, whose name and date are no part of its claim."""
        return Wording(
            split_signature(self.text)[0], self.language, self.preparation.folds_spelling
        )

    @cached_property
    def sentences(self) -> list[Wording]:
        return [replace(self.wording, text=text) for text in sentences(self.wording.text) or [""]]


@dataclass(frozen=True)
class Query:
    """A prepared post. `is_chatter` marks a greeting or a login wall.

    `links` goes from the canonical form of each link to the link as it was written. A verdict must
    not depend on the archive or the recipe, so where either has shaped the `passages`, the verifier
    has its own.
    """

    post: Post
    passages: list[Passage]
    links: dict[str, str]
    is_chatter: bool = False
    verifier_passages: list[Passage] = field(default_factory=list)


def prepare(index: Index, post: Post, preparation: Preparation | None = None) -> Query:
    """The post as this archive's system looks it up, or as another `preparation` would."""
    recipe = index.system.recipe
    preparation = preparation or recipe.prepare
    split = _with_hashtags_split(index, post) if preparation.style == "default" else post
    query = prepare_post(split, preparation)
    for_verifier = []
    if recipe.verifier:
        is_the_same = split is post and preparation == VERIFIER_PREPARATION
        for_verifier = (query if is_the_same else prepare_post(post, VERIFIER_PREPARATION)).passages
    return replace(query, post=post, links=links_of(post), verifier_passages=for_verifier)


def _with_hashtags_split(index: Index, post: Post) -> Post:
    """The archive's own words show where to split a hashtag that has no capitals."""
    language = next(iter(index.languages), "en")

    def costs(words: Sequence[str]) -> list[float | None]:
        stems = [stem(word, language) for word in words]
        counts, rarity = index.frequencies(stems), index.rarity(stems)
        return [
            rarity[key] if count else 1.0 if fold(word) in stop_words(language) else None
            for word, key, count in zip(words, stems, counts, strict=True)
        ]

    repaired = [repair(post.text), repair(post.english)]
    text, english = split = [split_run_together(each, costs) for each in repaired]
    return post if split == repaired else replace(post, text=text, english=english)


def prepare_post(post: Post, preparation: Preparation) -> Query:
    """The post's passages, as they are with no archive to go by. Its links are left out."""
    texts = [text for text in (post.text, post.english) if text.strip()]
    if preparation.text == "english":
        texts = texts[-1:]
    elif not preparation.translation:
        texts = texts[:1]
    found: list[Passage] = []
    chatter = []
    for text in dict.fromkeys(texts):
        text = _cleaned(text, preparation)
        if preparation.context:
            before, after = _cleaned(post.before, preparation), _cleaned(post.after, preparation)
            text = " ".join(filter(None, (before, said(post.speaker, text), after)))
        if not re.search(r"[^\W_]", text):
            continue
        language = language_of(text)
        chatter.append(preparation.chatter and is_chatter(text, language))
        if preparation.passages and not chatter[-1]:
            text = without_chatter(text, language) or text
        parts = passages(text) if preparation.passages else [text]
        found += _passages(parts, split_signature(text)[1], preparation)
    return Query(post, found, {}, bool(chatter) and all(chatter))


def _cleaned(text: str, preparation: Preparation) -> str:
    if preparation.style == "default":
        return drop_repeats(clean(text))
    if preparation.style in POST_CLEANERS:
        return str(POST_CLEANERS[preparation.style](text))
    return text


def links_of(post: Post) -> dict[str, str]:
    links = {canonical_link(link): link for link in find_links(post.text)}
    links.pop("", None)
    return links


def _passages(parts: list[str], date: dt.date | None, preparation: Preparation) -> list[Passage]:
    whole_script, whole_language = main_script(parts[0]), language_of(parts[0])
    found = []
    for index, text in enumerate(parts):
        script = main_script(text)
        inherits = not index or (script == whole_script and len(text) < _SHORT_SENTENCE)
        language = whole_language if inherits else language_of(text)
        found.append(Passage(text, language, script, preparation, index > 0, len(parts), date))
    return found
