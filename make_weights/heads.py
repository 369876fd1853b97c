"""Fitting the verifier's small networks: python -m make_weights.heads OUT.safetensors"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save

from dejacheck import FactCheck, Post
from dejacheck.search.verifier.embedder import document_of
from dejacheck.search.verifier.features import features_of
from dejacheck.search.verifier.pairs import Pair
from dejacheck.search.verifier.statements import Statement
from dejacheck.text.language import language_of, same_language
from dejacheck.workers import run_all
from make_weights import small_networks, verifier_data
from make_weights.verifier_examples import FITS, pairs_of

_LEAST_FIT = 0.002
_REWORDINGS = 1500


def _reading_of(example):
    embedder = verifier_data.embedder()
    document = document_of(FactCheck(id="-", claim=example.claim))
    pair = Pair(embedder.post(Post(example.post)), document, embedder.documents([document])[0])
    statement = Statement(document.claim, "title" if example.is_title else "claim")
    return embedder.reading(pair, statement) if pair.post.passages else None


def rough_examples(part):
    """The labels and features of real posts with their first candidates, as a search meets them."""
    embedder, vectors = verifier_data.embedder(), verifier_data.record_vectors()

    def rows(ranked):
        pairs = pairs_of(ranked, embedder, vectors)
        labels = ["right", *["wrong"] * len(pairs)]
        return [
            (x, features_of(pair.rough_reading)) for x, pair in zip(labels, pairs, strict=False)
        ]

    found = run_all(rows, (ranked for ranked in verifier_data.ranked() if ranked.part == part))
    return [row for own in found for row in own]


def translated_examples():
    """The same for short translations, which few real posts are."""
    wanted = {("written", "same"), ("stsb", "same"), ("stsb", "not same")}
    found = [
        x for x in verifier_data.examples() if (x.source, x.label) in wanted and x.part != "dev"
    ]
    found = random.Random(0).sample(found, _REWORDINGS)
    readings = zip(found, run_all(_reading_of, found), strict=True)
    return [
        (x.label, features_of(reading))
        for x, reading in readings
        if reading and not same_language(reading.passage.language, language_of(x.claim))
    ]


def fit_estimate():
    """Over the same claim, a denial, and neither."""
    labels, features = zip(*rough_examples("train"), *translated_examples(), strict=True)
    fits = torch.tensor([(*FITS[label][:2], max(FITS[label][2:])) for label in labels])

    def loss(logits):
        return -torch.log(_LEAST_FIT + (logits.softmax(1) * fits).sum(1)).mean()

    return small_networks.fit("estimate", features, loss, 3, hidden=8, decay=1e-3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    arrays = fit_estimate() | verifier_data.sentence_network()
    out.write_bytes(save({name: np.ascontiguousarray(x) for name, x in arrays.items()}))


if __name__ == "__main__":
    main()
