"""One post's way through a system. Each stage takes the last one's value and returns its own."""

from collections.abc import Iterator, Mapping, Sequence

from dejacheck.records import Post, Result
from dejacheck.search.answer import answer
from dejacheck.search.describe import describe
from dejacheck.search.encoding import InBackground
from dejacheck.search.long_posts import narrowed
from dejacheck.search.prepare import prepare
from dejacheck.search.retrieve import retrieve
from dejacheck.search.scope import Scope
from dejacheck.search.score import Ranking, rerank, score
from dejacheck.search.verifier.judge import Judge
from dejacheck.search.verify import Verified, verify


def rank(scope: Scope, posts: Sequence[Post]) -> Iterator[Ranking]:
    queries = [narrowed(scope, prepare(scope.index, post)) for post in posts]
    cosines = InBackground(scope, queries)
    for query in queries:
        retrieved = retrieve(scope, query, cosines)
        described = describe(retrieved)
        yield rerank(score(described))


def judged(scope: Scope, posts: Sequence[Post]) -> Iterator[Verified]:
    judge = Judge(scope.index.system) if scope.index.system.recipe.verifier else None
    return (verify(ranking, judge) for ranking in rank(scope, posts))


def search(scope: Scope, posts: Sequence[Post], thresholds: Mapping[str, float]) -> list[Result]:
    return [answer(verified, thresholds) for verified in judged(scope, posts)]
