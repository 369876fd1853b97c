"""Keep your own vector store, and ask dejacheck only for the verdict.

It needs `pip install sentence-transformers faiss-cpu`.
"""

import csv
from pathlib import Path

import faiss
from sentence_transformers import SentenceTransformer

import dejacheck

POSTS = [
    "El alcalde de Eastmere va a prohibir las bicicletas en el centro",
    "Port Avalon's new bridge cost taxpayers 400 million dollars",
    "The lighthouse at Cape Tarn will be painted pink",
]
BEST_FIRST = ["match", "possible", "none", "no_text"]

with Path(__file__).with_name("fact-checks.csv").open(encoding="utf-8", newline="") as file:
    rows = list(csv.DictReader(file))

model = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
vectors = model.encode([row["claim"] for row in rows], normalize_embeddings=True)
index = faiss.IndexFlatIP(vectors.shape[1])
index.add(vectors)

cosines, nearest = index.search(model.encode(POSTS, normalize_embeddings=True), 5)
for post, places, own_cosines in zip(POSTS, nearest, cosines, strict=True):
    # A store always has a nearest record. The verifier says whether it is the same claim.
    pairs = dejacheck.verify(post, [rows[place] for place in places if place >= 0])
    best = min(pairs, key=lambda pair: (BEST_FIRST.index(pair.status), -(pair.probability or 0)))
    print(post)
    if best.status in {"match", "possible"}:
        sure = f"{best.probability:.0%} same claim, at a cosine of {own_cosines[0]:.2f}."
        print(f"  {best.status} {best.fact_check.id} {sure}", *best.evidence.warnings)
    else:
        print(f"  {best.status} nearest cosine {own_cosines[0]:.2f}")
