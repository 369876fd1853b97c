"""Finding or downloading a model's files, and reading its settings."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from dejacheck.errors import Remedy, SetupError
from dejacheck.models.base import EncoderSpec, Role
from dejacheck.models.head import ACTIVATIONS

_SETTINGS = ["*.json", "*.txt", "*.model", "*.spm"]
_VOCABULARIES = ["tokenizer.json", "vocab.*", "*.model", "preprocessor_config.json"]
_WEIGHTS = ["model.safetensors", "model-*-of-*.safetensors", "*.safetensors", "*model.bin"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


def model_folder(spec: EncoderSpec, *, weights: bool = True) -> Path:
    """The model's local folder, downloaded if need be. Raises `SetupError` if that fails."""
    if Path(spec.model).is_dir():
        return Path(spec.model)
    if Path(spec.model).is_absolute() or spec.model.startswith("."):
        raise SetupError(f"there is no model folder {spec.model}: check the path, or put it back")
    folder = _download(spec, _SETTINGS, "config.json")
    if not weights:
        return folder
    # A repository often has its weights several times over, so only the first form is fetched.
    at_hand = [form for form in _WEIGHTS if any(folder.glob(form))]
    for form in dict.fromkeys([*at_hand, *_WEIGHTS]):
        in_layers = "*/*.safetensors" if form.endswith(".safetensors") else f"*/{form}"
        folder = _download(spec, [*_SETTINGS, form, in_layers], form)
        if any(folder.glob(form)):
            break
    return folder


def _download(spec: EncoderSpec, patterns: list[str], proof: str) -> Path:
    """A whole snapshot is used with no connection, and one that was interrupted is finished.

    The hub's client checks a snapshot against its list of files. One that another program fetched
    may have no such list, so it must also have a file like `proof` and a vocabulary.
    """
    import huggingface_hub as hub
    from huggingface_hub.errors import LocalEntryNotFoundError

    fetch = partial(
        hub.snapshot_download,
        spec.model,
        revision=spec.revision,
        allow_patterns=patterns,
        ignore_patterns=_OTHER_RUNTIMES,
    )
    try:
        with suppress(LocalEntryNotFoundError):
            cached = Path(fetch(local_files_only=True))
            if any(cached.glob(proof)) and any(any(cached.glob(name)) for name in _VOCABULARIES):
                return cached
        return Path(fetch())
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        if not spec.revision and (revision := _cached_revision(spec.model)):
            return _download(replace(spec, revision=revision), patterns, proof)
        raise SetupError(
            f"cannot download the model {spec.model} ({type(error).__name__})", Remedy.REACH_MODEL
        ) from error


def _cached_revision(model: str) -> str | None:
    """A model that was fetched by its commit leaves no record of what its main branch is."""
    from huggingface_hub import CacheNotFound, scan_cache_dir

    with suppress(CacheNotFound):
        repositories = (repo for repo in scan_cache_dir().repos if repo.repo_id == model)
        revisions = [revision for repo in repositories for revision in repo.revisions]
        if revisions:
            return max(revisions, key=lambda r: (r.size_on_disk, r.last_modified)).commit_hash
    return None


def revision_of(spec: EncoderSpec) -> str:
    """A hub model's commit, or a digest of the files in a user's folder."""
    path = Path(spec.model)
    if not path.exists():
        return model_folder(spec, weights=False).name
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*"), key=Path.as_posix) or [path]:
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]


@dataclass(frozen=True)
class Usage:
    """How a model is to be run: its own settings, overridden by the spec's."""

    pooling: str
    max_tokens: int
    query_prefix: str
    document_prefix: str
    lower_case: bool
    pools_prefix: bool = True

    def prefix(self, role: Role) -> str:
        return self.query_prefix if role == "query" else self.document_prefix


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def read_usage(spec: EncoderSpec, folder: Path) -> Usage:
    config = read_json(folder / "config.json")
    sentence = read_json(folder / "sentence_bert_config.json")
    pooling = read_json(folder / "1_Pooling" / "config.json")
    prompts = read_json(folder / "config_sentence_transformers.json").get("prompts") or {}
    # E5 was trained with these prefixes, but its repositories do not declare them.
    is_e5 = re.search(r"(?:^|[-_])e5(?:$|[-_])", Path(spec.model).name.lower())
    query = prompts.get("query") or ("query: " if is_e5 else "")
    document = prompts.get("document") or prompts.get("passage") or ("passage: " if is_e5 else "")
    limit = sentence.get("max_seq_length") or min(
        read_json(folder / "tokenizer_config.json").get("model_max_length", 512),
        config.get("max_position_embeddings", 512) - first_position(config),
    )
    return Usage(
        pooling=spec.pooling or _pooling(pooling),
        max_tokens=int(min(limit, spec.max_tokens or limit)),
        query_prefix=query if spec.query_prefix is None else spec.query_prefix,
        document_prefix=document if spec.document_prefix is None else spec.document_prefix,
        lower_case=bool(sentence.get("do_lower_case")),
        pools_prefix=bool(spec.pooling) or pooling.get("include_prompt", True),
    )


def _pooling(config: dict[str, Any]) -> str:
    if "pooling_mode" in config:
        mode = config["pooling_mode"]
        return mode if isinstance(mode, str) else "+".join(mode)
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on is True]
    return "+".join(_POOLING_FLAGS.get(f, f) for f in flags if f != "include_prompt") or "mean"


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa numbers its positions from just after the padding token's id."""
    is_roberta = "roberta" in config.get("model_type", "")
    return int(config.get("pad_token_id", 1)) + 1 if is_roberta else 0


def dense_layers(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    """The weights' file and the settings of each Dense layer after the pooling."""
    modules = read_json(folder / "modules.json")
    places = [folder / module["path"] for module in modules if module["type"].endswith(".Dense")]
    return [(place / "model.safetensors", read_json(place / "config.json")) for place in places]


def activation_of(settings: dict[str, Any]) -> str:
    return str(settings.get("activation_function", "Tanh")).rpartition(".")[2]


def fits_int8(spec: EncoderSpec, folder: Path) -> bool:
    """Whether the model is a plain BERT-family network, with at most Dense layers on top."""
    config = read_json(folder / "config.json")
    modules = " ".join(m["type"].rpartition(".")[2] for m in read_json(folder / "modules.json"))
    return (
        config.get("model_type") in {"bert", "roberta", "xlm-roberta"}
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and bool(re.fullmatch("(Transformer)?( Pooling)?( Dense)*( Normalize)?", modules))
        and all(
            activation_of(settings) in ACTIVATIONS and not settings.get("use_residual")
            for _, settings in dense_layers(folder)
        )
        and read_usage(spec, folder).pooling in _POOLING_FLAGS.values()
        and (folder / "tokenizer.json").is_file()
    )


def has_safetensors(spec: EncoderSpec) -> bool:
    folder = model_folder(spec)
    paths = [folder / "model.safetensors", *(path for path, _ in dense_layers(folder))]
    return all(path.is_file() for path in paths)
