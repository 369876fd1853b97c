"""The fifth stage: the fact-checks to show, in their final order, with all that was found out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

import numpy as np

from dejacheck.records import Evidence, FactCheck, Post
from dejacheck.search import explain, grouping
from dejacheck.search.age import age_if_outdated, expiry_of
from dejacheck.search.by_picture import Sighting
from dejacheck.search.index.documents import Document
from dejacheck.search.known import Known
from dejacheck.search.post_text import is_partly_read
from dejacheck.search.prepare import Passage, Query
from dejacheck.search.rank import Ranking
from dejacheck.search.scope import Scope
from dejacheck.search.status import SHARED_PHONE_PROBABILITY, Grounds, Judgement, judgement_of
from dejacheck.search.verifier import differences
from dejacheck.search.verifier.verdicts import Verdict, Verifier
from dejacheck.search.verify import Verdicts
from dejacheck.text.links import find_links

_STATUS_ORDER = {"none": 0, "possible": 1, "match": 2}
# The cosine from which the verifier compares two fact-checks that both cover the post,
_COVERING_COSINE = 0.5
# and the one from which it compares any other two.
_OTHER_COSINE = 0.85


@dataclass(frozen=True)
class Hit:
    """A fact-check in a post's list. `verdict` is None if the verifier did not judge it."""

    position: int
    document: Document
    score: float
    verdict: Verdict | None
    judgement: Judgement
    evidence: Evidence


def hits_of(
    scope: Scope,
    query: Query,
    known: Known,
    ranking: Ranking,
    verdicts: Verdicts,
    verifier: Verifier | None,
    k: int,
) -> list[Hit]:
    """The first `k`, of which the first has the best status.

    However small `k` is, there are as many as links, pictures, feedback and the post's other
    claims name, and one more.
    """
    scores = _in_order(scope, known, ranking, verdicts)
    order = list(scores)
    count = max(k, len(known.found) + len(verdicts.further) + 1)
    judgements: dict[int, Judgement] = {}
    ages = {at: age_if_outdated(each, query.post) for at, each in verdicts.by_position.items()}
    if verifier:
        sightings = _with_their_claims(scope, known.pictures, verifier)
        for position in {*order[:count], *verdicts.deciding, *verdicts.further}:
            grounds = Grounds(
                verdicts.by_position.get(position),
                known.certain.get(position),
                position in known.phones,
                sightings.get(position),
                ages.get(position),
                is_partly_read(query.post),
            )
            judgements[position] = judgement_of(grounds, scope.thresholds)
        order = _best_status_first(order, judgements, verdicts.deciding)
        order = list(dict.fromkeys([*order[:1], *verdicts.further, *order]))

    passages = dict(zip(ranking.positions.tolist(), ranking.passages, strict=True))
    shown = order[:count]
    hits = []
    # The places keep their scores, which therefore still fall.
    falling = chain(scores.values(), repeat(min(scores.values(), default=0.0)))
    for position, document, score in zip(shown, scope.documents(shown), falling, strict=False):
        verdict = verdicts.by_position.get(position)
        hit = Hit(
            position, document, score, verdict, judgements.get(position, Judgement()), Evidence()
        )
        evidence = _evidence(scope, known, hit, passages.get(position))
        age = ages.get(position)
        warnings = warnings_of(document.record, verdict, hit.judgement, query.post, age)
        hits.append(replace(hit, evidence=replace(evidence, warnings=warnings)))
    return hits


def _in_order(scope: Scope, known: Known, ranking: Ranking, verdicts: Verdicts) -> dict[int, float]:
    """Each position's score, best first. Known ones lead if they are likelier than the first."""

    def probability(position: int) -> float:
        verdict = verdicts.by_position.get(position)
        return verdict.probability if verdict else 0.0

    ranked: list[int] = ranking.positions.tolist()
    scores = dict(zip(ranked, ranking.scores.tolist(), strict=True))
    top_score, top_probability = (scores[ranked[0]], probability(ranked[0])) if ranked else (0, 0)
    least = dict.fromkeys(known.phones, SHARED_PHONE_PROBABILITY)
    least |= {position: sighting.probability for position, sighting in known.pictures.items()}
    likely = {position: max(floor, probability(position)) for position, floor in least.items()}
    leading = {at: value for at, value in likely.items() if value > top_probability} | known.certain
    dates = scope.index.column("date")
    first = sorted(
        leading, key=lambda at: (leading[at], scores.get(at, -np.inf), dates[at]), reverse=True
    )
    scores |= dict.fromkeys(known.pictures, top_score)
    scores |= {position: top_score + len(first) - place for place, position in enumerate(first)}
    return {at: scores[at] for at in [*first, *ranked[:1], *known.pictures, *ranked]}


