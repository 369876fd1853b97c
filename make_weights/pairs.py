"""The pairs of texts that the shipped encoder learns from, without twins of held-out items."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks import datasets, translations
from dejacheck.research.evaluation import multilingual, twins
from dejacheck.research.training.pairs import Pair
from dejacheck.text.clean import clean, for_encoder
from dejacheck.text.language import LATIN, language_code, main_script
from make_weights import typing_noise
from make_weights.candidates import post_text, record_text

TRANSLATED_TWIN = 0.8
"""The untuned encoder's cosine from which a text may be a held-out one in another language."""
_LEFT_OUT = language_code(multilingual.LEFT_OUT)
_SUMMARIES = {"en": 4000, "pt": 1000, "es": 800, "fr": 700, "ar": 500, "de": 500, "it": 200}
_SPLITS = {
    "2a": ("train", "dev", "devtest", "test"),
    "2b": ("train", "dev", "test"),
    "tweets": ("dev",),
    "multilingual": ("train", "dev", "test"),
    "crosslingual": ("train", "dev", "test"),
}


def _held_out():
    """Each post and fact-check that scorers are fitted to or measured on, with its split."""
    splits = [(datasets.split(n, part), part) for n, parts in _SPLITS.items() for part in parts]
    posts, records = [], []
    for split, part in [*splits, (datasets.tweets_for("scorer"), "train")]:
        answers = {id for post in split.posts for id in split.qrels[post.id]}
        posts += [(post_text(post.text), part) for post in split.posts]
        records += [(r, part) for r in datasets.fact_checks(split.archive) if r.id in answers]
    posts += [(post_text(r.texts["en"]), r.part) for r in translations.xclaim() if r.part != "tune"]
    return posts, records


def _labelled(articles):
    """Real posts with their claims, as fact-checkers worded them."""
    split = datasets.split("multilingual", "tune")
    for post in split.posts:
        claim, group = for_encoder(clean(post.extra["claim"])), min(split.qrels[post.id])
        yield Pair(post_text(post.text), claim, f"post {post.extra['language']}", group)
    split = datasets.tweets_for("encoder")
    for post in split.posts:
        for id in sorted(split.qrels[post.id] & articles.keys()):
            yield Pair(post_text(post.text), record_text(articles[id]), "tweet", id)


def _translated():
    for name, rows in (("xclaim", translations.xclaim()), ("news", translations.parallel())):
        for row in (row for row in rows if row.part == "tune"):
            english = post_text(row.texts["en"])
            for language in sorted(row.texts.keys() - {"en", _LEFT_OUT}):
                text = post_text(row.texts[language])
                yield Pair(text, english, f"{name} {language}", min(row.copies))


def _across_sites(articles):
    """Titles in other scripts, with the English article of the same link or the link's words."""
    slugs = {id: twins.slug_of(record.url) for id, record in articles.items()}
    scripts = {id: main_script(record.title) for id, record in articles.items()}
    english = {slugs[id]: record for id, record in articles.items() if scripts[id] == LATIN}
    for id, record in articles.items():
        # The links of Russian articles are transliterations.
        if slugs[id] and scripts[id] not in {LATIN, "CYRILLIC"}:
            other = record_text(english[slugs[id]]) if slugs[id] in english else slugs[id]
            yield Pair(post_text(record.title), other, f"link {scripts[id]}", slugs[id])


def _within_records(articles, claims, rng):
    """Two wordings of one fact-check: its summary or claim, and its title."""
    by_language = defaultdict(list)
    for record in articles.values():
        if len(record.summary) > 80 and record.title[:25] not in record.summary:
            by_language[record.language].append(record)
    for language, size in _SUMMARIES.items():
        for record in rng.sample(by_language[language], size):
            yield Pair(post_text(record.summary), post_text(record.title), f"summary {language}")
    for record in rng.sample([record for record in claims if record.title], 1500):
        yield Pair(post_text(record.claim), post_text(record.title), "claim")


def gather(encoder):
    """The pairs, and `encoder`'s vector of each of their texts.

    A pair is dropped if one of its texts has the link of a held-out fact-check, is nearly equal to
    a held-out text, or is as close to a dev or test one as a translation would be.
    """
    posts, records = _held_out()
    held = [*posts, *((record_text(record), part) for record, part in records)]
    slugs = {twins.slug_of(record.url) for record, _ in records} - {""}
    ids = {record.id for record, _ in records}
    articles, claims = (
        [
            r
            for r in datasets.fact_checks(n)
            if r.id not in ids and twins.slug_of(r.url) not in slugs
        ]
        for n in ("tweets", "2a")
    )
    by_id = {record.id: record for record in articles}
    pairs = [*_labelled(by_id), *_translated(), *_across_sites(by_id)]
    pairs += _within_records(by_id, claims, random.Random(0))
    pairs = [pair for pair in dict.fromkeys(pairs) if "" != pair.query != pair.document != ""]
    # A translation says what its original says, so one vector serves both.
    translated = [pair.source.startswith(("xclaim", "news")) for pair in pairs]
    sides = [
        (p.document if t else p.query, p.document) for p, t in zip(pairs, translated, strict=True)
    ]
    texts = list(dict.fromkeys(text for both in sides for text in both))
    vectors = encoder.encode(texts, "query")
    measured = encoder.encode([text for text, part in held if part != "train"], "query")
    close = np.concatenate(
        [(block @ measured.T).max(axis=1) for block in np.array_split(vectors, 20)]
    )
    twinned = {texts[at] for at in np.flatnonzero(close >= TRANSLATED_TWIN)}
    twinned |= {texts[at] for at, _ in twins.nearly_equal(texts, [t for t, _ in held], twins.ALIKE)}
    known = dict(zip(texts, vectors, strict=True))
    kept = [(p, both) for p, both in zip(pairs, sides, strict=True) if twinned.isdisjoint(both)]
    return [pair for pair, _ in kept], np.array([[known[t] for t in both] for _, both in kept])


def as_typed(pair, rng):
    """The pair, or now and then its post in Latin letters, in two languages or with slips."""
    chance, query = rng.random(), pair.query
    if main_script(query) == "DEVANAGARI" and chance < 0.25:
        query = typing_noise.in_latin_letters(query, rng)
    elif pair.source.startswith("xclaim") and chance > 0.96:
        query = typing_noise.mixed(query, typing_noise.with_slips(pair.document, rng), rng)
    if rng.random() < 0.08:
        query = typing_noise.with_slips(query, rng)
    return replace(pair, query=query)
