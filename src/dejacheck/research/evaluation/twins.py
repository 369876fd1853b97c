"""Finding the items of a data set that are the same claim, so that splits can keep them together.

Two fact-checks are twins if their links end in the same words, as a publisher's sites in two
languages do, or if their texts are nearly equal.
"""

import hashlib
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dejacheck.text.clean import clean
from dejacheck.text.links import slug_words

# Cosines between two texts' character 4-grams, weighted by idf.
SAME = 0.6
"""From here two claims count as one when a ranking is scored."""
ALIKE = 0.4
"""From here two texts go to one split. Joining too many does no harm there."""
_BLOCK = 500


def slug_of(url: str) -> str:
    """The words of a link, without the name of a language that a publisher puts before them."""
    words = slug_words(url).split()
    return " ".join(word for word in words if word not in {"hindi", "telugu", "tamil", "html"})


def nearly_equal(
    first: Sequence[str], second: Sequence[str], level: float
) -> list[tuple[int, int]]:
    """The places of each such pair of texts."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    grams = TfidfVectorizer(
        analyzer="char", ngram_range=(4, 4), binary=True, max_df=0.02, dtype=np.float32
    )
    rows = grams.fit_transform(clean(text)[:600] for text in (*first, *second))
    others, pairs = rows[len(first) :].T.tocsr(), list[tuple[int, int]]()
    for start in range(0, len(first), _BLOCK):
        block = rows[start : min(start + _BLOCK, len(first))] @ others
        ours, theirs = (block >= level).nonzero()
        pairs += zip((ours + start).tolist(), theirs.tolist(), strict=True)
    return pairs


def sharing(keys: Iterable[Hashable]) -> list[tuple[int, int]]:
    """Pairs of places that join all the items with one key. An empty key joins nothing."""
    first: dict[Hashable, int] = {}
    return [(first.setdefault(key, place), place) for place, key in enumerate(keys) if key]


def groups(size: int, pairs: Sequence[tuple[int, int]]) -> list[int]:
    """A number for each of `size` items, shared by those that the pairs join."""
    links = coo_array((np.ones(len(pairs)), np.array(pairs).T), (size, size))
    return list(connected_components(links, directed=False)[1].tolist())


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def part_of(key: str, shares: dict[str, int]) -> str:
    """The split that a key falls in. `shares` are in twentieths."""
    return [part for part, share in shares.items() for _ in range(share)][int(digest(key), 16) % 20]


def parts_of(
    keys: Sequence[str], joined: list[tuple[int, int]], shares: dict[str, int]
) -> list[str]:
    """Each item's split. Items that are joined get that of their lowest key."""
    numbers, lowest = groups(len(keys), joined), dict[int, str]()
    for number, key in zip(numbers, keys, strict=True):
        lowest[number] = min(key, lowest.get(number, key))
    return [part_of(lowest[number], shares) for number in numbers]
