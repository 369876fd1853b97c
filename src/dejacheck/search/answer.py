"""The last stage: from a ranking to matches with their evidence and groups, and a status."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dejacheck.index.documents import Document
from dejacheck.index.reader import Index
from dejacheck.records import Match, Result, Status
from dejacheck.search import explain
from dejacheck.search.dense import vectors_at
from dejacheck.search.pair_features import swaps
from dejacheck.search.prepare import Passage
from dejacheck.search.scope import Scope
from dejacheck.search.score import Ranking

_FEWEST_WORDS = 3
_CLOSER_FOR_COPIES = 0.05


def answer(ranking: Ranking, thresholds: Mapping[str, float]) -> Result:
    scope, query, known = ranking.retrieved.scope, ranking.retrieved.query, ranking.retrieved.known
    index, calibrated = scope.index, bool(scope.index.system.calibration)
    shown = _shown(ranking)
    passages = dict(zip(ranking.positions.tolist(), ranking.passages, strict=True))
    documents = index.documents(scope.connection, list(shown))
    numbers = _groups(scope, list(shown), documents)
    disputed = explain.disagreeing(documents, numbers)
    matches = tuple(
        Match(
            fact_check=replace(document.record, language=document.own_language),
            score=round(score, 5),
            probability=round(chance, 4) if calibrated else None,
            evidence=explain.evidence(index, passages.get(at), document, known.links.get(at, [])),
            group=number,
            ratings_disagree=number in disputed,
        )
        for (at, (score, chance)), document, number in zip(
            shown.items(), documents, numbers, strict=True
        )
    )
    if not (query.passages or matches):
        notes = ("The post has no words or known link to search by.",)
        return Result(post=query.post, status="no_text" if calibrated else None, notes=notes)
    status = _status(matches, thresholds) if calibrated else None
    is_guess = status == "match" and not known.certain
    if is_guess and (doubt := _doubt(index, ranking.passages[0], documents[0])):
        return Result(post=query.post, matches=matches, status="possible", notes=(doubt,))
    return Result(post=query.post, matches=matches, status=status)


def _shown(ranking: Ranking) -> dict[int, tuple[float, float]]:
    """The positions to show, in order, with their scores and probabilities. Known ones lead."""
    scope, certain = ranking.retrieved.scope, ranking.retrieved.known.certain
    scores = dict(zip(ranking.positions.tolist(), ranking.scores.tolist(), strict=True))
    chances = dict(zip(scores, ranking.probabilities.tolist(), strict=False))
    dates, top = scope.index.column("date"), next(iter(scores.values()), 0.0)
    first = sorted(
        certain, key=lambda p: (certain[p], scores.get(p, -np.inf), dates[p]), reverse=True
    )
    order = list(dict.fromkeys([*first, *ranking.positions[: scope.depth].tolist()]))
    scores |= {position: top + len(first) - place for place, position in enumerate(first)}
    return {p: (scores[p], max(certain.get(p, 0), chances.get(p, 0))) for p in order[: scope.depth]}


def _status(matches: tuple[Match, ...], thresholds: Mapping[str, float]) -> Status:
    probability = (matches[0].probability or 0.0) if matches else -1.0
    if probability >= thresholds["match"]:
        return "match"
    return "possible" if probability >= thresholds["possible"] else "none"


def _doubt(index: Index, passage: Passage, document: Document) -> str | None:
    """A reason to say `possible` whatever the probability."""
    wording = passage.wording
    if len(wording.stem_set) < _FEWEST_WORDS or len(wording.content) < _FEWEST_WORDS - 1:
        return "The post has too few words to be sure."
    if swaps(passage, index.read_in(passage.language, document)):
        return "A name or number differs from the one that was checked."
    return None


def _groups(scope: Scope, positions: list[int], documents: list[Document]) -> list[int]:
    """Only a tuned encoder joins translations."""
    recipe, vectors, cosine = scope.index.system.recipe, {}, 1.0
    if recipe.tuned and len({document.language for document in documents}) > 1:
        at = np.array(positions, np.intp)
        vectors = vectors_at(scope.index, scope.connection, recipe.tuned, at)
        cosine = recipe.dense[recipe.tuned].same_claim + _CLOSER_FOR_COPIES
    return explain.groups(documents, [vectors.get(position) for position in positions], cosine)
