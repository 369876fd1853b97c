"""A post's verdicts: the verifier's own, and any plugin's on those that are in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dejacheck.records import Post
from dejacheck.search.age import age_if_outdated
from dejacheck.search.index.documents import Document
from dejacheck.search.prepare import Query
from dejacheck.search.recipes.system import System
from dejacheck.search.status import Grounds, judgement_of
from dejacheck.search.verifier.opinions import SecondOpinion
from dejacheck.search.verifier.pairs import EmbeddedPost, Pair
from dejacheck.search.verifier.verdicts import Verdict, Verifier
from dejacheck.text.phones import spaced_as_in


class PairJudge:
    """Raises `SetupError` if the system's plugin cannot be had."""

    def __init__(self, system: System, verifier: Verifier, thresholds: Mapping[str, float]) -> None:
        self._verifier, self._thresholds = verifier, thresholds
        plugin = verifier.settings.plugin
        self._second = SecondOpinion(system, plugin) if plugin else None

    def post_beside(self, post: Post, embedded: EmbeddedPost, document: Document) -> EmbeddedPost:
        """A phone number that both texts have is spaced in the post as it is in the claim."""
        text = spaced_as_in(post.text, document.phones)
        return (
            embedded
            if text == post.text
            else self._verifier.embedder.post(replace(post, text=text))
        )

    def verdicts(
        self, query: Query, pairs: Sequence[Pair], *, is_settled: Sequence[bool]
    ) -> list[Verdict]:
        """A plugin is not asked about a pair that a link or a user has settled."""
        if query.is_chatter:
            return [Verdict(pair, pair.rough_reading, 0.0, "unrelated") for pair in pairs]
        found = zip(self._verifier.verdicts(pairs), is_settled, strict=True)
        return [own if settled else self._revised(query.post, own) for own, settled in found]

    def _revised(self, post: Post, verdict: Verdict) -> Verdict:
        if not self._second:
            return verdict
        grounds = Grounds(verdict, outdated=age_if_outdated(verdict, post))
        if judgement_of(grounds, self._thresholds).status not in self._verifier.settings.ask_about:
            return verdict
        return self._second.revised(post.text, verdict)
