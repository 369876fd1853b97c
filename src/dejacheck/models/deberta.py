"""Building an int8 ONNX graph of DeBERTa-v2 or v3 (He et al., 2021) straight from its weights.

A few of its channels are some fifty times as large as the rest, and plain int8 rounds the rest
away. So activations and weights are both rotated by a Hadamard matrix, which leaves their product
as it was and spreads each large value over 64 channels. Each token also gets a scale of its own.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.linalg import hadamard

from dejacheck.models.base import Vectors, WeightFormat
from dejacheck.models.graph import Graph

_BLOCK = 64
_ROTATION = (hadamard(_BLOCK) / _BLOCK**0.5).astype(np.float32)


class Deberta(Graph):
    """For n tokens, the input `buckets` is the row in the table of distances for each of 1 - n to
    n - 1, and `offsets`, (heads, n, n), is the place in `buckets` of each two tokens' distance.
    """

    def linears(self, x: str, *names: str) -> list[str]:
        weights = [self._weights[f"{name}.weight"] for name in names]
        blocks = self.op(
            "MatMul", self.op("Reshape", x, np.array([-1, _BLOCK], np.int64)), _ROTATION
        )
        rotated = self.op("Reshape", blocks, np.array([-1, weights[0].shape[1]], np.int64))
        peak = self.op("ReduceMax", self.op("Abs", rotated), axes=[1])
        scaled = self.op("Div", rotated, peak)
        products = (
            self.product(scaled, (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(weight.shape))
            for weight in weights
        )
        return [
            self.op("Add", self.op("Mul", product, peak), self._weights[f"{name}.bias"])
            for product, name in zip(products, names, strict=True)
        ]

    def _distances(self, name: str) -> str:
        """The embedding of each distance that the text has, as a query or a key, by head."""
        weights, table = self._weights, self._weights["encoder.rel_embeddings.weight"]
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        table = (table - table.mean(axis=1, keepdims=True)) / spread
        table = table * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
        table = table @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        by_head = table.reshape(len(table), self._config["num_attention_heads"], -1)
        return self.op("Gather", by_head.transpose(1, 0, 2), "buckets", axis=1)

    def disentangled(self, x: str, name: str, first_only: bool = False) -> str:
        """Three scores are summed: content by content, content by distance, distance by content."""
        heads, width = self._config["num_attention_heads"], self._config["hidden_size"]
        names = [f"{name}.self.{part}_proj" for part in ("query", "key", "value")]
        shape = np.array([-1, heads, width // heads], np.int64)
        query, key, value = (
            self.op("Transpose", self.op("Reshape", part, shape), perm=[1, 0, 2])
            for part in self.linears(x, *names)
        )
        offsets = "offsets"
        if first_only:
            query, offsets = self.rows(query, 0, 1, axis=1), self.rows(offsets, 0, 1, axis=1)
            x = self.rows(x, 0, 1)

        def scores(one: str, other: str) -> str:
            return self.op("FusedMatMul", one, other, transB=1, alpha=(3 * width // heads) ** -0.5)

        summed = self.op(
            "Sum",
            scores(query, key),
            self.op("GatherElements", scores(query, self._distances(names[1])), offsets, axis=2),
            self.op("GatherElements", scores(self._distances(names[0]), key), offsets, axis=1),
        )
        context = self.op("MatMul", self.op("Softmax", summed), value)
        context = self.op("Transpose", context, perm=[1, 0, 2])
        context = self.op("Reshape", context, np.array([-1, width], np.int64))
        attended = self.linear(context, f"{name}.output.dense")
        return self.normalise(self.op("Add", attended, x), f"{name}.output.LayerNorm")

    def feed_forward(self, x: str, name: str) -> str:
        (inner,) = self.linears(x, f"{name}.intermediate.dense")
        (outer,) = self.linears(self.op("Gelu", inner), f"{name}.output.dense")
        return self.normalise(self.op("Add", outer, x), f"{name}.output.LayerNorm")

    def states(self, layers: int) -> str:
        """After this many layers. The model's last layer works out only the first token's."""
        x = self.normalise("x", "embeddings.LayerNorm")
        for index in range(layers):
            is_last = index == self._config["num_hidden_layers"] - 1
            x = self.disentangled(x, f"encoder.layer.{index}.attention", is_last)
            x = self.feed_forward(x, f"encoder.layer.{index}")
        return x

    def exact(self, x: str, name: str) -> str:
        """A linear layer in float32."""
        product = self.op("MatMul", x, self._weights[f"{name}.weight"].T)
        return self.op("Add", product, self._weights[f"{name}.bias"])


def build_deberta(
    weights: Mapping[str, Vectors], config: Mapping[str, Any], rounding: WeightFormat
) -> bytes:
    """A graph from the word embeddings of two texts to the logits of the model's classes."""
    graph = Deberta(weights, config, rounding)
    first_token = graph.states(config["num_hidden_layers"])
    pooled = graph.op("Gelu", graph.exact(first_token, "pooler.dense"))
    return graph.serialise(graph.exact(pooled, "classifier"), buckets=1, offsets=3)
