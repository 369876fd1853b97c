"""The scores of one reading: a part of a post against one statement of a fact-check."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import expit, logit, softmax

from dejacheck.models.base import EncoderSpec, Vectors
from dejacheck.models.cross import CrossEncoder, load_cross_encoder
from dejacheck.search.verifier.features import features_of
from dejacheck.search.verifier.network import Networks
from dejacheck.search.verifier.pairs import Pair, Reading
from dejacheck.text.language import same_language

_READINGS_KEPT = 4_096
# The cross-encoder is too sure of itself, so its logits are divided by this.
_TEMPERATURE = 1.5
# It also takes a few shared words for a shared claim. So the logit of the same claim falls at this
# rate as the closeness of two texts sinks under what is usual in one language, or between two.
_DOUBT_RATE, _CLOSE, _CLOSE_ACROSS = 9.0, 0.9, 0.65
# Closeness is the cosine, plus this times the share of the post's words that the fact-check has.
_WEIGHT_OF_WORDS = 0.4
# A post's sentence is read alone if the whole post has less than these, as the claim and as denial.
_SURE, _NO_DENIAL = 0.8, 0.2


@dataclass(frozen=True)
class Scores:
    """The probabilities that the post makes the statement, denies it, or changes a detail of it.

    Without `is_cross_encoded` they are estimated from words and vectors, and `conflict` is 0.
    """

    reading: Reading
    same: float
    denial: float = 0.0
    conflict: float = 0.0
    is_cross_encoded: bool = False

    @property
    def on_the_claim(self) -> float:
        """The probability of making or denying it. An estimate can hardly tell which."""
        return self.same + self.denial

    def raised_towards(self, other: "Scores") -> "Scores":
        """With a probability of the same claim that is halfway to the other's, in log-odds."""
        same = float(expit(logit(np.clip([self.same, other.same], 1e-6, 1 - 1e-6)).mean()))
        rest = (1 - same) / (1 - self.same)
        return replace(self, same=same, denial=rest * self.denial, conflict=rest * self.conflict)


class Reader:
    """It loads the cross-encoder when it first needs it."""

    def __init__(self, model: EncoderSpec, adapter: bytes | None, networks: Networks) -> None:
        self._model, self._adapter, self._networks = model, adapter, networks

    @cached_property
    def _logits(self) -> Callable[[tuple[str, str]], Vectors]:
        return _remembering(load_cross_encoder(self._model, self._adapter))

    def estimate(self, reading: Reading) -> Scores:
        same, denial, _ = self._networks.estimate(features_of(reading)).tolist()
        return Scores(reading, same, denial)

    def read(self, reading: Reading, pair: Pair) -> Scores:
        """Another claim beside the post's own must not count as a changed detail."""
        doubt = _doubt(reading, pair)
        found = self._scores(reading, doubt)
        if found.same < _SURE and found.denial < _NO_DENIAL and reading.alone:
            alone = replace(self._scores(reading.alone, doubt), reading=reading)
            return max(found, alone, key=lambda scores: scores.same)
        return found

    def _scores(self, reading: Reading, doubt: float) -> Scores:
        logits = self._logits(reading.texts) / _TEMPERATURE
        logits[0] -= doubt
        same, denial, conflict, _ = softmax(logits).tolist()
        return Scores(reading, same, denial, conflict, is_cross_encoded=True)


def _doubt(reading: Reading, pair: Pair) -> float:
    """The whole fact-check may be closer to the post than the statement is, and then counts."""
    closeness = max(reading.cosine, pair.cosine) + _WEIGHT_OF_WORDS * pair.covered
    is_within = same_language(reading.passage.language, reading.statement.wording.language)
    return _DOUBT_RATE * max(0.0, (_CLOSE if is_within else _CLOSE_ACROSS) - closeness)


@lru_cache(maxsize=2)
def _remembering(model: CrossEncoder) -> Callable[[tuple[str, str]], Vectors]:
    """Forwards of one post, and fact-checks that share a wording, are thus read once."""
    return lru_cache(_READINGS_KEPT)(model.logits)
