"""Tuning the verifier's cross-encoder: python -m make_weights.cross_encoder OUT.safetensors

The lower layers stay frozen, so they run once, in int8 as a search runs them. The others get a
low-rank adapter. A run goes on from its last checkpoint.
"""

import argparse
import random
from pathlib import Path

import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from benchmarks import datasets
from make_weights import close_pairs, verifier_data
from make_weights.deberta_top import Top
from make_weights.lower_states import states_of, weights_and_config
from make_weights.tuning import report, train

_REHEARSED = {
    "written": 0.7, "stances": 0.6, "reordered": 0.6, "translated": 0.6, "2a": 0.8, "2b": 0.6,
    "multilingual": 0.6,
}  # fmt: skip
_SHARE_OF_OTHERS = 0.3
_WITH_2A_DEV = {"2a", "real, edited", "real, dressed", "posts", "claims", "stances"}
"""Tests look 2A's dev posts up, so the model sees neither them nor what is made of them."""


def _for_finishing(examples, turn):
    """Pairs of nearly the same words, and real posts beside more of their wrong candidates.

    A share of the other examples keeps what the model knows.
    """
    rng = random.Random(turn)
    found = [x for x in examples if rng.random() < _REHEARSED.get(x.source, _SHARE_OF_OTHERS)]
    found += [*close_pairs.converses(rng), *close_pairs.swaps(examples, rng)]
    found += [*close_pairs.scopes(rng), *close_pairs.asked(examples, rng)]
    return [*found, *verifier_data.further_wrong("tune", turn)]


def _unseen():
    """The part that is kept for a later pass."""
    found = [x for x in verifier_data.examples() if x.part == "train"]
    found += verifier_data.further_wrong("train", 0)
    return [x for x in found if x.source not in _WITH_2A_DEV]


def _for_tweets(examples, seed):
    """In a loose English post, the model would still take one rare phrase for the whole claim."""
    rng = random.Random(seed)
    found = [x for x in _for_finishing(examples, 0) if rng.random() < _SHARE_OF_OTHERS]
    right = [x for x in examples if (x.source, x.label) == ("2a", "right")]
    return [*found, *right, *verifier_data.against_snopes()]


def _for_rewordings(examples):
    """The patterns, alone and side by side, and one changed word between two languages."""
    rng = random.Random(3)
    found = [*close_pairs.converses(rng), *close_pairs.swaps_across(examples, rng)]
    return [*found, *close_pairs.side_by_side(rng), *_for_tweets(examples, 3)]


def _for_deals(examples):
    """Who paid whom is learned last. The translations keep the model from doubting them all."""
    rng = random.Random(4)
    found = [x for _ in range(3) for x in close_pairs.converses(rng, having="SUM")]
    found += [x for x in examples if x.source == "translated" and x.label == "same"]
    return [*found, *(x for x in _for_rewordings(examples) if rng.random() < _SHARE_OF_OTHERS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--frozen", type=int, default=5, help="how many layers stay as they are")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=4e-4)
    parser.add_argument("--start", type=Path, help="an adapter that only gets the last passes")
    options = parser.parse_args()
    torch.manual_seed(0)
    spec = verifier_data.SETTINGS.model
    tune, dev = ([x for x in verifier_data.examples() if x.part == at] for at in ("tune", "dev"))

    def with_states(examples):
        return examples, states_of([x.texts for x in examples], spec, options.frozen)

    model = Top(*weights_and_config(spec), options.frozen)
    checkpoint = datasets.work_folder() / f"{options.out.stem}.checkpoint"
    if options.start:
        model.start_from(options.start.read_bytes())
    else:
        train(model, *with_states(tune), options.epochs, options.rate, checkpoint)

    def finish(turn, examples, slower):
        own = checkpoint.with_suffix(f".finishing{turn}")
        train(model, *with_states(examples), 1, options.rate / slower, own)

    finish(0, _for_finishing(tune, 0), 2)
    finish(1, [*_for_finishing(tune, 1), *_unseen()], 2)
    finish(2, _for_tweets(tune, 2), 4)
    # The patterns make the model strict with loose posts, so only half of their change is kept.
    before = parameters_to_vector(model.parameters()).detach()
    finish(3, _for_rewordings(tune), 4)
    finish(4, _for_deals(tune), 4)
    after = parameters_to_vector(model.parameters()).detach()
    vector_to_parameters((before + after) / 2, model.parameters())
    options.out.write_bytes(model.adapter())
    report(model, *with_states(dev))


if __name__ == "__main__":
    main()
