"""Which part of a post the verifier compares with a statement of a fact-check."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dejacheck.models.base import Vectors
from dejacheck.search.index.documents import Document
from dejacheck.search.prepare import Passage
from dejacheck.search.verifier.statements import Statement, nearest_aside, statements_of
from dejacheck.text.lexicon import common_rating, points_back
from dejacheck.text.passages import drop_repeats
from dejacheck.text.spelling import usual_spelling

TITLE_MARK = "Headline: "
"""It tells the cross-encoder that a text may debunk its claim, or ask about it."""
_WINDOW_WORDS = 64
# A further sentence of a long post is read if its cosine is within this of the nearest one's.
_WINDOW_MARGIN = 0.15
# From the first cosine a sentence may be the statement. Under the second it is on another subject.
_SAME_SENTENCE, _OTHER_SUBJECT = 0.8, 0.52


@dataclass(frozen=True, eq=False)
class EmbeddedPost:
    """A post's passages, and the sentences that make its `claims`, each with a row of vectors."""

    passages: list[Passage]
    vectors: Vectors
    claims: list[Passage]
    claim_vectors: Vectors

    def cosine(self, vector: Vectors) -> float:
        """That of its nearest passage or claim, so that one claim does not drown out another."""
        return float(max([*(self.vectors @ vector), *(self.claim_vectors @ vector)]))


@dataclass(frozen=True, eq=False)
class Reading:
    """A post and one statement of a fact-check, with that statement's vector."""

    post: EmbeddedPost
    statement: Statement
    vector: Vectors

    @cached_property
    def _cosines(self) -> Vectors:
        return self.post.vectors @ self.vector

    @cached_property
    def cosine(self) -> float:
        return self.post.cosine(self.vector)

    @cached_property
    def _best(self) -> int:
        """The start of a long post is too long to read, so a part is taken."""
        is_short = [each.is_part or each.siblings == 1 for each in self.post.passages]
        return int(np.argmax(np.where(is_short, self._cosines, -2)))

    @property
    def nearest(self) -> Passage:
        return self.post.passages[self._best]

    @cached_property
    def passage(self) -> Passage:
        """What is read of the post: its nearest passage, with the others that bear on that."""
        if not self.nearest.is_part:
            return self.nearest
        passages, size = self.post.passages, 0
        chosen: list[int] = []
        for at in self._parts_by_need():
            more = len(passages[at].wording.words)
            if not chosen or size + more <= _WINDOW_WORDS:
                chosen.append(at)
                size += more
        text = drop_repeats(" ".join(passages[at].text for at in sorted(chosen)))
        return replace(self.nearest, text=text)

    def _parts_by_need(self) -> list[int]:
        """Text in another script drowns a passage out, so it counts only if it may be a denial."""
        passages, best, cosines = self.post.passages, self._best, self._cosines
        parts = [at for at, passage in enumerate(passages) if passage.is_part]
        beside = [at for at in (best + 1, best - 1) if at in parts]
        denying = [at for at in beside if may_deny(passages[at])]
        alike = [at for at in parts if passages[at].script == self.nearest.script]
        subject = [best - 1] if best - 1 in alike and points_back(self.nearest.text) else []
        near = [at for at in alike if cosines[at] >= cosines[best] - _WINDOW_MARGIN]
        near.sort(key=lambda at: -cosines[at])
        rest = [at for at in beside if at in alike or passages[at].wording.negated]
        return list(dict.fromkeys([best, *denying, *subject, *near, *rest]))

    @cached_property
    def alone(self) -> "Reading | None":
        """Of one sentence of a short post, if the others are on other subjects."""
        claims, vectors = self.post.claims, self.post.claim_vectors
        cosines = vectors @ self.vector
        if self.nearest.is_part or len(claims) < 2 or cosines.max() < _SAME_SENTENCE:
            return None
        at = int(cosines.argmax())
        if np.delete(cosines, at).max() >= _OTHER_SUBJECT:
            return None
        own, vector = claims[at : at + 1], vectors[at : at + 1]
        return replace(self, post=EmbeddedPost(own, vector, own, vector))

    @property
    def texts(self) -> tuple[str, str]:
        """As the cross-encoder takes them."""
        mark = TITLE_MARK if self.statement.kind == "title" else ""
        claim = as_read(self.statement.text, self.statement.wording.language)
        return as_read(self.passage.text, self.passage.language), mark + claim


@dataclass(frozen=True, eq=False)
class Pair:
    """A post and a fact-check, with the vector of the fact-check as a whole."""

    post: EmbeddedPost
    document: Document
    vector: Vectors

    @cached_property
    def cosine(self) -> float:
        return self.post.cosine(self.vector)

    @cached_property
    def _nearest(self) -> Passage:
        return Reading(self.post, Statement(self.document.claim), self.vector).nearest

    @cached_property
    def in_post_language(self) -> Document:
        """The fact-check in the post's language, if it has such a wording."""
        english = self.document.in_english if self._nearest.language == "en" else self.document
        return self.document if english.is_slug else english

    @cached_property
    def rough_reading(self) -> Reading:
        """With the statement that the post has most of. It needs no further vector."""
        stems = self._nearest.wording.stem_set

        def covered(statement: Statement) -> float:
            own = statement.wording.content.keys()
            return len(own & stems) / max(1, len(own))

        statement = max(statements_of(self.in_post_language), key=covered)
        return Reading(self.post, statement, self.vector)

    @cached_property
    def covered(self) -> float:
        """The share of the nearest passage's words that the claim, title and summary have."""
        wanted = self._nearest.wording.content.keys()
        return len(wanted & self.in_post_language.overview.stem_set) / max(1, len(wanted))

    @cached_property
    def aside(self) -> tuple[Statement | None, float]:
        """The fact-check's further sentence with most of that passage's words, and their share."""
        return nearest_aside(self.document, set(self._nearest.wording.content))


def may_deny(passage: Passage) -> bool:
    return any(common_rating(word) in {"false", "misleading"} for word in passage.wording.words)


def as_read(text: str, language: str) -> str:
    """The model has seen little text in capitals."""
    text = usual_spelling(text, language) if language in {"fa", "ur"} else text
    is_shouted = sum(map(str.isupper, text)) > sum(map(str.islower, text))
    return usual_spelling(text, language).lower() if is_shouted else text
