"""Telling which texts make one claim: a post's matches, a file of posts, or an inbox's tips.

The first text of a group is its leader. A text joins the nearest leader that the verifier finds to
make the same claim. It joins through another member only if each of the two makes the other's
claim, so a vague text cannot chain two claims.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from dejacheck.models.base import Vectors
from dejacheck.records import FactCheck, Post, Progress, no_progress
from dejacheck.search.index.documents import Document
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.pairs import Pair
from dejacheck.search.verifier.verdicts import Verdict, Verifier
from dejacheck.text.clean import clean
from dejacheck.text.facts import split_signature
from dejacheck.text.language import language_of
from dejacheck.text.lexicon import has_no_claim
from dejacheck.text.masking import without_placeholders
from dejacheck.text.passages import drop_repeats
from dejacheck.text.variants import variant_key
from dejacheck.workers import run_all

Key = TypeVar("Key")

POST_COSINE = 0.55
"""The cosine from which the verifier compares two posts."""
JOIN_THRESHOLD = 0.5
"""The probability from which two texts make one claim."""
# To bound the work, the verifier compares a text with only its nearest leaders.
MOST_LEADERS = 3
# Two near misses may both fit a vague leader, but they then have this cosine with each other.
_TWIN_COSINE = 0.7
# Two claims may both fit a leader that makes both, and they then have less than this one.
_STRANGER_COSINE = 0.5
# From this probability of a denial, two texts are also read in the other order.
_HINT_OF_DENIAL = 0.05
# A text restates another if they have this cosine, and this probability in both directions.
_RESTATING_COSINE, _RESTATING = 0.85, 0.9
_COMPARED_CHARACTERS = 600
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Claim:
    """A text to be grouped. One with no `vector` joins only those with the same wording.

    The verifier compares two claims only if their cosine reaches the `lowest_cosine` of both. One
    that is `by_leader` joins through no other member.
    """

    document: Document
    vector: Vectors | None = None
    lowest_cosine: float = POST_COSINE
    by_leader: bool = False


def compared_text(text: str) -> str:
    """The part of a post that is compared with other posts."""
    return split_signature(drop_repeats(clean(text)))[0].strip()[:_COMPARED_CHARACTERS]


def makes_no_claim(text: str, verifier: Verifier | None = None) -> bool:
    """With no verifier, only the usual words of greetings and questions are known."""
    compared = compared_text(without_placeholders(text))
    if has_no_claim(compared, language_of(compared)):
        return True
    # What was masked may be the point, as in "The helpline is [phone]".
    is_whole = without_placeholders(text).split() == text.split()
    return verifier is not None and is_whole and verifier.finds_no_claim(text)


def as_record(text: str) -> FactCheck:
    """A post's text in the shape that the verifier takes a claim in."""
    return FactCheck(id="post", claim=text)


def claims_of(
    verifier: Verifier, records: Sequence[FactCheck], lowest_cosine: float = POST_COSINE
) -> list[Claim]:
    """The records' claims, with their vectors."""
    documents = list(map(document_of, records))
    vectors = verifier.embedder.documents(documents)
    return [Claim(*both, lowest_cosine) for both in zip(documents, vectors, strict=True)]


def wording_of(document: Document) -> str:
    """Claims with the same wording are one, with no need for the verifier."""
    return variant_key(document.text(["claim"]))


def are_near(first: Claim, second: Claim) -> bool:
    """Whether their cosine makes them worth comparing."""
    return _cosine(first, second) >= max(first.lowest_cosine, second.lowest_cosine)


def are_one(verifier: Verifier, first: Claim, second: Claim) -> bool:
    """Whether the verifier finds that two claims are the same."""
    return likeness(verifier, first, second) >= JOIN_THRESHOLD


def likeness(verifier: Verifier, first: Claim, second: Claim) -> float:
    """The probability that they are one, or 0 if a detail differs. The fuller is the post."""

    def fullness(claim: Claim) -> tuple[bool, int, str]:
        text = claim.document.text(["claim"])
        return bool(claim.document.record.claim), len(text), text

    shorter, fuller = sorted((first, second), key=fullness)
    if not (verdict := _verdict(verifier, fuller, shorter)):
        return 0.0
    if not fuller.document.record.claim:
        # A title stands in for the claim, and titles often deny what they are about.
        return verdict.probability + verdict.denial
    if len(verdict.reading.statement.wording.words) < 2:  # All else that it says is a remark.
        return 0.0
    if verdict.is_variant and verdict.is_lure:
        return 1.0
    if verdict.conflict + verdict.denial > 0.5:
        return 0.0
    # The verifier is less sure with a claim that is itself worded as a denial.
    reverse = _verdict(verifier, shorter, fuller) if verdict.denial >= _HINT_OF_DENIAL else None
    return 0.0 if reverse and reverse.denial > 0.5 else verdict.probability


