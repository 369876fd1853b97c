"""The last stage: hits and their groups as the result that a user gets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dejacheck.records import FactCheck, Match, Media, Result
from dejacheck.search.further_claims import FurtherClaims
from dejacheck.search.hits import Hit
from dejacheck.search.prepare import Query

NOTHING_TO_SEARCH_BY = "The post has no words or known link to search by."
_MOST_QUOTED = 3
_NONE_HOLDS_IT = "No fact-check holds its picture."
_NONE_SEARCHED_HOLDS_IT = "None of the fact-checks that were searched holds its picture."


def answer(
    query: Query,
    hits: Sequence[Hit],
    groups: Sequence[int],
    dissenters: Mapping[int, FactCheck],
    further: FurtherClaims,
    *,
    has_verifier: bool,
    is_narrowed: bool,
) -> Result:
    """`dissenters` has, for each group whose ratings disagree, a fact-check that shows this.

    `is_narrowed` says that filters or feedback kept some fact-checks out of the search.
    """
    post = query.post
    if not (query.passages or hits):
        note = NOTHING_TO_SEARCH_BY
        if isinstance(post.media, Media) and post.media.frames:
            note += " " + (_NONE_SEARCHED_HOLDS_IT if is_narrowed else _NONE_HOLDS_IT)
        return Result(post=post, status="no_text" if has_verifier else None, notes=(note,))
    matches = tuple(
        _match(hit, group, group in dissenters) for hit, group in zip(hits, groups, strict=True)
    )
    if not has_verifier:
        return Result(post=post, matches=matches)
    if not hits:
        return Result(post=post, status="none")
    best = hits[0].judgement
    notes = [best.reason] if best.reason else []
    dissenter = dissenters.get(groups[0])
    shown = {hit.document.record.id for hit in hits}
    if best.status != "none" and dissenter and dissenter.id not in shown:
        notes.append(
            f"A fact-check of the same claim that is not shown says “{dissenter.rating}”: "
            f"{dissenter.id}"
        )
    unseen = [each.pair.document.record.id for each in further.checked.values()]
    if unseen := [id for id in unseen if id not in shown]:
        notes.append(f"Other claims of the post were checked too, in: {', '.join(unseen)}")
    matches = (with_unchecked(matches[0], further.unchecked), *matches[1:])
    return Result(
        post=post,
        matches=matches,
        status=best.status,
        notes=tuple(notes),
        unchecked=tuple(further.unchecked),
    )


def with_unchecked(match: Match, unchecked: Sequence[str]) -> Match:
    """It goes wherever the match is shown, so that its rating is not read as the whole post's."""
    if not unchecked:
        return match
    quoted = " ".join(f"“{claim}”" for claim in unchecked[:_MOST_QUOTED])
    warning = f"The post also says this, which has no match: {quoted}"
    warnings = (*match.evidence.warnings, warning)
    return replace(match, evidence=replace(match.evidence, warnings=warnings))


def _match(hit: Hit, group: int, ratings_disagree: bool) -> Match:
    return Match(
        fact_check=replace(hit.document.record, language=hit.document.own_language),
        score=round(hit.score, 5),
        probability=hit.judgement.probability,
        evidence=hit.evidence,
        group=group,
        ratings_disagree=ratings_disagree,
        relation=hit.judgement.relation,
        verified=hit.verdict is not None and hit.verdict.is_cross_encoded,
    )
