"""From a spec to a running encoder."""

import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dejacheck.encoders import hub
from dejacheck.encoders.base import Encoder, EncoderSpec
from dejacheck.encoders.compile import compile_model, compiled_folder
from dejacheck.errors import SetupError

_LOADING = threading.Lock()


def pin(spec: EncoderSpec) -> EncoderSpec:
    """The spec with its exact revision, so that an archive goes on using the same weights."""
    if Path(spec.model).exists():
        spec = replace(spec, model=str(Path(spec.model).resolve()), revision=None)
    return spec if spec.revision else replace(spec, revision=hub.revision_of(spec))


def load_encoder(spec: EncoderSpec, adapter: bytes | None = None, device: str = "cpu") -> Encoder:
    """The encoder of a pinned spec. Archives in one process share it."""
    with _LOADING:
        return _load(spec, adapter, device)


@lru_cache(maxsize=6)
def _load(spec: EncoderSpec, adapter: bytes | None, device: str) -> Encoder:
    fast = spec.backend in {"auto", "int8"} and device == "cpu"
    if not (fast and compiled_folder(spec, adapter).is_dir()):
        if Path(spec.model).is_dir() and hub.revision_of(spec) != spec.revision:
            raise SetupError(
                f"the model in {spec.model} has changed since the archive was made: put the old "
                "one back, or move the archive to the new one with `dejacheck upgrade --encoder`"
            )
        folder = hub.model_folder(spec)
        if not (folder / "config.json").is_file():
            raise SetupError(f"{spec.model} is not a Hugging Face model: it has no config.json")
        if fast and hub.fits_int8(spec, folder):
            compile_model(spec, folder, adapter)
        elif fast and spec.backend == "int8":
            raise SetupError(f'{spec.model} is not a BERT-family model: set backend = "torch"')
        else:
            from dejacheck.encoders.transformer import TransformerEncoder

            return TransformerEncoder(spec, adapter, device)
    from dejacheck.encoders.int8 import Int8Encoder

    return Int8Encoder(compiled_folder(spec, adapter))