def may_be_one(verifier: Verifier, first: Claim, second: Claim, floor: float) -> bool:
    """Whether either makes the other's claim with this probability, or is a variant of it."""
    verdicts = (_verdict(verifier, *both) for both in ((first, second), (second, first)))
    return any(each and (each.probability >= floor or each.is_variant) for each in verdicts)


def _verdict(verifier: Verifier, as_post: Claim, claim: Claim) -> Verdict | None:
    post = verifier.embedder.post(Post(as_post.document.text(["claim"])))
    if not post.passages or claim.vector is None:
        return None
    return verifier.verdicts([Pair(post, claim.document, claim.vector)])[0]


def _restates(verifier: Verifier, first: Claim, second: Claim) -> bool:
    verdicts = (_verdict(verifier, *both) for both in ((first, second), (second, first)))
    return _cosine(first, second) >= _RESTATING_COSINE and all(
        verdict and verdict.probability >= _RESTATING for verdict in verdicts
    )


def _cosine(first: Claim, second: Claim) -> float:
    if first.vector is None or second.vector is None:
        return -1.0
    return float(first.vector @ second.vector)


def find_group(
    verifier: Verifier, claim: Claim, groups: Iterable[tuple[Key, Sequence[Claim]]]
) -> Key | None:
    """The key of the group that a claim joins, or None if it starts one of its own.

    `groups` gives those with a leader near the claim, nearest first, each with its members from
    the leader on.
    """
    for key, (leader, *others) in islice(groups, MOST_LEADERS):
        if are_one(verifier, claim, leader):
            twin = _twin_of(claim, leader, others)
            if twin is None or are_one(verifier, claim, twin):
                return key
        nearest = max([leader, *others], key=partial(_cosine, claim))
        if others and not claim.by_leader and _restates(verifier, claim, nearest):
            return key
    return None


def _twin_of(claim: Claim, leader: Claim, others: Sequence[Claim]) -> Claim | None:
    """A group's nearest member, if it is so near to a claim, or so far, that it must agree too."""
    cosine = partial(_cosine, claim)
    nearest = max(others, key=cosine, default=None)
    if nearest and not _STRANGER_COSINE <= cosine(nearest) <= min(cosine(leader), _TWIN_COSINE):
        return nearest
    return None


def group(
    verifier: Verifier | None, claims: Sequence[Claim], progress: Progress = no_progress
) -> list[int]:
    """A number for each claim's group, from 0 in the order in which the groups start.

    With no verifier, only claims with the same wording are grouped.
    """
    groups, by_wording, numbers = _Groups(claims), dict[str, int](), []
    for start in range(0, len(claims), _BLOCK):
        block = range(start, min(start + _BLOCK, len(claims)))
        groups.compare(block)
        if verifier and start:
            groups.prefetch(verifier, block)
        for place in block:
            wording = wording_of(claims[place].document)
            if wording not in by_wording:
                joined = None
                if verifier:
                    joined = find_group(verifier, claims[place], groups.near(place))
                by_wording[wording] = groups.add(place, joined)
            numbers.append(by_wording[wording])
            progress("grouping", len(numbers), len(claims))
    return numbers


class _Groups:
    """The groups so far. Cosines are worked out for a block of claims at a time."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        width = max((len(claim.vector) for claim in claims if claim.vector is not None), default=0)
        self._claims = claims
        self._vectors = np.zeros((len(claims), width), np.float32)
        self._lowest = np.full(len(claims), np.inf)
        for place, claim in enumerate(claims):
            if claim.vector is not None:
                self._vectors[place], self._lowest[place] = claim.vector, claim.lowest_cosine
        self._members: list[list[Claim]] = []
        self._led_by = np.full(len(claims), -1)
        self._cosines: dict[int, Vectors] = {}

    def compare(self, block: range) -> None:
        rows = self._vectors[block.start : block.stop] @ self._vectors[: block.stop].T
        self._cosines = dict(zip(block, rows, strict=True))

    def near(self, place: int) -> list[tuple[int, list[Claim]]]:
        """The groups whose leader is near a claim of the block, nearest first."""
        cosines = self._cosines[place][:place]
        lowest = np.maximum(self._lowest[:place], self._lowest[place])
        leaders = np.flatnonzero((self._led_by[:place] >= 0) & (cosines >= lowest))
        leaders = leaders[np.argsort(-cosines[leaders], kind="stable")[:MOST_LEADERS]]
        return [(number, self._members[number]) for number in self._led_by[leaders].tolist()]

    def prefetch(self, verifier: Verifier, block: range) -> None:
        """Try the block on the groups so far, on all cores. The verifier remembers its work."""
        run_all(lambda place: find_group(verifier, self._claims[place], self.near(place)), block)

    def add(self, place: int, number: int | None) -> int:
        """Put a claim in a group, or with None in a new one, and give the group's number."""
        if number is None:
            number = self._led_by[place] = len(self._members)
            self._members.append([])
        self._members[number].append(self._claims[place])
        return number
