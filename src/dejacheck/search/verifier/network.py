"""The verifier's two small networks, each with one hidden layer. make_weights/heads.py fits them.

`estimate` judges a pair by its features. `sentence` tells from a vector whether a text makes no
claim, is worded as a scam, or stands alone.
"""

from typing import Literal

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load
from scipy.special import expit, softmax

from dejacheck.errors import InputError
from dejacheck.models.base import Vectors

Name = Literal["estimate", "sentence"]
_PARTS = ("hidden.weight", "hidden.bias", "output.weight", "output.bias")


class Networks:
    def __init__(self, data: bytes) -> None:
        try:
            arrays = load(data)
            self._layers = {
                name: [arrays[f"{name}.{part}"].astype(np.float32) for part in _PARTS]
                for name in ("estimate", "sentence")
            }
        except (SafetensorError, KeyError):
            raise InputError(
                "the verifier's `fitted` file is not one: see docs/recipes.md"
            ) from None

    def estimate(self, features: Vectors) -> Vectors:
        """The probabilities that a post makes the claim, denies it, and does neither."""
        return np.asarray(softmax(self._logits("estimate", features)), np.float32)

    def makes_no_claim(self, vector: Vectors) -> float:
        """The probability that a sentence is small talk, or a plea to forward a message."""
        return float(expit(self._logits("sentence", vector)[0]))

    def is_a_lure(self, vector: Vectors) -> float:
        """The probability that a message presses its reader to pay, click, call or sign up."""
        return float(expit(self._logits("sentence", vector)[1]))

    def stands_alone(self, vector: Vectors) -> float:
        """The probability that a sentence is a claim of its own, and no remark on another."""
        return float(expit(self._logits("sentence", vector)[2]))

    def _logits(self, name: Name, inputs: Vectors) -> Vectors:
        weight, bias, output_weight, output_bias = self._layers[name]
        return np.asarray(output_weight @ np.maximum(weight @ inputs + bias, 0) + output_bias)
