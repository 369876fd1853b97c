"""Posts made by rule from fact-checks' own claims, to try what the data sets lack."""

import random
import re
from collections.abc import Sequence

from dejacheck import FactCheck

_NAME = re.compile(r"(?<=[a-zà-ÿ,] )[A-ZÀ-Þ][a-zà-ÿ]{3,}\b")
_NUMBER = re.compile(r"(?<![\w.,-])\d{2,4}(?![\w.,-])")


def swapped(claim: str, others: Sequence[FactCheck], rng: random.Random) -> str | None:
    """The claim with one name, place or number replaced; None if it has none."""
    spots = [*_NAME.finditer(claim), *_NUMBER.finditer(claim)]
    if not spots:
        return None
    spot = rng.choice(spots)
    if spot[0].isdigit():
        new = str(int(spot[0]) + rng.randint(3, 40))
    else:
        names = (name for other in rng.sample(others, 50) for name in _NAME.findall(other.claim))
        new = next((name for name in names if name not in claim), "")
    return claim[: spot.start()] + new + claim[spot.end() :] if new else None


def fragment(claim: str, rng: random.Random) -> str:
    """One or two of its words."""
    words = claim.split()
    start = rng.randrange(len(words))
    return " ".join(words[start : start + rng.randint(1, 2)])


def body_words(record: FactCheck, rng: random.Random) -> str:
    """A few long words that only its body has."""
    elsewhere = f"{record.claim} {record.title}".lower()
    words = sorted(
        {word for word in re.findall(r"\b[a-z]{8,}\b", record.body) if word not in elsewhere}
    )
    return " ".join(rng.sample(words, min(len(words), rng.randint(2, 4))))


def buried(post: str, filler: Sequence[str], rng: random.Random) -> str:
    """The post among other sentences."""
    others = rng.sample(filler, rng.randint(5, 14))
    others.insert(rng.randint(3, len(others)), post)
    return "\n".join(others)
