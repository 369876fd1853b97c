"""What a fact-check states: the texts that a post is judged against, one at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from dejacheck.search.index.documents import Document
from dejacheck.text import frames
from dejacheck.text.facts import Wording
from dejacheck.text.passages import sentences

Kind = Literal["claim", "whole", "title", "summary", "aside"]
"""`whole` is a claim of several sentences, whose first is a `claim` too. `summary` is a claim that
the summary reports. An `aside` is any other sentence, which may be a source or the rebuttal."""

_MOST_CLAIMS = 6
# A shorter first sentence is no claim by itself.
_FEWEST_WORDS = 5
# Both are in characters.
_TEXT_READ = 20_000
_LONGEST_SENTENCE = 400
_FIRST_PERSON = {"i", "i'm", "i've", "we", "we're", "we've", "my", "our"}

Sieve = Callable[[list[str]], list[str]]
"""Given a text's sentences, it returns those that make a claim."""


@dataclass(frozen=True)
class Statement:
    wording: Wording
    kind: Kind = "claim"

    @property
    def text(self) -> str:
        return self.wording.text


def statements_of(document: Document, sieve: Sieve = list) -> list[Statement]:
    """Its main claim, and then its other claims and its title. The title may be all that it has."""
    record, summary = document.record, document.text(["summary"])[:_TEXT_READ]
    field, title = document.claim.text[:_TEXT_READ], document.text(["title"])
    found: list[tuple[str, Kind]]
    if record.claim:
        found = _of_claim_field(field, sieve)
        found += [(title, "title")] * bool(title)
    else:
        found = [(field, "title")]
    found += [(claim, "summary") for claim in frames.framed_claims(summary)[:_MOST_CLAIMS]]
    distinct: dict[str, Statement] = {}
    for text, kind in found:
        distinct.setdefault(text.casefold().rstrip(".?!"), _statement(document, text, kind))
    return list(distinct.values())


def _of_claim_field(field: str, sieve: Sieve) -> list[tuple[str, Kind]]:
    framed: list[tuple[str, Kind]] = [
        (claim, "claim") for claim in frames.framed_claims(field)[:_MOST_CLAIMS]
    ]
    if not frames.opens_with_its_claim(field):
        return framed
    parts = frames.before_rebuttal(field)
    parts = sieve(parts) if len(parts) > 1 else parts
    whole = " ".join(parts)
    if len(parts) > 1 and _can_stand_alone(parts[0]):
        return [(parts[0], "claim"), (whole, "whole"), *framed]
    return [(whole, "claim"), *framed]


def _can_stand_alone(first: str) -> bool:
    """The first sentence of a quotation often only leads up to what was checked."""
    spoken = first.casefold().split()
    return len(spoken) >= _FEWEST_WORDS and '"' not in first and _FIRST_PERSON.isdisjoint(spoken)


def nearest_aside(document: Document, wanted: set[str]) -> tuple[Statement | None, float]:
    """The further sentence that has the most of the `wanted` stems, and their share."""
    parts = sentences(document.text(["claim"])[:_TEXT_READ])[1:]
    for field in ("summary", "body"):
        parts += sentences(document.text([field])[:_TEXT_READ])
    asides = [_statement(document, part[:_LONGEST_SENTENCE], "aside") for part in parts]
    if not asides or not wanted:
        return None, 0.0
    best = max(asides, key=lambda aside: len(wanted & aside.wording.stem_set))
    return best, len(wanted & best.wording.stem_set) / len(wanted)


def _statement(document: Document, text: str, kind: Kind) -> Statement:
    whole = document.claim
    return Statement(whole if text == whole.text else replace(whole, text=text), kind)
