"""After a match: the post's other claims, each with a fact-check of its own or with none."""

from dataclasses import dataclass, field

import numpy as np

from dejacheck.models.base import Vectors
from dejacheck.records import Post
from dejacheck.search.hits import Hit
from dejacheck.search.prepare import Passage, prepare
from dejacheck.search.rank import rank
from dejacheck.search.retrieve import retrieve
from dejacheck.search.retrievers.encoding import InBackground
from dejacheck.search.scope import Scope
from dejacheck.search.verifier.verdicts import Verdict
from dejacheck.search.verify import PostVerifier
from dejacheck.text.lexicon import points_back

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


@dataclass(frozen=True)
class FurtherClaims:
    """The verdicts on the fact-checks that cover them, by position, and those that none covers."""

    checked: dict[int, Verdict] = field(default_factory=dict)
    unchecked: list[str] = field(default_factory=list)


def further_claims(scope: Scope, judge: PostVerifier, best: Hit) -> FurtherClaims:
    """One claim's fact-checks may fill a whole ranking, so each other claim is looked up alone.

    What it finds is judged against the whole post, as every candidate is.
    """
    found, first, looked_up = FurtherClaims(), best.verdict, 0
    # A user's word, a link or a picture answers the post as a whole.
    if not first or best.judgement.status != "match" or best.judgement.overrides_verdict:
        return found
    for place, claim in enumerate(first.pair.post.claims):
        if not _is_apart(place, [first, *found.checked.values()]):
            continue
        looked_up += 1
        verdicts = judge.judge(_best_for(scope, claim)) if looked_up <= _MOST_LOOKED_UP else {}
        for position, verdict in verdicts.items():
            if verdict.probability >= scope.thresholds["match"] and not _is_apart(place, [verdict]):
                found.checked[position] = verdict
                break
        else:
            chance = judge.verifier.stands_alone(first.pair.post.claim_vectors[place])
            limit = float(np.interp(chance, _STANDS_ALONE, _FURTHEST, left=-1))
            if _is_apart(place, [first, *found.checked.values()], limit):
                found.unchecked.append(claim.text)
    return found


def _is_apart(place: int, verdicts: list[Verdict], limit: float = _SAME_SUBJECT) -> bool:
    """Whether one of a post's claims is on another subject than these pairs."""
    post = verdicts[0].pair.post
    claim = post.claims[place]
    if len(claim.wording.content) < _FEWEST_WORDS or (place and points_back(claim.text)):
        return False
    # A line that was broken in the middle of a sentence, as text read from a picture is.
    if claim.text[0].islower() and post.claims[0].text[0].isupper():
        return False
    thread = _thread_of(place, post.claim_vectors)
    return not any(_is_about(at, verdict, limit) for at in thread for verdict in verdicts)


def _thread_of(place: int, vectors: Vectors) -> list[int]:
    """The sentences that this one leads to, through others on its subject."""
    thread = [place]
    for at in thread:
        near = np.flatnonzero(vectors @ vectors[at] >= _ONE_THREAD).tolist()
        thread += [other for other in near if other not in thread]
    return thread


def _is_about(place: int, verdict: Verdict, limit: float) -> bool:
    post = verdict.pair.post
    checked = post.claim_vectors[np.argmax(post.claim_vectors @ verdict.reading.vector)]
    subjects = np.array([checked, verdict.reading.vector, verdict.pair.vector])
    if (subjects @ post.claim_vectors[place]).max() >= limit:
        return True
    words = post.claims[place].wording.content.keys()
    shared = words & verdict.pair.in_post_language.overview.stem_set
    return len(shared) >= max(2, len(words) / 2)


def _best_for(scope: Scope, claim: Passage) -> list[int]:
    query = prepare(scope.index, Post(claim.text))
    ranking = rank(scope, retrieve(scope, query, InBackground(scope, [query])))
    return list(ranking.positions[:_CANDIDATES].tolist())
