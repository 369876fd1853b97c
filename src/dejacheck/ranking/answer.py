"""From a ranking to an answer: links, feedback, probabilities, a status, evidence and groups."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from dejacheck.ranking import engine, explain, scorers
from dejacheck.ranking.analysis import LINKS
from dejacheck.ranking.candidates import Scope
from dejacheck.ranking.dense import Scans, vectors_at
from dejacheck.ranking.lexical import holders
from dejacheck.ranking.pair_features import swaps
from dejacheck.ranking.prepare import Document, Passage, Query
from dejacheck.ranking.terms import hashed
from dejacheck.records import Match, Result, Status
from dejacheck.store import feedback

_CERTAIN_LINK = 0.99
_FEWEST_WORDS = 3


def answer(
    scope: Scope, query: Query, scans: Iterator[Scans], thresholds: Mapping[str, float]
) -> Result:
    index = scope.index
    calibration = index.system.fitted.get("calibration")
    verdicts = feedback.verdicts(scope.connection, query.post.text)
    judged = {int(np.searchsorted(index.rows, row)): same for row, same in verdicts.items()}
    if rejected := [position for position, same in judged.items() if not same]:
        allowed = scope.allowed.copy()
        allowed[rejected] = False
        scope = replace(scope, allowed=allowed)
    links = _linked(scope, query)
    certain = dict.fromkeys(links, _CERTAIN_LINK) | {p: 1.0 for p in judged if scope.allowed[p]}
    ranking = engine.rank(
        index, engine.tables_for(scope, query, scans, np.array(list(certain), np.intp))
    )
    scores = dict(zip(ranking.positions.tolist(), ranking.scores.tolist(), strict=True))
    chances: dict[int, float] = {}
    if calibration and scores:
        inputs = ranking.calibration_inputs(calibration["columns"])
        values = scorers.probabilities(calibration, inputs, ranking.scores) * (not query.is_chatter)
        chances = dict(zip(scores, values.tolist(), strict=True))
    dates = index.column("date")
    first = sorted(
        certain, key=lambda p: (certain[p], scores.get(p, -np.inf), dates[p]), reverse=True
    )
    top = float(ranking.scores[0]) if scores else 0.0
    positions = list(dict.fromkeys([*first, *ranking.positions[: scope.depth].tolist()]))[
        : scope.depth
    ]
    scores |= {position: top + len(first) - place for place, position in enumerate(first)}
    chances |= {
        position: max(chance, chances.get(position, 0)) for position, chance in certain.items()
    }
    passages = {
        position: ranking.tables[number].passage
        for position, number in zip(
            ranking.positions.tolist(), ranking.passages.tolist(), strict=True
        )
    }
    documents = index.documents(scope.connection, positions)
    numbers = _groups(scope, positions, documents)
    disputed = explain.disagreeing(documents, numbers)
    matches = tuple(
        Match(
            fact_check=replace(document.record, language=document.own_language),
            score=round(scores[position], 5),
            probability=round(chances[position], 4) if calibration else None,
            evidence=explain.evidence(
                index, passages.get(position), document, links.get(position, [])
            ),
            group=number,
            ratings_disagree=number in disputed,
        )
        for position, document, number in zip(positions, documents, numbers, strict=True)
    )
    notes = (
        [] if query.passages or matches else ["The post has no words or known link to search by."]
    )
    status: Status | None = None
    if calibration:
        status = _status(matches, thresholds) if query.passages or matches else "no_text"
    if status == "match" and not first and (doubt := _doubt(passages[positions[0]], documents[0])):
        status, notes = "possible", [doubt]
    return Result(post=query.post, matches=matches, status=status, notes=tuple(notes))


def _linked(scope: Scope, query: Query) -> dict[int, list[str]]:
    """The fact-checks that the post links to, or whose claim appeared at a link in the post."""
    if not query.links or not scope.size or scope.index.system.recipe.prepare.style != "default":
        return {}
    positions = holders(scope.index, LINKS.index, hashed(query.links))
    found = positions[scope.allowed[positions]].tolist()
    documents = scope.index.documents(scope.connection, found)
    shared = ([link for key, link in query.links.items() if key in d.links] for d in documents)
    return {position: links for position, links in zip(found, shared, strict=True) if links}


def _status(matches: tuple[Match, ...], thresholds: Mapping[str, float]) -> Status:
    probability = (matches[0].probability or 0.0) if matches else -1.0
    if probability >= thresholds["match"]:
        return "match"
    return "possible" if probability >= thresholds["possible"] else "none"


def _doubt(passage: Passage, document: Document) -> str | None:
    """A reason to say `possible` whatever the probability."""
    wording = passage.wording
    if len(wording.stem_set) < _FEWEST_WORDS or len(wording.content) < _FEWEST_WORDS - 1:
        return "The post has too few words to be sure."
    if swaps(passage, document):
        return "A name or number differs from the one that was checked."
    return None


def _groups(scope: Scope, positions: list[int], documents: list[Document]) -> list[int]:
    """Only the adapted encoder joins translations, since the scale of its cosines is known."""
    system = scope.index.system
    names = [name for name, part in system.recipe.dense.items() if part.encoder.adapter]
    vectors = {}
    if names and len({document.language for document in documents}) > 1:
        vectors = vectors_at(scope.index, scope.connection, names[0], np.array(positions, np.intp))
    return explain.groups(documents, [vectors.get(position) for position in positions])
