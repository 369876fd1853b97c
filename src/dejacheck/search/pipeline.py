"""One post's way through a system: prepare, retrieve, rank, verify, list the hits, and answer.

Each stage takes plain values from the earlier ones and returns its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dejacheck.errors import PluginError
from dejacheck.records import Post, Result
from dejacheck.search.answer import answer
from dejacheck.search.disputes import find_dissenters
from dejacheck.search.further_claims import FurtherClaims, further_claims, matches_in
from dejacheck.search.hits import group_hits, hits_of
from dejacheck.search.known import Known, look_up_known
from dejacheck.search.long_posts import narrowed
from dejacheck.search.prepare import Query, prepare
from dejacheck.search.rank import Ranking, lengthened, rank, rerank, settled_places
from dejacheck.search.retrieve import retrieve
from dejacheck.search.retrievers.encoding import CosineSource, InBackground
from dejacheck.search.scope import USUAL_DEPTH, Scope
from dejacheck.search.verifier.verdicts import Verifier, verifier_of
from dejacheck.search.verify import PostVerifier, Verdicts, reordered


def search(scope: Scope, posts: Sequence[Post], k: int) -> Iterator[Result]:
    """A result with up to `k` matches for each post, in order, or with a plugin's `error`."""
    verifier = verifier_of(scope.index.system)
    queries = [narrowed(scope, prepare(scope.index, post)) for post in posts]
    cosines = InBackground(scope, queries)
    for query in queries:
        try:
            result = _search_one(scope, query, cosines, verifier, k)
        except PluginError as error:
            result = Result(post=query.post, error=error.message)
        yield result


def _search_one(
    scope: Scope, query: Query, cosines: CosineSource, verifier: Verifier | None, k: int
) -> Result:
    known = look_up_known(scope, query) if scope.uses_known else Known()
    scope = scope.without(known.rejected)
    candidates = retrieve(scope, query, cosines, known.found)
    ranking = rerank(scope, query.post, rank(scope, candidates))

    judge = PostVerifier(scope, query, verifier, ranking, known) if verifier else None
    verdicts = judge.verify(k) if judge else Verdicts()
    ranked = ranking.positions.tolist()
    if verifier:
        ranking = reordered(ranking, verdicts, verifier.settings)
    ranking = _as_long_as(k, ranking, scope, query, cosines, known)

    hits = hits_of(scope, query, known, ranking, verdicts, verifier, k)
    further = FurtherClaims()
    if judge and hits:
        matches_for = partial(matches_in, scope, judge)
        further = further_claims(judge.verifier, hits[0].verdict, hits[0].judgement, matches_for)
    if further.checked:
        verdicts = Verdicts(
            verdicts.by_position | further.checked, verdicts.deciding, list(further.checked)
        )
        hits = hits_of(scope, query, known, ranking, verdicts, verifier, k)
    groups = group_hits(hits, verifier)
    dissenters = find_dissenters(scope, hits, groups, k, [*known.found, *ranked], judge)
    result = answer(
        *(query, hits[:k], groups[:k], dissenters, further),
        has_verifier=verifier is not None,
        is_narrowed=scope.allowed is not scope.index.live,
    )
    return replace(result, notes=(*result.notes, *judge.plugin_errors)) if judge else result


def _as_long_as(
    k: int, ranking: Ranking, scope: Scope, query: Query, cosines: CosineSource, known: Known
) -> Ranking:
    """A large `k` retrieves more candidates, which only follow those that every `k` has."""
    kept = min(settled_places(scope.recipe), len(ranking.positions))
    if k <= max(kept, USUAL_DEPTH):
        return ranking
    deep = replace(scope, depth=k)
    return lengthened(ranking, rank(deep, retrieve(deep, query, cosines, known.found)), kept)
