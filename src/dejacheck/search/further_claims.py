"""After a match: the post's other claims, each with a fact-check of its own or with none."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from dejacheck.models.base import Vectors
from dejacheck.records import Post
from dejacheck.search.prepare import Passage, prepare
from dejacheck.search.rank import rank
from dejacheck.search.retrieve import retrieve
from dejacheck.search.retrievers.encoding import InBackground
from dejacheck.search.scope import Scope
from dejacheck.search.status import Judgement
from dejacheck.search.verifier.verdicts import Verdict, Verifier
from dejacheck.search.verify import PostVerifier
from dejacheck.text.lexicon import announces_more, points_back

# To bound the work, this many of a post's claims are looked up, each with this many candidates.
_MOST_LOOKED_UP = 8
_CANDIDATES = 2
# A claim of its own has this many words that are no stop words.
_FEWEST_WORDS = 3
# From this cosine with what was checked, a sentence only goes on about that.
_SAME_SUBJECT = 0.52
# So does one that leads to such a sentence through others, each with this cosine to the next.
_ONE_THREAD = 0.52
# Most sentences beside a claim are remarks on it. The less one reads as a claim of its own, the
# further off it must be to count as unchecked: these are that probability, and the highest cosine.
_STANDS_ALONE, _FURTHEST = (0.7, 0.85, 0.95), (0.38, 0.44, 0.5)
# With this cosine, one sentence states the whole of what was checked, and needs no other.
_STATES_ALL = 0.85
# Another is then a claim of its own even on a nearby subject, if it reads as one with this
# probability or says "also", is under this cosine, and has at most this share of its words in the
# fact-check.
_PLAINLY_ALONE, _NEARBY_SUBJECT, _FEW_SHARED = 0.9, 0.7, 1 / 3


@dataclass(frozen=True)
class FurtherClaims:
    """The verdicts on the fact-checks that cover them, by position, and those that none covers."""

    checked: dict[int, Verdict] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)


def further_claims(
    verifier: Verifier,
    first: Verdict | None,
    judgement: Judgement,
    matches_for: Callable[[Passage], dict[int, Verdict]],
) -> FurtherClaims:
    """One claim's fact-checks may fill a whole ranking, so each other claim is looked up alone.

    `first` and `judgement` are those of the best fact-check.
    """
    found, looked_up = FurtherClaims(), 0
    # A user's word, a link or a picture answers the post as a whole.
    if not first or judgement.status != "match" or judgement.overrides_verdict:
        return found
    post = first.pair.post
    for place, claim in enumerate(post.claims):
        answered = [first, *found.checked.values()]
        if not _is_whole(place, post.claims):
            continue
        chance = verifier.stands_alone(post.claim_vectors[place])
        refers = place > 0 and points_back(claim.text)
        is_new = announces_more(claim.text) or (chance >= _PLAINLY_ALONE and not refers)
        is_plain = is_new and all(_adds_to(place, each) for each in answered)
        if not is_plain and (refers or not _is_apart(place, answered)):
            continue
        looked_up += 1
        verdicts = matches_for(claim) if looked_up <= _MOST_LOOKED_UP else {}
        for position, verdict in verdicts.items():
            if not (_adds_to(place, verdict) or _is_apart(place, [verdict])):
                found.checked[position] = verdict
                break
        else:
            limit = float(np.interp(chance, _STANDS_ALONE, _FURTHEST, left=-1))
            if is_plain or _is_apart(place, answered, limit):
                found.unchecked.append(claim.text)
    return found


def _is_whole(place: int, claims: list[Passage]) -> bool:
    claim = claims[place]
    if len(claim.wording.content) < _FEWEST_WORDS:
        return False
    # A line that was broken in the middle of a sentence, as text read from a picture is.
    return not (claim.text[0].islower() and claims[0].text[0].isupper())


def _adds_to(place: int, verdict: Verdict) -> bool:
    """Whether another sentence states all that was checked, and this one has little of it."""
    post = verdict.pair.post
    return (
        (post.claim_vectors @ verdict.reading.vector).max() >= _STATES_ALL
        and _nearness(place, verdict) < _NEARBY_SUBJECT
        and _shared_words(place, verdict) <= _FEW_SHARED * len(post.claims[place].wording.content)
    )


def _is_apart(place: int, verdicts: list[Verdict], limit: float = _SAME_SUBJECT) -> bool:
    """Whether one of a post's claims is on another subject than these pairs."""
    thread = _thread_of(place, verdicts[0].pair.post.claim_vectors)
    return not any(_is_about(at, verdict, limit) for at in thread for verdict in verdicts)


def _thread_of(place: int, vectors: Vectors) -> list[int]:
    """The sentences that this one leads to, through others on its subject."""
    thread = [place]
    for at in thread:
        near = np.flatnonzero(vectors @ vectors[at] >= _ONE_THREAD).tolist()
        thread += [other for other in near if other not in thread]
    return thread


def _is_about(place: int, verdict: Verdict, limit: float) -> bool:
    enough = max(2, len(verdict.pair.post.claims[place].wording.content) / 2)
    return _nearness(place, verdict) >= limit or _shared_words(place, verdict) >= enough


def _nearness(place: int, verdict: Verdict) -> float:
    """A sentence's highest cosine with the fact-check, or with the sentence that it answers."""
    vectors = verdict.pair.post.claim_vectors
    checked = vectors[np.argmax(vectors @ verdict.reading.vector)]
    subjects = np.array([checked, verdict.reading.vector, verdict.pair.vector])
    return float((subjects @ vectors[place]).max())


def _shared_words(place: int, verdict: Verdict) -> int:
    words = verdict.pair.post.claims[place].wording.content.keys()
    return len(words & verdict.pair.in_post_language.overview.stem_set)


def matches_in(scope: Scope, judge: PostVerifier, claim: Passage) -> dict[int, Verdict]:
    """What is found for one claim is judged against the whole post, as every candidate is."""
    query = prepare(scope.index, Post(claim.text))
    ranking = rank(scope, retrieve(scope, query, InBackground(scope, [query])))
    verdicts = judge.judge(ranking.positions[:_CANDIDATES].tolist())
    sure = scope.thresholds["match"]
    return {at: v for at, v in verdicts.items() if v.probability >= sure and not v.plugin_error}
