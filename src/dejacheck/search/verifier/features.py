"""What the verifier's feature model knows of a post and a statement, without the cross-encoder."""

import math
from collections.abc import Collection, Set

import numpy as np

from dejacheck.models.base import Vectors
from dejacheck.search.verifier.pairs import Reading
from dejacheck.text.facts import Wording
from dejacheck.text.language import main_script, same_language


def features_of(reading: Reading) -> Vectors:
    post, claim = reading.passage.wording, reading.statement.wording
    whole = reading.post.passages[0].wording
    ours, theirs = _grams(post), _grams(claim)
    same_script = reading.passage.script == main_script(claim.text)
    found = [
        reading.cosine,
        same_script,
        same_language(post.language, claim.language),
        post.language == claim.language == "en",
        reading.statement.kind == "title",
        math.log1p(len(post.words)),
        math.log1p(len(claim.words)),
        _covered(claim.content, post.stem_set | whole.stem_set),
        _covered(post.content, claim.stem_set),
        math.log1p(len(claim.content.keys() & post.stem_set)),
        _covered(theirs, ours),
        _covered(ours, theirs),
        _have_other_values(post, whole, claim),
    ]
    return np.array(found, np.float32)


def _covered(ours: Collection[str], theirs: Set[str]) -> float:
    return sum(key in theirs for key in ours) / max(1, len(ours))


def _grams(wording: Wording) -> set[str]:
    text = " ".join(wording.stems)
    return {text[start : start + 4] for start in range(len(text) - 3)}


def _have_other_values(post: Wording, whole: Wording, claim: Wording) -> bool:
    """Whether each has a number, a country or a month that the other lacks."""
    new = {kind for kind, _ in post.values - claim.values}
    missing = {kind for kind, _ in claim.values - post.values - whole.values}
    return bool(new & missing - {"currency"})
