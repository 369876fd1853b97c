"""Gathering all that the verifier learns from. Each step is kept between runs."""

import pickle
import random
from dataclasses import replace
from functools import cache, wraps

import numpy as np
import torch
from scipy.special import expit

from benchmarks import archives, datasets, pair_sets
from dejacheck.models.load import load_encoder
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.recipes.recipe import Verification
from dejacheck.search.verifier.embedder import Embedder, document_of
from dejacheck.text.clean import clean, for_encoder
from make_weights import made_pairs, small_networks
from make_weights.public_pairs import public_examples, reordered
from make_weights.real_pairs import more_against_snopes, ranked_posts
from make_weights.sentence_kinds import sentence_examples
from make_weights.verifier_examples import real_examples, wrong_examples

SETTINGS = Verification()
TWIN = 0.85
"""A claim with this cosine to the claim of a test post is not learned from."""
# How many candidates after its first wrong one a post of each set is also put beside.
_FURTHER = {"2a": 4, "2b": 2, "multilingual": 2}
# For each mark of a sentence: whether it makes no claim, is a lure and stands alone, and then the
# weight of each of these. A sentence of a lure makes a claim, but may be no lure by itself.
_MARKS = {
    "0": (1, 0, 0, 1, 1, 0.3), "$": (0, 1, 1, 3, 3, 1), "$ part": (0, 1, 0, 3, 0, 0),
    "+": (0, 0, 0, 3, 3, 0), "-": (0, 0, 1, 1, 1, 1), "beside": (0, 0, 0, 0, 0, 1),
}  # fmt: skip


def kept(function):
    """Its result is read from the work folder, once it is there."""

    @cache
    @wraps(function)
    def read(*arguments):
        name = "-".join(["verifier", function.__name__, *map(str, arguments)])
        path = datasets.work_folder() / f"{name}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(function(*arguments)))
        return pickle.loads(path.read_bytes())

    return read


@cache
def _encoder():
    return load_encoder(SETTINGS.encoder, load_system("fast").part(SETTINGS.encoder.adapter))


def encoded(texts):
    return _encoder().encode(list(map(for_encoder, texts)), "document")


@kept
def sentence_vectors():
    found = sentence_examples()
    return found, encoded([text for text, _, _ in found])


@kept
def sentence_network():
    found, vectors = sentence_vectors()
    at = [place for place, (_, _, part) in enumerate(found) if part == "train"]
    wanted, weights = torch.tensor([_MARKS[found[place][1]] for place in at]).chunk(2, dim=1)

    def loss(logits):
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted, weights)

    return small_networks.fit(
        "sentence", vectors[at], loss, 3, hidden=16, decay=2e-4, steps=200, noise=0.7
    )


@cache
def embedder():
    network = sentence_network()

    def makes_no_claim(vector):
        return expit(small_networks.logits_of(network, "sentence", vector)[0])

    return Embedder(SETTINGS.encoder, _encoder(), makes_no_claim)


@kept
def ranked():
    return list(ranked_posts())


def _vectors_of(records):
    records = list(dict.fromkeys(records))
    found = embedder().documents(list(map(document_of, records)))
    return dict(zip(records, found, strict=True))


@kept
def record_vectors():
    """Those of the answers, and of as many other candidates as may be needed."""
    depths = {"tune": 2, "train": 5, "dev": 5}
    return _vectors_of(r for x in ranked() for r in (x.answer, *x.others[: depths[x.part]]))


@kept
def real():
    return real_examples(ranked(), embedder(), record_vectors())


def _test_claims():
    found = [row["b"] for row in pair_sets.rows("emergent") if row["split"] == "test"]
    asked = {post.id for post in pair_sets.forwards("test", pair_sets.LONG_FORWARD)}
    found += [row["claim"] for row in pair_sets.poynter() if row["id"] in asked]
    for name in ("2a", "2b", "multilingual", "crosslingual"):
        split = datasets.split(name, "test")
        answers = {id for ids in split.qrels.values() for id in ids}
        found += [
            r.claim or r.title for r in datasets.fact_checks(split.archive) if r.id in answers
        ]
    return list(map(clean, dict.fromkeys(found)))


@kept
def examples():
    rng = random.Random(0)
    found = [*real(), *public_examples(rng), *made_pairs.written(rng)]
    found += [*made_pairs.edited_real(real(), rng), *made_pairs.claims(real(), rng)]
    found += [*made_pairs.translated(rng), *made_pairs.between_posts(ranked(), real(), rng)]
    found += [*made_pairs.stances(found, rng), *reordered(rng)]
    archives.progress("examples", len(found), len(found))
    return _without_twins(found)


@kept
def further_wrong(part, turn):
    """Real posts beside more of their wrong candidates. Each turn takes the next ones."""

    def with_next(post):
        count = _FURTHER[post.source]
        return replace(post, others=post.others[1 + turn * count :][:count])

    posts = [with_next(x) for x in ranked() if x.part == part and x.source in _FURTHER]
    known = record_vectors()
    vectors = known | _vectors_of(r for x in posts for r in x.others if r not in known)
    return _without_twins(wrong_examples(posts, embedder(), vectors))


@kept
def against_snopes():
    """A post counts with its answer only if that is ranked high, since many are side remarks."""
    posts = list(more_against_snopes())
    vectors = _vectors_of(record for x in posts for record in (x.answer, *x.others))
    found = [replace(x, others=[]) for x in posts if x.is_found]
    right = real_examples(found, embedder(), vectors)
    return _without_twins([*right, *wrong_examples(posts, embedder(), vectors)])


def _without_twins(found):
    """A claim that may be a twin of a test item is left out. A written block goes as a whole."""
    claims = [each.group if each.source == "written" else each.claim for each in found]
    distinct = list(dict.fromkeys(claims))
    nearest = np.max(encoded(distinct) @ encoded(_test_claims()).T, axis=1)
    twins = {claim for claim, cosine in zip(distinct, nearest, strict=True) if cosine >= TWIN}
    return list({each: 0 for each, claim in zip(found, claims, strict=True) if claim not in twins})
