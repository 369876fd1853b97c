"""Judging pairs of a post and a fact-check with no archive, by the rules that a search has."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from dejacheck.errors import InputError
from dejacheck.records import FactCheck, Match, PairResult, Post
from dejacheck.search import explain
from dejacheck.search.age import age_if_outdated
from dejacheck.search.answer import NOTHING_TO_SEARCH_BY, with_unchecked
from dejacheck.search.further_claims import further_claims
from dejacheck.search.hits import warnings_of
from dejacheck.search.known import CERTAIN_LINK, phones_of
from dejacheck.search.pair_judge import PairJudge
from dejacheck.search.post_text import is_partly_read, notes_on_unread, with_all_text
from dejacheck.search.prepare import VERIFIER_PREPARATION, Query, links_of, prepare_post
from dejacheck.search.recipes.system import System
from dejacheck.search.status import Grounds, judgement_of
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.pairs import EmbeddedPost, Pair
from dejacheck.search.verifier.verdicts import Verifier

_POSTS_KEPT = 16


class Pairwise:
    """Threads may share one. Raises `InputError` for a system with no verifier."""

    def __init__(self, system: System, thresholds: Mapping[str, float]) -> None:
        self._verifier, self._thresholds = Verifier(system), thresholds
        self._judge = PairJudge(system, self._verifier, thresholds)
        self._remembered = lru_cache(_POSTS_KEPT)(self._prepared)

    def prepared(self, post: Post) -> tuple[Query, EmbeddedPost | None]:
        """Raises `InputError` for a post that is blank, too long or has an unreadable file."""
        query, embedded = self._remembered(replace(post, id="", extra={}))
        return replace(query, post=replace(query.post, id=post.id, extra=post.extra)), embedded

    def _prepared(self, post: Post) -> tuple[Query, EmbeddedPost | None]:
        whole = with_all_text(post)
        query = replace(prepare_post(whole, VERIFIER_PREPARATION), links=links_of(whole))
        return query, self._verifier.embedder.passages(query.passages) if query.passages else None

    def result(self, post: Post, record: FactCheck) -> PairResult:
        """A post that is refused gets a result with an `error`."""
        try:
            query, embedded = self.prepared(post)
        except InputError as error:
            return PairResult(post=post, fact_check=record, error=error.message)
        post, document = query.post, document_of(record)
        links = [link for key, link in query.links.items() if key in document.links]
        phones = [number for key, number in phones_of(post).items() if key in document.phones]
        if not (embedded or links):
            return PairResult(
                post=post, fact_check=record, status="no_text", notes=(NOTHING_TO_SEARCH_BY,)
            )
        verdict, age, certainty = None, None, CERTAIN_LINK if links else None
        if embedded:
            (vector,) = self._verifier.embedder.documents([document])
            pair = Pair(self._judge.post_beside(post, embedded, document), document, vector)
            (verdict,) = self._judge.verdicts(query, [pair], is_settled=[bool(links)])
            age = age_if_outdated(verdict, post)
        grounds = Grounds(verdict, certainty, bool(phones), None, age, is_partly_read(post))
        judgement = judgement_of(grounds, self._thresholds)
        passage = verdict.reading.nearest if verdict else None
        evidence = explain.evidence(None, passage, document, links)
        if phones and judgement.relation == "related":
            evidence = replace(evidence, numbers=tuple(phones))
        warnings = warnings_of(record, verdict, judgement, post, age)
        match = Match(
            fact_check=record,
            score=judgement.probability or 0.0,
            probability=judgement.probability,
            evidence=replace(evidence, warnings=warnings),
            relation=judgement.relation,
            verified=verdict is not None and verdict.is_cross_encoded,
        )
        unchecked = further_claims(self._verifier, verdict, judgement, lambda claim: {}).unchecked
        notes = [
            judgement.reason,
            verdict.plugin_error if verdict else None,
            *notes_on_unread(post),
        ]
        return PairResult(
            post=post,
            fact_check=record,
            matches=(with_unchecked(match, unchecked),),
            status=judgement.status,
            notes=tuple(filter(None, notes)),
            unchecked=tuple(unchecked),
        )
