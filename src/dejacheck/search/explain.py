"""Saying why a fact-check matched, and which matches are copies of each other."""

from collections.abc import Sequence

import numpy as np

from dejacheck.encoders.base import Vectors
from dejacheck.index.documents import Document
from dejacheck.index.reader import Index
from dejacheck.records import Evidence
from dejacheck.search.pair_features import negation_differs, numbers_differ, swaps
from dejacheck.search.prepare import Passage
from dejacheck.text.lexicon import common_rating

_WORDS_SHOWN = 8
_COPY_OVERLAP = 0.7


def evidence(
    index: Index, passage: Passage | None, document: Document, links: list[str]
) -> Evidence:
    if passage is None:
        return Evidence(links=tuple(links))
    document = index.read_in(passage.language, document)
    post, theirs = passage.wording, document.overview
    numbers = [word for key, word in post.numbers.items() if key in theirs.numbers]
    shared = [
        key for key, word in post.content.items() if key in theirs.stem_set and word not in numbers
    ]
    named = [key for key in shared if _is_name(key, passage, document)]
    names = [post.content[key] for key in named]
    if passage.script != document.script:
        alike = [
            (word, theirs.sounds[k])
            for k, word in post.sounds.items()
            if len(k) > 2 and k in theirs.sounds
        ]
        names += [
            ours
            for ours, other in alike
            if (ours + other).lower() != ours + other and ours not in names
        ]
    rarity = index.rarity([key for key in shared if key not in named])
    rarest = sorted(rarity, key=rarity.__getitem__, reverse=True)[:_WORDS_SHOWN]
    return Evidence(
        passage=passage.text,
        names=tuple(names),
        numbers=tuple(numbers),
        words=tuple(post.content[key] for key in rarest),
        links=tuple(links),
        warnings=tuple(_warnings(passage, document)),
    )


def _is_name(key: str, passage: Passage, document: Document) -> bool:
    """Capitalised in the claim; if only as its first word, then also inside the post or summary."""
    if key not in document.claim.names:
        return False
    if document.claim.stems[0] != key:
        return True
    words = passage.wording.words
    at = passage.wording.stems.index(key)
    return words[at][0].isupper() and (
        at > 0 or document.claim.stems[1:2] in ([n] for n in document.claim.names)
    )


def _warnings(passage: Passage, document: Document) -> list[str]:
    swapped = swaps(passage, document)
    found = [
        f"The {'number' if ours[0].isdigit() else 'wording'} differs: the post has {ours} "
        f"where the claim has {theirs}."
        for ours, theirs in swapped
    ]
    if numbers_differ(passage, document) and not any(ours[0].isdigit() for ours, _ in swapped):
        post, claim = passage.wording.numbers, document.claim.numbers
        ours = ", ".join(
            [word for key, word in post.items() if key not in document.overview.numbers][:4]
        )
        theirs = ", ".join([word for key, word in claim.items() if key not in post][:4])
        found.append(f"The numbers differ: the post has {ours} and the claim has {theirs}.")
    if negation_differs(passage, document):
        negated, other = ("claim", "post") if document.claim.negated else ("post", "claim")
        found.append(f"The {negated} has a negation and the {other} does not.")
    return found


def groups(
    documents: Sequence[Document], vectors: Sequence[Vectors | None], cosine: float
) -> list[int]:
    """A number for each document, from 1, shared by those that check the same claim.

    Between languages, that takes vectors with at least this cosine.
    """
    leaders: list[int] = []
    numbers = []
    for index, document in enumerate(documents):
        like = (
            n
            for n, at in enumerate(leaders, 1)
            if _copies(documents[at], document, vectors[at], vectors[index], cosine)
        )
        numbers.append(next(like, len(leaders) + 1))
        if numbers[-1] > len(leaders):
            leaders.append(index)
    return numbers


def _copies(
    first: Document, second: Document, one: Vectors | None, other: Vectors | None, cosine: float
) -> bool:
    a, b = first.claim, second.claim
    if a.numbers.keys() != b.numbers.keys() or a.negated != b.negated:
        return False
    if first.language != second.language and one is not None and other is not None:
        return bool(np.dot(one, other) >= cosine) or a.stem_set == b.stem_set
    if a.names.keys() - b.stem_set and b.names.keys() - a.stem_set:
        return False
    ours, theirs = a.content.keys() or a.stem_set, b.content.keys() or b.stem_set
    return len(ours & theirs) >= _COPY_OVERLAP * max(1, len(ours | theirs))


def disagreeing(documents: Sequence[Document], numbers: Sequence[int]) -> set[int]:
    """The groups with more than one common rating. An unknown wording cannot disagree."""
    ratings: dict[int, set[str]] = {}
    for document, number in zip(documents, numbers, strict=True):
        ratings.setdefault(number, set()).add(common_rating(document.record.rating))
    return {number for number, found in ratings.items() if len(found - {"", "other"}) > 1}
