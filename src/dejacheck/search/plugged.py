"""Running a user's own retriever or reranker, or a cross-encoder from the hub."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dejacheck.models.base import EncoderSpec
from dejacheck.models.hub import model_folder
from dejacheck.models.transformer import require_torch
from dejacheck.plugins import Reranker, Retriever, failure, plugin, running
from dejacheck.records import FactCheck
from dejacheck.search.index.postings import Floats
from dejacheck.search.recipes.recipe import Plugged, Reranking
from dejacheck.search.scope import Scope

_LOWEST = 1e-3


def retrieved_scores(scope: Scope, part: Plugged, post: str) -> Floats:
    """By position, and 0 for the rest. If any score is not above 0, all are raised."""
    retriever: Retriever = plugin(part.plugin, scope.index.system.plugins, Retriever)
    with running(part.plugin):
        found = retriever.retrieve(post, max(part.top, scope.depth))
        if not hasattr(found, "keys"):
            raise ValueError("it must give a dict of ids and their scores")
        found = dict(found)
        given = _checked(list(found.values()), len(found))
    if len(given) and given.min() <= 0:
        given = given - given.min() + _LOWEST
    positions = [scope.position_of(str(id)) for id in found]
    if positions and all(position is None for position in positions):
        raise failure(part.plugin, "it gave ids that this archive does not have")
    scores = np.zeros(len(scope.index.rows), np.float32)
    for position, score in zip(positions, given, strict=True):
        if position is not None:
            scores[position] = score
    return scores


def reranked_scores(scope: Scope, part: Reranking, post: str, positions: list[int]) -> Floats:
    given = scope.index.system.plugins
    reranker = plugin(part.plugin, given, Reranker) if part.plugin else hub_reranker(part)
    records = [document.record for document in scope.documents(positions)]
    with running(part.plugin or part.model):
        return _checked(reranker.rerank(post, records), len(records))


def _checked(scores: Sequence[float], count: int) -> Floats:
    found = np.asarray(list(scores), np.float64)
    if found.shape != (count,) or not np.isfinite(found).all():
        raise ValueError("it must give one finite number for each fact-check")
    return found


class _CrossEncoder:
    def __init__(self, spec: EncoderSpec) -> None:
        require_torch(spec.model)
        from sentence_transformers import CrossEncoder

        self._model = CrossEncoder(str(model_folder(spec)), device="cpu", trust_remote_code=False)

    def rerank(self, post: str, fact_checks: Sequence[FactCheck]) -> Sequence[float]:
        texts = (
            " ".join(filter(None, (each.claim, each.title))) or each.summary or each.body[:2000]
            for each in fact_checks
        )
        pairs = [(post, text) for text in texts]
        return list(self._model.predict(pairs, activation_fn=lambda x: x, show_progress_bar=False))


@lru_cache(maxsize=2)
def hub_reranker(part: Reranking) -> Reranker:
    return _CrossEncoder(part.spec)
