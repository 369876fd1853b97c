"""Splitting hashtags that run words together with no capitals to mark them."""

import re
from collections.abc import Callable, Sequence

Rarity = Callable[[Sequence[str]], Sequence[float | None]]
"""For each word, the cost of reading it there; None for a word that the archive does not have."""

_RUN_TOGETHER = re.compile(r"(?<![\w/])#([^\W_]{7,140})(?!\w)")
_LONGEST_WORD, _TAG_LIMIT = 20, 20
_UNKNOWN_LETTER = 2.0


def split_run_together(text: str, rarity: Rarity) -> str:
    def split(tag: re.Match[str]) -> str:
        word = tag[1]
        return (
            " " + " ".join(_cheapest(word, rarity))
            if word[1:].islower() or word.isupper()
            else tag[0]
        )

    return _RUN_TOGETHER.sub(split, text, count=_TAG_LIMIT)


def _cheapest(tag: str, rarity: Rarity) -> list[str]:
    """The reading with the lowest cost, by dynamic programming. Unknown stretches stay whole."""
    spans = [(i, j) for j in range(1, len(tag) + 1) for i in range(max(0, j - _LONGEST_WORD), j)]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for (i, j), cost in zip(spans, rarity([tag[i:j] for i, j in spans]), strict=True):
        if cost is None or (j - i == 1 and tag[i].lower() not in "aeoiy" and not tag[i].isdigit()):
            cost = 2 + _UNKNOWN_LETTER * (j - i) ** 0.5
        total = best[i][0] + 1 + cost
        if j not in best or total < best[j][0]:
            best[j] = (total, [*best[i][1], tag[i:j]])
    return best[len(tag)][1]
