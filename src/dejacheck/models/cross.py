"""A cross-encoder, which reads two texts together, in int8 with no PyTorch."""

import json
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dejacheck.cache import cache_folder
from dejacheck.drafts import whole_folder
from dejacheck.errors import SetupError
from dejacheck.mapped import ScatteredRows
from dejacheck.models import hub
from dejacheck.models.adapters import merge_adapter
from dejacheck.models.base import EncoderSpec, Vectors
from dejacheck.models.compile import read_weights
from dejacheck.models.weight_format import weight_format
from dejacheck.workers import core_count

_LAYOUT = 2  # The version of the cached files.
_FIRST_TOKENS = 136  # The most tokens of the first text, with [CLS] and [SEP].
_SECOND_TOKENS = 80  # The most tokens of the second text, without them.
_CHARACTERS_PER_TOKEN = 16  # An upper bound, so that a long text need not all be tokenized.
_NEEDED = {
    "model_type": "deberta-v2", "hidden_act": "gelu", "norm_rel_ebd": "layer_norm",
    "relative_attention": True, "share_att_key": True, "position_biased_input": False,
    "type_vocab_size": 0,
}  # fmt: skip
_LOADING = threading.Lock()


class CrossEncoder:
    """Runs each pair on its own, so that no other pair affects it."""

    def __init__(self, compiled: Path) -> None:
        from dejacheck.models.runtime import session_of
        from dejacheck.models.tokenizer import load_tokenizer

        self._config = hub.read_json(compiled / "config.json")
        self._session = session_of(compiled / "graph.onnx", min(2, core_count()))
        self._words = ScatteredRows.load(compiled / "words.npy")
        self._token_ids = load_tokenizer(compiled, _FIRST_TOKENS)

    def logits(self, pair: tuple[str, str]) -> Vectors:
        """One for each of the model's classes."""
        return np.asarray(self._session.run(None, self.inputs(pair))[0][0], np.float32)

    def inputs(self, pair: tuple[str, str]) -> dict[str, NDArray[Any]]:
        """Those of the graph, for `[CLS] first [SEP] second [SEP]`. Long texts are truncated."""
        first, second = (
            self._token_ids(" ".join(text[: _FIRST_TOKENS * _CHARACTERS_PER_TOKEN].split()))
            for text in pair
        )
        ids = [*first, *second[1:-1][:_SECOND_TOKENS], second[-1]]
        places, heads = np.arange(len(ids), dtype=np.int32), self._config["num_attention_heads"]
        return {
            "x": self._words[ids].astype(np.float32),
            "buckets": buckets(len(ids), self._config),
            "offsets": np.tile(places[:, None] - places + places[-1], (heads, 1, 1)),
        }


def buckets(size: int, config: dict[str, Any]) -> NDArray[np.int32]:
    """Near distances have a row each, and far ones share rows on a logarithmic scale."""
    distances, span = np.arange(1 - size, size), config["position_buckets"]
    near, furthest = span // 2, config["max_position_embeddings"] - 1
    far = np.log(np.maximum(abs(distances), near) / near) / np.log(furthest / near)
    rows = np.sign(distances) * (np.minimum(abs(distances), near) + np.ceil(far * (near - 1)))
    return np.asarray(np.clip(rows + span, 0, 2 * span - 1), np.int32)


def compiled_cross_encoder(spec: EncoderSpec, adapter: bytes | None) -> Path:
    """The model's folder in the user's cache. It is downloaded and prepared the first time."""
    name = f"{spec.fingerprint(adapter)}-{weight_format().name}-cross{_LAYOUT}"
    folder = cache_folder() / "encoders" / name
    if folder.is_dir():
        return folder
    from dejacheck.models.deberta import build_deberta
    from dejacheck.models.tokenizer import compile_tokenizer

    source = hub.model_folder(spec)
    config = hub.read_json(source / "config.json")
    if any(config.get(key) != value for key, value in _NEEDED.items()):
        raise SetupError(f"{spec.model} cannot verify pairs: it is not a DeBERTa-v3 model")
    weights = read_weights(spec, source / "model.safetensors")
    if adapter:
        merge_adapter(weights, adapter)
    with whole_folder(folder) as draft:
        words = weights.pop("embeddings.word_embeddings.weight").astype(np.float16)
        np.save(draft / "words.npy", words)
        (draft / "graph.onnx").write_bytes(build_deberta(weights, config, weight_format()))
        (draft / "config.json").write_text(json.dumps(config), encoding="utf-8")
        compile_tokenizer(source, draft)
    return folder


def load_cross_encoder(spec: EncoderSpec, adapter: bytes | None) -> CrossEncoder:
    """A DeBERTa-v3 classifier, loaded once per process. Raises `SetupError`."""
    with _LOADING:
        return _load(spec, adapter)


@lru_cache(maxsize=2)
def _load(spec: EncoderSpec, adapter: bytes | None) -> CrossEncoder:
    return CrossEncoder(compiled_cross_encoder(spec, adapter))
