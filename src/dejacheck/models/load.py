"""From a spec to a running encoder."""

import os
import threading
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from dejacheck.errors import InputError, Remedy, SetupError, missing_extra
from dejacheck.extensions import BACKENDS
from dejacheck.models import hub
from dejacheck.models.base import Encoder, EncoderSpec
from dejacheck.models.compile import compile_model, compiled_folder
from dejacheck.models.transformer import TransformerEncoder, require_torch

_LOADING = threading.RLock()
_FAST = {"auto", "int8"}


def require_tensorflow(purpose: str) -> None:
    if not find_spec("tensorflow"):
        raise missing_extra("tide", purpose)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"


def check_available(spec: EncoderSpec) -> None:
    """Raise `SetupError` for a missing extra or local file, before anything is downloaded."""
    if (spec.backend == "ensemble") != bool(spec.members):
        raise InputError('an encoder has `members` if, and only if, its backend is "ensemble"')
    if any(member.backend == "plugin" for member in spec.members or ()):
        raise InputError("a plugin cannot be in an ensemble: give it a retriever of its own")
    if spec.backend == "torch":
        require_torch(spec.model)
    elif spec.backend in BACKENDS:
        BACKENDS[spec.backend].check(spec)


def pin(spec: EncoderSpec) -> EncoderSpec:
    """The spec with its exact revision, so that an archive goes on using the same weights."""
    if spec.members:
        return replace(spec, members=tuple(map(pin, spec.members)))
    if spec.word_vectors:
        spec = replace(spec, word_vectors=str(Path(spec.word_vectors).resolve()))
    if Path(spec.model).exists():
        spec = replace(spec, model=str(Path(spec.model).resolve()), revision=None)
    return spec if spec.revision else replace(spec, revision=hub.revision_of(spec))


def load_encoder(spec: EncoderSpec, adapter: bytes | None = None, device: str = "cpu") -> Encoder:
    """A pinned spec's encoder, loaded once per process. Raises `SetupError` if it cannot be."""
    if device != "cpu" and not device.startswith(("cuda", "mps")):
        raise InputError(f"there is no device {device}: use cpu or cuda")
    if spec.adapter:  # One adapter may go by two names, and its encoder is still loaded once.
        spec = replace(spec, adapter="adapter")
    with _LOADING:
        return _load(spec, adapter, device)


def make_ready(spec: EncoderSpec, adapter: bytes | None) -> None:
    """Download and compile the encoder now, so that a `SetupError` comes before any other work."""
    if not (spec.backend in _FAST and compiled_folder(spec, adapter).is_dir()):
        load_encoder(spec, adapter)


@lru_cache(maxsize=6)
def _load(spec: EncoderSpec, adapter: bytes | None, device: str) -> Encoder:
    fast = spec.backend in _FAST and device == "cpu"
    if not (fast and compiled_folder(spec, adapter).is_dir()):
        check_available(spec)
        if Path(spec.model).is_absolute() and hub.revision_of(spec) != spec.revision:
            raise SetupError(
                f"the model in {spec.model} has changed since the archive was made",
                Remedy.RESTORE_MODEL,
            )
        if spec.backend in BACKENDS:
            encoder: Encoder = BACKENDS[spec.backend].load(spec, device)
            return encoder
        folder = hub.model_folder(spec, weights=False)
        if not (folder / "config.json").is_file():
            raise SetupError(f"{spec.model} is not a Hugging Face model: it has no config.json")
        if not (fast and hub.fits_int8(spec, folder) and hub.has_safetensors(spec)):
            if fast and spec.backend == "int8":
                raise SetupError(f'{spec.model} is not a BERT-family model: set backend = "torch"')
            return TransformerEncoder(spec, adapter, device)
        compile_model(spec, folder, adapter)
    from dejacheck.models.int8 import Int8Encoder

    return Int8Encoder(compiled_folder(spec, adapter))
