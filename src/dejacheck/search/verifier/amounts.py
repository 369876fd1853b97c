"""Large amounts that differ. The cross-encoder misses them in words, and between languages."""

from dejacheck.search.verifier.pairs import Pair, Reading
from dejacheck.text.facts import Wording
from dejacheck.text.values import scaled_amounts

ROUNDING = 0.1
"""Two amounts that differ by less than this share may be one, rounded."""


def differing_amounts(pair: Pair, reading: Reading) -> tuple[float, float] | None:
    """The post's and the claim's, if each has some with a word like "million", and none agree."""
    post, claim = reading.passage.wording, reading.statement.wording
    if not (theirs := scaled_amounts(claim.words, claim.language)):
        return None
    if not (ours := scaled_amounts(post.words, post.language)):
        return None
    whole_post, whole_record = pair.post.passages[0].wording, pair.in_post_language.overview
    if _has_any(ours, claim, whole_record) or _has_any(theirs, post, whole_post):
        return None
    return ours[0], theirs[0]


def _has_any(amounts: list[float], *texts: Wording) -> bool:
    known = [float(which) for text in texts for kind, which in text.values if kind == "number"]
    known += [each for text in texts for each in scaled_amounts(text.words, text.language)]
    return any(abs(one - other) <= ROUNDING * one for one in amounts for other in known)