def _best_status_first(
    order: list[int], judgements: dict[int, Judgement], deciding: Sequence[int]
) -> list[int]:
    """The post's status is its best pair's, so that pair leads even if it was ranked lower."""

    def merit(position: int) -> tuple[int, bool, float]:
        judgement = judgements[position]
        return _STATUS_ORDER[judgement.status], position == order[0], judgement.probability or 0

    if not order:
        return order
    listed = set(order)
    best = max([order[0], *(position for position in deciding if position in listed)], key=merit)
    return list(dict.fromkeys([best, *order]))


def _with_their_claims(
    scope: Scope, sightings: dict[int, Sighting], verifier: Verifier
) -> dict[int, Sighting]:
    """One photo carries many captions, so it may have been checked with several claims."""
    if len(sightings) < 2 or not any(each.is_all_of_the_post for each in sightings.values()):
        return sightings
    records = [document.record for document in scope.documents(list(sightings))]
    groups = grouping.group(verifier, grouping.claims_of(verifier, records, _COVERING_COSINE))
    several = len(set(groups)) > 1
    return {at: replace(each, has_several_claims=several) for at, each in sightings.items()}


def _evidence(scope: Scope, known: Known, hit: Hit, passage: Passage | None) -> Evidence:
    verdict, position = hit.verdict, hit.position
    if verdict:
        passage = verdict.reading.nearest
    evidence = explain.evidence(scope.index, passage, hit.document, known.links.get(position, []))
    if position in known.phones and hit.judgement.relation == "related":
        evidence = replace(evidence, numbers=tuple(known.phones[position]))
    if position in known.pictures:
        evidence = replace(evidence, pictures=(known.pictures[position].picture,))
    return evidence


def warnings_of(
    record: FactCheck, verdict: Verdict | None, judgement: Judgement, post: Post, age: str | None
) -> tuple[str, ...]:
    expiry = expiry_of(record)
    expired = [f"Its publisher says that this fact-check expired on {expiry}."] if expiry else []
    if not verdict or judgement.overrides_verdict:
        return tuple(expired)
    found = differences.warnings(verdict, find_links(post.text))
    if age and judgement.relation == "same":
        found.append(f"It was checked {age} before the post, so it may be about an earlier event.")
    if verdict.judged_by:
        found.append(f"This pair was judged by the plugin {verdict.judged_by}.")
    return (*expired, *found)


def claim_of(document: Document, verdict: Verdict | None) -> grouping.Claim:
    """A fact-check as it is grouped. One that was not judged is grouped by its wording alone.

    Which members a group has depends on `k`, so its ratings must follow from its leader alone.
    """
    if verdict is None:
        return grouping.Claim(document)
    covers_post = verdict.relation in {"same", "denies"}
    cosine = _COVERING_COSINE if covers_post else _OTHER_COSINE
    return grouping.Claim(verdict.pair.document, verdict.pair.vector, cosine, by_leader=True)


def group_hits(hits: Sequence[Hit], verifier: Verifier | None) -> list[int]:
    """A number for each hit, from 1, which those that check one claim share."""
    claims = [claim_of(hit.document, hit.verdict) for hit in hits]
    for place, hit in enumerate(hits):
        # A post that is only a picture has no verdicts, so these have no vectors yet.
        if verifier and hit.evidence.pictures and not hit.verdict:
            (claims[place],) = grouping.claims_of(verifier, [hit.document.record], _COVERING_COSINE)
    return [number + 1 for number in grouping.group(verifier, claims)]
