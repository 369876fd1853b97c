"""What one fact-check means for a post, given its verdict and what else the two share."""

from collections.abc import Mapping
from dataclasses import dataclass

from dejacheck.records import Relation, Status
from dejacheck.search.by_picture import Sighting
from dejacheck.search.verifier.verdicts import Verdict

SHARED_PHONE_PROBABILITY = 0.5
"""The least probability of a fact-check that names a phone number of the post."""
# The least probability of a scam's variant, and the most of an outdated fact-check.
_SCAM_VARIANT_PROBABILITY = 0.5
_OUTDATED_PROBABILITY = 0.6


@dataclass(frozen=True)
class Judgement:
    """`reason` explains a `possible` that the probability does not explain.

    `probability` and `relation` are None for a fact-check that was not judged. With
    `overrides_verdict`, other evidence has settled it, and the verifier's warnings do not apply.
    """

    probability: float | None = None
    relation: Relation | None = None
    status: Status = "none"
    reason: str | None = None
    overrides_verdict: bool = False


@dataclass(frozen=True)
class Grounds:
    """All that is known of a post and a fact-check. `certainty` comes from a link or a user.

    `outdated` is the fact-check's age, if that is too great for a claim that is tied to its day.
    `is_partly_read` is for a post whose only words are a picture's, of which some were not read.
    """

    verdict: Verdict | None = None
    certainty: float | None = None
    shares_phone: bool = False
    sighting: Sighting | None = None
    outdated: str | None = None
    is_partly_read: bool = False


def judgement_of(grounds: Grounds, thresholds: Mapping[str, float]) -> Judgement:
    """A user's word outweighs the verifier's. So does a link, unless the post denies the claim."""
    probability, relation, overrides = _by_words(grounds)
    if sighting := grounds.sighting:
        probability = probability or 0.0
        if sighting.is_all_of_the_post:
            relation, overrides = "same", True
        elif relation not in {"same", "denies"}:
            relation = "related"
        if relation != "denies":
            probability = max(probability, sighting.probability)

    status: Status = "possible"
    reason = None
    if relation == "denies":
        reason = "The post seems to deny the claim that was checked, not to make it."
    elif probability is None or (probability < thresholds["possible"] and not _is_variant(grounds)):
        status = "none"
    elif grounds.outdated and relation == "same" and not overrides:
        probability = min(probability, _OUTDATED_PROBABILITY)
        reason = f"The claim is tied to its day, and its fact-check is {grounds.outdated} old."
    else:
        relation = "related" if relation == "unrelated" else relation
        reason = _doubt(grounds, probability, relation, thresholds["match"])
        if not reason and probability >= thresholds["match"]:
            status = "match"
    return Judgement(probability, relation, status, reason, overrides)


def _by_words(grounds: Grounds) -> tuple[float | None, Relation | None, bool]:
    """The probability and relation before any picture counts, and whether the verdict is moot."""
    verdict, certainty = grounds.verdict, grounds.certainty
    probability = round(verdict.probability, 4) if verdict else None
    relation = verdict.relation if verdict else None
    if certainty == 1 or (certainty and relation != "denies"):
        return certainty, "same", True
    if grounds.shares_phone and relation not in {"same", "denies"}:
        return max(SHARED_PHONE_PROBABILITY, probability or 0), "related", False
    if verdict and verdict.is_variant and verdict.is_lure:
        return max(_SCAM_VARIANT_PROBABILITY, probability or 0), "related", False
    return probability, relation, False


def _is_variant(grounds: Grounds) -> bool:
    return grounds.verdict is not None and grounds.verdict.is_variant


def _doubt(
    grounds: Grounds, probability: float, relation: Relation | None, sure: float
) -> str | None:
    """Why it is no `match`, where there is more to say than its probability."""
    verdict = grounds.verdict
    if grounds.certainty:
        return None
    is_known_picture = grounds.sighting and grounds.sighting.is_all_of_the_post
    if verdict and verdict.plugin_error and not is_known_picture:
        return "The plugin that was to judge this pair gave no answer."
    if grounds.is_partly_read and verdict and verdict.probability >= sure and not is_known_picture:
        return "A part of the file's text was not read, and may change the claim."
    if grounds.sighting:
        return _doubt_of_picture(grounds, grounds.sighting, sure)
    if grounds.shares_phone and relation != "same":
        return "The post has a phone number that this fact-check names."
    if _is_variant(grounds):
        return "The post is worded like the claim that was checked, but a detail differs."
    if verdict and verdict.reading.statement.kind == "aside":
        return "The article quotes this claim, but its rating may be of another."
    if verdict and probability >= sure and verdict.has_few_words:
        return "The post has too few words to be sure."
    return None


def _doubt_of_picture(grounds: Grounds, sighting: Sighting, sure: float) -> str | None:
    """Words that come with a picture must match by themselves."""
    if not sighting.is_all_of_the_post:
        verdict = grounds.verdict
        if verdict and verdict.probability >= sure and not verdict.has_few_words:
            return None
        if sighting.picture.is_partial:
            return "Only a part of the clip is the same."
        return "The picture is the same, but the post's words may make another claim."
    if sighting.has_several_claims:
        return "This picture was checked with several claims, and the post does not say which."
    return None if sighting.probability >= sure else "Only the picture is the same."
