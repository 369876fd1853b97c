"""The verdict on a pair: how a post stands to a fact-check's claims, and how sure that is.

Words and vectors give an estimate first. Where the pair may be about one claim, the cross-encoder
then reads the post against what the fact-check states, one statement at a time.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from dejacheck.errors import InputError
from dejacheck.models.base import Vectors
from dejacheck.models.cross import compiled_cross_encoder
from dejacheck.models.load import load_encoder, make_ready
from dejacheck.records import Post, Relation
from dejacheck.search.recipes.system import System
from dejacheck.search.verifier.alignment import replacements
from dejacheck.search.verifier.amounts import differing_amounts
from dejacheck.search.verifier.embedder import Embedder
from dejacheck.search.verifier.network import Networks
from dejacheck.search.verifier.pairs import Pair, Reading
from dejacheck.search.verifier.readings import Reader, Scores
from dejacheck.workers import run_all

# No verdict is nearer than this to 0 or 1.
_LEAST_DOUBT = 1e-4
# The estimate was learned from near pairs alone, so a pair under this cosine is unrelated,
_FAR_COSINE = 0.4
# unless the fact-check has this share of the post's words.
_SHARED_WORDS = 0.3
_FAR_PROBABILITY = 0.002
# The estimate misjudges synonyms, so from this cosine the cross-encoder always runs.
_CLOSE_COSINE = 0.7
# From this cosine a post with another detail is a variant, even in other words.
_VARIANT_COSINE = 0.85
# From this one any other claim is, such as one that only lacks a word.
_NEARLY_THE_WORDING = 0.9
# Another claim is `related` from this cosine.
_RELATED_COSINE = 0.5
# From this probability no further statement of the fact-check is read.
_SETTLED = 0.8
# A further statement is read if its cosine with the post is at most this far under the main one's.
_STATEMENT_MARGIN = 0.05
# A title or summary is read if the claim has this probability, since it only counts for half.
_LEAST_FOR_A_GIST = 0.05
# An article quotes a post if one of its sentences has this share of the post's words.
_QUOTED_SHARE = 0.6
# An article also quotes claims that it does not rate, so a quotation counts for this much at most.
_QUOTATION_WEIGHT = 0.4
# The most that a pair gets if its large amounts differ. They may be a mistranslation, or grown.
_ANOTHER_AMOUNT = 0.4
# A post needs this many words, of which one may be a stop word.
_FEWEST_WORDS = 3


@dataclass(frozen=True)
class Verdict:
    """`probability` is that of the same claim, and `denial` that of the post denying it.

    `reading` has the two texts that decided it. Without `is_cross_encoded`, it is an estimate. A
    post `is_variant` if it has the claim's wording with other details, and `is_lure` if it presses
    its reader to pay, click or call. `judged_by` names the plugin whose opinion it is, if any, and
    `plugin_error` says why one that was asked gave none.
    """

    pair: Pair
    reading: Reading
    probability: float
    relation: Relation
    is_cross_encoded: bool = False
    denial: float = 0.0
    conflict: float = 0.0
    is_variant: bool = False
    is_lure: bool = False
    judged_by: str | None = None
    plugin_error: str | None = None

    @property
    def has_few_words(self) -> bool:
        """Whether the post says too little for a `match`, whatever the probability."""
        wording = self.reading.passage.wording
        return len(wording.stem_set) < _FEWEST_WORDS or len(wording.content) < _FEWEST_WORDS - 1


def log_odds(probability: float) -> float:
    probability = never_certain(probability)
    return math.log(probability / (1 - probability))


class Verifier:
    """A system's verifier. A verdict follows from its pair alone.

    Raises `InputError` for a system that has none.
    """

    def __init__(self, system: System) -> None:
        if not system.recipe.verifier:
            raise InputError(f"the system {system.recipe.name} has no verifier")
        self.settings = system.recipe.verifier
        self._encoder_adapter = system.part(self.settings.encoder.adapter)
        self._model_adapter = system.part(self.settings.model.adapter)
        self._networks = _networks_of(system.part(self.settings.fitted) or b"")
        self._reader = Reader(self.settings.model, self._model_adapter, self._networks)
        self._estimate = lru_cache(maxsize=64)(self._estimate_of)

    def make_ready(self) -> None:
        """Download and prepare its models, or raise `SetupError` if one cannot be had."""
        make_ready(self.settings.encoder, self._encoder_adapter)
        compiled_cross_encoder(self.settings.model, self._model_adapter)

    @cached_property
    def embedder(self) -> Embedder:
        encoder = load_encoder(self.settings.encoder, self._encoder_adapter)
        return Embedder(self.settings.encoder, encoder, self._networks.makes_no_claim)

    def verdicts(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """A verdict on each pair, in order."""
        costly = [pair for pair in pairs if self._needs_reading(pair)]
        scores = dict(zip(costly, run_all(self._read, costly), strict=True))
        return [self._verdict(pair, scores.get(pair) or self._estimate(pair)) for pair in pairs]

    def finds_no_claim(self, text: str) -> bool:
        """Whether a post is nothing but small talk, or a plea to forward it."""
        return not self.embedder.post(Post(text)).claims

    def stands_alone(self, vector: Vectors) -> float:
        """The probability that a sentence is a claim of its own, and no remark on one."""
        return self._networks.stands_alone(vector)

    def is_unlikely(self, pair: Pair) -> bool:
        """Whether it needs the cross-encoder, which seldom finds the claim in such a pair."""
        is_likely = self._estimate(pair).on_the_claim >= self.settings.skip_below
        return self._needs_reading(pair) and not (is_likely or _is_quoted(pair))

    def _estimate_of(self, pair: Pair) -> Scores:
        is_far = pair.cosine < _FAR_COSINE and pair.covered < _SHARED_WORDS
        if is_far or (not pair.post.claims and pair.cosine < _CLOSE_COSINE):
            return Scores(pair.rough_reading, _FAR_PROBABILITY)
        return self._reader.estimate(pair.rough_reading)

    def _needs_reading(self, pair: Pair) -> bool:
        is_likely = self._estimate(pair).on_the_claim >= self.settings.floor
        return is_likely or pair.cosine >= _CLOSE_COSINE or _is_quoted(pair)

    def _read(self, pair: Pair) -> Scores:
        """The scores of the statement that decides the pair."""
        best = self._read_statements(pair)
        if best.on_the_claim < _QUOTATION_WEIGHT and _is_quoted(pair) and (aside := pair.aside[0]):
            reading = self.embedder.reading(pair, aside)
            if self._networks.makes_no_claim(reading.vector) > 0.5:
                return best
            quoted = self._reader.read(reading, pair)
            if quoted.same > max(0.5, best.same / _QUOTATION_WEIGHT):
                return replace(quoted, same=_QUOTATION_WEIGHT * quoted.same, denial=0.0)
        return best

    def _read_statements(self, pair: Pair) -> Scores:
        first, *others = self.embedder.statements(pair.in_post_language)
        best = self._reader.read(self.embedder.reading(pair, first), pair)
        lowest_cosine = best.reading.cosine - _STATEMENT_MARGIN
        for statement in others:
            # A title or summary may state the truth, and leaves out what tells two claims apart.
            is_a_gist = first.kind == "claim" and statement.kind in {"title", "summary"}
            if is_a_gist and (best.same < _LEAST_FOR_A_GIST or best.denial + best.conflict > 0.5):
                continue
            # The post may repeat a claim's first sentence, and change a detail of its second.
            must_agree = statement.kind == "whole" and max(best.same, best.conflict) > 0.5
            if best.same >= _SETTLED and not must_agree:
                continue
            reading = self.embedder.reading(pair, statement)
            if reading.cosine < lowest_cosine and not must_agree:
                continue
            found = self._reader.read(reading, pair)
            is_nearer = max(best.same, found.same) < 0.5 and reading.cosine > best.reading.cosine
            if (
                statement.kind == "whole"
                and best.denial < 0.5
                and (found.conflict > 0.5 or is_nearer)
            ):
                best = found
            elif found.same > best.same and is_a_gist:
                best = best.raised_towards(found)
            elif found.same > max(best.same, best.denial):
                best = found
        return best

    def _verdict(self, pair: Pair, scores: Scores) -> Verdict:
        shifted = self.settings.slope * log_odds(scores.same) + self.settings.shift
        same = never_certain(0.5 + math.tanh(shifted / 2) / 2)
        has_another_amount = same > _ANOTHER_AMOUNT and bool(
            differing_amounts(pair, scores.reading)
        )
        same = _ANOTHER_AMOUNT if has_another_amount else same
        rest = (1 - same) / (1 - never_certain(scores.same))
        if has_another_amount:  # What it has lost goes to a changed detail, and not to a denial.
            rest = 1.0
        denial, conflict, reading = rest * scores.denial, rest * scores.conflict, scores.reading
        other: Relation = "related" if reading.cosine >= _RELATED_COSINE else "unrelated"
        if not scores.is_cross_encoded:
            return Verdict(pair, reading, same, other)
        chances: dict[Relation, float] = {"same": same, "denies": denial, other: 1 - same - denial}
        relation = max(chances, key=chances.__getitem__)
        is_lure = self._networks.is_a_lure(pair.post.vectors[0]) > 0.5
        is_quoted = reading.statement.kind == "aside"
        is_another_claim = relation == other and scores.same < 0.5 and not is_quoted
        is_variant = has_another_amount or (
            is_another_claim
            and (
                bool(replacements(reading.passage.wording, reading.statement.wording))
                or reading.cosine >= (_VARIANT_COSINE if conflict > 0.5 else _NEARLY_THE_WORDING)
            )
        )
        return Verdict(pair, reading, same, relation, True, denial, conflict, is_variant, is_lure)


def verifier_of(system: System) -> Verifier | None:
    return Verifier(system) if system.recipe.verifier else None


_networks_of = lru_cache(maxsize=2)(Networks)


def never_certain(probability: float) -> float:
    return min(max(probability, _LEAST_DOUBT), 1 - _LEAST_DOUBT)


def _is_quoted(pair: Pair) -> bool:
    return pair.aside[1] >= _QUOTED_SHARE and len(pair.post.claims) > 0
