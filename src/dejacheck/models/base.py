"""What an encoder is, and how a system names one."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Role = Literal["query", "document"]
Backend = Literal["auto", "int8", "torch", "infersent", "use", "tide", "ensemble", "plugin"]


class Encoder(Protocol):
    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        """One row of unit length for each text."""
        ...


@dataclass(frozen=True, kw_only=True)
class EncoderSpec:
    """A model and the way it is run. Settings left at None are the model's own.

    `auto` picks the int8 path for BERT-family models and sentence-transformers for the rest.
    `adapter` names a trained part of the system: an update to merge into the weights.
    `word_vectors` is InferSent's fastText file. An ensemble has `members`, each with a `weight`.
    With the backend `plugin`, `model` is the plugin's name, and its vectors have `dimensions`.
    """

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    model: str
    revision: str | None = None
    backend: Backend = "auto"
    query_prefix: str | None = None
    document_prefix: str | None = None
    pooling: Literal["mean", "cls", "max", "pooler"] | None = None
    max_tokens: int | None = None
    adapter: str | None = None
    word_vectors: str | None = None
    weight: float | None = None
    members: tuple["EncoderSpec", ...] | None = None
    dimensions: int | None = None

    def fingerprint(self, adapter: bytes | None = None) -> str:
        """A digest of everything that affects the embeddings. Stored embeddings are keyed by it."""
        settings = asdict(
            self, dict_factory=lambda items: {k: v for k, v in items if v is not None}
        )
        settings.pop("adapter", None)
        if Path(self.model).is_absolute():  # A folder is identified by its digest, not its path.
            del settings["model"]
        if self.adapter:
            settings["adapter"] = hashlib.sha256(adapter or b"").hexdigest()
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class ExtraBackend:
    """A way of running encoders that a paper brings.

    `check` raises `SetupError` if an extra or a file is missing. `load` also takes the device.
    """

    check: Callable[[EncoderSpec], None]
    load: Callable[[EncoderSpec, str], Encoder]


@dataclass(frozen=True)
class WeightFormat:
    """How an int8 graph stores its weights. `levels` is the largest rounded weight."""

    levels: int
    is_signed: bool = True

    @property
    def name(self) -> str:
        """Part of the name of each cached graph, so that none is run as another format."""
        return str(self.levels) if self.is_signed else f"{self.levels}u"


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """The vectors scaled to length 1 along their last axis."""
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(norms, 1e-12), dtype=np.float32)
