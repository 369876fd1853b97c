"""Tuning the verifier's cross-encoder: python -m make_weights.cross_encoder OUT.safetensors

The lower layers stay frozen, so they run once, in int8 as a search runs them. The others get a
low-rank adapter. A run goes on from its last checkpoint.
"""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from benchmarks import datasets
from make_weights import close_pairs, verifier_data
from make_weights.deberta_top import Top
from make_weights.lower_states import states_of, weights_and_config
from make_weights.verifier_examples import FITS, table_of_matches

_TOKENS_AT_ONCE = 900
_PADDED_TO = 8
"""PyTorch compiles its products for each new shape, which would take half of the time."""
_PASSES_A_STEP = 2
"""A pass has pairs of one length, which are often of one kind. A step mixes several."""
_LEAST_FIT = 0.03
"""It bounds the loss of a pair whose label is wrong."""
_REHEARSED = {
    "written": 0.7, "stances": 0.6, "reordered": 0.6, "translated": 0.6, "2a": 0.8, "2b": 0.6,
    "multilingual": 0.6,
}  # fmt: skip
_SHARE_OF_OTHERS = 0.3
_WITH_2A_DEV = {"2a", "real, edited", "real, dressed", "posts", "claims", "stances"}
"""Tests look 2A's dev posts up, so the model sees neither them nor what is made of them."""
_WARM_UP = 0.05
_STEPS_A_CHECKPOINT = 50


def _padded(length):
    return -(-length // _PADDED_TO) * _PADDED_TO


def _passes(states, rng):
    """The places of pairs of about one length, in random order."""
    by_length, found = defaultdict(list), []
    for at in rng.sample(range(len(states)), len(states)):
        by_length[_padded(len(states[at]))].append(at)
    for length, places in by_length.items():
        size = _TOKENS_AT_ONCE // length
        found += (places[start : start + size] for start in range(0, len(places), size))
    rng.shuffle(found)
    return found


def _logits(model, states):
    lengths = torch.tensor([len(each) for each in states])
    padded = np.zeros((len(states), _padded(int(lengths.max())), states[0].shape[1]), np.float32)
    for row, each in zip(padded, states, strict=True):
        row[: len(each)] = each
    with torch.autocast("cpu", torch.bfloat16, enabled=model.is_rounded):
        return model(torch.from_numpy(padded), lengths).float()


def _losses(logits, examples):
    """The loss is on the summed probability of the classes that fit a label."""
    fits = torch.tensor([FITS[example.label] for example in examples])
    return -torch.log(_LEAST_FIT + (logits.softmax(1) * fits).sum(1))


def report(model, examples, states):
    logits = torch.zeros(len(examples), len(model.bias))
    with torch.no_grad():
        for places in _passes(states, random.Random(0)):
            logits[places] = _logits(model, [states[at] for at in places])
    print(table_of_matches(examples, (logits.softmax(1)[:, 0] > 0.5).tolist()))
    print(f"Loss on dev: {_losses(logits, examples).mean():.3f}")


def train(model, examples, states, epochs, rate, checkpoint):
    rng = random.Random(0)
    passes = [each for _ in range(epochs) for each in _passes(states, rng)]
    steps = [passes[at : at + _PASSES_A_STEP] for at in range(0, len(passes), _PASSES_A_STEP)]
    optimiser = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.98), fused=True)
    done, recent, started = 0, [], time.monotonic()
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    for number, step in enumerate(steps[done:], done + 1):
        share = number / len(steps)
        optimiser.param_groups[0]["lr"] = rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        optimiser.zero_grad()
        for places in step:
            logits = _logits(model, [states[at] for at in places])
            losses = _losses(logits, [examples[at] for at in places])
            (losses.sum() * len(steps) / (epochs * len(examples))).backward()
            recent += losses.tolist()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        if number % _STEPS_A_CHECKPOINT == 0 or number == len(steps):
            saved = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(saved | {"done": number}, checkpoint.with_suffix(".draft"))
            checkpoint.with_suffix(".draft").replace(checkpoint)
            seconds = time.monotonic() - started
            print(f"{number} of {len(steps)}: {np.mean(recent):.3f}, {seconds:.0f} s", flush=True)
            recent = []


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


def _for_tweets(examples):
    """In a loose English post, the model would still take one rare phrase for the whole claim."""
    rng = random.Random(2)
    found = [x for x in _for_finishing(examples, 0) if rng.random() < _SHARE_OF_OTHERS]
    right = [x for x in examples if (x.source, x.label) == ("2a", "right")]
    return [*found, *right, *verifier_data.against_snopes()]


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
    passes = [_for_finishing(tune, 0), [*_for_finishing(tune, 1), *_unseen()], _for_tweets(tune)]
    for turn, (examples, slower) in enumerate(zip(passes, (2, 2, 4), strict=True)):
        own = checkpoint.with_suffix(f".finishing{turn}")
        train(model, *with_states(examples), 1, options.rate / slower, own)
    options.out.write_bytes(model.adapter())
    report(model, *with_states(dev))


if __name__ == "__main__":
    main()
