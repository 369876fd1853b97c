"""An adapter: the difference between a tuned model's weights and those of its base.

It is a safetensors file. For a layer NAME it holds a low-rank product, `NAME.up @ NAME.down`.
For a weight NAME it holds the whole difference in 8 bits, `NAME.steps * NAME.scale`, and
`NAME.rows` where only some rows have changed. `NAME.whole` replaces a weight.
"""

from collections.abc import Mapping

import numpy as np

from dejacheck.models.base import Vectors


def merge_adapter(weights: dict[str, Vectors], adapter: bytes) -> None:
    """Change the weights in place."""
    from safetensors.numpy import load

    parts = load(adapter)
    for key, part in parts.items():
        name, _, role = key.rpartition(".")
        if role == "up":
            change = part.astype(np.float32) @ parts[f"{name}.down"].astype(np.float32)
            weights[f"{name}.weight"][...] += change
        elif role == "whole":
            weights[name] = part.astype(np.float32)
        elif role == "steps":
            weights[name][parts.get(f"{name}.rows", ...)] += part * parts[f"{name}.scale"]


def make_adapter(changes: Mapping[str, Vectors]) -> bytes:
    """From the change to each weight, with a scale for each row that has changed."""
    from safetensors.numpy import save

    parts = {}
    for name, change in changes.items():
        if change.ndim == 2 and len(rows := np.flatnonzero(change.any(axis=1))) < len(change):
            parts[f"{name}.rows"], change = rows, change[rows]
        if change.any():
            scale = np.maximum(np.abs(change).max(axis=-1, keepdims=True), 1e-12) / np.float32(127)
            parts[f"{name}.steps"] = np.rint(change / scale).astype(np.int8)
            parts[f"{name}.scale"] = scale
    return save(parts)
