"""What a user would put together without dejacheck: sentence-transformers, FAISS and bm25s."""

from collections import Counter

import bm25s
import faiss
import numpy as np
import Stemmer
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from benchmarks import inside

DEPTH, READ = 100, 5
FUSED = "sentence-transformers + FAISS + bm25s"
VERIFIED = f"{FUSED} + CrossEncoder"
_FUSION, _PAIR_TOKENS = 60, 216
_FLOAT = {"device": "cpu", "model_kwargs": {"dtype": torch.float32}}


class Stack:
    """Each way of searching gives the positions of each post's ten best texts."""

    def __init__(self, records, vectors: np.ndarray) -> None:
        self._claims = [record.claim or record.title for record in records]
        texts = [f"{record.claim} {record.title} {record.summary}" for record in records]
        self._reader = CrossEncoder(
            str(inside.verifier_folder()), max_length=_PAIR_TOKENS, **_FLOAT
        )
        self._model = SentenceTransformer(str(inside.model_folder()), **_FLOAT)
        self._model.max_seq_length = 128
        self._flat = faiss.IndexFlatIP(vectors.shape[1])
        self._flat.add(vectors)
        self._stemmer, self._bm25 = Stemmer.Stemmer("english"), bm25s.BM25(backend="numba")
        self._bm25.index(self._tokens(texts), show_progress=False)
        self.ways = {
            "bm25s": self.lexical,
            "sentence-transformers + FAISS": self.dense,
            FUSED: self.fused,
            VERIFIED: self.verified,
        }

    def _tokens(self, texts):
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, show_progress=False)

    def lexical(self, posts, k=10):
        return self._bm25.retrieve(self._tokens(posts), k=k, show_progress=False)[0]

    def dense(self, posts, k=10):
        vectors = self._model.encode(posts, normalize_embeddings=True)
        return self._flat.search(vectors, k)[1]

    def fused(self, posts):
        """By reciprocal rank."""
        found = []
        for lists in zip(self.lexical(posts, DEPTH), self.dense(posts, DEPTH), strict=True):
            votes = Counter()
            for ranked in lists:
                votes.update({at: 1 / (_FUSION + n) for n, at in enumerate(ranked.tolist(), 1)})
            found.append([at for at, _ in votes.most_common(10)])
        return found

    def verified(self, posts):
        """The model gives the verdicts alone. It was not made to rank, so the order stays."""
        found = self.fused(posts)
        both = zip(posts, found, strict=True)
        self._reader.predict([(post, self._claims[at]) for post, own in both for at in own[:READ]])
        return found
