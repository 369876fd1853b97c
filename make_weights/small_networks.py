"""Fitting a network with one hidden layer, as search/verifier/network.py runs it."""

import numpy as np
import torch
from torch import nn

_MEMBERS = 4


def fit(name, inputs, loss, outputs, *, hidden, decay, steps=500, noise=0.0):
    """Its arrays under `name`. `loss` takes the logits of all the inputs.

    It is the mean of a few members, which together are one network that is a few times as wide.
    """
    torch.manual_seed(0)
    inputs = torch.from_numpy(np.asarray(inputs, np.float32))
    mean, scale = inputs.mean(0), inputs.std(0).clamp(min=0.02)
    standard, members = (inputs - mean) / scale, []
    for _ in range(_MEMBERS):
        first, last = nn.Linear(len(mean), hidden), nn.Linear(hidden, outputs)
        optimiser = torch.optim.Adam([*first.parameters(), *last.parameters()], 0.01)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for _ in range(steps):
            seen = standard + noise * torch.randn_like(standard) if noise else standard
            penalty = decay * (first.weight.square().sum() + last.weight.square().sum())
            optimiser.zero_grad()
            (loss(last(first(seen).relu())) + penalty).backward()
            optimiser.step()
            schedule.step()
        members.append((first, last))
    weight = torch.cat([first.weight for first, _ in members]) / scale
    arrays = {
        "hidden.weight": weight,
        "hidden.bias": torch.cat([first.bias for first, _ in members]) - weight @ mean,
        "output.weight": torch.cat([last.weight for _, last in members], 1) / _MEMBERS,
        "output.bias": sum(last.bias for _, last in members) / _MEMBERS,
    }
    return {f"{name}.{part}": array.detach().numpy() for part, array in arrays.items()}


def logits_of(arrays, name, inputs):
    hidden = np.asarray(inputs) @ arrays[f"{name}.hidden.weight"].T + arrays[f"{name}.hidden.bias"]
    return np.maximum(hidden, 0) @ arrays[f"{name}.output.weight"].T + arrays[f"{name}.output.bias"]
