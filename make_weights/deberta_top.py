"""The top layers of DeBERTa in PyTorch, with a low-rank adapter, as models/deberta.py runs them."""

import torch
from safetensors.torch import load, save
from torch import nn
from torch.nn import functional

from dejacheck.models.cross import buckets

RANK = 32
# For each of our classes (same, denies, conflicts, other), the model's own that it starts from.
_START = ("entailment", "contradiction", "contradiction", "neutral")
_PROJECTIONS = ("query_proj", "key_proj", "value_proj")
_TUNED = (
    *(f"attention.self.{name}" for name in _PROJECTIONS),
    "attention.output.dense", "intermediate.dense", "output.dense",
)  # fmt: skip


class Top(nn.Module):
    """From the states before the layer `first` to the logits. `weights` stay as they are."""

    def __init__(self, weights, config, first):
        super().__init__()
        self.config, self.layers = config, range(first, config["num_hidden_layers"])
        self.frozen = {name: torch.from_numpy(array) for name, array in weights.items()}
        self.names = [f"encoder.layer.{n}.{name}" for n in self.layers for name in _TUNED]
        self.names.append("pooler.dense")
        shapes = [self.frozen[f"{name}.weight"].shape for name in self.names]
        self.down = nn.ParameterList(torch.randn(RANK, width) / width**0.5 for _, width in shapes)
        self.up = nn.ParameterList(torch.zeros(height, RANK) for height, _ in shapes)
        rows = [config["label2id"][name] for name in _START]
        self.weight = nn.Parameter(self.frozen["classifier.weight"][rows].clone())
        self.bias = nn.Parameter(self.frozen["classifier.bias"][rows].clone())
        # Where the processor has bfloat16, products in it take less than half the time.
        self.is_rounded = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        for name in self.names * self.is_rounded:
            for part in ("weight", "bias"):
                self.frozen[f"{name}.{part}"] = self.frozen[f"{name}.{part}"].bfloat16()
        self.distances = self._normalised(self.frozen["encoder.rel_embeddings.weight"], "encoder")
        self.projected = {
            name: self._frozen(self.distances, name) for name in self.names if "_proj" in name
        }

    def _frozen(self, x, name):
        weight, bias = self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"]
        return functional.linear(x.to(weight.dtype), weight, bias)

    def _change(self, x, name):
        place = self.names.index(name)
        return functional.linear(functional.linear(x, self.down[place]), self.up[place])

    def _linear(self, x, name):
        x = x.to(self.frozen[f"{name}.weight"].dtype)
        return self._frozen(x, name) + self._change(x, name)

    def _normalised(self, x, name):
        gain, bias = (self.frozen[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, gain.shape, gain, bias, self.config["layer_norm_eps"])

    def _by_head(self, x):
        return x.unflatten(-1, (self.config["num_attention_heads"], -1)).transpose(-2, -3)

    def _attended(self, x, asking, padding, name):
        """`asking` is `x`, or in the last layer its first token."""
        size, names = x.shape[1], [f"{name}.self.{part}" for part in _PROJECTIONS]
        query, key, value = map(self._by_head, map(self._linear, (asking, x, x), names))
        rows = torch.from_numpy(buckets(size, self.config)).long()
        as_query, as_key = (
            self._by_head(self.projected[each][rows] + self._change(self.distances[rows], each))
            for each in names[:2]
        )
        places = torch.arange(size)
        offsets = (places[: asking.shape[1], None] - places + size - 1).expand(
            *key.shape[:2], -1, -1
        )
        scores = (
            query @ key.mT
            + (query @ as_key.mT).gather(3, offsets)
            + (key @ as_query.mT).gather(3, offsets.mT).mT
        )
        shares = (scores * (3 * key.shape[-1]) ** -0.5 + padding).softmax(-1)
        context = self._linear((shares @ value).transpose(1, 2).flatten(2), f"{name}.output.dense")
        return self._normalised(context + asking, f"{name}.output")

    def forward(self, x, lengths):
        is_padding = torch.arange(x.shape[1]) >= lengths[:, None]
        padding = -1e4 * is_padding[:, None, None].float()
        for index in self.layers:
            name, asking = f"encoder.layer.{index}", x[:, :1] if index == self.layers[-1] else x
            x = self._attended(x, asking, padding, f"{name}.attention")
            inner = functional.gelu(self._linear(x, f"{name}.intermediate.dense"))
            x = self._normalised(self._linear(inner, f"{name}.output.dense") + x, f"{name}.output")
        pooled = functional.gelu(self._linear(x[:, 0], "pooler.dense"))
        return functional.linear(pooled, self.weight, self.bias)

    def _parts(self):
        parts = {"classifier.weight.whole": self.weight, "classifier.bias.whole": self.bias}
        for name, down, up in zip(self.names, self.down, self.up, strict=True):
            parts |= {f"{name}.down": down, f"{name}.up": up}
        return parts

    def adapter(self):
        """In the format of models/adapters.py."""
        return save({name: x.detach().half().contiguous() for name, x in self._parts().items()})

    def start_from(self, adapter):
        stored = load(adapter)
        for name, part in self._parts().items():
            part.data.copy_(stored[name])
