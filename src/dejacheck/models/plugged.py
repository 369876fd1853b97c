"""Running a user's own encoder."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dejacheck import plugins
from dejacheck.models.base import EncoderSpec, Role, Vectors, unit


class PluggedEncoder:
    """It checks what the plugin gives, since one wrong vector would spoil the stored ones."""

    def __init__(self, spec: EncoderSpec, given: plugins.Plugins) -> None:
        self._spec = spec
        self._plugin: plugins.Encoder = plugins.plugin(spec.model, given, plugins.Encoder)

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        with plugins.running(self._spec.model):
            vectors = np.asarray(self._plugin.encode(list(texts), role), np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
                raise ValueError("it must give one vector of finite numbers for each text")
            if not np.abs(vectors).sum(axis=1).all():
                raise ValueError("it gave a vector of zeros")
            if (stored := self._spec.dimensions) not in {None, vectors.shape[1]}:
                raise ValueError(
                    f"it gave vectors of {vectors.shape[1]:,} numbers, and the archive's have "
                    f"{stored:,}"
                )
        return unit(vectors)

    def pinned(self) -> EncoderSpec:
        """The spec with the length of its vectors, which takes one call."""
        return replace(self._spec, dimensions=self.encode(["A first test."], "document").shape[1])
