"""The vectors of posts and fact-checks, and which of their sentences make a claim."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from dejacheck.models.base import Encoder, EncoderSpec, Vectors
from dejacheck.records import FactCheck, Post
from dejacheck.search.index.documents import Document
from dejacheck.search.prepare import VERIFIER_PREPARATION, Passage, prepare_post
from dejacheck.search.recipes.recipe import Dense, TextField
from dejacheck.search.verifier.pairs import EmbeddedPost, Pair, Reading, may_deny
from dejacheck.search.verifier.statements import Statement, statements_of
from dejacheck.text.passages import sentences

FIELDS: tuple[TextField, ...] = ("claim", "english", "title", "summary")
# From this probability a sentence is taken to make no claim. To drop a claim costs more than to
# keep a greeting, which the cross-encoder has learned to pass over.
_NO_CLAIM = 0.8
# A fact-check's wrapper must never be matched, so less is enough there,
_NO_CLAIM_IN_A_RECORD = 0.5
# and less again once a sentence has shown it to be a chain letter.
_NO_CLAIM_IN_A_LETTER = 0.2


class Embedder:
    """It prepares texts in its own way, whatever a system does for ranking.

    `makes_no_claim` gives that probability for a sentence's vector.
    """

    def __init__(
        self, spec: EncoderSpec, encoder: Encoder, makes_no_claim: Callable[[Vectors], float]
    ) -> None:
        self._retriever = Dense(kind="dense", encoder=spec, fields=FIELDS)
        self._encoder, self._makes_no_claim = encoder, makes_no_claim

    def post(self, post: Post) -> EmbeddedPost:
        return self.passages(prepare_post(post, VERIFIER_PREPARATION).passages)

    def passages(self, passages: list[Passage]) -> EmbeddedPost:
        """A prepared post without its greetings and pleas to share, unless it has nothing else."""
        kept: list[Passage] = []
        claims: list[Passage] = []
        parts = self._with_claims([passage for passage in passages if passage.is_part])
        for passage in passages:
            if passage.siblings == 1:
                own = [replace(passage, text=text) for text in sentences(passage.text)]
                found = self._with_claims(own)
                if len(found) < len(own):
                    passage = replace(passage, text=" ".join(each.text for each in found))
                kept += [passage] * bool(found)
                claims += found
            elif passage in parts or (parts and not passage.is_part):
                kept.append(passage)
        claims += parts
        kept = kept or passages
        return EmbeddedPost(kept, self.vectors(kept), claims, self.vectors(claims))

    def _with_claims(self, passages: list[Passage]) -> list[Passage]:
        """Beside a claim, a word such as "fake" always stays, since it may deny that claim."""
        are_claims = [chance < _NO_CLAIM for chance in self._chances(passages)]
        if not any(are_claims):
            return []
        return [
            each for each, kept in zip(passages, are_claims, strict=True) if kept or may_deny(each)
        ]

    def _chances(self, passages: list[Passage]) -> list[float]:
        return list(map(self._makes_no_claim, self.vectors(passages)))

    def vectors(self, passages: Sequence[Passage]) -> Vectors:
        return self._encoder.encode([p.for_encoder(self._retriever) for p in passages], "query")

    def documents(self, documents: Sequence[Document]) -> Vectors:
        """Rounded as an archive stores them, so that a stored vector gives the same result."""
        texts = [document.for_encoder(self._retriever) for document in documents]
        return self._encoder.encode(texts, "document").astype(np.float16).astype(np.float32)

    def statements(self, document: Document) -> list[Statement]:
        """Without any wrapper that the claim was stored with."""

        def sieve(texts: list[str]) -> list[str]:
            chances = self._chances([_passage(text, document) for text in texts])
            if max(chances) < _NO_CLAIM_IN_A_RECORD:
                return texts
            limit = max(_NO_CLAIM_IN_A_LETTER, min(chances))
            return [text for text, chance in zip(texts, chances, strict=True) if chance <= limit]

        return statements_of(document, sieve)

    def reading(self, pair: Pair, statement: Statement) -> Reading:
        """The statement beside the part of the post that is nearest to it."""
        (vector,) = self.vectors([_passage(statement.text, pair.in_post_language)])
        return Reading(pair.post, statement, vector)


def _passage(text: str, document: Document) -> Passage:
    return Passage(text, document.language, document.script, VERIFIER_PREPARATION)


def document_of(record: FactCheck) -> Document:
    """A fact-check as the verifier sees it."""
    return Document(record, VERIFIER_PREPARATION)
