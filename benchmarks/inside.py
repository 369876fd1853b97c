"""What a fair comparison needs from inside the package. All else uses the public API."""

import collections
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from dejacheck import Archive, Filters, Post
from dejacheck.models import compile, hub
from dejacheck.search.filters import apply_filters
from dejacheck.search.index.documents import Document
from dejacheck.search.prepare import prepare
from dejacheck.search.recipes.choosing import load_system
from dejacheck.search.retrievers import dense
from dejacheck.search.retrievers.shortlist import shortlisted_cosines
from dejacheck.search.scope import best

_RECIPE = load_system("default").recipe
((_NAME, _DENSE),) = _RECIPE.dense.items()


def model_folder() -> Path:
    return hub.model_folder(_DENSE.encoder)


def verifier_folder() -> Path:
    return hub.model_folder(_RECIPE.verifier.model)


def encoder_texts(records) -> list[str]:
    """Exactly what the encoder is given."""
    return [Document(record, _RECIPE.prepare, "en").for_encoder(_DENSE) for record in records]


def as_fast(archive: Archive) -> Archive:
    """`fast` has the index of `default`, so this answers as if upgraded, with no wait for that."""
    other, fast = Archive(archive.path), load_system("fast").pinned()
    other._store.system = lambda connection: fast
    return other


def _token_counts(texts: list[str]) -> list[int]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model_folder() / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_DENSE.encoder.max_tokens)
    return [len(tokenizer.encode(text).ids) for text in texts]


def vectors(archive: Archive) -> tuple[list[str], np.ndarray]:
    """The ids that have a vector from the archive's first encoder, and those vectors."""
    ids = np.array([record.id for record in archive])
    with archive.scope() as scope:
        index = scope.index
        name = next(iter(index.dense))
        ready = np.flatnonzero(index.ready(name))
        return ids[ready].tolist(), index.vectors(name, ready)


def dense_recall(
    archive: Archive, texts: list[str], filters: Filters, deleted: float
) -> list[float]:
    """The share of the exact top 10 among the candidates of the int8 scan, and of the shortlist."""
    shares = []
    with archive.scope() as scope:
        index = scope.index
        allowed = apply_filters(index, filters, scope.stored)[0]
        if deleted:
            allowed = allowed & (np.random.default_rng(0).random(len(allowed)) > deleted)
        scope = replace(scope, allowed=allowed)
        passages = [p for text in texts for p in prepare(index, Post(text)).passages[:1]]
        queries = index.system.encoder(_NAME).encode(
            [p.for_encoder(_DENSE) for p in passages], "query"
        )
        exact = np.hstack([queries @ f["exact"].astype(np.float32).T for f in index.dense[_NAME]])
        for passage, query, cosines in zip(passages, queries, exact, strict=True):
            tenth = np.partition(cosines[allowed], -10)[-10]
            ways = (
                dense.cosines_of(index, _NAME, query[None])[0],
                shortlisted_cosines(scope, _NAME, query, passage.script),
            )
            found = (best(way.values, allowed, _DENSE.top, -2) for way in ways)
            shares.append([min(10, np.count_nonzero(cosines[at] >= tenth)) / 10 for at in found])
    return np.mean(shares, axis=0).tolist()


def encoder_profile(texts: list[str]) -> tuple[dict[str, float], float]:
    """On one core: the seconds in each kind of operator, and the int8 operations done."""
    import onnxruntime

    spec, lengths = _DENSE.encoder, _token_counts(texts)
    config = hub.read_json(model_folder() / "config.json")
    width, seconds = config["hidden_size"], collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_profiling = 1, True
        options.profile_file_prefix = f"{scratch}/profile"
        graph = compile.compiled_folder(spec, load_system("default").adapter(_NAME)) / "graph.onnx"
        session, rng = onnxruntime.InferenceSession(graph, options), np.random.default_rng(0)
        for length in lengths:
            session.run(None, {"x": rng.standard_normal((length, width), np.float32)})
        for event in json.loads(Path(session.end_profiling()).read_text()):
            if event["cat"] == "Node":
                seconds[event["args"]["op_name"]] += event["dur"] / 1e6
    # After its projections, the last layer works on the first token alone.
    projections, rest = 3 * width**2, width * (width + 2 * config["intermediate_size"])
    layers, tokens = config["num_hidden_layers"], sum(lengths)
    products = layers * projections * tokens + rest * ((layers - 1) * tokens + len(lengths))
    return dict(seconds.most_common()), 2.0 * products
