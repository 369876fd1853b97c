"""The fourth stage: the verifier judges the best candidates one by one, and may reorder them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dejacheck.models.base import Vectors
from dejacheck.search.age import age_if_outdated
from dejacheck.search.index.documents import Document
from dejacheck.search.known import Known
from dejacheck.search.pair_judge import PairJudge
from dejacheck.search.prepare import VERIFIER_PREPARATION, Query
from dejacheck.search.rank import Ranking
from dejacheck.search.recipes.recipe import Verification
from dejacheck.search.retrievers.dense import vectors_at
from dejacheck.search.scope import Scope
from dejacheck.search.verifier.embedder import FIELDS, document_of
from dejacheck.search.verifier.pairs import Pair
from dejacheck.search.verifier.verdicts import Verdict, Verifier, log_odds

# The first candidates that are judged however unlikely they look.
_ALWAYS_JUDGED = 2
# A pair with this probability comes before all that have less, whatever its score.
_LEADING_PROBABILITY = 0.7
# Probabilities under this one say nothing of which pair is better. A skipped pair counts as such.
_LOW_PROBABILITY = 0.05


@dataclass(frozen=True)
class Verdicts:
    """The verdict on each candidate that was judged, by its position.

    `deciding` names the candidates that may decide the status, and `further` those that cover the
    post's other claims. They are the same for every `k`.
    """

    by_position: dict[int, Verdict] = field(default_factory=dict)
    deciding: list[int] = field(default_factory=list)
    further: list[int] = field(default_factory=list)


class PostVerifier:
    """Judges one post's candidates, and none of them twice."""

    def __init__(
        self, scope: Scope, query: Query, verifier: Verifier, ranking: Ranking, known: Known
    ) -> None:
        self.verifier = verifier
        self._scope, self._query, self._certain = scope, query, known.certain
        self._judge = PairJudge(scope.index.system, verifier, scope.thresholds)
        settings = verifier.settings
        self._ranked: list[int] = ranking.positions[: max(settings.depth, settings.limit)].tolist()
        self._known = known.found[: settings.limit]
        self._contenders = {*_near_the_best(ranking, settings), *known.found}
        self._post = verifier.embedder.passages(query.verifier_passages)
        self._pairs: dict[int, Pair] = {}
        self._verdicts: dict[int, Verdict | None] = {}

    @property
    def plugin_errors(self) -> list[str]:
        errors = (verdict.plugin_error for verdict in self._verdicts.values() if verdict)
        return list(dict.fromkeys(filter(None, errors)))

    @property
    def candidates(self) -> list[int]:
        """All that it may judge: those that links, pictures or feedback name, and the best."""
        return list(dict.fromkeys([*self._known, *self._ranked]))

    def verify(self, k: int) -> Verdicts:
        """Judge the first few candidates, and then the others if none of those is a match.

        If one is, the others cannot improve the status, and only the `k` that are shown are judged.
        """
        deciding = list(
            dict.fromkeys([*self._ranked[: self.verifier.settings.depth], *self._known])
        )
        if not any(map(self._is_sure, self.judge(deciding).values())):
            deciding = self.candidates
        return Verdicts(self.judge([*deciding, *self._ranked[:k]]), deciding)

    def _is_sure(self, verdict: Verdict) -> bool:
        is_in_doubt = verdict.has_few_words or age_if_outdated(verdict, self._query.post)
        is_likely = verdict.probability >= self._scope.thresholds["match"]
        return is_likely and not (is_in_doubt or verdict.plugin_error)

    def judge(self, positions: Sequence[int]) -> dict[int, Verdict]:
        """Their verdicts, without those on unlikely pairs that would need the cross-encoder."""
        new = self.pairs([position for position in positions if position not in self._verdicts])
        self._verdicts |= dict.fromkeys(new)
        wanted = {at: pair for at, pair in new.items() if self._is_worth_judging(at, pair)}
        settled = [at in self._certain for at in wanted]
        found = self._judge.verdicts(self._query, [*wanted.values()], is_settled=settled)
        self._verdicts |= zip(wanted, found, strict=True)
        return {at: verdict for at in positions if (verdict := self._verdicts.get(at))}

    def pairs(self, positions: Sequence[int]) -> dict[int, Pair]:
        """The post beside each of these fact-checks. A post with no words has no pairs."""
        if not self._query.verifier_passages:
            return {}
        if new := [at for at in dict.fromkeys(positions) if at not in self._pairs]:
            documents = self._scope.documents(new)
            if self._scope.recipe.prepare != VERIFIER_PREPARATION:
                documents = [document_of(document.record) for document in documents]
            posts = (self._judge.post_beside(self._query.post, self._post, d) for d in documents)
            pairs = map(Pair, posts, documents, self._vectors(new, documents))
            self._pairs.update(zip(new, pairs, strict=True))
        return {position: self._pairs[position] for position in positions}

    def _vectors(self, positions: list[int], documents: Sequence[Document]) -> Sequence[Vectors]:
        """From the index, if one of its retrievers makes the very vectors that are needed."""
        system = self._scope.index.system
        wanted = (system.verifier_fingerprint, FIELDS, False, VERIFIER_PREPARATION)
        for name, part in system.recipe.dense.items():
            made = (system.fingerprints[name], part.fields, part.latin_only, system.recipe.prepare)
            if made == wanted:
                stored = vectors_at(self._scope, name, np.array(positions, np.intp))
                if len(stored) == len(positions):
                    return [stored[position] for position in positions]
        return list(self.verifier.embedder.documents(documents))

    def _is_worth_judging(self, position: int, pair: Pair) -> bool:
        is_free = self._query.is_chatter  # Its verdicts take no reading.
        return is_free or position in self._contenders or not self.verifier.is_unlikely(pair)


def _near_the_best(ranking: Ranking, settings: Verification) -> list[int]:
    """The candidates that are judged however unlikely they look, since they may end up first."""
    scores = ranking.scores[: settings.depth]
    near = np.count_nonzero(scores >= scores[:1] - settings.margin)
    return list(ranking.positions[: max(_ALWAYS_JUDGED, near)].tolist())


def reordered(ranking: Ranking, verdicts: Verdicts, settings: Verification) -> Ranking:
    """The first few by their verdicts and scores together. The first is one that was judged.

    The places keep their scores, which therefore still fall.
    """
    first = ranking.positions[: settings.depth].tolist()
    judged = [verdicts.by_position.get(position) for position in first]
    if not any(judged):
        return ranking

    def merit(place: int) -> tuple[bool, float]:
        verdict = judged[place]
        on_the_claim = max(_LOW_PROBABILITY, verdict.probability + verdict.denial if verdict else 0)
        leads = verdict is not None and verdict.probability >= _LEADING_PROBABILITY
        return leads, ranking.scores[place] + settings.weight * log_odds(on_the_claim)

    places = sorted(range(len(judged)), key=merit, reverse=True)
    best_judged = next(place for place in places if judged[place])
    order = np.arange(len(ranking.positions))
    order[: len(places)] = list(dict.fromkeys([best_judged, *places]))
    return Ranking(ranking.positions[order], ranking.scores, [ranking.passages[p] for p in order])
