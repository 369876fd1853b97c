"""The loop that tunes a cross-encoder's layers, from the states of each pair's tokens."""

import random
import time
from collections import defaultdict

import numpy as np
import torch

from make_weights.verifier_examples import FITS, table_of_matches

_TOKENS_AT_ONCE = 900
_PADDED_TO = 8
"""PyTorch compiles its products for each new shape, which would take half of the time."""
_PASSES_A_STEP = 2
"""A pass has pairs of one length, which are often of one kind. A step mixes several."""
_LEAST_FIT = 0.03
"""It bounds the loss of a pair whose label is wrong."""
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


@torch.no_grad()
def logits_of(model, states):
    logits = torch.zeros(len(states), len(model.bias))
    for places in _passes(states, random.Random(0)):
        logits[places] = _logits(model, [states[at] for at in places])
    return logits


def report(model, examples, states):
    logits = logits_of(model, states)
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
