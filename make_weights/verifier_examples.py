"""The verifier's examples: two texts as it reads them, and what is known of their relation."""

import random
from collections import defaultdict
from dataclasses import dataclass

from benchmarks.archives import markdown
from dejacheck import Post
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.pairs import TITLE_MARK, Pair, as_read
from dejacheck.text.language import language_of
from dejacheck.workers import run_all

FITS = {
    "same": (1, 0, 0, 0),
    "denies": (0, 1, 0, 0),
    "edited": (0, 0.1, 1, 0.2),
    "contradicts": (0, 1, 1, 0.05),
    "related": (0, 0, 1, 1),
    "not same": (0, 0.7, 1, 1),
    "rebuts": (0, 1, 0.5, 0.5),
    "right": (1, 0.2, 0, 0),
    "wrong": (0, 0, 0.6, 1),
}
"""How well each class (same, denies, conflicts, other) fits a label, which may leave it open.

A post that a data set pairs with a fact-check is `right`, although it is sometimes a debunk.
"""
# A wrong candidate with this cosine to the post's answer may be an unlabelled copy of it. Many
# fact-checkers covered the same rumours about COVID-19, in their own words.
_DUPLICATE = defaultdict(lambda: 0.78, forwards=0.62, quotes=0.68, tweets=0.7, crosslingual=0.7)
# The share of `tune` posts that get a wrong candidate, and how many the posts of other parts get.
_WITH_WRONG = defaultdict(lambda: 0.6, {"2a": 1.0, "2b": 1.0, "multilingual": 0.8})
_WRONG = {"tune": 1, "train": 1, "dev": 2}


@dataclass(frozen=True)
class Example:
    """Those that come from one real post have its text as their `group`."""

    post: str
    claim: str
    label: str
    source: str
    part: str
    is_title: bool = False
    group: str = ""

    @property
    def texts(self):
        post, claim = (as_read(text, language_of(text)) for text in (self.post, self.claim))
        return post, TITLE_MARK * self.is_title + claim


def pairs_of(ranked, embedder, vectors):
    """A real post beside its answer, and beside the wrong candidates that are no copies of it."""
    post, answer = embedder.post(Post(ranked.post)), vectors[ranked.answer]
    limit = 1 if ranked.part == "dev" else _DUPLICATE[ranked.source]
    others = [r for r in ranked.others if r in vectors and vectors[r] @ answer < limit]
    records = [ranked.answer, *others] if post.passages else []
    return [Pair(post, document_of(record), vectors[record]) for record in records]


def real_examples(ranked_posts, embedder, vectors):
    def read(ranked):
        rng, found = random.Random(ranked.post), []
        has_wrong = ranked.part != "tune" or rng.random() < _WITH_WRONG[ranked.source]
        pairs = pairs_of(ranked, embedder, vectors)[: 1 + has_wrong * _WRONG[ranked.part]]
        by_title = ranked.part == "tune" and rng.random() < 0.25
        for pair, label in zip(pairs, ["right", *["wrong"] * len(pairs)], strict=False):
            statements = embedder.statements(pair.in_post_language)
            titles = [each for each in statements if each.kind == "title"]
            whole = [each for each in statements if each.kind == "whole" and rng.random() < 0.6]
            reading = embedder.reading(pair, [*titles * by_title, *whole, *statements][0])
            found.append(_example_of(reading, label, ranked))
        return found

    return [example for found in run_all(read, ranked_posts) for example in found]


def wrong_examples(ranked_posts, embedder, vectors):
    """Each post beside all its wrong candidates."""

    def read(ranked):
        pairs = pairs_of(ranked, embedder, vectors)[1:]
        readings = (embedder.reading(x, embedder.statements(x.in_post_language)[0]) for x in pairs)
        return [_example_of(reading, "wrong", ranked) for reading in readings]

    return [example for found in run_all(read, ranked_posts) for example in found]


def _example_of(reading, label, ranked):
    texts, is_title = (
        (reading.passage.text, reading.statement.text),
        reading.statement.kind == "title",
    )
    return Example(*texts, label, ranked.source, ranked.part, is_title, group=ranked.post)


def table_of_matches(examples, are_matched):
    """For each source: how many of its positive pairs are matched, and of its negative ones."""
    found = defaultdict(lambda: ([], []))
    for example, is_matched in zip(examples, are_matched, strict=True):
        found[example.source][not FITS[example.label][0]].append(is_matched)
    rows = ([name, *(f"{sum(x)} of {len(x)}" for x in found[name])] for name in sorted(found))
    return markdown(["Matched", "Same", "Not the same"], rows)
