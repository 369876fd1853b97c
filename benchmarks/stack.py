"""What a user would put together without dejacheck: sentence-transformers, FAISS and bm25s."""

from collections import Counter

import bm25s
import faiss
import numpy as np
import Stemmer
from sentence_transformers import SentenceTransformer

from benchmarks import inside

DEPTH = 100
_FUSION = 60


class Stack:
    """Each way of searching gives the positions of each post's ten best texts."""

    def __init__(self, texts: list[str], vectors: np.ndarray) -> None:
        self._model = SentenceTransformer(str(inside.model_folder("english")), device="cpu")
        self._model.max_seq_length = 128
        self._flat = faiss.IndexFlatIP(vectors.shape[1])
        self._flat.add(vectors)
        self._stemmer, self._bm25 = Stemmer.Stemmer("english"), bm25s.BM25()
        self._bm25.index(self._tokens(texts), show_progress=False)
        self.ways = {
            "bm25s": self.lexical,
            "sentence-transformers + FAISS": self.dense,
            "sentence-transformers + FAISS + bm25s": self.fused,
        }

    def _tokens(self, texts):
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, show_progress=False)

    def lexical(self, posts, k=10):
        return self._bm25.retrieve(self._tokens(posts), k=k, show_progress=False)[0]

    def dense(self, posts, k=10):
        vectors = self._model.encode(posts, prompt="query: ", normalize_embeddings=True)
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
